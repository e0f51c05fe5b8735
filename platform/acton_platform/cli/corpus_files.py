"""Which files are a corpus's own, by whatever path they are reached."""

import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path

from acton.corpora.listing import SEGMENTS_CSV
from acton.datasets.registry import find_dataset
from acton.datasets.splits import named_split
from acton.errors import ActonError
from acton.exports import description_named
from acton.readers.formats import find_motion
from acton.receipts import has_receipt

Sources = Sequence[str | Path]
Identity = tuple[int, int] | Path
ANNOTATIONS = (".csv", ".json", ".txt")


def identity(path: Path) -> Identity:
    """The same for all names of one file: symbolic and hard links, and letter case where a file system ignores it."""
    with suppress(OSError):
        if (status := path.stat()).st_ino:
            return status.st_dev, status.st_ino
    return path.resolve()


def identities(sources: Iterable[str | Path]) -> set[Identity]:
    return {identity(Path(source).expanduser()) for source in sources}


def places(path: Path) -> set[Path]:
    """Where it was put, and where that leads."""
    return {Path(os.path.normpath(path.absolute())), path.resolve()}


class CorpusFiles:
    """Knows the corpora that a command's `sources` are or lie in, and those that a target lies in."""

    def __init__(self, sources: Sources) -> None:
        self._sources, self._inputs = sources, identities(sources)
        # A command may have a target for each of many thousand recordings, all in one folder.
        self._identity, self._descriptions = cache(identity), cache(_descriptions)
        self._recordings = cache(lambda folder: set(find_motion(folder)))

    def is_among_inputs(self, target: Path) -> bool:
        return not self._inputs.isdisjoint(map(self._identity, _folders_above(target)))

    def is_described(self, folder: Path) -> bool:
        return bool(self._descriptions(folder))

    def includes(self, target: Path) -> bool:
        """Whether a file that exists describes or labels a corpus, or is one of its recordings."""
        above = _folders_above(target)
        descriptions = identities(path for folder in above for path in self._descriptions(folder))
        if identity(target) in descriptions or identity(target) in self._descriptions_of_inputs:
            return True
        in_corpus = descriptions or self.is_among_inputs(target)
        in_dataset = not above.isdisjoint(self._datasets)
        if not (in_corpus or in_dataset) or has_receipt(target):
            return False
        place = target.resolve()
        suffix, recordings = place.suffix.lower(), self._recordings(place.parent)
        is_frame = suffix == ".json" and place.parent in recordings
        return is_frame or (in_dataset and suffix in ANNOTATIONS) or identity(place) in map(self._identity, recordings)

    @cached_property
    def _descriptions_of_inputs(self) -> set[Identity]:
        paths = [Path(source).expanduser() for source in self._sources]
        folders = {folder for path in paths for folder in (*places(path), *_folders_above(path))}
        return identities(path for folder in folders for path in self._descriptions(folder))

    @cached_property
    def _datasets(self) -> set[Path]:
        """The folders of the sources that are in an official layout."""
        folders = set()
        for source in self._sources:
            with suppress(ActonError):  # reading it will say so
                if find_dataset(source):
                    place = Path(named_split(source)[0]).expanduser().resolve()
                    folders.add(place.parent if place.is_file() else place)
        return folders


def _folders_above(path: Path) -> set[Path]:
    return {folder for place in places(path) for folder in place.parents}


def _descriptions(folder: Path) -> list[Path]:
    """A segments.csv that is still what a command wrote holds tokens, not labels."""
    named = {path: description_named(path) for path in folder.glob("[cCiIsS]*.*")}
    return [path for path, name in named.items() if name and not (name == SEGMENTS_CSV and has_receipt(path))]
