"""What a user named, listed but not yet read. It can be read as a stream, as a corpus or as one recording."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from acton.corpora.corpus import Corpus, Take
from acton.corpora.entries import Entry
from acton.corpora.listing import and_more
from acton.corpora.ranges import Range
from acton.corpora.reading import OnError, OnProgress, Outcome
from acton.corpora.rigs import read_together
from acton.errors import ActonError
from acton.motion.recording import Recording
from acton.notices import gathered, notify
from acton.readers.tracking import NOBODY
from acton.settings import require

AHEAD_BYTES = 2**20


@dataclass(frozen=True)
class Inputs:
    entries: list[Entry]
    errors: list[ActonError] = field(default_factory=list)
    """Of what could not even be listed."""
    title: str = "the input"
    """What to call all of it in a message."""
    finish: Callable[[Corpus], Corpus] = lambda corpus: corpus
    """Gives a corpus of these recordings its name, and the labels that can only be checked once they are read."""
    is_single: bool = False
    """One recording was named, rather than a collection that may happen to hold one."""

    @property
    def names(self) -> list[str]:
        return [entry.name for entry in self.entries]

    @property
    def files(self) -> list[Path]:
        return [path for entry in self.entries if (path := entry.path)]

    def __len__(self) -> int:
        return len(self.errors) + len(self.entries)

    def __iter__(self) -> Iterator[Outcome]:
        """A few recordings are held at a time. One that is bad gives its error, and does not stop the others."""
        # Reading several short files in a row, and then working on them, keeps each job's code in the CPU's cache.
        ahead, held = list[Outcome](), 0
        for _, outcome in self._read(None):
            ahead.append(outcome)
            held += outcome.positions.nbytes if isinstance(outcome, Recording) else AHEAD_BYTES
            if held >= AHEAD_BYTES:
                yield from ahead
                ahead, held = [], 0
        yield from ahead

    def recordings(self) -> Iterator[Recording]:
        """As iterating does, but a bad one is raised."""
        for outcome in self:
            if isinstance(outcome, ActonError):
                raise outcome
            yield outcome

    def each[Result](self, work: Callable[[Recording], Result]) -> Result | dict[str, Result]:
        """The result for the one recording that was named; for a collection, a dict of them by name."""
        results = {recording.name: work(recording) for recording in self.recordings()}
        return next(iter(results.values())) if self.is_single else results

    @gathered()
    def corpus(self, on_progress: OnProgress | None = None, on_error: OnError | None = None) -> Corpus:
        """A bad recording is an error, unless there is an `on_error` to tell: it is then left out."""
        if self.errors and not (on_error and self.entries):
            raise self.errors[0]
        takes, errors = [], []
        for entry, outcome in self._read(on_progress):
            if isinstance(outcome, ActonError):
                errors.append(outcome)
            elif entry:
                takes.append(Take(outcome, **entry.facts))
        for error in errors:
            if not on_error:
                raise ActonError(f"{error}{and_more(errors)}")
            on_error(error)
        require(takes, f"{self.title}: no recording could be read.")
        return self.finish(Corpus("recordings", tuple(takes)))

    @gathered()
    def recording(self) -> Recording:
        return next(self._only().recordings())

    def recording_and_range(self) -> tuple[Recording, Range | None]:
        """The whole of the one recording, and the part of it that was asked for."""
        entry = self._only().entries[0]
        return replace(self, entries=[replace(entry, range=None)]).recording(), entry.range

    def _only(self) -> Inputs:
        if self.errors:
            raise self.errors[0]
        count = len(self.entries)
        if count > 1 and len(set(self.files)) == 1 and len({entry.hints.person for entry in self.entries}) > 1:
            raise ActonError(f"{self.title}: its corpus lists {count} people in it; choose one, as person=0.")
        require(count == 1, f"{self.title}: expected one recording, and this is {count:,} of them.")
        return self

    def _read(self, on_progress: OnProgress | None) -> Iterator[tuple[Entry | None, Outcome]]:
        # Many files of one folder fail alike when its description is at fault.
        yield from ((None, error) for error in {str(error): error for error in self.errors}.values())
        requests = [(e.source, e.name, e.hints) for e in self.entries if not isinstance(e.source, Recording)]
        folders = [entry.folder for entry in self.entries if not isinstance(entry.source, Recording)]
        outcomes = read_together(requests, folders, on_progress) if requests else iter(())
        for entry in self.entries:
            if isinstance(source := entry.source, Recording):
                yield entry, source if source.name == entry.name else replace(source, name=entry.name)
            elif isinstance(outcome := next(outcomes), Recording):
                yield entry, _in_range(outcome, entry.range)
            elif entry.may_be_empty and str(outcome).endswith(NOBODY):
                notify(str(source), "left out of the dataset, since it shows nobody")
            else:
                yield entry, outcome
        next(outcomes, None)


def _in_range(recording: Recording, part: Range | None) -> Outcome:
    try:
        return part.of(recording) if part else recording
    except ActonError as error:
        return error
