"""CSV and TSV with a row per frame, and columns for each joint."""

import re
from dataclasses import replace
from itertools import zip_longest
from pathlib import Path

import numpy as np
import pandas as pd

from acton.errors import ActonError
from acton.readers import timeline
from acton.readers.delimited import BLANKS, Table, column_key, read_table
from acton.readers.joint_columns import FEWEST_JOINTS, JointColumns, joint_columns, names_joints, unit_of
from acton.readers.raw import RawMotion, check_size
from acton.readers.table_columns import Columns, read_columns
from acton.readers.tracking import NOBODY, track_people, without_doubtful

_NUMBER = "(id|idx|index|no|nr|num|number|count)?"
ROLES = {
    "frame": re.compile(f"(video)?frames?{_NUMBER}"),
    "time": re.compile(
        f"(frame|video|elapsed)?(t|times?|timestamps?|ts|elapsed|seconds)(in)?({timeline.UNIT_OF_TIME})?"
    ),
    "person": re.compile(f"(person|track|tracking|body|pose|individual|skeleton){_NUMBER}"),
    "fps": re.compile("fps|framerate(hz)?"),
}
"""Matched against a header cell's letters."""


def open_wide_table(path: Path) -> Table:
    return read_table(
        path,
        lambda cells: min(cells.count("x"), cells.count("y")) >= FEWEST_JOINTS or names_joints(cells),
        "columns for each joint, such as left_hip_x and left_hip_y",
    )


def read_wide_table(path: Path) -> RawMotion:
    table = open_wide_table(path)
    header = _with_names_above(table)
    body = joint_columns(header, path)
    check_size(1, len(body.joints))
    numeric = sorted(column for parts in body.joints for column in parts.values())
    roles = _roles(header, numeric)
    units_line, units = _row_of_units(table, numeric)
    rows = read_columns(table, numeric, list(roles.values()), units_line)
    rows = _without_empty_rows(rows, numbered="frame" in roles or "time" in roles)
    cells = {role: np.array([cell.strip() for cell in rows.texts[:, at]], object) for at, role in enumerate(roles)}
    if "person" in cells:
        cells["person"] = _person_numbers(cells["person"])
    described = [f"{name} {unit}".strip() for name, unit in zip_longest(header, units, fillvalue="")]
    frames, fps = _timeline(replace(table, header=tuple(described)), roles, cells, rows.lines)
    poses = _poses(rows.numbers, numeric, body)
    del rows
    tracked = track_people(poses, frames, int(frames.max()) + 1, cells.get("person"), rejoin="person" not in cells)
    unit = _unit([described[parts[axis]] for parts in body.joints if parts for axis in body.axes[: poses.shape[2]]])
    return RawMotion(tracked, "table", body.names, fps=fps, units=unit, layout=body.layout)


def _with_names_above(table: Table) -> list[str]:
    """Where the header is only x, y, x, y, ..., a row above it names the joints, each perhaps just once."""
    if table.columns.count("x") < FEWEST_JOINTS:
        return list(table.header)
    first = table.columns.index("x")
    for above in reversed(table.above):
        names: list[str] = []
        for name, _ in zip_longest(above, table.header):
            names.append(name or (names[-1] if names else ""))
        if len({names[at] for at, cell in enumerate(table.columns) if cell == "x"}) == table.columns.count("x"):
            return [
                f"{name}_{cell}" if at >= first else cell or (above[at] if at < len(above) else "")
                for at, (name, cell) in enumerate(zip(names, table.header, strict=False))
            ]
    raise ActonError(f"line {table.header_line} repeats x and y, but no row above it gives each joint its own name.")


def _roles(header: list[str], numeric: list[int]) -> dict[str, int]:
    letters = {at: re.sub(r"[\W_]", "", column_key(cell)) for at, cell in enumerate(header) if at not in numeric}
    found = {role: [at for at, cell in letters.items() if name.fullmatch(cell)] for role, name in ROLES.items()}
    return {role: columns[0] for role, columns in found.items() if columns}


def _row_of_units(table: Table, numeric: list[int]) -> tuple[int, list[str]]:
    """The last line before the frames, and the row of units if that is what it holds."""
    line, cells = next(table.rows(), (0, []))
    words = {cells[at].lower() for at in numeric if at < len(cells)} - (BLANKS - {"-"})
    if words and not any(re.search(r"\d", cell) for cell in cells):
        return line, cells
    return table.header_line, []


def _without_empty_rows(rows: Columns, numbered: bool) -> Columns:
    """Where only its place says which frame a row is, an empty row before the last pose is a frame with nobody."""
    kept = ~np.isnan(rows.numbers).all(1)
    if not kept.any():
        raise ActonError(NOBODY)
    if numbered:
        kept[~kept] = [any(cell.strip() for cell in cells) for cells in rows.texts[~kept]]
    else:
        kept[: np.flatnonzero(kept)[-1]] = True
    return rows if kept.all() else Columns(rows.lines[kept], rows.numbers[kept], rows.texts[kept])


def _person_numbers(names: np.ndarray) -> np.ndarray:
    """Anna and anna are one person, and so are 1 and 1.0."""
    codes, distinct = pd.factorize(names)
    keys = [re.sub(r"\.0*$", "", column_key(name)) for name in distinct]
    return pd.factorize(np.array(keys, object))[0][codes]


def _timeline(
    table: Table, roles: dict[str, int], cells: dict[str, np.ndarray], lines: np.ndarray
) -> tuple[np.ndarray, float | None]:
    """Each row's frame, counted from the earliest, and the rate."""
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
        return frames, stated
    return frames, None if moments is None else timeline.frame_rate(frames[timed], moments, seconds)


def _refuse_repeats(frames: np.ndarray, people: np.ndarray, lines: np.ndarray) -> None:
    for row in np.flatnonzero(pd.DataFrame({"frame": frames, "person": people}).duplicated())[:1]:
        earlier = np.argmax((frames == frames[row]) & (people == people[row]))
        raise ActonError(f"line {lines[row]} repeats the frame of line {lines[earlier]}; a file holds one take.")


def _poses(numbers: np.ndarray, numeric: list[int], body: JointColumns) -> np.ndarray:
    poses = np.full((len(numbers), len(body.joints), len(body.axes)), np.nan, np.float32)
    for joint, parts in enumerate(body.joints):
        if not parts:
            continue
        points = numbers[:, [numeric.index(parts[axis]) for axis in body.axes]]
        # Some models leave every confidence at zero.
        if "confidence" in parts and ((confidence := numbers[:, numeric.index(parts["confidence"])]) > 0).any():
            without_doubtful(points, confidence)
        poses[:, joint] = points
    if body.axes == "xyz" and not (np.abs(poses[..., 2]) > 0).any():
        poses = poses[..., :2]
    poses[np.isnan(poses).any(-1)] = np.nan
    return poses


def _unit(names: list[str]) -> str | None:
    units = sorted({unit for name in names if (unit := unit_of(name))})
    if len(units) > 1:
        raise ActonError(f"its joints are in both {units[0]} and {units[1]}; use one unit.")
    return units[0] if units else None
