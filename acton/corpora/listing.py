"""Which recordings a folder or a list of files stands for, what they are called and how to read them."""

import logging
import os
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from acton.corpora.reading import Request
from acton.corpora.sheets import IndexRow, composed, read_index
from acton.errors import ActonError, blaming
from acton.readers.formats import find_motion, is_frame_folder
from acton.readers.raw import Hints
from acton.settings import Settings, from_yaml, require, typed

DESCRIPTIONS = CORPUS_YAML, INDEX_CSV, SEGMENTS_CSV = "corpus.yaml", "index.csv", "segments.csv"
OVERRULING = {"fps": "fps_overrides", "up": "single_file", "mapping": "single_file"}
"""The flag of `Hints` that lets each hint win over what a file states."""

log = logging.getLogger("acton")


@dataclass(frozen=True)
class Entry:
    path: Path
    name: str
    hints: Hints
    facts: dict[str, str] = field(default_factory=dict)
    """The index's subject, group, label and split."""

    @property
    def request(self) -> Request:
        return self.path, self.name, self.hints


def is_recording(path: Path) -> bool:
    return path.is_file() or is_frame_folder(path)


def absolute(path: Path) -> Path:
    """Without following links, so that a linked file belongs to the folder that it was put in."""
    return Path(os.path.normpath(path.absolute()))


class Lister:
    """Reads each folder's descriptions once. An index row wins over the caller's `hints`, and they over corpus.yaml."""

    def __init__(self, hints: Settings) -> None:
        self.asked = {key.lower(): value for key, value in hints.items() if value is not None}
        typed(Hints, self.asked)
        self._descriptions: dict[Path, dict[str, Path]] = {}
        self._defaults: dict[Path, Settings] = {}
        self._rows: dict[Path, dict[Path, list[IndexRow]]] = {}
        self._index_text: dict[Path, str] = {}
        self._typed: dict[str, Hints] = {}

    def folder(self, folder: Path) -> list[Entry]:
        """What its index lists, or without one every recording under it."""
        if index := self.descriptions(folder).get(INDEX_CSV):
            defaults = self._nearest_defaults(absolute(index))
            entries = [
                Entry(path, row.name, self._hints(defaults, self.asked, row.hints), row.facts)
                for path, row in _located_rows(index)
            ]
            listed = {absolute(entry.path) for entry in entries}
            if others := [path for path in find_motion(folder) if absolute(path) not in listed]:
                log.warning(f"{index} does not list {others[0]}{and_more(others)}; only what it lists is used.")
            return entries
        entries = []
        for path in find_motion(folder):
            # An index further up or down says how to read a file; its splits and labels are another corpus's.
            defaults, rows = self._known_about(absolute(path))
            entries += [Entry(path, row.name, self._hints(defaults, self.asked, row.hints)) for row in rows]
        require(entries, f"{folder}: no motion files found.")
        return with_unique_names(entries, folder)

    def file(self, path: Path, alone: bool) -> list[Entry]:
        """As its corpus folder has it: an entry per index row. The caller's hints win here.

        They were typed for this very file if it is `alone`, and then replace what the file states.
        """
        overruling = {flag: True for key, flag in OVERRULING.items() if alone and key in self.asked}
        asked = overruling | self.asked
        defaults, rows = self._known_about(absolute(path))
        if "person" in asked and any("person" in row.hints for row in rows):
            theirs = [row for row in rows if row.hints.get("person") == asked["person"]]
            rows = theirs or [IndexRow(_stem(path), "", {}, rows[0].hints)]
        return [Entry(path, row.name, self._hints(defaults, row.hints, asked), row.facts) for row in rows]

    def descriptions(self, folder: Path) -> dict[str, Path]:
        """Those of DESCRIPTIONS that it has, in any letter case."""
        if folder not in self._descriptions:
            paths = sorted(folder.glob("[cCiIsS]*.*"))
            found = {path.name.lower().replace(".yml", ".yaml"): path for path in paths}
            self._descriptions[folder] = {name: found[name] for name in DESCRIPTIONS if name in found}
        return self._descriptions[folder]

    def _known_about(self, place: Path) -> tuple[Settings, list[IndexRow]]:
        """Its corpus.yaml, and its index rows or a plain one."""
        for folder in place.parents:
            if (index := self.descriptions(folder).get(INDEX_CSV)) and self._may_list(index, place):
                if index not in self._rows:
                    self._rows[index] = defaultdict(list)
                    for path, row in _located_rows(index):
                        self._rows[index][absolute(path)].append(row)
                if rows := self._rows[index].get(place):
                    return self._nearest_defaults(index), rows
            if CORPUS_YAML in self.descriptions(folder):
                break
        return self._nearest_defaults(place), [IndexRow(_stem(place), "", {}, {})]

    def _may_list(self, index: Path, place: Path) -> bool:
        """Somebody else's index.csv, which merely lies above the file, must not stop it from being read."""
        if index in self._rows or CORPUS_YAML in self.descriptions(index.parent):
            return True
        if index not in self._index_text:
            with blaming(index):
                self._index_text[index] = composed(index.read_text("utf-8-sig", "replace"))
        return _stem(place) in self._index_text[index]

    def _nearest_defaults(self, place: Path) -> Settings:
        for folder in place.parents:
            if described := self.descriptions(folder).get(CORPUS_YAML):
                if described not in self._defaults:
                    settings = {str(key).lower(): value for key, value in from_yaml(described).items()}
                    with blaming(described):
                        typed(Hints, settings)
                    self._defaults[described] = settings
                return self._defaults[described]
        return {}

    def _hints(self, *layers: Settings) -> Hints:
        settings: Settings = {}
        for layer in layers:
            if layer.keys() & {"layout", "joints"}:  # another skeleton replaces the whole of the last
                settings = {key: value for key, value in settings.items() if key not in ("layout", "joints", "parents")}
            settings |= layer
        if (key := repr(settings)) not in self._typed:
            self._typed[key] = typed(Hints, settings)
        return self._typed[key]


