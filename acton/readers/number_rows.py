"""The body of a text export: one frame a line, read a block at a time."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from acton.errors import ActonError
from acton.readers.delimited import text_lines

BLOCK_LINES, BLOCK_CHARACTERS = 4096, 1 << 24
Lines = Iterator[tuple[int, str]]


@contextmanager
def numbered_lines(path: Path) -> Iterator[Lines]:
    """Those that are not blank, counted from 1."""
    with text_lines(path) as lines:
        yield ((number, line) for number, line in enumerate(lines, 1) if not line.isspace())


def number_blocks(lines: Iterable[tuple[int, str]], width: int) -> Iterator[np.ndarray]:
    """(rows, width) arrays, from lines of numbers separated by white space."""
    for block in _blocks(lines):
        try:
            rows = np.loadtxt([line.rstrip() for _, line in block], comments=None, ndmin=2)
        except ValueError:
            rows = np.zeros((0, 0))
        yield rows if rows.shape == (len(block), width) else np.array([_row(*line, width) for line in block])


def check_frames(found: int, promised: int) -> None:
    if found < promised:
        raise ActonError(f"it is cut short: it has {found} frames, but its header says {promised}.")
    if not found:
        raise ActonError("it has no frames.")


def _blocks(lines: Iterable[tuple[int, str]]) -> Iterator[list[tuple[int, str]]]:
    block, characters = [], 0
    for line in lines:
        block.append(line)
        characters += len(line[1])
        if len(block) == BLOCK_LINES or characters > BLOCK_CHARACTERS:
            yield block
            block, characters = [], 0
    if block:
        yield block


def _row(number: int, line: str, width: int) -> list[float]:
    words = line.split()
    if len(words) != width:
        cause = "" if line.endswith(("\n", "\r")) else "it is cut short: "
        raise ActonError(f"{cause}line {number} has {len(words)} values, but the header names {width}.")
    values = []
    for word in words:
        try:
            values.append(float(word.replace(",", ".")))
        except ValueError:
            raise ActonError(f"line {number}: {word[:20]!r} is not a number.") from None
    return values
