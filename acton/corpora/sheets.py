"""The two tables of a corpus folder, index.csv and segments.csv, as people save them."""

import logging
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path

import pandas as pd

from acton.corpora.corpus import Interval
from acton.corpora.labels import LabelCleaner, count_overlapping
from acton.errors import ActonError, error_context
from acton.readers.delimited import BLANKS, TextTable, read_table
from acton.settings import Settings, require
from acton.spreadsheets import from_cell

FACTS = ("subject", "group", "label", "split")
INDEX_COLUMNS = ("name", "file", *FACTS, "fps", "units", "up", "layout", "person", "animation")
SEGMENT_COLUMNS = ("name", "start", "end", "label")
OTHER_HEADINGS = {
    "filename": "file", "file_name": "file", "path": "file", "file_path": "file", "filepath": "file",
    "frame_rate": "fps", "framerate": "fps", "subject_id": "subject", "subset": "split",
    "start_frame": "start", "end_frame": "end",
}  # fmt: skip
SPLITS = {
    "train": "train", "training": "train",
    "test": "test", "testing": "test",
    "validation": "validation", "val": "validation", "valid": "validation", "dev": "validation",
    "unused": "unused", "exclude": "unused", "excluded": "unused", "ignore": "unused", "skip": "unused",
}  # fmt: skip
NOT_UTF8 = re.compile(r"[\udc80-\udcff]")
FRACTION_OR_THOUSANDS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")

log = logging.getLogger("acton")


@dataclass(frozen=True)
class IndexRow:
    name: str
    file: str
    """Either of `name` and `file` may be empty."""
    facts: dict[str, str]
    hints: Settings


def read_index(path: Path) -> dict[int, IndexRow]:
    """By line. A row that is there twice counts once."""
    with error_context(path):
        table = read_table(path, is_index_header, "a file or name column")
        rows: dict[int, IndexRow] = {}
        seen = set()
        for line, cells in _records(table, INDEX_COLUMNS):
            require(cells["name"] or cells["file"], f"line {line} has neither a file nor a name.")
            facts = {fact: _words(cells[fact]) for fact in FACTS} | {"split": _split(cells["split"], line)}
            row = IndexRow(cells["name"], cells["file"].replace("\\", "/"), facts, _hints(table, cells, line))
            if repr(row) not in seen:
                seen.add(repr(row))
                rows[line] = row
        require(rows, "it lists no files; delete it to use every file of the folder.")
    for fact in FACTS:
        _warn_of_twins(path, fact, (row.facts[fact] for row in rows.values()))
    return rows


def read_segments(
    path: Path, names: Mapping[str, str], frames: Mapping[str, int], needs_labels: bool = True
) -> dict[str, tuple[Interval, ...]]:
    """By recording. `names` gives the recording for each way of calling it, and `frames` the lengths that are known."""
    found: dict[str, dict[Interval, None]] = defaultdict(dict)
    backwards, too_late = [], []
    with error_context(path):
        table = read_table(path, is_segments_header, "name, start, end and label")
        headings = _headings(table.columns)
        if "label" not in headings and {"acton", "distance"} <= headings:
            return {}  # tokens that were saved under this name
        records = list(_records(table, ("file", *SEGMENT_COLUMNS)))
        require("label" in headings or not needs_labels, f"line {table.header_line}: the header has no label column.")
        for line, cells in records:
            called = cells["name"] or cells["file"]
            require(called, f"line {line} has no name.")
            require(cells["label"] or not needs_labels, f"line {line} has no label.")
            if (name := names.get(called.replace("\\", "/"))) is None:
                raise ActonError(f"line {line}: no recording is named {called!r}.{_suggestion(called, list(names))}")
            start, end = (_whole_number(table, cells[column], line, column) for column in ("start", "end"))
            if end <= start:
                backwards.append(f"line {line}: end ({end}) must be after start ({start}), since it is excluded.")
            elif end > frames.get(name, end):
                too_late.append(f"line {line}: end is {end}, but {name} has {frames[name]} frames.")
            found[name][Interval(start, end, _words(cells["label"]))] = None
        # Unlike a dataset's, these can be corrected, and they often mean seconds, lengths or another frame rate.
        if faults := backwards + too_late:
            counts = f" In all, {len(backwards):,} do not end after they start and {len(too_late):,} run past the end."
            raise ActonError(faults[0] + (counts if faults[1:] else ""))
    LabelCleaner(sum(map(len, found.values())), overlapping=sum(map(count_overlapping, found.values()))).report(path)
    _warn_of_twins(path, "label", (interval.label for intervals in found.values() for interval in intervals))
    return {name: tuple(intervals) for name, intervals in found.items()}


