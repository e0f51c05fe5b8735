"""Vicon Nexus's text export: sections that each have a title, a rate, and a table of their own."""

import re
from dataclasses import replace
from pathlib import Path

from acton.errors import ActonError
from acton.readers.delimited import TextTable, read_table, text_lines
from acton.readers.sniffing import first_bytes
from acton.readers.stacked_header import Header, names_above, stated_rate

TITLE = r'[ "]*(events|devices|joints|model outputs|segments|trajectories)[ \t",;|]*(?![^\r\n])'
TITLE_LINE = re.compile(TITLE, re.IGNORECASE)
TITLE_AND_RATE = re.compile(rf'(?<![^\r\n]){TITLE}[\s",;|]+[\d.,]+[ \t",;|]*[\r\n]'.encode(), re.IGNORECASE)
BYTES_TO_FIRST_TITLE = 2000


def is_export(path: Path) -> bool:
    return bool(TITLE_AND_RATE.search(first_bytes(path), 0, BYTES_TO_FIRST_TITLE))


def holds_motion(path: Path) -> bool:
    """Rather than only events, forces or EMG."""
    return bool(set(_titles(path).values()) - {"events", "devices"})


def open_trajectories(path: Path) -> tuple[TextTable, Header]:
    titles = _titles(path)
    starts = [line for line, title in titles.items() if title == "trajectories"]
    if not starts:
        raise ActonError("it has no Trajectories section; export it from Nexus again, with the markers' trajectories.")
    if len(starts) > 1:
        raise ActonError(f"line {starts[1]} starts a second Trajectories section; a file holds one take.")
    table = read_table(path, lambda cells: "x" in cells and "y" in cells, "X, Y and Z", after_line=starts[0])
    table = replace(table, last_line=next((line - 1 for line in titles if line > starts[0]), None))
    fps = stated_rate(table.above[0][0]) if table.above else None
    return table, Header(names_above(table), fps, up="z", short_rows=True)


def _titles(path: Path) -> dict[int, str]:
    """By line number."""
    with text_lines(path) as lines:
        return {number: title[1].lower() for number, line in enumerate(lines, 1) if (title := TITLE_LINE.match(line))}
