"""A corpus folder: motion files, with an optional corpus.yaml, index.csv and segments.csv."""

import csv
from collections import defaultdict
from pathlib import Path

from acton.corpora.corpus import Corpus, Interval, Take
from acton.errors import ActonError, blaming
from acton.readers.loading import READERS, read_recording
from acton.readers.raw import Hints
from acton.settings import from_yaml, typed


def load_folder(folder: Path) -> Corpus:
    described = folder / "corpus.yaml"
    settings = from_yaml(described) if described.exists() else {}
    with blaming(described):
        hints = typed(Hints, settings)
    rows = _rows(folder / "index.csv", "name", "file") or [
        {"name": path.stem, "file": str(path.relative_to(folder))}
        for path in sorted(folder.rglob("*"))
        if path.suffix.lower() in READERS and not path.name.startswith(".")
    ]
    if not rows:
        raise ActonError(f"{folder}: no motion files found.")
    intervals = defaultdict(list)
    for row in _rows(folder / "segments.csv", "name", "start", "end", "label"):
        with blaming(folder / "segments.csv", ValueError):
            intervals[row["name"]].append(Interval(int(row["start"]), int(row["end"]), row["label"]))
    takes = [
        Take(
            read_recording(folder / row["file"], row["name"], hints),
            intervals=tuple(intervals[row["name"]]),
            **{column: row.get(column, "") for column in ("subject", "group", "label", "split")},
        )
        for row in rows
    ]
    return Corpus(folder.resolve().name, tuple(takes))


def _rows(path: Path, *columns: str) -> list[dict[str, str]]:
    if not path.exists():
        return []
    with blaming(path, UnicodeDecodeError), path.open(newline="", encoding="utf-8-sig") as lines:
        table = csv.DictReader(lines)
        if lacking := [column for column in columns if column not in (table.fieldnames or [])]:
            raise ActonError(f"the header lacks {', '.join(lacking)}.")
        return list(table)
