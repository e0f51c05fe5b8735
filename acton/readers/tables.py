"""Which kind of table a text file is."""

import re
from pathlib import Path

from acton.errors import ActonError
from acton.readers import nexus
from acton.readers.delimited import MAX_TITLE_LINES, NoHeaderError, TextTable, column_key, read_table
from acton.readers.headerless import open_headerless, read_headerless
from acton.readers.long_table import is_long_header, read_long_table
from acton.readers.raw import RawMotion
from acton.readers.sniffing import ROW_OF_MANY_NUMBERS, first_bytes
from acton.readers.stacked_header import header_of
from acton.readers.wide_table import is_wide_header, read_wide_table


def read_motion_table(path: Path) -> RawMotion:
    if nexus.is_export(path):
        return read_wide_table(*nexus.open_trajectories(path))
    if table := open_headerless(path):
        return read_headerless(table)
    table = _open_table(path)
    return read_wide_table(table, header_of(table)) if is_wide_header(table.columns) else read_long_table(table)


def holds_motion(path: Path) -> bool:
    """Whether or not it can be read."""
    try:
        if nexus.is_export(path):
            return nexus.holds_motion(path)
        return bool(open_headerless(path) or _open_table(path))
    except NoHeaderError:
        return False
    except ActonError:
        start = first_bytes(path).replace(b"\0", b"")
        lines = start.decode(errors="ignore").splitlines()[:MAX_TITLE_LINES]
        rows = ([column_key(cell.strip('"')) for cell in re.split(r"[,;\t|]", line)] for line in lines)
        return bool(ROW_OF_MANY_NUMBERS.search(start)) or any(map(_is_header, rows))


def _open_table(path: Path) -> TextTable:
    return read_table(
        path, _is_header, "columns for each joint (left_hip_x, left_hip_y), or with frame, joint, x and y"
    )


def _is_header(cells: list[str]) -> bool:
    return is_wide_header(cells) or is_long_header(cells)
