"""Tables with a row per joint: frame, joint, x, y, z."""

import re
import unicodedata

import numpy as np
import pandas as pd

from acton.errors import ActonError
from acton.readers import timeline
from acton.readers.delimited import TextTable
from acton.readers.joint_columns import CONFIDENCES, UNIT, joint_columns, unit_of
from acton.readers.raw import RawMotion, check_size
from acton.readers.stacked_header import Header, header_of
from acton.readers.table_columns import Columns, read_columns
from acton.readers.wide_table import column_roles, letters, motion_from_rows, name_numbers, row_of_units

JOINT = re.compile(
    "(joint|landmark|keypoint|kp|marker|bodypart|node|bone|point|part|segment)s?"
    "(name|type|label|id|idx|index|no|nr|num|number)?|name"
)
_FILLER = "(?:world|global|position|pos|coordinate|coord|joint|landmark|keypoint)*"
AXIS = re.compile(f"{_FILLER}([xyz]){_FILLER}")


def is_long_header(cells: list[str]) -> bool:
    if not any(JOINT.fullmatch(letters(cell)) for cell in cells):
        return False
    return _parts(cells).keys() >= {"x", "y"} and bool(column_roles(cells, []).keys() & {"frame", "time"})


def read_long_table(table: TextTable) -> RawMotion:
    parts, roles = _parts(table.columns), column_roles(table.columns, [])
    naming = [at for at, cell in enumerate(table.columns) if JOINT.fullmatch(letters(cell)) or cell == "type"]
    numeric = list(parts.values())
    units_line, units = row_of_units(table, numeric)
    rows = read_columns(table, numeric, [*roles.values(), *naming], units_line)
    # A row without a joint still says that its frame was there, with nobody in it.
    used = (rows.texts != "").any(1)
    lines, numbers, texts = rows.lines[used], rows.numbers[used], rows.texts[used]
    if not len(lines):
        raise ActonError("it has a header, but no frames.")
    joint, joints = _joints(texts[:, len(roles) :])
    pose, first_rows = _poses(table, roles, dict(zip(roles, texts.T, strict=False)), lines)
    check_size(len(first_rows), len(joints))

    named = np.array([bool(name) for name in joints])[joint]
    for row in np.flatnonzero(~named & ~np.isnan(numbers).all(1))[:1]:
        raise ActonError(f"line {lines[row]} names no joint.")
    for row in np.flatnonzero(pd.Series(pose * len(joints) + joint).duplicated() & named)[:1]:
        remedy = "a file holds one take" if "person" in roles else "several people need a person column"
        raise ActonError(f"line {lines[row]} gives {joints[joint[row]][:40]} again in the same frame; {remedy}.")
    wide = np.full((len(first_rows), len(joints), len(parts)), np.nan, np.float32)
    wide[pose, joint] = numbers

    stated = {part: unit_of(" ".join([table.header[at], *units[at : at + 1]])) or "" for part, at in parts.items()}
    names = [f"{name}_{part} {stated[part]}".strip() if name else "" for name in joints for part in parts]
    body = joint_columns(names)
    header = Header([*names, *table.header], header_of(table).fps)
    poses = Columns(lines[first_rows], wide.reshape(len(wide), -1)[:, body.numeric], texts[first_rows, : len(roles)])
    return motion_from_rows(table, header, body, {role: len(names) + at for role, at in roles.items()}, poses)


def _parts(cells: list[str]) -> dict[str, int]:
    """The column of x, y, z and the confidence. MediaPipe's world landmarks are preferred to its others."""
    parts: dict[str, int] = {}
    for at, cell in sorted(enumerate(cells), key=lambda column: "world" not in column[1]):
        name = letters(UNIT.sub("", unicodedata.normalize("NFKC", cell)))
        if axis := AXIS.fullmatch(name):
            parts.setdefault(axis[1], at)
        elif name in CONFIDENCES and len(name) > 1:
            parts.setdefault("confidence", at)
    return parts


def _joints(texts: np.ndarray) -> tuple[np.ndarray, list[str]]:
    """Each row's joint, and the joints' names: from the column that tells the most apart, by name if it can."""
    columns = [(cells, *name_numbers(cells)) for cells in texts.T]
    worded = [not all(name.isdecimal() for name in names if name) for _, _, names in columns]
    best = max(range(len(columns)), key=lambda at: (len(columns[at][2]), worded[at]))
    cells, numbers, names = columns[best]
    for groups, _, kinds in columns:
        # Holistic numbers the landmarks of its pose, face and hands from 0 each.
        if not worded[best] and len(kinds) > 1 and any(re.match("pose|body", kind.lower()) for kind in kinds):
            return name_numbers(np.where(cells == "", "", groups + "_" + cells))
    return numbers, names


def _poses(
    table: TextTable, roles: dict[str, int], cells: dict[str, np.ndarray], lines: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each row's pose, which is one person in one frame, and each pose's first row."""
    moment = name_numbers(cells["frame" if "frame" in cells else "time"])[0]
    person = name_numbers(cells["person"])[0] if "person" in cells else 0
    _, first_rows, pose = np.unique(moment * (np.max(person) + 1) + person, return_index=True, return_inverse=True)
    if "frame" in cells:
        return pose, first_rows
    # The rows may be sorted by joint.
    times = timeline.times(table, roles["time"], cells["time"][first_rows], lines[first_rows])[0]
    order = np.argsort(times, kind="stable")
    return np.argsort(order)[pose], first_rows[order]
