"""Headers of several rows, in which those above `x, y, z` name the joints: Motive, DeepLabCut and their like."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from acton.errors import ActonError
from acton.readers.delimited import Table, column_key
from acton.readers.joint_columns import FEWEST_JOINTS

RATE_KEYS = ("export_frame_rate", "frame_rate", "framerate", "fps", "frequency")
MOTIVE_KINDS = ("bone", "marker", "bone_marker", "rigid_body", "rigid_body_marker")
"""What Motive exports, best first. Markers are measured; a bone's or a rigid body's markers are fitted."""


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


def header_of(table: Table) -> Header:
    stated = {column_key(key).strip(":"): v for row in table.above for key, v in zip(row, row[1:], strict=False)}
    fps = next(filter(None, (stated_rate(stated.get(key, "")) for key in RATE_KEYS)), None)
    if table.columns.count("x") < FEWEST_JOINTS:
        return Header(list(table.header), fps)
    levels = {column_key(row[0]): row for row in table.above}
    if "bodyparts" in levels:
        return _deeplabcut(table, levels)
    for kinds, names in zip(table.above, table.above[1:], strict=False):
        if {column_key(kind) for kind in kinds[2:] if kind} & set(MOTIVE_KINDS):
            is_local = column_key(stated.get("coordinate_space", "")) == "local"
            return Header(_motive_names(table, kinds, names, is_local), fps, stated.get("length_units"))
    return Header(names_above(table), fps)


def stated_rate(cell: str) -> float | None:
    match = re.fullmatch(r"(\d{1,5}(?:[.,]\d+)?) ?(hz|fps)?", cell, re.IGNORECASE | re.ASCII)
    return float(match[1].replace(",", ".")) or None if match else None


def names_above(table: Table) -> list[str]:
    """By the nearest row that gives each joint its own name, perhaps just once."""
    for above in reversed(table.above):
        names = _spread(above, table)
        if len({names[at] for at, cell in enumerate(table.columns) if cell == "x"}) == table.columns.count("x"):
            return _joined(table, names, above)
    raise ActonError(f"line {table.header_line} repeats x and y, but no row above it gives each joint its own name.")


def _deeplabcut(table: Table, levels: dict[str, tuple[str, ...]]) -> Header:
    joints = _spread(levels["bodyparts"], table)
    if "individuals" in levels:
        joints = [f"{who}:{joint}" for who, joint in zip(_spread(levels["individuals"], table), joints, strict=True)]
    names = _joined(table, joints)
    if table.columns[:2] == ["coords", "x"]:
        names[0] = "frame"
    return Header(names) if "z" in table.columns else Header(names, units="px", up="-y")


def _motive_names(table: Table, kinds: Sequence[str], names: Sequence[str], is_local: bool) -> list[str]:
    """Only the positions of one kind of thing, since a marker is listed again for the bone that it sits on."""
    placed = [
        column_key(kind) if column_key(quantity) == "position" else ""
        for kind, quantity in zip(_spread(kinds, table), _spread(table.above[-1], table), strict=True)
    ]
    # Local bones are each given from their parent, whereas markers are always given in the room.
    usable = ("marker", "bone_marker") if is_local else MOTIVE_KINDS
    if not (chosen := next((kind for kind in usable if kind in placed), None)):
        raise ActonError("it has no positions in the room; export it from Motive again, with world coordinates.")
    joints = _spread(names, table)
    if not any(":" in joint for joint, kind in zip(joints, placed, strict=True) if kind == chosen):
        joints = [":".join(joint.rsplit("_", 1)) if chosen == "bone" else joint for joint in joints]  # Motive 1
    return _joined(table, [joint if kind == chosen else "" for joint, kind in zip(joints, placed, strict=True)])


def _spread(row: Sequence[str], table: Table) -> list[str]:
    """A cell for each column; an empty one continues the cell to its left."""
    cells: list[str] = []
    for at in range(len(table.header)):
        cells.append(row[at] if at < len(row) and row[at] else cells[-1] if cells else "")
    return cells


def _joined(table: Table, joints: list[str], above: Sequence[str] = ()) -> list[str]:
    first = table.columns.index("x")
    leading = [cell or (above[at] if at < len(above) else "") for at, cell in enumerate(table.header[:first])]
    # X' and X'' are a velocity and an acceleration.
    return leading + [
        f"{joint}_{cell}" if joint and not cell.endswith("'") else ""
        for joint, cell in zip(joints[first:], table.header[first:], strict=True)
    ]