def read_rows(path: Path, needed: Sequence[str], numbers: Sequence[str]) -> pd.DataFrame:
    """A table that a command wrote, and that a user may have edited. Columns other than `numbers` are text."""

    def value(cell: str, line: int, column: str) -> str | float:
        if column not in numbers:
            return from_cell(cell)
        return (
            int(number) if (number := table.number(cell, line, column)).is_integer() and abs(number) < 1e15 else number
        )

    with error_context(path):
        table = read_table(path, lambda columns: set(needed) <= set(columns), ", ".join(needed))
        rows = [
            {column: value(cell, line, column) for column, cell in cells.items()} for line, cells in table.records()
        ]
    return pd.DataFrame(rows, columns=list(filter(None, table.columns)))


def composed(text: str) -> str:
    """macOS spells an accented letter in a file's name as two characters, and keyboards as one.

    A byte of a file's name that is not UTF-8 is spelt as in a URL, since no table could hold it.
    """
    return unicodedata.normalize("NFC", NOT_UTF8.sub(lambda byte: f"%{ord(byte[0]) - 0xDC00:02X}", text))


def _headings(columns: Sequence[str]) -> set[str]:
    return {OTHER_HEADINGS.get(column, column) for column in columns}


def is_index_header(columns: list[str]) -> bool:
    """A line such as `File: takes.xlsx` or `Name, Ann` above the table is not its header."""
    known = _headings(columns) & set(INDEX_COLUMNS)
    if len(known) == 1 and len(columns) == 2 and not columns[1].isidentifier():
        return False
    return bool(known & {"name", "file"})


def is_segments_header(columns: list[str]) -> bool:
    headings = _headings(columns)
    return {"start", "end"} <= headings and bool(headings & {"name", "file"})


def _records(table: TextTable, known: Sequence[str]) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row's cells under `known`. Other columns are the user's own, unless they look like a slip."""
    columns = {name: name for name in known if name in table.columns}
    for column in table.columns:
        if OTHER_HEADINGS.get(column) in known:
            columns.setdefault(OTHER_HEADINGS[column], column)
    absent = [name for name in known if name not in columns]
    for column in table.columns:
        if column not in columns.values() and (close := get_close_matches(column, absent, 1, 0.8)):
            raise ActonError(f"line {table.header_line}: the column {column!r} is not known. Did you mean {close[0]}?")
    for line, cells in table.records():
        later_lines = [text for cell in cells.values() for text in cell.splitlines()[1:]]
        if any(text.count(table.separator) >= len(table.columns) - 1 for text in later_lines):
            raise ActonError(f"line {line}: a quote opens here and takes in the rows below; close it.")
        yield line, {name: composed(from_cell(cells[columns[name]])) if name in columns else "" for name in known}


def _split(cell: str, line: int) -> str:
    if _is_blank(cell):
        return ""
    if cell.lower() not in SPLITS:
        raise ActonError(f"line {line}: split is {cell!r}; write train, test, validation or unused.")
    return SPLITS[cell.lower()]


def _hints(table: TextTable, cells: Mapping[str, str], line: int) -> Settings:
    hints: Settings = {key: cells[key].lower() for key in ("units", "up", "layout") if not _is_blank(cells[key])}
    if cells["animation"]:
        hints["animation"] = cells["animation"]
    if not _is_blank(cells["fps"]):
        hints["fps"] = table.number(cells["fps"], line, "fps")
        require(0 < hints["fps"] <= 10_000, f"line {line}: fps is {cells['fps']}, which is not a frame rate.")
    if not _is_blank(cells["person"]):
        hints["person"] = _whole_number(table, cells["person"], line, "person")
    return hints


def _is_blank(cell: str) -> bool:
    return cell.lower() in BLANKS


def _whole_number(table: TextTable, cell: str, line: int, column: str) -> int:
    number = table.number(cell, line, column)
    if not (number >= 0 and number.is_integer()) or FRACTION_OR_THOUSANDS.fullmatch(cell):
        unit = "people" if column == "person" else "frames"
        raise ActonError(f"line {line}: {column} is {cell[:40]!r}, but it counts {unit} from 0: write digits alone.")
    return int(number)


def _words(cell: str) -> str:
    """Without differences that can't be seen, which would make two classes of one."""
    return " ".join(cell.replace("\0", "").split())


def _warn_of_twins(path: Path, column: str, values: Iterable[str]) -> None:
    first: dict[str, str] = {}
    for value in dict.fromkeys(values):
        if (other := first.setdefault(unicodedata.normalize("NFKC", value).casefold().rstrip("."), value)) != value:
            log.warning(f"{path}: {other!r} and {value!r} count as two {column}s; spell them alike if they are one.")
            return


def _suggestion(text: str, choices: Sequence[str]) -> str:
    close = get_close_matches(text, choices, 1)
    return f" Did you mean {close[0]}?" if close else ""
