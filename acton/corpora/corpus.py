"""A corpus is a list of takes: recordings with what is known about them."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from html import escape
from itertools import compress
from numbers import Integral
from typing import Any, NamedTuple, overload

import numpy as np
import pandas as pd

from acton.arguments import checks_methods
from acton.errors import ActonError, error_context
from acton.motion.recording import Recording
from acton.settings import require

type Fact = str | float | bool | None
"""A subject, group, label or split. It is kept as text, and None or NaN means not known."""

FACTS = ("subject", "group", "label", "split")
KEYS = "a position, a name, a slice, a list of positions or names, or a True or False for each take"


def fact_text(field: str, value: Any) -> str:
    """A number gives the same text whether its column held 3 or 3.0."""
    if pd.isna(value) is True:
        return ""
    text = str(int(value) if isinstance(value, float) and value.is_integer() else value).strip()
    return text.lower() if field == "split" else text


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

    def __repr__(self) -> str:
        facts = "".join(f", {fact}={getattr(self, fact)!r}" for fact in FACTS if getattr(self, fact))
        return f"Take({self.name!r}, {self.recording.frames} frames{facts})"

    def _repr_html_(self) -> str:
        return self.recording._repr_html_()


@checks_methods(made_by="acton.load_corpus")
@dataclass(frozen=True, eq=False)
class Corpus:
    """Recordings with what is known about them, as `acton.load_corpus` gives them.

    A position or a name picks one take, which has a `recording`, `subject`, `group`, `label`, `split` and `intervals`.
    A slice, a list of positions or names, or a True or False for each take picks a smaller corpus.

    Attributes:
        name: What messages call it.
        takes: All of them, in order.
        names: Their names.

    Example:
        >>> corpus
        Corpus('synthetic', 16 takes, ... s, 4 subjects, 2 groups, 4 labels, 12 train, 4 test)
        >>> corpus[0].subject, len(corpus[:3]), len(corpus[corpus.to_frame()["group"] == corpus[0].group])
        ('p00', 3, 8)
    """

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

    def __contains__(self, take: object) -> bool:
        return take in self._by_name if isinstance(take, str) else any(take is each for each in self.takes)

    @overload
    def __getitem__(self, key: int | str) -> Take: ...
    @overload
    def __getitem__(self, key: slice | list[int] | list[str] | np.ndarray) -> Corpus: ...
    def __getitem__(self, key: Any) -> Take | Corpus:
        key = key.tolist() if hasattr(type(key), "tolist") else key
        if isinstance(key, slice):
            with error_context(f"{self.name}[{key.start}:{key.stop}]", TypeError, ValueError):
                return replace(self, takes=self.takes[key])
        if not isinstance(key, list | range):
            return self._take(key)
        if key and all(isinstance(each, bool | np.bool_) for each in key):
            require(len(key) == len(self), f"{self.name}: it has {len(self)} takes, and the mask has {len(key)}.")
            return replace(self, takes=tuple(compress(self.takes, key)))
        takes = tuple(map(self._take, key))
        require(len(set(takes)) == len(takes), f"{self.name}: a take can be picked only once, since names must differ.")
        return replace(self, takes=takes)

    def _take(self, key: object) -> Take:
        if isinstance(key, str):
            require(key in self._by_name, f"{self.name}: no take is named {key!r}; `names` lists them.")
            return self._by_name[key]
        if not isinstance(key, Integral) or isinstance(key, bool):
            raise ActonError(f"{self.name}: takes are picked by {KEYS}, not by {type(key).__name__}.")
        require(-len(self) <= int(key) < len(self), f"{self.name}: there is no take {key} among its {len(self)}.")
        return self.takes[int(key)]

    @cached_property
    def _by_name(self) -> dict[str, Take]:
        return {take.name: take for take in self.takes}

    @property
    def names(self) -> list[str]:
        return [take.name for take in self.takes]

    def filter(
        self,
        keep: Callable[[Take], object] | None = None,
        *,
        subject: Fact | Sequence[Fact] = None,
        group: Fact | Sequence[Fact] = None,
        label: Fact | Sequence[Fact] = None,
        split: Fact | Sequence[Fact] = None,
    ) -> Corpus:
        """Picks the takes that meet every condition given.

        Args:
            keep: A function that says whether to keep a take.
            subject: The performer to keep, or a list of them.
            group: Likewise for the group.
            label: Likewise for the label of the whole take.
            split: Likewise for the split, such as "train".

        Returns:
            A corpus of those takes, in the same order. It shares their motion.

        Raises:
            ActonError: No take has a value that was asked for, which is usually a slip.

        Example:
            >>> len(corpus.filter(split="train")), len(corpus.filter(subject=["p00", "p01"]))
            (12, 8)
            >>> long_takes = corpus.filter(lambda take: take.recording.frames > 300)
        """
        takes = self.takes
        for fact, asked in zip(FACTS, (subject, group, label, split), strict=True):
            if asked is None:
                continue
            wanted = {fact_text(fact, value) for value in (asked if isinstance(asked, list) else [asked])}
            known = {getattr(take, fact) for take in self.takes}
            if unknown := wanted - known:
                listed = ", ".join(map(repr, sorted(known)[:8])) + ", ..." * (len(known) > 8)
                raise ActonError(f"{self.name}: no take has the {fact} {min(unknown)!r}; it has {listed or 'none'}.")
            takes = tuple(take for take in takes if getattr(take, fact) in wanted)
        return replace(self, takes=tuple(take for take in takes if keep is None or keep(take)))

    def to_frame(self) -> pd.DataFrame:
        """Lists the takes as a table, which is also how a notebook shows a corpus.

        Returns:
            A row per take: name, subject, group, label, split, frames, fps, seconds, people, joints, dims, and
            segments, the number of its labelled intervals. What is not known is an empty string.

        Example:
            >>> corpus.to_frame().groupby("split").size().to_dict()
            {'test': 4, 'train': 12}
        """
        rows = []
        for take in self.takes:
            (people, frames, joints, dims), fps = take.recording.positions.shape, take.recording.fps
            facts = (getattr(take, fact) for fact in FACTS)
            rows.append((take.name, *facts, frames, fps, frames / fps, people, joints, dims, len(take.intervals)))
        sizes = ("frames", "fps", "seconds", "people", "joints", "dims", "segments")
        return pd.DataFrame(rows, columns=["name", *FACTS, *sizes])

    def __repr__(self) -> str:
        seconds = sum(take.recording.frames / take.recording.fps for take in self.takes)
        counts = {fact: len({getattr(take, fact) for take in self.takes} - {""}) for fact in FACTS[:3]}
        facts = [f", {count} {fact}{'s' * (count != 1)}" for fact, count in counts.items() if count]
        splits = [take.split for take in self.takes]
        facts += [f", {splits.count(split)} {split}" for split in ("train", "test") if split in splits]
        return f"Corpus({self.name!r}, {len(self)} take{'s' * (len(self) != 1)}, {seconds:.0f} s{''.join(facts)})"

    def _repr_html_(self) -> str:
        return f"<code>{escape(repr(self))}</code>{self.to_frame().to_html(max_rows=10, float_format='{:.4g}'.format)}"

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
