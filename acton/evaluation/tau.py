"""Kendall's tau between test and training performances of the same label."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from acton.corpora.corpus import Take
from acton.evaluation.protocols import SPLIT_SEED, Fold
from acton.metrics.alignment import kendalls_tau
from acton.motion.recording import Recording

PARTNERS = 3
MOST_PAIRS = 600
MOST_FRAMES = 500
"""A longer performance is thinned, since tau is quadratic in it."""


class Performance(NamedTuple):
    take: Take
    start: int
    end: int


def mean_tau(fold: Fold, features: Callable[[Recording], np.ndarray]) -> float | None:
    """None if no label occurs on both sides."""
    pairs = _pairs(fold)
    by_take = defaultdict(set)
    for performance in (one for pair in pairs for one in pair):
        by_take[performance.take].add(performance)
    clips = {}
    for take, performances in by_take.items():
        frames = features(take.recording)[0]
        for performance in performances:
            clip = frames[performance.start : performance.end]
            clip = clip[:: len(clip) // MOST_FRAMES + 1]
            clips[performance] = clip[~np.isnan(clip[:, 0])]
    taus = [kendalls_tau(clips[a], clips[b]) for a, b in pairs if min(len(clips[a]), len(clips[b])) > 1]
    return float(np.mean(taus)) if taus else None


def _pairs(fold: Fold) -> list[tuple[Performance, Performance]]:
    """Partners of another length, hence tempo, come first."""
    rng, known, pairs = np.random.default_rng(SPLIT_SEED), _performances(fold.train), []
    for label, performances in _performances(fold.test).items():
        for one in performances:
            others = [known[label][index] for index in rng.permutation(len(known[label]))[: 4 * PARTNERS]]
            at_other_tempos = [other for other in others if other.end - other.start != one.end - one.start]
            pairs += [(one, other) for other in (at_other_tempos or others)[:PARTNERS]]
    return [pairs[index] for index in rng.permutation(len(pairs))[:MOST_PAIRS]]


def _performances(takes: Sequence[Take]) -> defaultdict[str, list[Performance]]:
    """Whole segments; or, where the label is the recording's, its first quarter: a basic dance repeats four times."""
    found = defaultdict(list)
    for take in takes:
        for start, end, label in take.intervals or [(0, take.recording.frames // 4, take.label)]:
            if label:
                found[label].append(Performance(take, start, end))
    return found
