"""The folder of a sweep's tables. Whatever new ones would replace is moved aside, so that no table is lost."""

import filecmp
import hashlib
import shutil
from datetime import datetime
from itertools import count
from pathlib import Path

from filelock import FileLock

from acton.errors import error_context
from acton.files import atomic_write, cache_folder
from acton.settings import require
from acton_platform.tracking.scores import CURVE_FILE

EARLIER, TRIALS_FILE = "earlier", "trials.json"
OPTIONAL_FILES = ("*_against_k.png", "*_against_labelled.png", CURVE_FILE, "per_class.csv")


def check_results(out: Path) -> None:
    require(out.is_dir() or not out.exists(), f"{out}: this is a file; out= names a folder.")
    require(
        (out / EARLIER).is_dir() or not (out / EARLIER).exists(),
        f"{out / EARLIER}: a sweep keeps earlier results in a folder of that name; move this file away.",
    )


def replace_results(folder: Path, out: Path) -> None:
    """Copies the files of `folder`. If any result in `out` differs from them, all of those are first moved aside."""
    check_results(out)
    if not (files := sorted(folder.iterdir())):
        return
    lock = cache_folder("locks") / hashlib.sha256(bytes(out.resolve())).hexdigest()[:16]
    with error_context(out), FileLock(lock):
        earlier = {path for pattern in OPTIONAL_FILES for path in out.glob(pattern)}
        earlier |= {out / path.name for path in files if (out / path.name).exists()}
        if not all(_same(path, folder / path.name) for path in earlier):
            aside = _new_folder(out / EARLIER, max(path.lstat().st_mtime for path in earlier))
            for path in earlier:
                path.rename(aside / path.name)
            print(f"The earlier results in {out} differ, and were moved to {aside}")
        for path in files:
            if not (out / path.name).exists():
                with atomic_write(out / path.name) as draft:
                    shutil.copyfile(path, draft)


def _same(old: Path, new: Path) -> bool:
    return old.is_file() and new.is_file() and filecmp.cmp(old, new, shallow=False)


def _new_folder(parent: Path, written_at: float) -> Path:
    name = f"{datetime.fromtimestamp(written_at):%Y-%m-%d_%H-%M-%S}"
    folders = (parent / (f"{name}_{number}" if number > 1 else name) for number in count(1))
    folder = next(folder for folder in folders if not folder.exists())
    folder.mkdir(parents=True)
    return folder
