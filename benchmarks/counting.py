"""Counting in long generated recordings: the time should grow only as the recording does."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import acton
from acton.corpora.synthetic import generate_corpus
from acton.motion.body import resampled
from benchmarks.measuring import median_seconds, run_acton

FPS, LAYOUT = 30, "coco17"


def counting() -> Iterator[str]:
    hour, seconds = _exercises(60), {}
    for minutes in (6, 60):
        recording = acton.load(hour[: minutes * 60 * FPS], fps=FPS, layout=LAYOUT)
        seconds[minutes] = median_seconds(partial(acton.count_repetitions, recording), repeats=1)
        yield f"{minutes} minutes (synthetic): {seconds[minutes]:.2f} s, {acton.count_repetitions(recording)}"
    yield f"ten times the motion takes {seconds[60] / seconds[6]:.1f}x the time"
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        np.save(folder / "hour.npy", hour)
        words = "count", folder / "hour.npy", f"fps={FPS}", f"layout={LAYOUT}", "--out", folder / "repetitions.csv"
        spent, peak = run_acton(folder / "cache", *words)
    yield f"the command, on an hour: {spent:.1f} s and {peak:.2f} GB"


def _exercises(minutes: int) -> np.ndarray:
    """Bouts of a second of dance, there and back, at a wavering tempo."""
    takes, rng, parts, frames = generate_corpus(), np.random.default_rng(0), [], 0
    while frames < minutes * 60 * FPS:
        poses = takes[int(rng.integers(len(takes)))].recording.positions[0]
        way = poses[rng.integers(len(poses) - FPS) :][:FPS]
        for tempo in rng.uniform(0.7, 1.1, rng.integers(2, 16)):
            parts.append(resampled(np.concatenate([way, way[::-1]]), tempo))
            frames += len(parts[-1])
    return np.concatenate(parts)[: minutes * 60 * FPS]
