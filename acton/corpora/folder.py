"""A corpus folder: motion files, with an optional corpus.yaml, index.csv and segments.csv."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from acton.corpora.corpus import Corpus, Interval, Take
from acton.corpora.listing import SEGMENTS_CSV, Entry, Lister, absolute, and_more, is_recording
from acton.corpora.reading import OnError, OnProgress, read_many
from acton.corpora.sheets import composed, read_segments
from acton.errors import ActonError
from acton.motion.recording import Recording
from acton.settings import Settings, require


def load_folder(path: Path, hints: Settings, on_progress: OnProgress | None, on_error: OnError | None) -> Corpus:
    """`path` may also be one recording, which is then the whole corpus, in no split."""
    lister = Lister(hints)
    single = is_recording(path)
    entries = lister.file(path, alone=True) if single else lister.folder(path)
    outcomes = read_many([entry.request for entry in entries], on_progress)
    if errors := [outcome for outcome in outcomes if isinstance(outcome, ActonError)]:
        if not on_error:
            raise ActonError(f"{errors[0]}{and_more(errors)}")
        for error in errors:
            on_error(error)
    read = [
        (entry, outcome) for entry, outcome in zip(entries, outcomes, strict=True) if isinstance(outcome, Recording)
    ]
    require(read, f"{path}: no recording could be read.")
    intervals: dict[str, tuple[Interval, ...]] = {}
    if not single and (segments := lister.descriptions(path).get(SEGMENTS_CSV)):
        intervals = read_segments(segments, _ways_of_calling(entries, path), {r.name: r.frames for _, r in read})
    takes = [
        Take(
            recording,
            **entry.facts | ({"split": ""} if single else {}),
            intervals=intervals.get(entry.name, ()),
            tempo=0.0,
        )
        for entry, recording in read
    ]
    return Corpus(entries[0].name if single else path.resolve().name, tuple(takes))


def _ways_of_calling(entries: Sequence[Entry], folder: Path) -> dict[str, str]:
    """A recording goes by its name, and by its file's where no other has the same."""
    ways = []
    for entry in entries:
        place = absolute(entry.path)
        relative = place.relative_to(absolute(folder)).as_posix() if place.is_relative_to(absolute(folder)) else ""
        ways += [(composed(way), entry.name) for way in {place.name, relative, relative.removesuffix(place.suffix)}]
    uses = Counter(way for way, _ in ways)
    return {way: name for way, name in ways if uses[way] == 1} | {entry.name: entry.name for entry in entries}
