"""Which instance comes next: one whose first pose is near the last pose so far."""

from collections import deque
from collections.abc import Iterator, Sequence
from itertools import count

import numpy as np

from acton.tasks.composition.assembly import Link
from acton.tasks.composition.library import ClipLibrary

RESTED_INSTANCES = 30
"""An instance is not used again within this many, if there is a choice, so that a chain can't circle."""


def draw_chain(
    library: ClipLibrary, actons: Sequence[int], by_transitions: bool, gap: float, rng: np.random.Generator
) -> Iterator[Link]:
    """Without end: instances, each played whole. `actons`, if any, repeat in their order."""
    ids, firsts, stops, clean = (library.instances[name].to_numpy() for name in ("acton", "first", "stop", "clean"))
    ends = library.poses_at(np.c_[firsts, stops - 1])[1]
    openings = np.ascontiguousarray(ends[:, 0])
    squares, every = (openings**2).sum(1), np.arange(len(library.transitions))
    recent: deque[int] = deque(maxlen=max(min(RESTED_INSTANCES, len(ids) // 2), 1))
    gaps = np.zeros(len(ids))
    for step in count():
        fresh = np.ones(len(ids), bool)
        weights = np.ones(len(every))
        if recent:
            last, closing = recent[-1], ends[recent[-1], 1]
            gaps = np.sqrt(np.maximum(squares - 2 * openings @ closing + closing @ closing, 0))
            # What really came next always fits, and would only replay the recording.
            fresh[recent], fresh[firsts == stops[last]] = False, False
            followers = library.transitions[ids[last]]
            weights = followers if by_transitions and followers[ids].any() else every != ids[last]
        if actons:
            weights = every == actons[step % len(actons)]
        allowed = _narrowed(np.ones(len(ids), bool), weights[ids] > 0, clean, fresh)
        if len(near := np.flatnonzero(allowed & (gaps <= gap))):
            # An acton is drawn by its weight, however many instances it has.
            odds = np.maximum(weights[ids[near]], 1) / np.bincount(ids[near])[ids[near]]
            chosen = int(rng.choice(near, p=odds / odds.sum()))
        else:
            chosen = int(np.where(allowed, gaps, np.inf).argmin())
        recent.append(chosen)
        yield Link(
            chosen, float(gaps[chosen]), np.arange(firsts[chosen], stops[chosen]), (firsts[chosen], stops[chosen] - 1)
        )


def _narrowed(allowed: np.ndarray, *wishes: np.ndarray) -> np.ndarray:
    """By each wish in turn, but for any that would leave nothing."""
    for wish in wishes:
        allowed = both if (both := allowed & wish).any() else allowed
    return allowed
