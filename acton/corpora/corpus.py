"""A corpus is a list of takes: recordings with what is known about them."""

import hashlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from acton.errors import ActonError
from acton.motion.recording import Recording


class Interval(NamedTuple):
    """Frames of the source file, end excluded. Intervals may overlap."""

    start: int
    end: int
    label: str


@dataclass(frozen=True, eq=False)
class Take:
    """An empty string means not known."""

    recording: Recording
    subject: str = ""
    group: str = ""
    label: str = ""
    """Of the whole recording."""
    split: str = ""
    """train, test, or anything else for a take that is neither."""
    intervals: tuple[Interval, ...] = ()
    tempo: float = 0.0
    """Of its music, in beats a minute; 0 if not known."""

    @property
    def name(self) -> str:
        return self.recording.name


@dataclass(frozen=True, eq=False)
class Corpus:
    name: str
    takes: tuple[Take, ...]
    protocol: str = "folder"
    """How experiments divide it: a name in acton.evaluation.protocols."""
    synthetic: bool = False
    """Generated motion, which tables say."""

    def __len__(self) -> int:
        return len(self.takes)

    def __iter__(self) -> Iterator[Take]:
        return iter(self.takes)

    @property
    def has_splits(self) -> bool:
        return any(take.split for take in self.takes)

    def training_takes(self) -> tuple[Take, ...]:
        """What fitting may see: the train split, or everything where there are no splits."""
        takes = tuple(take for take in self.takes if take.split == "train" or not self.has_splits)
        if not takes:
            raise ActonError(f"{self.name}: no recording has the split 'train'.")
        return takes

    @property
    def fingerprint(self) -> str:
        """Of the motion, labels and splits, wherever the files lie."""
        facts = [(t.name, t.subject, t.group, t.label, t.split, t.intervals) for t in self.takes]
        tempos = [take.tempo for take in self.takes if take.tempo]
        described = (motion_fingerprint(self.takes), facts, self.protocol, *tempos)
        return hashlib.sha256(repr(described).encode()).hexdigest()[:16]


def motion_fingerprint(takes: Iterable[Take]) -> str:
    """Of the motion alone, so that editing a label retrains nothing."""
    return hashlib.sha256("".join(take.recording.fingerprint for take in takes).encode()).hexdigest()[:16]
