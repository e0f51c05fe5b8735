"""Recordings as they were parsed last time, in files that are mapped into memory."""

import hashlib
import json
import math
import time
import uuid
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

from acton.caches import PARSED, mark_used
from acton.errors import ActonError
from acton.motion.recording import Recording, Source
from acton.readers.formats import companions
from acton.readers.raw import Hints

SETTLING_SECONDS = 2.0
"""The coarsest clock that file systems have: a younger file could change again and keep its times."""
SMALLEST_MAPPED_BYTES = 2**16
"""A process can hold only some 65,000 maps, so short clips are copied."""
ALIGNMENT = 64


@dataclass(frozen=True)
class Slot:
    """Where one file, read with one set of hints, is kept: a line of JSON, then the positions."""

    file: Path
    stamp: str
    """Of the motion file and the readers' code. A slot that holds another stamp is written over."""

    @classmethod
    def of(cls, path: Path, hints: Hints) -> Slot | None:
        """None for what is not worth keeping, or can't be kept safely."""
        if path.suffix.lower() == ".npy":
            return None
        try:
            files = sorted(path.iterdir()) if path.is_dir() else [path, *companions(path)]
            states = [file.stat() for file in files]
            folder = PARSED.folder()
        except OSError, ActonError:
            return None
        if any(abs(time.time() - state.st_mtime) < SETTLING_SECONDS for state in states):
            return None
        identity = [
            (f.name, s.st_ino, s.st_size, s.st_mtime_ns, s.st_ctime_ns) for f, s in zip(files, states, strict=True)
        ]
        return cls(folder / _digest(path.absolute(), hints), _digest(identity, _readers_code()))

    def is_current(self) -> bool:
        """Asking counts as a use, so the files that a command is about to take outlast those that it is not."""
        if current := self._header() is not None:
            mark_used(self.file)
        return current

    def store(self, recording: Recording) -> bool:
        """False where the cache is full or read-only, which costs only time."""
        line = json.dumps(recording.header() | {"stamp": self.stamp, "source": asdict(recording.source)}).encode()
        # A locked draft would add a millisecond to each file. This one is named like an entry, so that the cache drops
        # it in time if the process is killed.
        draft = self.file.with_name(uuid.uuid4().hex)
        try:
            with draft.open("wb") as file:
                file.write(line + b" " * (-(len(line) + 1) % ALIGNMENT) + b"\n")
                file.write(recording.raw_positions())
            draft.replace(self.file)
        except OSError:
            with suppress(OSError):
                draft.unlink()
            return False
        PARSED.added(self.file)
        return True

    def fetch(self, path: Path, name: str) -> Recording | None:
        try:
            content = _content(self.file)
            if (header := self._header()) is None:
                return None
            described, offset = header
            recording = Recording.from_header(described, content, offset)
        except OSError, ValueError:
            return None
        return replace(recording, name=name, source=Source(**_with_tuples(described["source"]) | {"path": str(path)}))

    def _header(self) -> tuple[dict[str, Any], int] | None:
        try:
            with self.file.open("rb") as file:
                line = file.readline()
            described = json.loads(line)
            whole = self.file.stat().st_size == len(line) + 4 * math.prod(described["shape"])
            return (described, len(line)) if whole and described["stamp"] == self.stamp else None
        except OSError, ValueError, KeyError, TypeError:
            return None


def _content(file: Path) -> Any:
    if file.stat().st_size < SMALLEST_MAPPED_BYTES:
        return file.read_bytes()
    import pyarrow

    # Unlike numpy's, Arrow's map outlives its file descriptor, of which a corpus would need thousands.
    with pyarrow.memory_map(str(file)) as mapped:
        return mapped.read_buffer()


def _with_tuples(stored: Any) -> Any:
    if isinstance(stored, dict):
        return {key: _with_tuples(value) for key, value in stored.items()}
    return tuple(map(_with_tuples, stored)) if isinstance(stored, list) else stored


@cache
def _readers_code() -> str:
    package = Path(__file__).parents[1]
    files = [file for part in ("readers", "video", "motion") for file in sorted((package / part).rglob("*"))]
    sources = [file.read_bytes() for file in [Path(__file__), *files] if file.is_file() and file.suffix != ".pyc"]
    return hashlib.sha256(b"".join(sources)).hexdigest()


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:32]
