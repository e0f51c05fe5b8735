"""A standard output that is full or closed stops no command half way. The command says so as it ends."""

import io
import os
import sys
from collections.abc import Buffer, Iterator
from contextlib import contextmanager

from acton.errors import ActonError


class _Stdout(io.FileIO):
    failure: OSError | None = None

    def write(self, data: Buffer, /) -> int:
        try:
            if not self.failure:
                return super().write(data)
        except OSError as error:
            self.failure = error
        return memoryview(data).nbytes


@contextmanager
def checked_stdout() -> Iterator[None]:
    """Raises ActonError after the block if something that it printed was lost."""
    usual, raw = sys.stdout, None
    if usual is None:  # closed; left so, its number would go to the next file that is opened
        os.dup2(os.open(os.devnull, os.O_RDONLY), 1)
    if usual is None or (not usual.isatty() and usual is sys.__stdout__):
        raw = _Stdout(1, "w", closefd=False)
        encoding, unbuffered = getattr(usual, "encoding", None), getattr(usual, "write_through", False)
        sys.stdout = io.TextIOWrapper(io.BufferedWriter(raw), encoding, line_buffering=unbuffered)
    if isinstance(sys.stdout, io.TextIOWrapper):  # a name that the terminal can't show must not end a command
        sys.stdout.reconfigure(errors="backslashreplace")
    yield
    sys.stdout.flush()
    if raw and raw.failure:
        raise ActonError(f"standard output: {'it is closed' if usual is None else raw.failure.strerror}.")
