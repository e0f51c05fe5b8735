"""Kendall's tau between test and training performances of the same label."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache

import numpy as np

from acton.corpora.corpus import Take
from acton.corpora.holdout import SPLIT_SEED
from acton.evaluation.corresponding import Movement, Span, corresponding_spans
from acton.evaluation.protocols import Fold
from acton.metrics.alignment import kendalls_tau
from acton.motion.recording import Recording

PARTNERS = 3
MOST_PAIRS = 600
MOST_FRAMES = 500
"""A longer span is thinned, since tau is quadratic in it."""


def mean_tau(fold: Fold, features: Callable[[Recording], np.ndarray]) -> float | None:
    """None if no movement occurs on both sides."""
    pairs = paired_spans(fold)
    by_take = defaultdict(set)
    for span in (one for pair in pairs for one in pair):
        by_take[span.take].add(span)
    clips = {}
    for take, spans in by_take.items():
        frames = features(take.recording)[0]
        for span in spans:
            clip = frames[span.start : span.end]
            clip = clip[:: len(clip) // MOST_FRAMES + 1]
            clips[span] = clip[~np.isnan(clip[:, 0])]
    taus = [kendalls_tau(clips[a], clips[b]) for a, b in pairs if min(len(clips[a]), len(clips[b])) > 1]
    return float(np.mean(taus)) if taus else None


def paired_spans(fold: Fold) -> list[tuple[Span, Span]]:
    """Whole segments; or, where the label is the recording's, spans that correspond. Other tempos come first."""
    rng, known, pairs = np.random.default_rng(SPLIT_SEED), _labelled(fold.train), []
    for label, spans in _labelled(fold.test).items():
        for one in spans:
            others = [known[label][index] for index in rng.permutation(len(known[label]))[: 4 * PARTNERS]]
            at_other_tempos = [other for other in others if _pace(other) != _pace(one)]
            pairs += [(one, other) for other in (at_other_tempos or others)[:PARTNERS]]
    movement = cache(Movement)
    found = (
        (one, other) if one.take.intervals else corresponding_spans(movement(one.take), movement(other.take), rng)
        for one, other in (pairs[index] for index in rng.permutation(len(pairs))[:MOST_PAIRS])
    )
    return [pair for pair in found if pair]


def _pace(span: Span) -> float:
    return span.take.tempo or span.end - span.start


def _labelled(takes: Sequence[Take]) -> defaultdict[str, list[Span]]:
    found = defaultdict(list)
    for take in takes:
        for start, end, label in take.intervals or [(0, take.recording.frames, take.label)]:
            if label:
                found[label].append(Span(take, start, end))
    return found
