"""The metrics of one lexicon's tokens on a fold's test recordings."""

from collections.abc import Mapping, Sequence

import numpy as np

from acton.corpora.corpus import Take
from acton.evaluation.protocols import Fold
from acton.lexicon.transcript import NO_ACTON
from acton.metrics.information import language_entropy, normalised_mutual_information
from acton.metrics.transfer import acton_meanings, segment_f1, transfer_accuracy
from acton.motion.runs import run_bounds


class TokenScorer:
    """Prepares a fold's frame labels once, for all its lexicons.

    Recordings are joined end to end with an untracked frame after each, so that no run spans two.
    """

    def __init__(self, fold: Fold) -> None:
        self.fold = fold
        ids = {"": 0}
        self.train_labels, self.test_labels = (_joined_labels(takes, ids) for takes in (fold.train, fold.test))
        self.segmented = any(take.intervals for take in fold.train + fold.test)
        self.test_fps = np.repeat([t.recording.fps for t in fold.test], [t.recording.frames + 1 for t in fold.test])

    def score(self, actons: Mapping[str, np.ndarray], size: int, entropy_orders: Sequence[int]) -> dict[str, float]:
        """`actons` gives each recording's acton per frame. A metric whose labels are missing is left out."""
        train, test = (
            np.concatenate([part for take in takes for part in (actons[take.name], [NO_ACTON])])
            for takes in (self.fold.train, self.fold.test)
        )
        if (test == NO_ACTON).all():
            return {}
        scores = self._without_labels(test, entropy_orders) | self._with_labels(train, test, size)
        return {name: value for name, value in scores.items() if not np.isnan(value)}

    def _without_labels(self, test: np.ndarray, entropy_orders: Sequence[int]) -> dict[str, float]:
        starts, ends = run_bounds(test)
        words = test[starts]
        spoken = words != NO_ACTON
        sentences = np.split(words[spoken], spoken.cumsum()[~spoken])
        frames = (ends - starts)[spoken]
        seconds = frames / self.test_fps[starts[spoken]]
        return {f"f{order}": language_entropy(sentences, order) for order in entropy_orders} | {
            "seconds": float(np.median(seconds)),
            "dwell": float(np.median(np.repeat(seconds, frames))),
            "actons": float(len(np.unique(words[spoken]))),
        }

    def _with_labels(self, train: np.ndarray, test: np.ndarray, size: int) -> dict[str, float]:
        tracked = test != NO_ACTON
        truth = self.test_labels[tracked]
        if not truth.any():
            return {}
        scores = {"nmi": normalised_mutual_information(truth, test[tracked])}
        # Between segments, "no label" is a class to be learned; on a whole recording it only means not known.
        voting = (train != NO_ACTON) & (self.segmented | (self.train_labels != 0))
        if self.train_labels[voting].any():
            guess = np.where(tracked, acton_meanings(train[voting], self.train_labels[voting], size)[test], 0)
            known = np.flatnonzero(np.bincount(self.train_labels[voting]))
            scores["transfer"] = transfer_accuracy(truth, guess[tracked], known)
            if self.segmented:
                scores["f1_50"] = segment_f1(self.test_labels, guess)
        return scores


def frame_labels(take: Take, ids: dict[str, int]) -> np.ndarray:
    """New labels are added to `ids`. Where intervals overlap, the later one counts."""
    labels = np.full(take.recording.frames, ids.setdefault(take.label, len(ids)))
    for start, end, label in take.intervals:
        labels[start:end] = ids.setdefault(label, len(ids))
    return labels


def _joined_labels(takes: Sequence[Take], ids: dict[str, int]) -> np.ndarray:
    return np.concatenate([part for take in takes for part in (frame_labels(take, ids), [0])])
