"""Tables with a row per frame, and columns for each joint. Other kinds of table are brought into this form."""

import re
from dataclasses import replace
from itertools import zip_longest

import numpy as np
import pandas as pd

from acton.errors import ActonError
from acton.readers import timeline
from acton.readers.delimited import BLANKS, TextTable, column_key
from acton.readers.depth import FLAT, is_flat
from acton.readers.joint_columns import FEWEST_JOINTS, JointColumns, joint_columns, names_joints, unit_of
from acton.readers.raw import RawMotion, check_size
from acton.readers.stacked_header import Header
from acton.readers.subjects import split_subjects
from acton.readers.table_columns import Columns, read_columns
from acton.readers.tracking import NOBODY, scored, track_people

_NUMBER = "(id|idx|index|no|nr|num|number|count)?"
ROLES = {
    "frame": re.compile(f"(video)?frames?{_NUMBER}|fnum"),
    "time": re.compile(
        f"(frame|video|elapsed)?(t|times?|timestamps?|ts|elapsed|seconds)(in)?({timeline.UNIT_OF_TIME})?"
    ),
    "person": re.compile(
        f"(person|track|tracking|body|individuals?|skeleton|subject|player|actor|performer){_NUMBER}"
        "|pose(id|idx|index|no|nr|num|number)"
    ),
    "fps": re.compile("fps|framerate(hz)?"),
    "shot": re.compile("videoshot"),
}
"""Matched against a header cell's letters."""


def is_wide_header(cells: list[str]) -> bool:
    return min(cells.count("x"), cells.count("y")) >= FEWEST_JOINTS or names_joints(cells)


def read_wide_table(table: TextTable, header: Header) -> RawMotion:
    body = joint_columns(header.names)
    table = replace(table, header=table.header + ("",) * (len(header.names) - len(table.header)))
    check_size(1, len(body.joints))
    roles = column_roles(header.names, body.numeric)
    units_line, units = row_of_units(table, body.numeric)
    rows = read_columns(table, body.numeric, list(roles.values()), units_line, header.short_rows)
    described = [f"{name} {unit}".strip() for name, unit in zip_longest(header.names, units, fillvalue="")]
    return motion_from_rows(table, replace(header, names=described), body, roles, rows)


def motion_from_rows(
    table: TextTable, header: Header, body: JointColumns, roles: dict[str, int], rows: Columns
) -> RawMotion:
    """`rows` holds the numbers of `body` and the texts of `roles`."""
    rows = _without_empty_rows(rows, numbered="frame" in roles or "time" in roles)
    cells = dict(zip(roles, rows.texts.T, strict=True))
    if "person" in cells:
        cells["person"] = name_numbers(cells["person"])[0]
    frames, fps, guessed = _timeline(replace(table, header=tuple(header.names)), roles, cells, rows.lines)
    # A rate in the header is that of the rows, which is not that of frame numbers that go up in larger steps.
    if header.fps and not (fps and np.median(np.diff(np.unique(frames)).tolist() or 1) > 1):
        fps, guessed = header.fps, False
    poses = _poses(rows.numbers, body)
    tracked = track_people("table", poses, frames, int(frames.max()) + 1, cells.get("person"), "person" not in cells)
    unit = _unit([header.names[parts[axis]] for parts in body.joints if parts for axis in body.axes[: poses.shape[2]]])
    notes = header.notes + body.notes + (FLAT,) * (poses.shape[2] < len(body.axes)) + tracked.notes
    named = replace(tracked, joints=body.names, layout=body.layout, notes=notes, cuts=_cuts(frames, cells.get("shot")))
    return split_subjects(replace(named, fps=fps, fps_is_guessed=guessed, units=unit or header.units, up=header.up))


def _cuts(frames: np.ndarray, shots: np.ndarray | None) -> tuple[int, ...]:
    """The first frame of each later shot."""
    if shots is None:
        return ()
    firsts = pd.Series(frames)[shots != ""].groupby(name_numbers(shots[shots != ""])[0]).min()
    return tuple(sorted(set(firsts.tolist()))[1:])


def letters(cell: str) -> str:
    return re.sub(r"[\W_]", "", column_key(cell))


def column_roles(header: list[str], numeric: list[int]) -> dict[str, int]:
    """The column of each of ROLES that the table has."""
    others = {at: letters(header[at]) for at in sorted({*range(len(header))} - {*numeric})}
    found = {role: [at for at, cell in others.items() if name.fullmatch(cell)] for role, name in ROLES.items()}
    return {role: columns[0] for role, columns in found.items() if columns}


