"""What a page knows of each take: enough to show its labels, and to write its folder's two tables again."""

import hashlib
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from os import PathLike, fsdecode
from pathlib import Path
from typing import Any

import numpy as np

from acton.corpora.corpus import Corpus, Take
from acton.corpora.entries import absolute
from acton.corpora.listing import INDEX_CSV, SEGMENTS_CSV, descriptions_in, is_recording
from acton.corpora.ranges import expanded
from acton.corpora.sheets import (
    INDEX_COLUMNS,
    NOT_UTF8,
    OTHER_HEADINGS,
    SEGMENT_COLUMNS,
    composed,
    is_index_header,
    is_segments_header,
    read_index,
)
from acton.datasets.registry import find_dataset
from acton.readers.delimited import TextTable, read_table
from acton.spreadsheets import from_cell

SAMPLED_FRAMES = 16


def corpus_folder(source: object) -> Path | None:
    """`source`, if it is a folder that index.csv and segments.csv describe, or could."""
    if not isinstance(source, str | PathLike) or not (path := expanded(source)).is_dir():
        return None
    return None if is_recording(path) or find_dataset(fsdecode(source)) else path


def described_takes(corpus: Corpus, shown: int, folder: Path | None) -> dict[str, Any]:
    """The page's `takes` and `sheets`. A folder's takes are all there, so that its tables lose no row.

    The user's own columns may be private, so the page holds only where they are, and asks for the file to copy them.
    """
    takes = corpus.takes if folder else corpus.takes[:shown]
    described = [_described(take) for take in takes]
    found = descriptions_in(folder) if folder else {}
    sheets: dict[str, Any] = {"folder": bool(folder), "index": None, "segments": None}
    if index := found.get(INDEX_CSV):
        for facts, (line, row) in zip(described, read_index(index).items(), strict=True):
            facts |= {"line": line, "cells": {"file": row.file, **row.hints}}
        sheets["index"] = _own_columns(index, is_index_header, INDEX_COLUMNS)[1]
    elif folder:
        for facts, cells in zip(described, _new_index(takes, absolute(folder)), strict=True):
            facts["cells"] = cells
    if (segments := found.get(SEGMENTS_CSV)) and any(take.intervals for take in takes):
        table, sheets["segments"] = _own_columns(segments, is_segments_header, ("file", *SEGMENT_COLUMNS))
        if sheets["segments"]:
            _add_lines(table, takes, described)
    return {"takes": described, "sheets": sheets}


def _described(take: Take) -> dict[str, Any]:
    """By `key`, a browser finds the labels that were given to the same recording in another report."""
    recording = take.recording
    sample = np.nan_to_num(recording.positions[0, :: -(-recording.frames // SAMPLED_FRAMES) or 1]).round(3)
    key = hashlib.sha256(ascii((take.name, recording.frames)).encode() + sample.tobytes()).hexdigest()[:16]
    facts = {fact: getattr(take, fact) for fact in ("name", "subject", "group", "label", "split")}
    spans = [[int(start), int(end), label] for start, end, label in take.intervals]
    return facts | {"key": key, "fps": recording.playback_fps, "frames": recording.frames, "spans": spans}


def _new_index(takes: Sequence[Take], folder: Path) -> list[dict[str, Any]]:
    """An index takes over from the descriptions in subfolders, so it has to say how those files were read."""
    files = [absolute(Path(take.recording.source.path)) for take in takes]
    below = {above for file in files for above in file.parents if folder in above.parents}
    described, uses, rows = set(filter(descriptions_in, below)), Counter(files), []
    for take, file in zip(takes, files, strict=True):
        source, relative = take.recording.source, file.relative_to(folder).as_posix()
        cells: dict[str, Any] = {"file": "" if NOT_UTF8.search(relative) else relative}
        if described.intersection(file.parents):
            cells |= {"fps": take.recording.fps, "units": source.units, "up": source.up, "layout": source.layout}
        rows.append(cells | ({"person": source.first_person} if uses[file] > 1 or source.first_person else {}))
    return rows


def _own_columns(
    path: Path, is_header: Callable[[list[str]], bool], known: Sequence[str]
) -> tuple[TextTable, dict[str, Any] | None]:
    table = read_table(path, is_header)
    own = [
        [at, table.header[at]]
        for at, column in enumerate(table.columns)
        if column not in known and (OTHER_HEADINGS.get(column) not in known or OTHER_HEADINGS[column] in table.columns)
    ]
    checksum = zlib.adler32(path.read_bytes())
    return table, {"columns": own, "separator": table.separator, "checksum": checksum} if own else None


def _add_lines(table: TextTable, takes: Sequence[Take], described: Sequence[dict[str, Any]]) -> None:
    """After each span's label, the lines of segments.csv that give it."""
    by_frames, names = defaultdict(list), {take.name for take in takes}
    for take, facts in zip(takes, described, strict=True):
        for span in facts["spans"]:
            by_frames[span[0], span[1]].append((take, span))
    for line, typed in table.records():
        cells = {OTHER_HEADINGS.get(column, column): cell for column, cell in typed.items()} | typed
        called, label = (composed(from_cell(cell)) for cell in (cells.get("name") or cells["file"], cells["label"]))
        start, end = (table.number(cells[column], line, column) for column in ("start", "end"))
        for take, span in by_frames[start, end]:
            is_its = called == take.name if called in names else _is_file_of(called, take)
            if is_its and span[2] == " ".join(label.split()):
                span.append(line)


def _is_file_of(called: str, take: Take) -> bool:
    file, ending = absolute(Path(take.recording.source.path)), "/" + called.replace("\\", "/")
    return any(composed(path.as_posix()).endswith(ending) for path in (file, file.with_suffix("")))
