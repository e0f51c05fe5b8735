"""A recording that has been named but not yet read, and giving many of them distinct names."""

import os
from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from acton.corpora.ranges import Range
from acton.corpora.sheets import composed
from acton.motion.recording import Recording
from acton.readers.precedence import RankedHints


@dataclass(frozen=True, eq=False)
class Entry:
    source: Path | np.ndarray | Recording
    name: str
    hints: RankedHints
    facts: dict[str, Any] = field(default_factory=dict)
    """Fields of `Take`: its subject, group, label and split, as far as they are known."""
    folder: Hashable = None
    """Only entries of one folder can be of one rig."""
    range: Range | None = None
    may_be_empty: bool = False
    """A dataset's clip that shows nobody is left out, and is no error."""

    @property
    def path(self) -> Path | None:
        if isinstance(self.source, Recording):
            return Path(self.source.source.path) if self.source.source.path else None
        return self.source if isinstance(self.source, Path) else None


def absolute(path: Path) -> Path:
    """Without following links, so that a linked file belongs to the folder that it was put in."""
    return Path(os.path.normpath(path.absolute()))


def with_unique_names(entries: Sequence[Entry], root: Path | None = None) -> list[Entry]:
    """Recordings that share a name get their path from `root`, then their suffix, and at last a number."""
    names = [entry.name for entry in entries]
    if len(set(names)) == len(names):
        return list(entries)
    places = [absolute(path) if (path := entry.path) else None for entry in entries]
    top = absolute(root) if root else Path(os.path.commonpath([place.parent for place in places if place] or [Path()]))
    paths, stems = list(names), list(names)
    for at, (entry, place) in enumerate(zip(entries, places, strict=True)):
        if place and place.is_relative_to(top):
            relative, times = composed(place.relative_to(top).as_posix()), f"@{entry.range.text}" if entry.range else ""
            paths[at], stems[at] = relative + times, relative.removesuffix(place.suffix) + times
    for longer in (stems, paths, [f"{path}#{number}" for number, path in enumerate(paths, 1)]):
        uses = Counter(names)
        names = [name if uses[name] == 1 else other for name, other in zip(names, longer, strict=True)]
    return [replace(entry, name=name) for entry, name in zip(entries, names, strict=True)]
