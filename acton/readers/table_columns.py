"""The columns of a long table as arrays, a block of lines at a time."""

import io
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

import numpy as np

from acton.errors import ActonError
from acton.readers.delimited import MAX_LINE_CHARACTERS, TextTable, column_key, text_lines
from acton.readers.detections import coordinates
from acton.readers.raw import check_size

BLOCK_CHARACTERS = 1 << 20
SUMMARY_ROWS = frozenset({"total", "totals", "sum", "mean", "average"})


@dataclass(frozen=True, eq=False)
class Columns:
    lines: np.ndarray
    numbers: np.ndarray
    """(rows, columns) float32, NaN where empty."""
    texts: np.ndarray
    """(rows, columns) of stripped str."""


def read_columns(
    table: TextTable, numeric: Sequence[int], text: Sequence[int], after_line: int, short_rows: bool = False
) -> Columns:
    """A row of nothing but separators is kept, since that is how a frame of NaN is saved.

    With `short_rows` a row may leave off its last markers, as capture systems do, but never part of one.
    """
    blocks, rows = [], 0
    for first, lines in _blocks(table, after_line):
        plain = _read_plain(table, numeric, text, first, lines)
        blocks.append(plain or _read_any(table, numeric, text, first, lines, short_rows))
        rows += len(blocks[-1].lines)
        check_size(rows, max(len(numeric) // 4, 1))
    if not rows:
        raise ActonError("it has a header, but no frames.")
    return Columns(*(np.concatenate([getattr(b, name) for b in blocks]) for name in ("lines", "numbers", "texts")))


def _blocks(table: TextTable, after_line: int) -> Iterator[tuple[int, list[str]]]:
    lines: list[str] = []
    first, characters, quotes = after_line + 1, 0, 0
    with text_lines(table.path) as file:
        for line in islice(file, after_line, table.last_line):
            lines.append(line)
            characters += len(line)
            quotes += line.count('"') if '"' in line else 0
            # A quoted cell may hold line breaks, and must not be cut in two.
            if characters > BLOCK_CHARACTERS + quotes % 2 * MAX_LINE_CHARACTERS:
                yield first, lines
                first, lines, characters, quotes = first + len(lines), [], 0, 0
    if lines:
        yield first, lines


def _read_plain(
    table: TextTable, numeric: Sequence[int], text: Sequence[int], first: int, lines: list[str]
) -> Columns | None:
    """The fast way, or None unless every line is a full row of plain numbers."""
    import pyarrow as pa
    from pyarrow import csv

    width = max(len(table.header), lines[0].count(table.separator) + 1)
    spare = range(len(table.header), width)
    types = {str(c): pa.float32() for c in numeric} | {str(c): pa.string() for c in text}
    types |= {str(column): pa.null() for column in spare}
    if _is_summary(lines[-1].split(table.separator)):
        return None
    try:
        block = csv.read_csv(
            io.BytesIO("".join(lines).encode()),
            csv.ReadOptions(column_names=list(map(str, range(width))), use_threads=False, block_size=1 << 24),
            csv.ParseOptions(delimiter=table.separator),
            csv.ConvertOptions(
                column_types=types, include_columns=list(types), decimal_point=table.decimal_mark or "."
            ),
        )
    except pa.ArrowInvalid:
        return None
    if len(block) != len(lines):
        return None
    numbers = coordinates([block[str(column)].to_numpy() for column in numeric]).T
    # Equal cells share one string, which matters in a table with a row per joint.
    coded = [block[str(column)].combine_chunks().dictionary_encode() for column in text]
    cells = [np.array([cell.strip() for cell in c.dictionary.to_pylist()], object)[c.indices.to_numpy()] for c in coded]
    texts = np.array(cells, object).reshape(len(text), len(block)).T
    return Columns(np.arange(first, first + len(lines)), numbers, texts)


def _read_any(
    table: TextTable, numeric: Sequence[int], text: Sequence[int], first: int, lines: list[str], short_rows: bool
) -> Columns:
    width, first_number = len(table.header), min(numeric)
    found, numbers, texts = [], [], []
    for line, cells in table.split(lines, first, keep_empty=True):
        if _is_summary(cells) or cells[0].startswith("# "):
            continue
        # People write the frame number alone for a frame with nobody in it.
        if len(cells) <= max(numeric) and any(cells[first_number:]):
            ended = lines[line - first].endswith(("\n", "\r"))
            filled = max(at for at, cell in enumerate(cells, 1) if cell)
            if not (short_rows and ended and (filled - first_number) % 3 == 0):
                cause = "" if ended else "it is cut short: "
                raise ActonError(f"{cause}line {line} has {len(cells)} values, but the header names {width}.")
        cells += [""] * (width - len(cells))
        found.append(line)
        numbers.append(_row(table, numeric, line, cells))
        texts.append([cells[column] for column in text])
    return Columns(
        np.array(found, int),
        coordinates(numbers).reshape(len(found), len(numeric)),
        np.array(texts, object).reshape(len(found), len(text)),
    )


def _row(table: TextTable, numeric: Sequence[int], line: int, cells: list[str]) -> list[float]:
    if table.decimal_mark != ",":
        with suppress(ValueError):
            return [float(cells[column]) for column in numeric]
    return [table.number(cells[column], line, table.header[column]) for column in numeric]


def _is_summary(cells: list[str]) -> bool:
    return column_key(cells[0]).strip('":') in SUMMARY_ROWS
