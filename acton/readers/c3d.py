"""C3D marker trajectories. Its screen axes are often wrong, so the up axis is left to the body.

Parsed here because ezc3d stops at 65,535 frames, refuses a frame count that is a float, and reads a file that was
cut short as a shorter recording.
"""

import math
import struct
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from acton.errors import ActonError
from acton.readers.number_rows import check_frames
from acton.readers.raw import RawMotion, check_size
from acton.readers.subjects import split_subjects

BLOCK, MOST_PARAMETER_BLOCKS = 512, 255
INTEL, DEC, MIPS = 84, 85, 86
TEXT, BYTE, INTEGER, FLOAT = -1, 1, 2, 4
LARGEST_COUNT = 65535
"""That the header, or POINT:FRAMES as an integer, can hold."""
BYTES_AT_ONCE = 1 << 24
NOT_POSITIONS = ("ANGLES", "FORCES", "MOMENTS", "POWERS", "SCALARS", "REACTIONS")


@dataclass(frozen=True)
class _Parameters:
    """By GROUP:NAME. Integers are read as unsigned, which counts are."""

    numbers: dict[str, np.ndarray]
    texts: dict[str, list[str]]

    def number(self, key: str) -> float:
        """0 where there is none."""
        values = self.numbers.get(key, np.zeros(0))
        return float(values[0]) if len(values) and math.isfinite(values[0]) else 0.0

    def frame(self, key: str) -> int:
        """TRIAL keeps a frame's number in two 16-bit words, the low one first."""
        words = self.numbers.get(key, np.zeros(0))
        return int(self.number(key)) + (int(words[1]) << 16 if len(words) > 1 and words.dtype.kind == "u" else 0)


def read_c3d(path: Path) -> RawMotion:
    header, section = _opening(path)
    processor = section[3]
    markers, analog, first, last, *_, start = map(int, _decoded(header[2:18], INTEGER, processor))
    parameters = _parameters(section, (start - header[0]) * BLOCK if start > header[0] else len(section))
    scale, _, rate = map(float, _decoded(header[12:24], FLOAT, processor))
    if not markers:
        raise ActonError("it holds no markers.")
    scale = parameters.number("POINT:SCALE") or scale
    if start < 2 or not (scale and math.isfinite(scale)):
        raise ActonError("a damaged C3D file: its header does not say where or how the frames are stored.")
    kind = FLOAT if scale < 0 else INTEGER
    frame_bytes, offset = (4 * markers + analog) * kind, (start - 1) * BLOCK
    room = max(path.stat().st_size - offset, 0) // frame_bytes
    frames, is_sure = _frame_count(parameters, first, last, room)
    check_frames(min(room, frames), frames)
    check_size(frames, markers)

    labels = [label for page in ("", *range(2, 10)) for label in parameters.texts.get(f"POINT:LABELS{page}", [])]
    labels = labels[:markers] + [f"*{marker}" for marker in range(len(labels), markers)]
    computed = {label for key in NOT_POSITIONS for label in parameters.texts.get(f"POINT:{key}", [])}
    kept = [marker for marker, label in enumerate(labels) if label not in computed]
    stored = np.memmap(path, np.uint8, "r", offset, (frames, frame_bytes))[:, : 4 * markers * kind]
    positions, step = np.empty((frames, len(kept), 3), np.float32), BYTES_AT_ONCE // frame_bytes + 1
    for at in range(0, frames, step):
        points = _decoded(stored[at : at + step].tobytes(), kind, processor).reshape(-1, markers, 4)[:, kept]
        with np.errstate(over="ignore", invalid="ignore"):
            points = points if kind == FLOAT else points.astype(np.int16) * np.float32(scale)
            # A negative residual marks a marker that was not seen.
            positions[at : at + step] = np.where(points[..., 3:] < 0, np.nan, points[..., :3])
    notes: tuple[str, ...] = ()
    if not is_sure:
        positions = positions[: frames - np.argmax(positions.any((1, 2))[::-1])]  # the last block is padded with zeros
        if len(positions) > LARGEST_COUNT:
            notes = (f"it goes on past the {LARGEST_COUNT:,} frames that it states, and was read to its end",)
    fps = round(parameters.number("POINT:RATE") or rate, 4) or None
    names, units = tuple(labels[marker] for marker in kept), next(iter(parameters.texts.get("POINT:UNITS", [])), None)
    return split_subjects(RawMotion(positions[None], "c3d", names, fps=fps, units=units, notes=notes))


