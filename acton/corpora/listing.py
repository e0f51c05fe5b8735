"""Which recordings a folder or a list of files stands for, what they are called and how to read them."""

import logging
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from acton.corpora.entries import Entry, absolute, with_unique_names
from acton.corpora.sheets import IndexRow, composed, read_index
from acton.errors import ActonError, error_context
from acton.notices import notify
from acton.readers.formats import find_motion, is_frame_folder, without_spare_videos
from acton.readers.precedence import RankedHints, checked, ranked
from acton.settings import Settings, from_yaml, require
from acton.video.extra import is_video

DESCRIPTIONS = CORPUS_YAML, INDEX_CSV, SEGMENTS_CSV = "corpus.yaml", "index.csv", "segments.csv"

log = logging.getLogger("acton")


def is_recording(path: Path) -> bool:
    return path.is_file() or is_frame_folder(path)


def descriptions_in(folder: Path) -> dict[str, Path]:
    """Those of DESCRIPTIONS that it has, in any letter case."""
    found = {path.name.lower().replace(".yml", ".yaml"): path for path in sorted(folder.glob("[cCiIsS]*.[cCyY]*"))}
    return {name: found[name] for name in DESCRIPTIONS if name in found}


class Lister:
    """Reads each folder's descriptions once. Its hints have been `checked`."""

    def __init__(self, hints: Settings, fallback: Settings, defaults: Settings) -> None:
        self._given, self._fallback, self._defaults = hints, fallback, defaults
        self._descriptions, self._absolute = cache(descriptions_in), cache(absolute)
        self._yaml, self._text = cache(_read_defaults), cache(_text_of)
        self._rows: dict[Path, dict[Path, list[IndexRow]]] = {}
        self._indexes, self._described_by = cache(self._indexes_above), cache(self._nearest_yaml)
        self._ranked: dict[tuple[Path | None, str, bool], RankedHints] = {}

    def folder(self, folder: Path) -> list[Entry]:
        """What its index lists, or without one every recording under it."""
        top = absolute(folder)
        if index := self._descriptions(folder).get(INDEX_CSV):
            described = self._described_by(top, top)
            entries = [
                Entry(path, row.name, self._hints(described, row, named=False), row.facts, top)
                for path, row in _located_rows(index)
            ]
            listed = {absolute(entry.path) for entry in entries if entry.path}
            if others := [path for path in without_spare_videos(find_motion(folder)) if absolute(path) not in listed]:
                log.warning(f"{index} does not list {others[0]}{and_more(others)}; only what it lists is used.")
            return entries
        entries = []
        for path in without_spare_videos(find_motion(folder)):
            # An index further up or down says how to read a file; its splits and labels are another corpus's.
            described, rows = self._known_about(path, top)
            entries += [Entry(path, row.name, self._hints(described, row, named=False), {}, top) for row in rows]
        require(entries, f"{folder}: no motion files found.")
        return with_unique_names(entries, folder)

    def file(self, path: Path) -> list[Entry]:
        """As its corpus folder has it: an entry per index row."""
        path_in_folder = absolute(path)
        described, rows = self._known_about(path_in_folder, path_in_folder.parent)
        person = (self._fallback | self._given).get("person")
        if person is not None and any("person" in row.hints for row in rows):
            theirs = [row for row in rows if row.hints.get("person") == person]
            rows = theirs or [IndexRow(stem(path_in_folder), "", {}, rows[0].hints | {"person": person})]
        if (animation := self._given.get("animation")) is not None:
            rows = [row for row in rows if row.hints.get("animation") == animation] or rows[:1]
        return [
            Entry(path, row.name, self._hints(described, row, named=True), row.facts, path_in_folder.parent)
            for row in rows
        ]

    def _known_about(self, path: Path, top: Path) -> tuple[Path | None, list[IndexRow]]:
        """Its corpus.yaml, and its index rows or a plain one. `top` is the folder that it was found by."""
        folder, name = self._absolute(path.parent), stem(path)
        for index in self._indexes(folder):
            # Somebody else's index.csv, which merely lies above the file, must not stop it from being read.
            if index not in self._rows and name in self._text(index):
                self._rows[index] = _rows_by_file(index)
            if rows := self._rows.get(index, {}).get(folder / path.name):
                return self._described_by(index.parent, index.parent), rows
        return self._described_by(folder, top), [IndexRow(name, "", {}, {})]

    def _indexes_above(self, folder: Path) -> list[Path]:
        indexes: list[Path] = []
        for above in (folder, *folder.parents):
            indexes += filter(None, [self._descriptions(above).get(INDEX_CSV)])
            if CORPUS_YAML in self._descriptions(above):
                break
        return indexes

    def _nearest_yaml(self, folder: Path, top: Path) -> Path | None:
        """Between `folder` and `top`, or just above `top`: a corpus often keeps its files in a folder of their own."""
        for above in (folder, *folder.parents):
            if described := self._descriptions(above).get(CORPUS_YAML):
                if above.is_relative_to(top):
                    return described
                if above == top.parent:
                    notify(str(top), f"read as {described} says, from the folder above")
                    return described
                notify(str(top), f"{described} lies too far above to apply; list the files in an index.csv beside it")
                break
        return None

    def _hints(self, described: Path | None, row: IndexRow, named: bool) -> RankedHints:
        if (key := (described, repr(row.hints), named)) not in self._ranked:
            own, shared = (self._given, self._fallback) if named else ({}, self._fallback | self._given)
            defaults = self._defaults | (self._yaml(described) if described else {})
            self._ranked[key] = ranked(own=own, row=row.hints, shared=shared, defaults=defaults)
        return self._ranked[key]


