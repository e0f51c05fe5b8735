"""TRC marker trajectories: a table in which a lost marker is left blank."""

import re
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np

from acton.errors import ActonError
from acton.readers import timeline
from acton.readers.delimited import BLANKS, SEPARATORS, NoHeaderError, TextTable, column_key, read_table
from acton.readers.number_rows import check_frames
from acton.readers.raw import RawMotion, check_size
from acton.readers.subjects import split_subjects
from acton.readers.table_columns import read_columns
from acton.readers.tracking import in_frames

LEADING_COLUMNS = 2
"""Frame# and Time."""
FRAME = re.compile(r"frames?[\W_]*(no|nr|num|number)?\W*")
NOT_WHOLE = "not a whole TRC file: it lacks the DataRate and Frame# lines of the header."


def read_trc(path: Path) -> RawMotion:
    try:
        table = read_table(path, _is_header, separators=SEPARATORS + " ")
    except NoHeaderError as error:
        raise ActonError(NOT_WHOLE) from error
    fps, promised, units = _stated(table)
    names = tuple(filter(None, table.header[LEADING_COLUMNS:]))
    check_size(promised, len(names))
    table = _body(table, names)
    numeric = range(LEADING_COLUMNS, len(table.header))
    rows = read_columns(table, numeric, range(LEADING_COLUMNS), table.header_line, short_rows=table.separator != " ")
    used = np.flatnonzero((rows.texts != "").any(1) | ~np.isnan(rows.numbers).all(1))
    check_frames(len(used), 0)
    frames = _frames(table, rows.texts[used], rows.lines[used], fps)
    length = int(frames.max()) + 1
    # NumFrames counts the rows, or the skipped frames too.
    check_frames(len(used), 0 if length == promised else promised)
    poses = rows.numbers[used].reshape(len(used), len(names), 3)
    positions = in_frames(poses, frames, length, [np.arange(len(poses))])
    return split_subjects(RawMotion(positions, "trc", names, fps=fps or None, units=units))


def _is_header(cells: list[str]) -> bool:
    return len(cells) > LEADING_COLUMNS and bool(FRAME.fullmatch(cells[0]))


def _stated(table: TextTable) -> tuple[float, int, str | None]:
    """DataRate, NumFrames and Units."""
    above = [row if len(row) > 1 else row[0].split() for row in table.above]
    for keys, values in pairwise(above):
        stated = dict(zip(map(column_key, keys), values, strict=False))
        if "datarate" in stated:
            try:
                fps, frames = (float(stated[key].replace(",", ".")) for key in ("datarate", "numframes"))
                return fps, int(frames), stated.get("units", "").lower() or None
            except (KeyError, ValueError, OverflowError) as error:
                raise ActonError("expected numbers under DataRate and NumFrames.") from error
    raise ActonError(NOT_WHOLE)


def _body(table: TextTable, names: tuple[str, ...]) -> TextTable:
    """The table of its frames, with a name for each column."""
    header = (*table.header[:LEADING_COLUMNS], *(f"{name} {axis}" for name in names for axis in "XYZ"))
    table = replace(table, header=header)
    line, cells = next(table.rows(), (0, []))
    if "".join(cells)[:1] in ("x", "X"):
        table = replace(table, header_line=line)
        line, cells = next(table.rows(), (0, []))
    if len(cells) == 1:  # the frames are separated differently from the header
        return replace(table, separator="\t" if "\t" in cells[0] else " ")
    return table


def _frames(table: TextTable, cells: np.ndarray, lines: np.ndarray, fps: float) -> np.ndarray:
    """Each row's frame, from 0: by its number, unless only the times agree with the rate."""
    frames = timeline.frame_numbers(table, 0, cells[:, 0], lines)
    frames -= frames.min()
    if not any(cell.lower() in BLANKS for cell in cells[:, 1]):
        ends = timeline.times(table, 1, cells[[0, -1], 1], lines[[0, -1]])[0]
        if abs(frames.max() - (span := (ends[1] - ends[0]) * fps)) > 0.75:
            moments = timeline.times(table, 1, cells[:, 1], lines)[0]
            if (np.diff(moments) >= 0).all() and abs((by_time := timeline.frames_at(moments))[-1] - span) < 0.5:
                return by_time
    order = np.argsort(frames, kind="stable")
    for at in np.flatnonzero(np.diff(frames[order]) == 0)[:1]:
        earlier, later = lines[order[at : at + 2]]
        raise ActonError(f"line {later} repeats the frame of line {earlier}; a file holds one take.")
    return frames
