"""Reading files together, so that those of one rig or device get one up axis, one unit and one handedness."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from acton.corpora.reading import OnProgress, Outcome, Request, read_each, read_one
from acton.motion.recording import Recording, Source
from acton.notices import notify
from acton.readers.consensus import Consensus, RigKey, find_consensus
from acton.readers.identification import WHICH_LAYOUT
from acton.readers.lookalikes import Lookalikes
from acton.readers.precedence import RankedHints

SURVEYED = 24
"""So many files of a group, spread evenly over it, are read first and decide for all."""
KEPT_BYTES = 2**28
"""Surveyed recordings beyond this are let go, and fetched again in their turn."""


@dataclass
class _Group:
    """Files of one folder and suffix whose hints say the same of the skeleton and the axes."""

    members: list[int] = field(default_factory=list)
    rigs: dict[RigKey, Consensus] = field(default_factory=dict)
    lookalikes: Lookalikes = field(default_factory=Lookalikes)
    _informed: dict[int, RankedHints] = field(default_factory=dict)

    def read_array(self, request: Request) -> Outcome:
        """Arrays are not cached, so they can be read in the light of the survey at once."""
        source, name, hints = request
        if id(hints) not in self._informed:
            self._informed[id(hints)] = replace(hints, rigs=tuple(self.rigs.values()))
        return read_one((source, name, self._informed[id(hints)]), self.lookalikes)

    def reconciled(self, request: Request, outcome: Outcome) -> Outcome:
        """Only a file that disagrees is read again, so the others stay in the cache whatever lies beside them."""
        rigs: tuple[Consensus, ...]
        if isinstance(outcome, Recording):
            rig = self.rigs.get(_key(outcome))
            rigs = (rig,) if rig and rig.differs_from(outcome.source) else ()
        else:
            rigs = tuple(self.rigs.values()) if str(outcome).endswith(WHICH_LAYOUT) else ()
        source, name, hints = request
        return next(read_each([(source, name, replace(hints, rigs=rigs))])) if rigs else outcome


def read_together(
    requests: Sequence[Request], folders: Sequence[Hashable] | None = None, on_progress: OnProgress | None = None
) -> Iterator[Outcome]:
    """In order, a few at a time, with an error in the place of a file that can't be read. Their notes become notices.

    Only requests with the same item of `folders` can be of one rig.
    """
    groups, done = _grouped(requests, folders or [None] * len(requests)), set[int]()

    def count(at: int) -> None:
        if on_progress and at not in done:
            done.add(at)
            on_progress(len(done), len(requests))

    surveyed = [(at, group) for group in groups if len(group.members) > 1 for at in _spread(group.members)]
    kept: dict[int, Outcome] = {}
    seen: dict[int, list[tuple[RigKey, Source]]] = defaultdict(list)
    room = KEPT_BYTES
    for (at, group), outcome in zip(surveyed, read_each([requests[at] for at, _ in surveyed]), strict=True):
        if isinstance(outcome, Recording):
            seen[id(group)].append((_key(outcome), outcome.source))
            room -= outcome.positions.nbytes
        if room > 0:
            kept[at] = outcome
        count(at)
    group_of: dict[int, _Group] = {}
    for group in groups:
        group.rigs = find_consensus(seen[id(group)])
        group_of |= dict.fromkeys(group.members, group)

    is_array = [_suffix(source) == ".npy" for source, _, _ in requests]
    parsed = read_each([request for at, request in enumerate(requests) if at not in kept and not is_array[at]])
    for at, request in enumerate(requests):
        if at in kept or not is_array[at]:
            outcome = group_of[at].reconciled(request, kept.pop(at) if at in kept else next(parsed))
        else:
            outcome = group_of[at].read_array(request)
        if isinstance(outcome, Recording):
            for note in outcome.source.notes:
                notify(outcome.origin, note)
        count(at)
        yield outcome
    next(parsed, None)  # lets the workers go


def _grouped(requests: Sequence[Request], folders: Sequence[Hashable]) -> list[_Group]:
    groups: dict[Hashable, _Group] = defaultdict(_Group)
    described: dict[int, str] = {}
    for at, ((source, _, hints), folder) in enumerate(zip(requests, folders, strict=True)):
        if id(hints) not in described:
            firm = tuple(key for key in hints.firm if key == "mapping")
            described[id(hints)] = repr(replace(hints, fps=None, person=None, animation=None, firm=firm))
        groups[folder, _suffix(source), described[id(hints)]].members.append(at)
    return list(groups.values())


def _spread(members: list[int]) -> list[int]:
    return [members[at] for at in np.linspace(0, len(members) - 1, min(len(members), SURVEYED)).round().astype(int)]


def _suffix(source: Path | np.ndarray) -> str:
    return source.suffix.lower() if isinstance(source, Path) else ".npy"


def _key(recording: Recording) -> RigKey:
    return RigKey(recording.source.format, recording.skeleton.joints, recording.dims)
