"""The caches: what each holds, how large it may grow, and dropping what was used least recently."""

import math
import os
import re
import uuid
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

from filelock import BaseFileLock, FileLock

from acton.drafts import clear_abandoned_drafts, draft_folder
from acton.errors import ActonError
from acton.files import cache_folder, cache_root

LIMIT_VARIABLE, USUAL_LIMIT_GB = "ACTON_CACHE_GB", 10
SMALLEST_ENTRY_BYTES = 256
"""Even an empty file takes an inode."""
TALLY, MARKS_IN_LIMIT, MARKS_BETWEEN_TRIMS = ".added", 1_000_000, 10_000
"""Listing a large cache takes seconds, so it waits until a hundredth of the limit has been added. All processes
count that together, by appending a mark to one file for each millionth."""


class CacheEntry(NamedTuple):
    last_used: int
    size: int
    path: Path


@dataclass(frozen=True)
class Cache:
    name: str
    holds: str
    entry_name: str
    """A pattern. Nothing of another name is counted or deleted, since ACTON_CACHE may name a folder of the user's."""
    fixed_limit: float | None = None
    """In bytes. Only caches without one, which cost nothing but time to fill again, follow ACTON_CACHE_GB."""

    def folder(self) -> Path:
        return cache_folder(self.name)

    def limit(self) -> float:
        return self.fixed_limit or chosen_limit()

    def entries(self) -> list[CacheEntry]:
        """The least recently used first."""
        found = []
        for path in (cache_root() / self.name).glob("*"):
            if re.fullmatch(self.entry_name, path.name):
                with suppress(OSError):  # another process has dropped it
                    found.append(CacheEntry(path.lstat().st_mtime_ns, _size(path), path))
        return sorted(found)

    def added(self, path: Path) -> None:
        """Makes room for an entry that was just written. It stays itself, even if it alone is past the limit."""
        limit = self.limit()
        with suppress(OSError):
            mark_used(path)
            marks = min(math.ceil(_size(path) / limit * MARKS_IN_LIMIT), MARKS_BETWEEN_TRIMS)
            with path.with_name(TALLY).open("ab", buffering=0) as tally:
                tally.write(b"." * marks)
                if tally.tell() < MARKS_BETWEEN_TRIMS:
                    return
                tally.truncate(0)
            self.shrink(limit * (1 - MARKS_BETWEEN_TRIMS / MARKS_IN_LIMIT), keep=path)

    def shrink(self, size: float, keep: Path | None = None) -> int:
        """Drops the least recently used until at most `size` bytes, or only entries in use, are left. Bytes freed."""
        clear_abandoned_drafts(cache_root() / self.name)
        entries = self.entries()
        total, freed = sum(entry.size for entry in entries), 0
        for entry in entries:
            if total - freed > size and entry.path != keep and _drop(entry.path):
                freed += entry.size
        return freed


PARSED = Cache("parsed", "motion files, as they were read", "[0-9a-f]{32}")
POSES = Cache("poses", "poses found in videos", "[0-9a-f]{32}")
SEARCH = Cache("search", "indexes of acton search", r"[0-9a-f]{16}\.safetensors")
CORPORA = Cache("corpora", "corpora, packed for a sweep's workers", "[0-9a-f]{16}")
WRITTEN = Cache("written", "hashes of what commands wrote", "[0-9a-f]{32}", 250_000 * SMALLEST_ENTRY_BYTES)
DATASETS = Cache("datasets", "what acton fetch downloaded", "aistpp", math.inf)
MODELS = Cache("models", "the pose model, for video", "pose-model", math.inf)
CACHES = {each.name: each for each in (PARSED, POSES, SEARCH, CORPORA, WRITTEN, DATASETS, MODELS)}


def chosen_limit() -> float:
    given = os.environ.get(LIMIT_VARIABLE) or USUAL_LIMIT_GB
    with suppress(ValueError):
        if float(given) > 0:
            return float(given) * 1e9
    raise ActonError(f"{LIMIT_VARIABLE}={given}: expected a number of gigabytes above 0, such as 2.5.")


def mark_used(path: Path) -> None:
    """By its time of modification, since many file systems keep no time of access."""
    with suppress(OSError):
        os.utime(path)


def entry_lock(folder: Path) -> BaseFileLock:
    """To be held while an entry that is a folder is made, checked or pinned."""
    return FileLock(f"{folder}.lock")


@cache
def pin(folder: Path) -> BaseFileLock:
    """No process drops this entry for as long as this one lives."""
    _remaining_pins(folder)
    lock = FileLock(f"{folder}.{uuid.uuid4().hex}.pin", thread_local=False)
    lock.acquire()
    return lock


def _remaining_pins(folder: Path) -> list[Path]:
    """Those of processes that have ended are deleted."""
    pattern = f"{folder.name}.*.pin"
    for path in folder.parent.glob(pattern):
        with suppress(OSError):
            with FileLock(path, blocking=False):
                pass
            path.unlink()
    return list(folder.parent.glob(pattern))


def _drop(path: Path) -> bool:
    try:
        if not path.is_dir():
            path.unlink(missing_ok=True)
            return True
        with entry_lock(path).acquire(blocking=False):
            if _remaining_pins(path):
                return False
            with draft_folder(path.parent) as trash:  # so that half a folder is never taken for a whole one
                path.rename(trash / path.name)
    except OSError:  # filelock's Timeout among them
        return False
    return True


def _size(path: Path) -> int:
    files = [folder / name for folder, _, names in path.walk() for name in names] if path.is_dir() else [path]
    return max(sum(file.lstat().st_size for file in files), SMALLEST_ENTRY_BYTES)
