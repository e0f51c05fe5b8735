"""Acclaim's ASF and AMC: a skeleton in one file, and each frame's angles in another."""

import re
from array import array
from collections import defaultdict
from pathlib import Path

import numpy as np

from acton.errors import ActonError, error_context
from acton.motion.geometry import unit
from acton.motion.rigs.quaternions import IDENTITY, from_angles, inverse, product
from acton.motion.rigs.rig import Animation, Rig
from acton.readers.formats import companions
from acton.readers.number_rows import numbered_lines
from acton.readers.raw import RawMotion, check_size
from acton.readers.rigged import as_raw
from acton.settings import require

ROOT, USUAL_FPS = "root", 120
Bone = dict[str, list[str]]
"""The words after each of its keywords."""


def read_amc(path: Path) -> RawMotion:
    animation, fps = _read(path)
    return as_raw(animation, "amc", fps=fps, usual_fps=USUAL_FPS, units="in")


def read_amc_rig(path: Path) -> Animation:
    return _read(path)[0]


def _read(path: Path) -> tuple[Animation, float | None]:
    """In inches. A node is named after the bone that starts at it."""
    with error_context((asf := _skeleton_file(path)).name):
        try:
            bones, units, children = _sections(asf)
            rig = _rig(bones, children, scale := float(units.get("length", ["1"])[0]))
            in_radians = units.get("angle", ["deg"])[0].lower().startswith("rad")
            axes = {name: _axes(bone, in_radians) for name, bone in bones.items()}
        except (KeyError, IndexError, ValueError, ZeroDivisionError) as error:
            raise ActonError("not a whole ASF skeleton.") from error
    channels = {name: [word.lower() for word in bone.get("order", bone.get("dof", []))] for name, bone in bones.items()}
    values, header = _frames(path, {name: len(own) for name, own in channels.items()})
    in_radians = ":radians" in header or (in_radians and ":degrees" not in header)
    rotations = np.tile(IDENTITY, (len(values[ROOT]), len(rig.names), 1))
    place = np.zeros((len(rotations), 1, 3))
    for name in values.keys() & set(rig.names):
        columns = dict(zip(channels[name], values[name].T, strict=True))
        if turning := [channel for channel in reversed(columns) if channel in ("rx", "ry", "rz")]:
            angles = np.stack([columns[channel] for channel in turning], 1)
            own = from_angles("".join(channel[1] for channel in turning), angles if in_radians else np.radians(angles))
            rotations[:, rig.names.index(name)] = product(axes[name], own, inverse(axes[name]))
        for axis, channel in enumerate(("tx", "ty", "tz") if name == ROOT else ()):
            place[:, 0, axis] = columns.get(channel, 0) / scale
    rate = re.search(r":samples-per-second (\d+(\.\d+)?)", header)
    return Animation(rig, rotations, (0,), place), float(rate[1]) if rate else None


def _skeleton_file(path: Path) -> Path:
    """01.asf for 01_02.amc."""
    found, stem = companions(path), path.stem.lower()
    fitting = [file for file in found if re.match(rf"{re.escape(file.stem.lower())}($|[\W_])", stem)]
    require(found, "it needs its skeleton, an .asf file, in the same folder.")
    require(fitting or len(found) == 1, f"its folder has {len(found)} .asf files; name its own {path.stem}.asf.")
    return max(fitting or found, key=lambda file: len(file.stem))


def _sections(asf: Path) -> tuple[dict[str, Bone], Bone, dict[str, list[str]]]:
    """The bones by name, the units, and each bone's children."""
    blocks: dict[str, list[Bone]] = defaultdict(list)
    children: dict[str, list[str]] = defaultdict(list)
    section = ""
    with numbered_lines(asf) as lines:
        for _, line in lines:
            keyword, *words = line.partition("#")[0].replace(",", " ").split() or ["end"]
            if keyword.startswith(":") or keyword == "begin":
                section = keyword.lower() if keyword != "begin" else section
                blocks[section].append({})
            elif section == ":hierarchy":
                children[keyword] += words
            elif section:
                blocks[section][-1][keyword.lower()] = words
    bones = {ROOT: blocks[":root"][0]} | {bone["name"][0]: bone for bone in blocks[":bonedata"] if bone}
    return bones, (blocks[":units"] or [{}])[0], children


def _rig(bones: dict[str, Bone], children: dict[str, list[str]], scale: float) -> Rig:
    names, parents, offsets, ends = list[str](), list[int](), list[np.ndarray](), set[int]()
    waiting = [(ROOT, -1, np.zeros(3))]
    require(children[ROOT], "its hierarchy has no bones below the root.")
    while waiting:
        name, parent, offset = waiting.pop()
        require(name not in names, f"its hierarchy has {name} twice.")
        check_size(0, len(names))
        names, parents, offsets, bone = [*names, name], [*parents, parent], [*offsets, offset], np.zeros(3)
        if name != ROOT:
            bone = unit(np.array(bones[name]["direction"], float).reshape(3)) * float(bones[name]["length"][0]) / scale
        waiting += [(child, len(names) - 1, bone) for child in reversed(children[name])]
        if not children[name]:
            ends.add(len(names))
            names, parents, offsets = [*names, f"{name}_End"], [*parents, len(names) - 1], [*offsets, bone]
    return Rig(tuple(names), tuple(parents), np.array(offsets), np.tile(IDENTITY, (len(names), 1)), frozenset(ends))


def _axes(bone: Bone, in_radians: bool) -> np.ndarray:
    """The rotation of the axes about which it turns."""
    *words, order = bone.get("axis", ["xyz"])
    angles = np.array(words or bone.get("orientation", ["0"] * 3), float).reshape(3)
    angles = angles[["xyz".index(axis) for axis in order.lower()[::-1]]]
    return from_angles(order.lower()[::-1], angles if in_radians else np.radians(angles))


def _frames(path: Path, widths: dict[str, int]) -> tuple[dict[str, np.ndarray], str]:
    """Each bone's (frames, channels), and the keywords above them."""
    values: dict[str, array[float]] = defaultdict(lambda: array("d"))
    header, frames = [], 0
    with numbered_lines(path) as lines:
        for number, line in lines:
            name, *words = line.split()
            if name[0] in "#:":
                header += [" ".join(line.lower().split())] * (not frames)
            elif name.isdecimal() and not words:
                check_size(frames := frames + 1, len(widths))
            elif name not in widths or not frames:
                raise ActonError(
                    f"line {number}: {name[:20]!r} is neither a frame's number nor a bone of its skeleton."
                )
            elif len(words) != widths[name]:
                raise ActonError(f"line {number} has {len(words)} values, but {name} has {widths[name]} channels.")
            else:
                try:
                    values[name].extend(map(float, words))
                except ValueError:
                    raise ActonError(f"line {number}: the values of {name} are not all numbers.") from None
    require(ROOT in values, "it has no frames.")
    for name, own in values.items():
        require(len(own) == frames * widths[name], f"it is cut short: {name} is not in each of its {frames} frames.")
    return {name: np.array(own).reshape(frames, widths[name]) for name, own in values.items()}, "\n".join(header)
