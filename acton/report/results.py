"""Other commands' tables, which a page shows as lanes and lists."""

import logging
import math
from collections.abc import Mapping
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from acton.corpora.corpus import Corpus
from acton.corpora.sheets import FRACTION_OR_THOUSANDS, composed
from acton.errors import ActonError, error_context
from acton.readers.delimited import TextTable, read_table
from acton.settings import require
from acton.spreadsheets import from_cell, require_columns

type Result = str | PathLike[str] | pd.DataFrame
type Row = dict[str, str | float | None]

COLUMNS = {
    "detections": ("name", "start", "end", "label", "score"),
    "hits": ("name", "start", "end", "score"),
    "tags": ("name", "label", "score"),
    "repetitions": ("name", "bout", "start", "end"),
}
COMMANDS = {"detections": "detect", "hits": "search", "tags": "tag", "repetitions": "count"}
TEXTS = ("name", "label", "bout", "nearest", "actons", "duplicate_of")
NUMBERS = ("start", "end", "score", "person")
MOST_ROWS = 200_000

log = logging.getLogger("acton")


def read_results(corpus: Corpus, tables: Mapping[str, Result | None]) -> dict[str, dict[str, Any]]:
    """By kind, the `columns` and `rows` of each table that is given. A row's `name` becomes a place in the corpus."""
    results = {}
    for kind, table in tables.items():
        if table is None:
            continue
        called = kind if isinstance(table, pd.DataFrame) else Path(table)
        with error_context(called):
            rows = _of_frame(table, kind) if isinstance(table, pd.DataFrame) else _of_file(Path(table), kind)
            require(len(rows) <= MOST_ROWS, f"a report shows at most {MOST_ROWS:,} rows of a table.")
            kept = _placed(rows, corpus, "start" in COLUMNS[kind])
        if lost := len(rows) - len(kept):
            log.warning(f"{called}: left out {lost:,} row{'s' * (lost > 1)} for recordings that {corpus.name} lacks.")
        columns = list(kept[0]) if kept else list(COLUMNS[kind])
        results[kind] = {"columns": columns, "rows": [list(row.values()) for row in kept]}
    return results


def _of_file(path: Path, kind: str) -> dict[str, Row]:
    """By what a message calls each row."""
    wanted = COLUMNS[kind]
    described = f"{', '.join(wanted[:-1])} and {wanted[-1]}, such as `acton {COMMANDS[kind]}` writes"
    table = read_table(path, lambda columns: set(wanted) <= set(columns), described)
    return {
        f"line {line}": {column: _value(table, cell, line, column) for column, cell in cells.items()}
        for line, cells in islice(table.records(), MOST_ROWS + 1)
    }


def _value(table: TextTable, cell: str, line: int, column: str) -> str | float | None:
    if column in TEXTS:
        require("\n" not in cell, f"line {line}: a quote opens here and takes in the rows below; close it.")
        return from_cell(cell)
    if column in ("start", "end") and FRACTION_OR_THOUSANDS.fullmatch(cell):
        raise ActonError(f"line {line}: {column} is {cell!r}, but it counts frames from 0: write digits alone.")
    try:
        return _plain(table.number(cell, line, column))
    except ActonError:
        if column in NUMBERS:
            raise
        return from_cell(cell)


def _of_frame(table: pd.DataFrame, kind: str) -> dict[str, Row]:
    numbers = [column for column in ("start", "end", "person") if column in COLUMNS[kind] or column in table]
    require_columns(table, [column for column in COLUMNS[kind] if column not in numbers], numbers)
    require(not {"score"} & set(table.select_dtypes(exclude="number")) or table.empty, "its scores must be numbers.")
    return {
        f"row {at}": {str(column): _text(value) if column in TEXTS else _plain(value) for column, value in row.items()}
        for at, row in enumerate(table.head(MOST_ROWS + 1).to_dict("records"))
    }


def _text(value: Any) -> str:
    return "" if pd.isna(value) is True else str(value)


def _plain(value: Any) -> str | float | None:
    """What JSON can hold."""
    if isinstance(value, bool) or not isinstance(value, int | float):
        return _text(value)
    return None if not math.isfinite(value) else int(value) if value % 1 == 0 else value


def _placed(rows: Mapping[str, Row], corpus: Corpus, has_spans: bool) -> list[Row]:
    places, kept = {composed(take.name): place for place, take in enumerate(corpus)}, []
    for where, row in rows.items():
        require(row["name"], f"{where} has no name.")
        if (place := places.get(composed(str(row["name"])))) is None:
            continue
        if has_spans:
            start, end, frames = row["start"], row["end"], corpus.takes[place].recording.frames
            require(
                isinstance(start, int) and isinstance(end, int) and 0 <= start < end <= frames,
                f"{where}: it runs from {start} to {end}, but start and end are whole frames, and {row['name']} has"
                f" {frames}.",
            )
        kept.append(row | {"name": place})
    if rows and not kept:
        raise ActonError(f"none of its recordings, such as {next(iter(rows.values()))['name']!r}, is in {corpus.name}.")
    return kept
