"""The `acton tag` command on libraries of generated takes, against `acton tokenize` on the same files."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import count, islice
from pathlib import Path
from tempfile import TemporaryDirectory

from acton.corpora.corpus import Corpus, Take
from acton.corpora.synthetic import SyntheticConfig, generate_corpus
from benchmarks.measuring import run_acton
from benchmarks.takes import write_corpus_folder

SIZES, SECONDS, EXAMPLES = (20, 500, 2000), 5, 120
JOBS = ("tag", "tokenize")


def tagging() -> Iterator[str]:
    with TemporaryDirectory() as scratch:
        folder, takes = Path(scratch), tuple(islice(_takes(), max(SIZES)))
        cache, model, out = folder / "cache", folder / "model", folder / "out.csv"
        run_acton(cache, "fit", "synthetic", "--out", model, "lexicon.sizes=[100]")
        libraries = [write_corpus_folder(Corpus("library", takes[:size]), folder / str(size)) for size in SIZES]
        for job in JOBS:  # compiles the kernels
            run_acton(cache, job, model, libraries[1], "--out", out)
        for size, library in zip(SIZES, libraries, strict=True):
            (seconds, peak), (plain, _) = (run_acton(cache, job, model, library, "--out", out) for job in JOBS)
            yield (
                f"{size:,} takes of {SECONDS} s (synthetic): {seconds:.1f} s with start-up, {seconds / plain:.1f}x the"
                f" time of tokenizing them; peak memory {peak:.2f} GB"
            )


def _takes() -> Iterator[Take]:
    """New performers of new moves with every seed. The first few have labels."""
    corpora = ((seed, take) for seed in count() for take in generate_corpus(SyntheticConfig(seed=seed)))
    for number, (seed, take) in enumerate(corpora):
        recording = take.recording.between(0, round(SECONDS * take.recording.fps))
        label = f"{seed}-{take.label}" if number < EXAMPLES and number % 2 else ""
        yield Take(replace(recording, name=str(number)), label=label)
