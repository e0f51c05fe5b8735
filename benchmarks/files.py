"""The `acton tokenize` command on generated files: one long take, and many short ones."""

import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from acton.corpora.parse_cache import SETTLING_SECONDS
from benchmarks.measuring import run_acton
from benchmarks.takes import write_arrays, write_bvh

MODELS = {
    "invariant_statistics": ["method=invariant_statistics"],
    "tan size=paper": ["method=tan", "size=paper", "train.steps=0"],
}
SHORT_TAKES = 300
SHORT_ARRAYS, ARRAY_FRAMES = 20_000, 90


def long_recording() -> Iterator[str]:
    """Start-up is timed on a take of one second. No take is in the parse cache."""
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        takes = [write_bvh(folder / f"{s}.bvh", 60 * s, fingers=True) for s in (1, 360, 3600)]
        yield f"one hour of 51 joints at 60 fps is {takes[-1].stat().st_size / 1e6:.0f} MB of BVH"
        for index, (title, settings) in enumerate(MODELS.items()):
            model = _fit(folder / f"model{index}", settings)
            _tokenize(model, takes[0], folder / "warm-up")
            (idle, _), (short, _), (long, peak) = (_tokenize(model, take, folder / f"cache{index}") for take in takes)
            yield (
                f"{title}: start-up {idle:.1f} s, six minutes {short:.1f} s, one hour {long:.1f} s, {long / short:.1f}x"
                f" ({(long - idle) / (short - idle):.1f}x without start-up); peak memory {peak:.2f} GB"
            )


def many_files() -> Iterator[str]:
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for seed in range(SHORT_TAKES):
            write_bvh(folder / "takes" / f"{seed}.bvh", 600, seed=seed, fingers=True)
        model = _fit(folder / "model", MODELS["invariant_statistics"])
        time.sleep(SETTLING_SECONDS)
        idle, _ = _tokenize(model, folder / "takes" / "0.bvh", folder / "warm-up")
        (cold, _), (cached, peak) = (_tokenize(model, folder / "takes", folder / "cache") for _ in range(2))
        yield (
            f"{SHORT_TAKES} takes of ten seconds: start-up {idle:.1f} s, cold {cold:.1f} s, cached {cached:.1f} s,"
            f" {cold / cached:.1f}x; peak memory {peak:.2f} GB"
        )


def many_arrays() -> Iterator[str]:
    """With nothing but a rate given, so that the layout, units and axes are all found from the body."""
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        write_arrays(folder / "takes", SHORT_ARRAYS, ARRAY_FRAMES)
        run_acton(folder / "cache", "fit", "synthetic", "--out", folder / "model", "lexicon.sizes=[100]")
        idle, _ = _tokenize(folder / "model", folder / "takes" / "0.npy", folder / "cache")
        seconds, peak = _tokenize(folder / "model", folder / "takes", folder / "cache")
        yield (
            f"{SHORT_ARRAYS:,} .npy files of {ARRAY_FRAMES} frames: start-up {idle:.1f} s, all {seconds:.1f} s,"
            f" {1000 * (seconds - idle) / SHORT_ARRAYS:.2f} ms a file; peak memory {peak:.2f} GB"
        )


def _fit(model: Path, settings: list[str]) -> Path:
    take = write_bvh(model.with_suffix(".bvh"), 3600, seed=1)
    run_acton(model.parent / "warm-up", "fit", take, "--out", model, "lexicon.sizes=[100]", *settings)
    return model


def _tokenize(model: Path, source: Path, cache: Path) -> tuple[float, float]:
    return run_acton(cache, "tokenize", model, source, "--out", model.with_suffix(".csv"), "--overwrite")
