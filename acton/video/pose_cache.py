"""What was found in a video, kept part by part, so that an interrupted command loses seconds of work."""

import hashlib
import zipfile
from collections.abc import Callable
from contextlib import suppress
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np

from acton.caches import POSES, mark_used
from acton.errors import ActonError
from acton.files import atomic_write, cache_root
from acton.sources import code_fingerprint

SAMPLED_BYTES = 2**20


class PoseCache:
    """Of one video, which may be moved or renamed. Hints play no part, so every command shares its entries."""

    def __init__(self, path: Path) -> None:
        status = path.stat()
        self._key = hashlib.sha256(repr((status.st_size, status.st_mtime_ns)).encode())
        self._key.update(code_fingerprint("acton.video.estimation").encode())
        with path.open("rb") as file:
            for place in (0, status.st_size // 2, max(status.st_size - SAMPLED_BYTES, 0)):
                file.seek(place)
                self._key.update(file.read(SAMPLED_BYTES))

    def has(self, name: str) -> bool:
        return self._file(name).exists()

    def get[Arrays](self, name: str, kind: type[Arrays], make: Callable[[], Arrays]) -> Arrays:
        """`kind` is a dataclass of arrays and numbers. A cache that is full or read-only costs only time."""
        file = self._file(name)
        with suppress(OSError, ValueError, EOFError, zipfile.BadZipFile), np.load(file) as stored:
            mark_used(file)
            return kind(**{key: array if array.ndim else array.item() for key, array in stored.items()})
        made: Any = make()
        with suppress(OSError, ActonError):
            with atomic_write(file) as draft, draft.open("wb") as opened:
                np.savez(opened, **{field.name: getattr(made, field.name) for field in fields(made)})
            POSES.added(file)
        return made

    def _file(self, name: str) -> Path:
        return cache_root() / POSES.name / hashlib.sha256(self._key.digest() + name.encode()).hexdigest()[:32]