def and_more(items: Sequence[object]) -> str:
    return f" (and {len(items) - 1} more)" if len(items) > 1 else ""


def stem(path: Path) -> str:
    return composed(path.name if path.is_dir() else path.stem)


def _read_defaults(described: Path) -> Settings:
    settings = from_yaml(described)
    with error_context(described):
        return checked(settings)


def _text_of(index: Path) -> str:
    with error_context(index):
        return composed(index.read_text("utf-8-sig", "replace"))


def _rows_by_file(index: Path) -> dict[Path, list[IndexRow]]:
    rows = defaultdict(list)
    for path, row in _located_rows(index):
        rows[absolute(path)].append(row)
    return rows


def _located_rows(index: Path) -> list[tuple[Path, IndexRow]]:
    """Each row with its file and its name, where it gave only one of them."""
    folder, rows = index.parent, read_index(index)
    by_name = defaultdict(list)
    if not all(row.file for row in rows.values()):
        for path in find_motion(folder):
            relative = composed(path.relative_to(folder).as_posix())
            for called in {stem(path), composed(path.name), relative, relative.removesuffix(path.suffix)}:
                by_name[called].append(path)
    paths = {}
    for line, row in rows.items():
        matches = [folder / row.file] if row.file else by_name[row.name]
        matches = [path for path in matches if not is_video(path)] or matches
        count = len(matches) or "none"
        require(len(matches) == 1, f"{index}: line {line} gives no file, and {count} are named {row.name!r}.")
        paths[line] = matches[0]
    names = {line: row.name or stem(paths[line]) for line, row in rows.items()}
    uses = Counter(names.values())
    first_named: dict[str, int] = {}
    first_read: dict[tuple[Path, object, object], int] = {}
    for line, row in rows.items():
        if not row.name and uses[names[line]] > 1:
            names[line] = row.file + "".join(
                f"#{row.hints[key]}" for key in ("animation", "person") if key in row.hints
            )
        if (other := first_named.setdefault(names[line], line)) != line:
            raise ActonError(f"{index}: lines {other} and {line} differ, but are both named {names[line]!r}.")
        other = first_read.setdefault(
            (absolute(paths[line]), row.hints.get("person"), row.hints.get("animation")), line
        )
        if rows[other].facts["split"] != row.facts["split"]:
            raise ActonError(f"{index}: lines {other} and {line} put {paths[line].name} in two splits.")
    return [(paths[line], replace(row, name=names[line])) for line, row in rows.items()]
