"""The labels of a corpus folder: its segments.csv, and the characters that its subfolders stand for."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from acton.corpora.characters import with_characters
from acton.corpora.corpus import Corpus
from acton.corpora.entries import Entry, absolute
from acton.corpora.listing import SEGMENTS_CSV, descriptions_in
from acton.corpora.sheets import composed, read_segments


def with_labels(folder: Path, entries: Sequence[Entry], corpus: Corpus) -> Corpus:
    """`corpus` holds those of the folder's `entries` that could be read."""
    takes = corpus.takes
    if segments := descriptions_in(folder).get(SEGMENTS_CSV):
        frames = {take.name: take.recording.frames for take in takes}
        intervals = read_segments(segments, _ways_of_calling(entries, folder), frames)
        takes = tuple(replace(take, intervals=intervals.get(take.name, ())) for take in takes)
    return with_characters(Corpus(composed(folder.resolve().name), takes), folder)


def _ways_of_calling(entries: Sequence[Entry], folder: Path) -> dict[str, str]:
    """A recording goes by its name, and by its file's where no other has the same."""
    ways = []
    for entry in entries:
        place = absolute(entry.path or folder)
        relative = place.relative_to(absolute(folder)).as_posix() if place.is_relative_to(absolute(folder)) else ""
        ways += [(composed(way), entry.name) for way in {place.name, relative, relative.removesuffix(place.suffix)}]
    uses = Counter(way for way, _ in ways)
    return {way: name for way, name in ways if uses[way] == 1} | {entry.name: entry.name for entry in entries}