def _opening(path: Path) -> tuple[bytes, bytes]:
    """The header, and the parameter section."""
    with path.open("rb") as file:
        header = file.read(BLOCK)
        if len(header) < 2 or header[1] != 0x50 or not header[0]:
            raise ActonError("not a C3D file." if header else "it is empty.")
        file.seek((header[0] - 1) * BLOCK)
        section = file.read(MOST_PARAMETER_BLOCKS * BLOCK)
    if len(header) < BLOCK or len(section) < BLOCK:
        raise ActonError("it is cut short: it ends within its header.")
    if section[3] not in (INTEL, DEC, MIPS):
        raise ActonError("not a C3D file.")
    return header, section


def _frame_count(parameters: _Parameters, first: int, last: int, room: int) -> tuple[int, bool]:
    """And whether the file states it. Editors that crop a file leave TRIAL as it was, so it must agree or fit."""
    short = int(parameters.number("POINT:FRAMES")) or last - first + 1
    end = parameters.frame("TRIAL:ACTUAL_END_FIELD")
    trial = end - parameters.frame("TRIAL:ACTUAL_START_FIELD") + 1 if end else 0
    long = int(parameters.number("POINT:LONG_FRAMES")) or trial
    overflowed = short == LARGEST_COUNT or (last == LARGEST_COUNT and short == last - first + 1)
    if long > short and (overflowed or long <= room or long % (LARGEST_COUNT + 1) == short):
        return long, True
    if overflowed and not long and room > short and not parameters.number("ROTATION:USED"):
        return room, False
    return max(short, 0), True


def _decoded(data: bytes, kind: int, processor: int) -> np.ndarray:
    order = ">" if processor == MIPS else "<"
    if kind != FLOAT:
        return np.frombuffer(data, f"{order}u{kind}")
    if processor == DEC:  # the two words of an IEEE float exchanged, and four times its value
        with np.errstate(invalid="ignore"):
            return np.frombuffer(np.frombuffer(data, "<u2").reshape(-1, 2)[:, ::-1].tobytes(), "<f4") / np.float32(4)
    return np.frombuffer(data, f"{order}f4")


def _parameters(section: bytes, end: int) -> _Parameters:
    """From a chain of records, each a group or one of a group's parameters. The last may point at the frames."""
    processor, groups, records, at = section[3], {}, [], 4
    try:
        while at < end and (sizes := struct.unpack_from("2b", section, at))[0]:
            link = at + 2 + abs(sizes[0])
            name = section[at + 2 : link].decode("latin-1").upper()
            if sizes[1] < 0:
                groups[-sizes[1]] = name
            else:
                records.append((sizes[1], name, link + 2))
            if not (step := struct.unpack_from(">H" if processor == MIPS else "<H", section, link)[0]):
                break
            at = link + step
        found = _Parameters({}, {})
        for group, name, at in records:
            if groups.get(group) in ("POINT", "TRIAL", "ROTATION"):
                kind, rank = struct.unpack_from("bB", section, at)
                shape = struct.unpack_from(f"{rank}B", section, at + 2)
                [data] = struct.unpack_from(f"{math.prod(shape) * abs(kind)}s", section, at + 2 + rank)
                if kind == TEXT:
                    width = max((*shape[:1], 1))
                    words = (data[start : start + width] for start in range(0, len(data), width))
                    found.texts[f"{groups[group]}:{name}"] = [w.decode(errors="replace").strip(" \0") for w in words]
                elif kind in (BYTE, INTEGER, FLOAT):
                    found.numbers[f"{groups[group]}:{name}"] = _decoded(data, kind, processor)
    except struct.error as error:
        raise ActonError("a damaged C3D file: its parameters are cut short or broken.") from error
    return found