def with_unique_names(entries: Sequence[Entry], root: Path | None = None) -> list[Entry]:
    """Recordings that share a name get their path from `root`, then their suffix, and at last a number."""
    places = [absolute(entry.path) for entry in entries]
    top = absolute(root) if root else Path(os.path.commonpath([place.parent for place in places] or [Path()]))
    paths = [composed(place.relative_to(top).as_posix()) for place in places]
    stems = [path.removesuffix(entry.path.suffix) for path, entry in zip(paths, entries, strict=True)]
    names = [entry.name for entry in entries]
    for longer in (stems, paths, [f"{path}#{number}" for number, path in enumerate(paths, 1)]):
        uses = Counter(names)
        names = [name if uses[name] == 1 else other for name, other in zip(names, longer, strict=True)]
    return [replace(entry, name=name) for entry, name in zip(entries, names, strict=True)]


def and_more(items: Sequence[object]) -> str:
    return f" (and {len(items) - 1} more)" if len(items) > 1 else ""


def _stem(path: Path) -> str:
    return composed(path.name if path.is_dir() else path.stem)


def _located_rows(index: Path) -> list[tuple[Path, IndexRow]]:
    """Each row with its file and its name, where it gave only one of them."""
    folder, rows = index.parent, read_index(index)
    by_name = defaultdict(list)
    if not all(row.file for row in rows.values()):
        for path in find_motion(folder):
            relative = composed(path.relative_to(folder).as_posix())
            for called in {_stem(path), composed(path.name), relative, relative.removesuffix(path.suffix)}:
                by_name[called].append(path)
    paths = {}
    for line, row in rows.items():
        matches = [folder / row.file] if row.file else by_name[row.name]
        count = len(matches) or "none"
        require(len(matches) == 1, f"{index}: line {line} gives no file, and {count} are named {row.name!r}.")
        paths[line] = matches[0]
    names = {line: row.name or _stem(paths[line]) for line, row in rows.items()}
    uses = Counter(names.values())
    first_named: dict[str, int] = {}
    first_read: dict[tuple[Path, object], int] = {}
    for line, row in rows.items():
        if not row.name and uses[names[line]] > 1:
            names[line] = row.file + (f"#{row.hints['person']}" if "person" in row.hints else "")
        if (other := first_named.setdefault(names[line], line)) != line:
            raise ActonError(f"{index}: lines {other} and {line} differ, but are both named {names[line]!r}.")
        other = first_read.setdefault((absolute(paths[line]), row.hints.get("person")), line)
        if rows[other].facts["split"] != row.facts["split"]:
            raise ActonError(f"{index}: lines {other} and {line} put {paths[line].name} in two splits.")
    return [(paths[line], replace(row, name=names[line])) for line, row in rows.items()]
