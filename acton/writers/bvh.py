"""BVH: a rig that came from one as that file has it, and any other in centimetres with Y up."""

import re
import warnings
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from acton.motion.bones import children_of
from acton.motion.rigs.rig import Animation, Rig

CENTIMETRES = 100
POSITIONS, ROTATIONS = ("xposition", "yposition", "zposition"), ("zrotation", "xrotation", "yrotation")
END_SITE_SHARE = 0.3
BLOCK_FRAMES = 8192
DIGITS = 6
"""Significant ones of a body's height. Angles have four decimals."""


def write_bvh(animation: Animation, fps: float, path: Path) -> None:
    values = animation.values
    if stated := animation.rig.stated:
        animation = replace(animation.transformed(np.linalg.inv(stated[1])), rig=stated[0])
    else:
        animation = animation.without_rest_rotations().transformed(CENTIMETRES * np.eye(3))
        rig = replace(animation.rig, names=_plain_names(animation.rig.names), offsets=animation.rig.offsets.round(6))
        animation = replace(animation, rig=rig)
    rig = animation.rig
    if values is None or not stated:
        rig = replace(rig, channels=tuple(_channels(animation, node) for node in range(len(rig.names))))
        values = _values(replace(animation, rig=rig))
    header = ["HIERARCHY", *(line for root in children_of(rig.parents, -1) for line in _node(rig, root, 0)), "MOTION"]
    header += [f"Frames: {len(values)}", f"Frame Time: {1 / fps:.9f}", ""]
    with path.open("wb") as file:
        file.write("\n".join(header).encode())
        file.writelines(_lines(values))


def _plain_names(names: tuple[str, ...]) -> tuple[str, ...]:
    plain = [re.sub(r"[^\w:.|-]", "_", name) or "joint" for name in names]
    uses = Counter(plain)
    return tuple(name if uses[name] == 1 else f"{name}_{node}" for node, name in enumerate(plain))


def _node(rig: Rig, node: int, depth: int, end_site: np.ndarray | None = None) -> list[str]:
    """With `end_site`, an end site at that offset, for a leaf of a format that has none."""
    is_end, offset = end_site is not None or node in rig.ends, rig.offsets[node] if end_site is None else end_site
    title = "End Site" if is_end else f"{'JOINT' if depth else 'ROOT'} {rig.names[node]}"
    lines = [title, "{", "\tOFFSET " + " ".join(np.format_float_positional(x + 0, trim="0") for x in offset)]
    below = []
    if not is_end:
        channels = rig.channels[node]
        lines.append(" ".join([f"\tCHANNELS {len(channels)}", *map(str.capitalize, channels)]))
        below = [line for child in children_of(rig.parents, node) for line in _node(rig, child, depth + 1)]
        if not below and not rig.ends:
            below = _node(rig, node, depth + 1, (END_SITE_SHARE * offset).round(6))
    return ["\t" * depth + line for line in lines] + below + ["\t" * depth + "}"]


def _channels(animation: Animation, node: int) -> tuple[str, ...]:
    """The rig's own, and any others without which the motion can't be held."""
    rig = animation.rig
    own = rig.channels[node] if rig.channels else ()
    if node in rig.ends:
        return own
    moves = node in animation.movers or (rig.parents[node] < 0 and not rig.channels)
    if moves and not set(POSITIONS) <= set(own):
        places = animation.with_movers([node])
        shifts = np.abs(places.translations[:, places.movers.index(node)] - rig.offsets[node]).max(0)
        wanted = [name for name, shift in zip(POSITIONS, shifts, strict=True) if shift > 1e-4 or not rig.channels]
        own = (*(name for name in wanted if name not in own), *own)
    if lacking := [name for name in ROTATIONS if name not in own]:
        angles = _angles(animation.rotations[:, node], _axes((*own, *lacking)))[:, -len(lacking) :]
        own = (*own, *lacking) if not rig.channels or np.abs(angles).max() > 1e-2 else own
    return own


def _axes(channels: tuple[str, ...]) -> str:
    """The order of the rotations, made up to all three."""
    return "".join(dict.fromkeys(name[0] for name in (*channels, *ROTATIONS) if name in ROTATIONS))


def _values(animation: Animation) -> np.ndarray:
    rig, columns = animation.rig, []
    decimals = DIGITS - int(np.log10(max(np.ptp(rig.at_rest().pose().positions[0], axis=0).max(), 1e-3)))
    for node, channels in enumerate(rig.channels):
        own = {}
        if set(channels) & set(ROTATIONS):
            angles = _angles(animation.rotations[:, node], axes := _axes(channels)).round(4)
            own = {f"{axis}rotation": column for axis, column in zip(axes, angles.T, strict=True)}
        if set(channels) & set(POSITIONS):
            places = animation.with_movers([node])
            own |= zip(POSITIONS, places.translations[:, places.movers.index(node)].round(decimals).T, strict=True)
        columns += [own[name] + 0 if name in own else np.ones(len(animation)) for name in channels]
    return np.stack(columns).T


def _angles(rotations: np.ndarray, axes: str) -> np.ndarray:
    """In degrees. Tools interpolate between frames, so they neither wrap nor flip to the other solution."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Gimbal lock")  # the angles still give the right rotation
        angles = Rotation.from_quat(rotations).as_euler(axes.upper(), degrees=True)
    if np.abs(steps := np.diff(angles, axis=0)).max(initial=0) < 90:
        return angles
    other = angles * [1, -1, 1] + 180
    same_way, other_way = (np.abs((each + 180) % 360 - 180).sum(1) for each in (steps, other[1:] - angles[:-1]))
    flipped = np.r_[0, np.cumsum(other_way < same_way)] % 2 == 1
    return np.unwrap(np.where(flipped[:, None], other, angles), axis=0, period=360)


def _lines(values: np.ndarray) -> Iterator[bytes]:
    """Each number in the fewest digits that read back as itself. Arrow does that faster than Python formats one."""
    import pyarrow
    from pyarrow import csv

    options = csv.WriteOptions(include_header=False, delimiter=" ")
    for start in range(0, len(values), BLOCK_FRAMES):
        columns, text = values[start : start + BLOCK_FRAMES].T, pyarrow.BufferOutputStream()
        csv.write_csv(pyarrow.table({str(at): column for at, column in enumerate(columns)}), text, options)
        yield text.getvalue().to_pybytes()
