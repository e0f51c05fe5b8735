"""Records a hash of each output, so that a later command can tell that nobody has edited it."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

from acton.caches import WRITTEN
from acton.errors import ActonError
from acton.files import cache_root


def keep_receipt(target: Path, draft: Path) -> None:
    """For `draft`, which is about to become `target`. Without a cache, replacing it will take --overwrite."""
    with suppress(ActonError, OSError):
        receipt = WRITTEN.folder() / _receipt_name(target, draft)
        receipt.touch()
        WRITTEN.added(receipt)


def has_receipt(path: Path) -> bool:
    """Whether the file is, byte for byte, what was written in this place."""
    with suppress(OSError):
        return (cache_root() / WRITTEN.name / _receipt_name(path, path)).exists()
    return False


def content_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _receipt_name(place: Path, content: Path) -> str:
    return hashlib.sha256(os.fsencode(place.resolve()) + content_hash(content).encode()).hexdigest()[:32]
