"""Folders for unfinished files. Each is locked while its process lives, so another can tell what was abandoned."""

import os
import shutil
import time
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

DRAFTS = f".acton-drafts-{os.getuid() if hasattr(os, 'getuid') else 0}"
"""One for each user, who may not write into another's. It exists only while it holds a draft."""
NEW, OLD, LOCK = "new", "old", "lock"
SECONDS_TO_LOCK = 3600
"""A draft folder that has not been locked after this long never will be."""


@contextmanager
def draft_folder(parent: Path) -> Iterator[Path]:
    """An empty folder on the file system of `parent`, which is deleted with its contents as the block ends."""
    from filelock import FileLock

    clear_abandoned_drafts(parent)
    own = _new_folder(parent / DRAFTS)
    try:
        with ExitStack() as stack:
            with suppress(OSError, NotImplementedError):  # where nobody can lock, nobody clears either
                stack.enter_context(FileLock(own / LOCK))
            (own / NEW).mkdir()
            yield own / NEW
    finally:
        _discard(own)


def swap_in(draft: Path, target: Path) -> None:
    """Moves something that lies in a `draft_folder` of the target's parent to `target`."""
    if draft.is_dir() and target.is_dir():  # a rename can't overwrite a folder that has files in it
        (old := draft.parent.with_name(OLD)).mkdir()
        target.rename(old / target.name)
    draft.replace(target)


def clear_abandoned_drafts(parent: Path) -> None:
    """Deletes what killed processes left in `parent`. The drafts of a running process stay."""
    from filelock import FileLock

    if (parent / DRAFTS).is_symlink():
        return
    for own in (parent / DRAFTS).glob("[0-9a-f]" * 32):
        with suppress(OSError, NotImplementedError):  # filelock's Timeout is an OSError
            # NEW is made once the lock is held. Before that, a free lock says nothing.
            if (own / NEW).exists() or time.time() - own.stat().st_mtime > SECONDS_TO_LOCK:
                with FileLock(own / LOCK, blocking=False):
                    pass
                _discard(own)


def _new_folder(drafts: Path) -> Path:
    own = drafts / uuid.uuid4().hex
    while True:
        with suppress(FileExistsError):
            drafts.mkdir()
        try:
            own.mkdir()
        except FileNotFoundError:  # another process has just removed `drafts`, which was empty
            if drafts.is_symlink():
                raise
        else:
            return own


def _discard(own: Path) -> None:
    """A folder that was moved aside, and whose successor never arrived, is put back first."""
    for old in (own / OLD).glob("*"):
        if (own / NEW / old.name).exists() and not (target := own.parents[1] / old.name).exists():
            old.rename(target)
    shutil.rmtree(own, ignore_errors=True)
    with suppress(OSError):
        own.parent.rmdir()
