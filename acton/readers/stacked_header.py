"""Headers of several rows, in which those above `x, y, z` name the joints: Motive, DeepLabCut and their like."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from acton.errors import ActonError
from acton.readers.delimited import TextTable, column_key
from acton.readers.joint_columns import CONFIDENCES, FEWEST_JOINTS

RATE_KEYS = ("export_frame_rate", "frame_rate", "framerate", "fps", "frequency")
MOTIVE_KINDS = ("bone", "marker", "bone_marker", "rigid_body", "rigid_body_marker")
"""What Motive exports, best first. Markers are measured; a bone's or a rigid body's markers are fitted."""
AXES = ("x", "y", "z")
CENTRES_OF_MASS = "OpenSim's BodyKinematics gives the bodies' centres of mass, which here stand in for the joints"


@dataclass(frozen=True)
class Header:
    """What stands above a table's frames."""

    names: list[str]
    """A whole name for each column, such as hip_x; empty for one that is not to be read."""
    fps: float | None = None
    units: str | None = None
    up: str | None = None
    short_rows: bool = False
    """Its exporter leaves off the last markers of a row if they were lost."""
    notes: tuple[str, ...] = ()


def header_of(table: TextTable) -> Header:
    stated = {column_key(key).strip(":"): v for row in table.above for key, v in pairwise(row)}
    fps = next(filter(None, (stated_rate(stated.get(key, "")) for key in RATE_KEYS)), None)
    if table.columns.count("x") < FEWEST_JOINTS:
        return Header(list(table.header), fps, notes=(CENTRES_OF_MASS,) * ("pelvis_ox" in table.columns))
    if "coords" in table.columns:
        return _deeplabcut(table)
    for kinds, names in pairwise(table.above):
        if {column_key(kind) for kind in kinds[2:] if kind} & set(MOTIVE_KINDS):
            is_local = column_key(stated.get("coordinate_space", "")) == "local"
            # A rigid body's error has a name, but no axis.
            table = replace(table, header=table.header + ("",) * (len(kinds) - len(table.header)))
            return Header(_motive_names(table, kinds, names, is_local), fps, stated.get("length_units"))
    return Header(names_above(table), fps)


def stated_rate(cell: str) -> float | None:
    match = re.fullmatch(r"(\d{1,5}(?:[.,]\d+)?) ?(hz|fps)?", cell, re.IGNORECASE | re.ASCII)
    return float(match[1].replace(",", ".")) or None if match else None


def names_above(table: TextTable) -> list[str]:
    """By the nearest row that gives each joint its own name, perhaps just once; or by two, for person and joint."""
    first = _first_axis(table)
    rows = [row for row in reversed(table.above) if any(row[first : first + 1])]
    for stack in [*zip(rows), *zip(rows[1:], rows, strict=False)]:
        names = [":".join(cells) for cells in zip(*(_spread(row, table) for row in stack), strict=True)]
        if len({names[at] for at, cell in enumerate(table.columns) if cell == "x"}) == table.columns.count("x"):
            return _joined(table, names, stack[-1])
    raise ActonError(
        f"line {table.header_line} repeats x and y, but no row above it names each joint over its first column."
    )


def _deeplabcut(table: TextTable) -> Header:
    names = names_above(table)
    if _first_axis(table) <= 1:  # else the rows are labelled images, named over three columns
        names[table.columns.index("coords")] = "frame"
    return Header(names) if "z" in table.columns else Header(names, units="px", up="-y")


def _motive_names(table: TextTable, kinds: Sequence[str], names: Sequence[str], is_local: bool) -> list[str]:
    """Only the positions of one kind of thing, since a marker is listed again for the bone that it sits on."""
    joints = _spread(names, table)
    # A long take has thousands of unlabelled fragments.
    placed = [
        column_key(kind) if column_key(quantity) == "position" and not joint.lower().startswith("unlabeled") else ""
        for kind, quantity, joint in zip(_spread(kinds, table), _spread(table.above[-1], table), joints, strict=True)
    ]
    # Local bones are each given from their parent, whereas markers are always given in the room.
    usable = ("marker", "bone_marker") if is_local else MOTIVE_KINDS
    if not (chosen := next((kind for kind in usable if kind in placed), None)):
        raise ActonError(
            "it has no labelled positions in the room; export its bones from Motive again, with world coordinates."
        )
    if not any(":" in joint for joint, kind in zip(joints, placed, strict=True) if kind == chosen):
        joints = [":".join(joint.rsplit("_", 1)) if chosen == "bone" else joint for joint in joints]  # Motive 1
    return _joined(table, [joint if kind == chosen else "" for joint, kind in zip(joints, placed, strict=True)])


def _spread(row: Sequence[str], table: TextTable) -> list[str]:
    """A cell for each column; an empty one continues the cell to its left."""
    cells: list[str] = []
    for at in range(len(table.header)):
        cells.append(row[at] if at < len(row) and row[at] else cells[-1] if cells else "")
    return cells


def _joined(table: TextTable, joints: list[str], above: Sequence[str] = ()) -> list[str]:
    """A column that is no joint's, such as the frame, keeps its name, or takes the one `above` it."""
    names = []
    for at, (joint, cell) in enumerate(zip(joints, table.header, strict=True)):
        if table.columns[at] in (*AXES, *CONFIDENCES):
            names.append(f"{joint}_{cell}" if joint else "")
        else:
            names.append(cell or "".join(above[at : at + 1]))
    return names


def _first_axis(table: TextTable) -> int:
    return next(at for at, cell in enumerate(table.columns) if cell in AXES)
