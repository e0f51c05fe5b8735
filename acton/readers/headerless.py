"""Rows of numbers under no header, as Kinect recorders write them. The first rows show what the columns are."""

import re
from collections import Counter
from itertools import islice, product
from pathlib import Path

import numpy as np

from acton.errors import ActonError
from acton.motion.layouts import ORDERS
from acton.readers import kinect
from acton.readers.arrays import ends_in_confidence
from acton.readers.delimited import BLANKS, TextTable, text_lines
from acton.readers.raw import RawMotion
from acton.readers.stacked_header import Header
from acton.readers.table_columns import read_columns
from acton.readers.wide_table import read_wide_table

FEWEST_NUMBERS = 25
FIRST_LINES, SAMPLE_ROWS = 20, 60
JOINT_COUNTS = sorted({len(order.joints) for order in ORDERS.values() if 17 <= len(order.joints) <= 33})
PKU_BODIES = 2
PKU_WIDTH = PKU_BODIES * kinect.JOINTS * 3
LONGEST_FRAME_STEP = 5
"""A whole number that usually rises by more is a time."""
NUMBER = re.compile(r"[-+\N{MINUS SIGN}]?[.,]?\d[\d.,]*(e[-+]?\d+)?", re.IGNORECASE)


def open_headerless(path: Path) -> TextTable | None:
    """A table whose columns are called by their numbers, or None if the first long row is not all numbers."""
    with text_lines(path) as file:
        start, titled = 0, False
        for line in islice(file, FIRST_LINES):
            separator = _separator(line)
            cells = _cells(line, separator)
            if _is_long_text(cells):
                return None
            if len(cells) >= FEWEST_NUMBERS and _is_numbers(cells):
                break
            start, titled = start + 1, titled or any(cells)
        else:
            return None
        rows = [cells, *(_cells(line, separator) for line in islice(file, 4))]
    if any(map(_is_long_text, rows)):  # the numbers were the joints' own, above their x, y and z
        return None
    widths = Counter(max(at for at, cell in enumerate(row, 1) if cell) for row in rows if any(row))
    width = max(widths, key=lambda width: (widths[width], width))
    # Under a title, numbers are more often something else.
    if titled and width != PKU_WIDTH and not _shapes(width):
        return None
    numbers = list(filter(NUMBER.fullmatch, cells))
    if numbers == [str(column) for column in range(len(numbers))]:  # the header that pandas gives an array
        start += 1
    return TextTable(path, separator, tuple(f"column {column}" for column in range(1, width + 1)), start, ())


def read_headerless(table: TextTable) -> RawMotion:
    width = len(table.header)
    if width == PKU_WIDTH:
        # PKU-MMD's two places are not identities, so its people are followed by position.
        values = read_columns(table, range(width), [], table.header_line).numbers
        values = values[: len(values) - np.argmax(~np.isnan(values[::-1]).all(1))]  # a spreadsheet's empty rows
        return kinect.kinect_motion(values, np.arange(len(values)).repeat(PKU_BODIES), len(values), "pku")
    rows = [
        [table.number(cell, line, name) for name, cell in zip(table.header, cells + [""] * width, strict=False)]
        for line, cells in islice(table.rows(), SAMPLE_ROWS)
    ]
    readings = [names for shape in _shapes(width) if rows and (names := _column_names(np.array(rows), *shape))]
    # Every fourth number being a confidence is no accident, whereas a first column that only rises can be.
    readings = [names for names in readings if {"0_z", "0_confidence"} <= {*names}] or readings
    if len(readings) != 1:
        raise ActonError(
            f"its rows of {width} numbers don't show which are which joint's; add a header such as"
            " frame,left_hip_x,left_hip_y,left_hip_z,..."
        )
    return read_wide_table(table, Header(readings[0]))


def _separator(line: str) -> str:
    is_comma = ", " in line or len(line.split()) < FEWEST_NUMBERS
    return next((mark for mark in ";\t|" if mark in line), "," if is_comma else " ")


def _cells(line: str, separator: str) -> list[str]:
    return [cell.strip().strip('"') for cell in line.split(separator if separator != " " else None)]


def _is_numbers(cells: list[str]) -> bool:
    """A few words among them are mistakes, for the reader to point out."""
    written = [cell for cell in cells if cell.lower() not in BLANKS]
    return sum(bool(NUMBER.fullmatch(cell)) for cell in written) > 0.7 * len(written)


def _is_long_text(cells: list[str]) -> bool:
    return sum(cell.lower() not in BLANKS for cell in cells) >= FEWEST_NUMBERS and not _is_numbers(cells)


def _shapes(width: int) -> list[tuple[int, int, int]]:
    """The ways to fill a row with leading columns, joints, and numbers for each."""
    return [shape for shape in product(range(3), JOINT_COUNTS, (3, 4)) if shape[0] + shape[1] * shape[2] == width]


def _column_names(sample: np.ndarray, leading: int, joints: int, each: int) -> list[str] | None:
    """None unless the leading columns count frames or time, and a fourth number is a confidence."""
    names = [_role(column[~np.isnan(column)]) for column in sample.T[:leading]]
    is_scored = ends_in_confidence(sample[:, leading:].reshape(len(sample), joints, each))
    if None in names or (names and not any(names)) or (each == 4 and not is_scored):
        return None
    parts = [*"xyz"[: each - is_scored], *["confidence"] * is_scored]
    return [name or "" for name in names] + [f"{joint}_{part}" for joint in range(joints) for part in parts]


def _role(column: np.ndarray) -> str | None:
    """Empty for one that stays the same, such as a body's id."""
    steps = np.diff(column)
    if (steps < 0).sum() > len(steps) // 10:
        return None
    if not len(rises := steps[steps > 0]):
        return "" if len(steps) else "frame"
    return "frame" if (column == column.round()).all() and np.median(rises) <= LONGEST_FRAME_STEP else "time"
