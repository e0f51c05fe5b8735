"""The folder of a sweep's tables. A sweep has no --overwrite, so the hashes of what it wrote lie in the folder."""

import shutil
from collections.abc import Iterable
from pathlib import Path

from acton.errors import error_context
from acton.files import atomic_write
from acton.receipts import content_hash
from acton.settings import require
from acton_platform.tracking.scores import CURVE_FILE

HASHES, TRIALS_FILE = ".written", "trials.json"
USUAL_FILES = ("tables.md", "tables.csv", "results.csv", TRIALS_FILE)
OPTIONAL_FILES = ("*_against_k.png", "*_against_labelled.png", CURVE_FILE, "per_class.csv")


def check_results(out: Path, patterns: Iterable[str] = USUAL_FILES + OPTIONAL_FILES) -> None:
    """Every file in `out` that one of `patterns` matches is, byte for byte, what a sweep wrote."""
    require(out.is_dir() or not out.exists(), f"{out}: this is a file; out= names a folder.")
    # Listed first: a sweep that is writing here now adds each hash before the file.
    with error_context(out):
        found = {path: path.is_file() and content_hash(path) for pattern in patterns for path in out.glob(pattern)}
        known = _known_hashes(out)
    for path, content in found.items():
        require(
            content in known,
            f"{path}: it exists, and no sweep wrote it as it is now; move it away, or choose another folder with out=.",
        )


def replace_results(folder: Path, out: Path) -> None:
    """Copies the files of `folder`. Earlier results that it lacks are deleted."""
    files = sorted(folder.iterdir())
    check_results(out, [*OPTIONAL_FILES, *(path.name for path in files)])
    with error_context(out):
        out.mkdir(parents=True, exist_ok=True)
        new = {content_hash(path) for path in files} - _known_hashes(out)
        with (out / HASHES).open("a", encoding="ascii") as hashes:
            hashes.write("".join(f"\n{content}" for content in sorted(new)))
        for stale in [path for pattern in OPTIONAL_FILES for path in out.glob(pattern)]:
            if not (folder / stale.name).exists():
                stale.unlink(missing_ok=True)
    for path in files:
        with atomic_write(out / path.name) as draft, error_context(out):
            shutil.copyfile(path, draft)


def _known_hashes(out: Path) -> set[str]:
    return set((out / HASHES).read_text("ascii", "replace").split()) if (out / HASHES).exists() else set()
