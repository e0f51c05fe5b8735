"""Whole commands beside those of an earlier commit, which is taken from git and run with today's libraries."""

import os
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.features import FEATURES, ROOT, SIZES, write_inputs
from benchmarks.measuring import ACTON, NoBaseline, run_program

COMMIT = os.environ.get("ACTON_EARLIER", "7eb18fc")
FITS = ("fit", "fit generator", "fit lac", "finetune")
COMPARED = ("lexicon", "detect", "compose", "segment")
ONE_FILE = "tokenize model query.bvh --out tokens.csv"


def against_earlier() -> Iterator[str]:
    """Each fits its own models, on the small corpus, and runs every command there first to compile its loops."""
    with TemporaryDirectory() as scratch:
        sources = {"earlier": _checked_out(Path(scratch, "source")), "now": ROOT}
        for size, counts in SIZES.items():
            yield f"{size}: {write_inputs(Path(scratch, size), *counts)}"

        def run(release: str, command: str, size: str) -> tuple[float, float]:
            folder, source = Path(scratch, release), sources[release]
            shutil.copytree(Path(scratch, "small"), folder, dirs_exist_ok=True, ignore=shutil.ignore_patterns("data"))
            words = [Path(scratch, size, word) if word == "data" else word for word in command.split()]
            with chdir(folder):
                return run_program(folder / "cache", "env", f"PYTHONPATH={source}:{source}/platform", *ACTON, *words)

        def compared(title: str, command: str, size: str, repeats: int) -> str:
            turns = [[run(release, command, size) for release in sources] for _ in range(repeats)]
            (before, held), (now, peak) = map(min, zip(*turns, strict=True))
            return (
                f"{title}: {COMMIT} {before:.1f} s, {held:.2f} GB; now {now:.1f} s, {peak:.2f} GB; {now / before:.2f}x"
            )

        for release in sources:
            for name in FITS + COMPARED:
                run(release, FEATURES[name][0], "small")
        yield compared("tokenize, one short file", ONE_FILE, "small", 5)
        for name in COMPARED:
            yield compared(name, f"{FEATURES[name][0]} --overwrite", "large", 1)


def _checked_out(folder: Path) -> Path:
    archive = folder.with_suffix(".tar")
    if subprocess.run(["git", "-C", ROOT, "archive", "--output", archive, COMMIT]).returncode:
        raise NoBaseline(f"git has no commit {COMMIT} (ACTON_EARLIER)")
    shutil.unpack_archive(archive, folder)
    return folder
