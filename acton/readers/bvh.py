"""BVH: a hierarchy of bones, then each frame's angles.

Parsed here because the kept libraries either import torch or refuse position channels below the root.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from decimal import Decimal
from pathlib import Path

import numpy as np

from acton.errors import ActonError
from acton.readers.number_rows import Lines, check_frames, number_blocks, numbered_lines
from acton.readers.raw import RawMotion, check_size
from acton.readers.subjects import split_subjects

CHANNEL = re.compile(r"[xyz](position|rotation|scale)")
USUAL_RATES = (24, 25, 30, 48, 50, 60, 90, 100, 120, 180, 240, 24000 / 1001, 30000 / 1001, 60000 / 1001, 120000 / 1001)


@dataclass
class Joint:
    name: str
    parent: int
    is_end: bool
    offset: list[float] = field(default_factory=list)
    channels: dict[str, int] = field(default_factory=dict)
    """The column of each, in the order of the file."""

    def translations(self, columns: np.ndarray) -> np.ndarray:
        """(3, frames) within its parent, from the file's (channels, frames)."""
        rest = np.array(self.offset)[:, None]
        shift = rest + np.zeros(columns.shape[1])
        for channel, column in self.channels.items():
            if channel.endswith("position"):
                shift["xyz".index(channel[0])] = columns[column]
        # Position channels replace the offset, but some exporters fill them with zeros.
        return shift if self.parent < 0 else np.where(shift.any(0), shift, rest)


@contextmanager
def opened_bvh(path: Path) -> Iterator[tuple[list[Joint], str, Iterator[np.ndarray]]]:
    """Its joints, its frame time, and its rows of values in blocks."""

    def blocks() -> Iterator[np.ndarray]:
        found = 0
        for rows in number_blocks(lines, sum(len(joint.channels) for joint in joints)):
            check_size(found := found + len(rows), len(joints))
            yield rows
        check_frames(found, int(frames))

    with numbered_lines(path) as lines:
        joints = _hierarchy(lines)
        frames, frame_time = _stated(lines, "Frames", r"\d+"), _stated(lines, "Frame Time", r"\d*\.?\d+(e[-+]?\d\d?)?")
        check_size(int(frames), len(joints))
        yield joints, frame_time, blocks()


def read_bvh(path: Path) -> RawMotion:
    with opened_bvh(path) as (joints, frame_time, blocks):
        order = sorted(range(len(joints)), key=lambda joint: joints[joint].is_end)
        positions = np.concatenate([_positions(joints, rows)[:, order] for rows in blocks])
    names = tuple(joints[joint].name for joint in order)
    parents = tuple(order.index(joints[joint].parent) if joints[joint].parent >= 0 else -1 for joint in order)
    ends, width = sum(joint.is_end for joint in joints), sum(len(joint.channels) for joint in joints)
    raw = RawMotion(positions[None], "bvh", names, parents, _rate(frame_time), end_sites=ends)
    at_rest = replace(raw, positions=_positions(joints, np.zeros((1, width)))[None, :, order])
    return replace(split_subjects(raw), rest=split_subjects(at_rest).positions[0, 0])


def _hierarchy(lines: Lines) -> list[Joint]:
    if next(lines, (0, ""))[1].strip().upper() != "HIERARCHY":
        raise ActonError("not a BVH file: it does not begin with HIERARCHY.")
    joints: list[Joint] = []
    opened: list[int] = []
    columns = 0
    for number, line in lines:
        for statement in filter(None, map(str.strip, re.split(r"([{}])", line))):
            keyword, *words = statement.lower().split()
            if keyword == "motion" and joints and not opened:
                return joints
            if keyword in ("root", "joint", "end") and bool(opened) != (keyword == "root"):
                name = f"{joints[opened[-1]].name}_End" if keyword == "end" else statement[len(keyword) :].strip()
                joints.append(Joint(name, opened[-1] if opened else -1, keyword == "end"))
                opened.append(len(joints) - 1)
                check_size(0, len(joints))
            elif keyword == "offset" and opened and len(offset := _numbers(words)) == 3:
                joints[opened[-1]].offset = offset
            elif keyword == "channels" and opened and not joints[opened[-1]].channels and _are_channels(words):
                joints[opened[-1]].channels = {channel: columns + i for i, channel in enumerate(words[1:])}
                columns += len(words) - 1
            elif keyword == "}" and opened and joints[opened[-1]].offset:
                opened.pop()
            elif keyword != "{":
                raise ActonError(f"line {number}: the hierarchy is broken at {statement[:40]!r}.")
    raise ActonError("it is cut short: it ends before MOTION.")


def _numbers(words: list[str]) -> list[float]:
    try:
        return [float(word.replace(",", ".")) for word in words]
    except ValueError:
        return []


def _are_channels(words: list[str]) -> bool:
    return words[:1] == [str(len(set(words[1:])))] == [str(len(words) - 1)] and all(map(CHANNEL.fullmatch, words[1:]))


def _stated(lines: Lines, key: str, pattern: str) -> str:
    line = " ".join(next(lines, (0, ""))[1].replace(",", ".").split())
    if not (match := re.fullmatch(rf"{key} ?: ?({pattern})", line[:60], re.IGNORECASE)):
        raise ActonError(f"expected '{key}:' and a number after MOTION, not {line[:40]!r}.")
    return match[1]


def _rate(frame_time: str) -> float | None:
    """0.008333 means 120 fps, not 120.005."""
    if not (seconds := float(frame_time)):
        return None
    last_digit = 10.0 ** int(Decimal(frame_time).as_tuple().exponent)
    if (exact := round(1 / seconds, 3)).is_integer():
        return exact
    return float(next((rate for rate in USUAL_RATES if abs(1 / rate - seconds) < min(last_digit, seconds / 40)), exact))


@np.errstate(invalid="ignore", over="ignore")
def _positions(joints: list[Joint], rows: np.ndarray) -> np.ndarray:
    """(frames, joints, 3). Arrays here have frames last, so that each step is a few long multiplications."""
    columns, frames = np.ascontiguousarray(rows.T), len(rows)
    places: dict[int, np.ndarray] = {-1: np.zeros((3, frames))}
    bases: dict[int, list[np.ndarray]] = {-1: list(np.eye(3)[..., None])}
    for index, joint in enumerate(joints):
        shift, basis = joint.translations(columns), list(bases[joint.parent])
        for channel, column in joint.channels.items():
            axis = "xyz".index(channel[0])
            if channel.endswith("rotation"):
                angle, first, second = np.radians(columns[column]), (axis + 1) % 3, (axis + 2) % 3
                cos, sin = np.cos(angle), np.sin(angle)
                basis[first], basis[second] = (
                    cos * basis[first] + sin * basis[second],
                    cos * basis[second] - sin * basis[first],
                )
        places[index] = places[joint.parent] + sum(v * s for v, s in zip(bases[joint.parent], shift, strict=True))
        bases[index] = basis
    return np.stack([places[index] for index in range(len(joints))], dtype=np.float32).transpose(2, 0, 1)