def row_of_units(table: TextTable, numeric: list[int]) -> tuple[int, list[str]]:
    """The last line before the frames, and the row of units if that is what it holds."""
    line, cells = next(table.rows(), (0, []))
    words = {cells[at].lower() for at in numeric if at < len(cells)} - (BLANKS - {"-"})
    if words and not any(re.search(r"(?<!\^)\d", cell) for cell in cells):
        return line, cells
    return table.header_line, []


def _without_empty_rows(rows: Columns, numbered: bool) -> Columns:
    """Where only its place says which frame a row is, an empty row before the last pose is a frame with nobody."""
    kept = ~np.isnan(rows.numbers).all(1)
    if not kept.any():
        raise ActonError(NOBODY)
    if numbered:
        kept[~kept] = [any(cells) for cells in rows.texts[~kept]]
    else:
        kept[: np.flatnonzero(kept)[-1]] = True
    return rows if kept.all() else Columns(rows.lines[kept], rows.numbers[kept], rows.texts[kept])


def name_numbers(names: np.ndarray) -> tuple[np.ndarray, list[str]]:
    """A number for each cell, and the name of each number. Anna and anna are one, and so are 1 and 1.0."""
    codes, distinct = pd.factorize(names)
    written = [re.sub(r"\.0*$", "", " ".join(name.split())) for name in distinct]
    numbers = pd.factorize(np.array([column_key(name) for name in written], object))[0]
    return numbers[codes], [written[at] for at in np.unique(numbers, return_index=True)[1]]


def _timeline(
    table: TextTable, roles: dict[str, int], cells: dict[str, np.ndarray], lines: np.ndarray
) -> tuple[np.ndarray, float | None, bool]:
    """Each row's frame, counted from the earliest; the rate; and whether the unit of time was guessed for it."""
    people = cells.get("person", np.zeros(len(lines), int))
    timed = np.array([cell.lower() not in BLANKS for cell in cells.get("time", ())], bool)
    moments, seconds = None, None
    if timed.any():
        # Beside frame numbers the times only give the rate, so some may be missing.
        timed |= "frame" not in cells
        moments, seconds = timeline.times(table, roles["time"], cells["time"][timed], lines[timed])
    if "frame" in cells:
        frames = timeline.frame_numbers(table, roles["frame"], cells["frame"], lines)
        frames -= frames.min()
        # Without a person column, neighbouring rows of one frame are its several people.
        if "person" in cells or not (np.diff(frames) >= 0).all():
            _refuse_repeats(frames, people, lines)
    elif moments is None:
        frames = pd.Series(people).groupby(people).cumcount().to_numpy()
    elif people.any():
        distinct, which = np.unique(moments, return_inverse=True)
        frames = timeline.frames_at(distinct)[which]
        _refuse_repeats(frames, people, lines)
    else:
        for row in np.flatnonzero(np.diff(moments) < 0)[:1]:
            raise ActonError(f"line {lines[row + 1]}: the time goes backwards; save each take in a file of its own.")
        frames = timeline.frames_at(moments)
    if "fps" in cells and (stated := table.number(cells["fps"][0], lines[0], "fps")) > 0:
        return frames, stated, False
    if moments is None:
        return frames, None, False
    fps = timeline.frame_rate(frames[timed], moments, seconds)
    return frames, fps, timeline.is_guessed(fps, frames[timed], moments, seconds)


def _refuse_repeats(frames: np.ndarray, people: np.ndarray, lines: np.ndarray) -> None:
    for row in np.flatnonzero(pd.DataFrame({"frame": frames, "person": people}).duplicated())[:1]:
        earlier = np.argmax((frames == frames[row]) & (people == people[row]))
        raise ActonError(f"line {lines[row]} repeats the frame of line {lines[earlier]}; a file holds one take.")


def _poses(numbers: np.ndarray, body: JointColumns) -> np.ndarray:
    poses = np.full((len(numbers), len(body.joints), len(body.axes)), np.nan, np.float32)
    place = {column: at for at, column in enumerate(body.numeric)}
    for joint, parts in enumerate(body.joints):
        if parts:
            values = numbers[:, None, [place[parts[part]] for part in (*body.axes, "confidence") if part in parts]]
            poses[:, joint] = (scored(values) if "confidence" in parts else values)[:, 0]
    if body.axes == "xyz" and is_flat(poses[..., 2]):
        poses = poses[..., :2]
    poses[np.isnan(poses).any(-1)] = np.nan
    return poses


def _unit(names: list[str]) -> str | None:
    units = sorted({unit for name in names if (unit := unit_of(name))})
    if len(units) > 1:
        raise ActonError(f"its joints are in both {units[0]} and {units[1]}; use one unit.")
    return units[0] if units else None
