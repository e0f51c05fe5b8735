"""TRC marker trajectories: a tab-separated table in which a lost marker is left blank."""

from itertools import chain, islice
from pathlib import Path

import numpy as np

from acton.errors import ActonError
from acton.readers.number_rows import check_frames, number_blocks, numbered_lines
from acton.readers.raw import RawMotion, check_size
from acton.readers.subjects import split_subjects

LEADING_COLUMNS = 2
"""Frame# and Time."""


def read_trc(path: Path) -> RawMotion:
    with numbered_lines(path) as lines:
        head = list(islice(lines, 12))
        starts = [line.lower().lstrip() for _, line in head]
        keys = next((i for i, line in enumerate(starts[:-3]) if line.startswith("datarate")), None)
        if keys is None or not starts[keys + 2].startswith("frame"):
            raise ActonError("not a whole TRC file: it lacks the DataRate and Frame# lines of the header.")
        stated = dict(zip(starts[keys].split(), starts[keys + 1].replace(",", ".").split(), strict=False))
        try:
            fps, frames = float(stated["datarate"]), int(float(stated["numframes"]))
        except (KeyError, ValueError, OverflowError) as error:
            raise ActonError(f"line {head[keys + 1][0]}: expected numbers for DataRate and NumFrames.") from error
        names = tuple(filter(None, _cells(head[keys + 2][1])[LEADING_COLUMNS:]))
        check_size(frames, len(names))
        width = LEADING_COLUMNS + 3 * len(names)
        body = head[keys + (4 if starts[keys + 3].startswith("x") else 3) :]
        blocks, found = [], 0
        for rows in number_blocks(((number, _filled(line, width)) for number, line in chain(body, lines)), width):
            check_size(found := found + len(rows), len(names))
            with np.errstate(over="ignore"):
                blocks.append(rows[:, LEADING_COLUMNS:].astype(np.float32))
    check_frames(found, frames)
    positions = np.concatenate(blocks).reshape(1, found, len(names), 3)
    return split_subjects(RawMotion(positions, "trc", names, fps=fps or None, units=stated.get("units")))


def _cells(line: str) -> list[str]:
    return [cell.strip() for cell in line.split("\t")] if "\t" in line else line.split()


def _filled(line: str, width: int) -> str:
    """With nan for each blank. Exporters may leave off a row's last markers, but never part of one."""
    cells, whole = _cells(line), line.endswith("\n")
    while cells and not cells[-1] and (whole or len(cells) > width):
        cells.pop()
    if whole and "\t" in line and (width - len(cells)) % 3 == 0:
        cells += [""] * (width - len(cells))
    return " ".join(cell or "nan" for cell in cells) + "\n" * whole
