"""Turning tokens back into motion: an instance for each, chosen so that the result tokenizes as they do."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist

from acton.motion.rigs.rig import Animation
from acton.tasks.composition.assembly import Link, assemble
from acton.tasks.composition.library import ClipLibrary

CANDIDATES = 24
"""Of a token's instances, those that suit it best."""
MOST_SLOWING, MOST_HURRYING = 1.6, 1.25
"""Beyond the first, a token is danced by several instances. Beyond the second, only part of one is played."""
GAP_METRES, RETIMING_COST, DISTANCE_COST, UNCLEAN_COST, MISREAD_COST = 0.25, 0.5, 1.0, 0.3, 2.0
"""A pose gap of GAP_METRES costs 1. The others are per log ratio of lengths, and of distances to the centroid."""
JOIN_SECONDS, JOIN_SPEED, JOIN_SHARE = (0.15, 0.5), 0.6, 0.35
"""A join takes as long as its gap does at so many metres a second, but no more than that share of either side."""
ROUNDS, MOST_TRIED_TOKENS = 8, 4000
"""Fewer rounds are made for a long sequence, so that no more tokens than this are danced in all."""


@dataclass(frozen=True, eq=False)
class _Slot:
    """One token or part of one, and the instances that could dance it."""

    frames: int
    instances: np.ndarray
    spans: np.ndarray
    """(instances, 2): the first and the last frame of the library that each would play."""
    poses: np.ndarray
    """(instances, 2, coordinates) there."""
    costs: np.ndarray


def perform(
    library: ClipLibrary,
    actons: np.ndarray,
    durations: np.ndarray,
    read_back: Callable[[Animation], np.ndarray],
    rng: np.random.Generator,
) -> tuple[Animation, pd.DataFrame, np.ndarray]:
    """As `assemble`, with the acton that `read_back` gives each frame.

    The cheapest sequence of instances is danced and read back. Those that were misread then cost more, and so on.
    """
    wanted, best = np.repeat(actons, durations), None
    slots = [
        slot
        for acton, frames in zip(actons, durations, strict=True)
        if frames
        for slot in _slots(library, acton, frames, rng)
    ]
    starts = np.cumsum([0, *(slot.frames for slot in slots)])[:-1]
    gaps = [cdist(one.poses[:, 1], other.poses[:, 0]) * ~_follow(one, other) for one, other in pairwise(slots)]
    for _ in range(int(np.clip(MOST_TRIED_TOKENS // len(slots), 1, ROUNDS))):
        chosen = _cheapest(slots, gaps)
        animation, parts = assemble(library, _links(slots, gaps, chosen, library.fps), len(wanted))
        misread = (found := read_back(animation)) != wanted
        if best is None or misread.sum() < (best[2] != wanted).sum():
            best = animation, parts, found
        if misread.mean() < 0.03:
            break
        for slot, choice, wrong in zip(slots, chosen, np.add.reduceat(misread, starts, dtype=int), strict=True):
            slot.costs[choice] += MISREAD_COST * max(wrong / slot.frames - 0.15, 0)
    assert best
    return best


def _slots(library: ClipLibrary, acton: int, frames: int, rng: np.random.Generator) -> list[_Slot]:
    table = library.instances
    rows = np.flatnonzero(table["acton"].to_numpy() == acton)
    firsts, stops, distances, clean = (table[name].to_numpy()[rows] for name in ("first", "stop", "distance", "clean"))
    lengths, slots = stops - firsts, []
    count = int(np.ceil(frames / (MOST_SLOWING * lengths.max())))
    for part in np.diff(np.linspace(0, frames, count + 1).round().astype(int)):
        costs = RETIMING_COST * np.abs(np.log(lengths / part)) + 2 * np.maximum(
            np.log(part / lengths / MOST_SLOWING), 0
        )
        costs += DISTANCE_COST * np.log(distances + 1e-4) + UNCLEAN_COST * ~clean + 0.05 * rng.random(len(rows))
        kept = costs.argsort()[:CANDIDATES]
        played = np.minimum(lengths[kept], round(MOST_HURRYING * part))
        spans = (firsts[kept] + (lengths[kept] - played) // 2)[:, None] + np.c_[0 * played, played - 1]
        slots.append(_Slot(int(part), rows[kept], spans, library.poses_at(spans)[1], costs[kept]))
    return slots


def _follow(one: _Slot, other: _Slot) -> np.ndarray:
    """Whether each of the other's instances is what really came after each of one's."""
    return (one.spans[:, 1:] + 1 == other.spans[:, 0]) & (cdist(one.poses[:, 1], other.poses[:, 0]) < 0.1)


def _cheapest(slots: list[_Slot], gaps: list[np.ndarray]) -> list[int]:
    """By Viterbi."""
    totals, sources = slots[0].costs, []
    for slot, gap in zip(slots[1:], gaps, strict=True):
        ways = totals[:, None] + gap / GAP_METRES
        totals = ways.min(0) + slot.costs
        sources.append(ways.argmin(0))
    chosen = [int(totals.argmin())]
    for source in reversed(sources):
        chosen.append(int(source[chosen[-1]]))
    return chosen[::-1]


def _links(slots: list[_Slot], gaps: list[np.ndarray], chosen: list[int], fps: float) -> list[Link]:
    """A join takes the place of frames on both sides, so it adds none."""
    widths = [0.0, *(float(gap[a, b]) for gap, a, b in zip(gaps, chosen, chosen[1:], strict=False))]
    cuts, links = [(0, 0)], []
    for one, other, width in zip(slots, slots[1:], widths[1:], strict=False):
        half = np.clip(width / JOIN_SPEED, *JOIN_SECONDS) * fps / 2 * (width > 0)
        cuts.append((int(min(round(half), JOIN_SHARE * one.frames)), int(min(round(half), JOIN_SHARE * other.frames))))
    for slot, choice, width, before, after in zip(slots, chosen, widths, cuts, [*cuts[1:], (0, 0)], strict=True):
        first, last = slot.spans[choice].tolist()
        times = np.linspace(first, last, slot.frames)[before[1] : slot.frames - after[0]]
        links.append(Link(int(slot.instances[choice]), width, times, (first, last), sum(before), width == 0))
    return links
