"""C3D marker trajectories. Its screen axes are often wrong, so the up axis is left to the body."""

import struct
from pathlib import Path

import numpy as np

from acton.errors import ActonError, first_line
from acton.readers.number_rows import check_frames
from acton.readers.raw import RawMotion, check_size
from acton.readers.subjects import split_subjects

BLOCK = 512
SCALE_SIGN_BYTE = {84: 15, 85: 13, 86: 12}
"""By processor type: Intel, DEC and MIPS. A negative scale means that the data is floats."""
NOT_POSITIONS = ("ANGLES", "FORCES", "MOMENTS", "POWERS", "SCALARS", "REACTIONS")


def read_c3d(path: Path) -> RawMotion:
    import ezc3d

    _check_whole(path)
    try:
        stored = ezc3d.c3d(str(path))
    except (OSError, RuntimeError, ValueError, IndexError, KeyError, MemoryError) as error:
        raise ActonError(f"a damaged C3D file: {first_line(error)}") from error
    points, group = stored["data"]["points"], stored["parameters"]["POINT"]

    def texts(key: str) -> list[str]:
        return [str(text).strip() for text in group[key]["value"]] if key in group else []

    labels = [label for page in ("", *range(2, 10)) for label in texts(f"LABELS{page}")][: points.shape[1]]
    labels += [f"*{marker}" for marker in range(len(labels), points.shape[1])]
    computed = {label for key in NOT_POSITIONS for label in texts(key)}
    markers = [marker for marker, label in enumerate(labels) if label not in computed]
    positions = points[:3].astype(np.float32).T[None, :, markers]
    fps = round(float(stored["header"]["points"]["frame_rate"]), 4) or None
    names, units = tuple(labels[marker] for marker in markers), next(iter(texts("UNITS")), None)
    return split_subjects(RawMotion(positions, "c3d", names, fps=fps, units=units))


def _check_whole(path: Path) -> None:
    """ezc3d reads a file that was cut short as a shorter recording."""
    with path.open("rb") as file:
        header = file.read(BLOCK)
        if len(header) < 2 or header[1] != 0x50 or not header[0]:
            raise ActonError("not a C3D file." if header else "it is empty.")
        file.seek((header[0] - 1) * BLOCK + 3)
        processor = file.read(1)
    if len(header) < BLOCK or not processor:
        raise ActonError("it is cut short: it ends within its header.")
    if processor[0] not in SCALE_SIGN_BYTE:
        raise ActonError("not a C3D file.")
    markers, analog, first, last, start = struct.unpack_from((">" if processor[0] == 86 else "<") + "4H6xH", header, 2)
    if not markers:
        raise ActonError("it holds no markers.")
    frame_bytes = (4 * markers + analog) * (4 if header[SCALE_SIGN_BYTE[processor[0]]] & 0x80 else 2)
    room = max(path.stat().st_size - (start - 1) * BLOCK, 0) // frame_bytes
    check_frames(room, last - first + 1)
    check_size(room, markers)
