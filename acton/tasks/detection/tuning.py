"""Choosing a detector's settings by cross-validation over the labelled recordings' performers."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache, lru_cache
from statistics import fmean
from typing import Any

import numpy as np

from acton.corpora.holdout import VALIDATION_FOLDS, held_out
from acton.metrics.average_precision import Spans, mean_average_precision
from acton.parallel import in_threads
from acton.tasks.detection.detector import Detector, DetectorSettings, Tokenized, true_spans
from acton.tasks.labels import classes_of
from acton.tokenizer import USUAL_SIZE

TUNING_IOUS = (0.3, 0.5, 0.7)
ROUNDS = 2
MOST_FRAMES_PER_FOLD = 40_000
CHOICES: dict[str, list[Any]] = {
    "shortest": [0.02, 0.1, 0.25, 0.5],
    "overlap": [0.0, 0.15, 0.3, 0.5],
    "across_classes": [True, False],
    "least_score": [0.03, 0.06, 0.12, 0.2, 0.3, 0.45, 0.6, 0.8],
}
SOFT_CHOICES: dict[str, list[Any]] = {"contrast": [0.0, 0.25, 0.5, 1.0, 1.5], "duration_prior": [0.0, 0.1, 0.3, 1.0]}


def tune(labelled: Sequence[Tokenized], soft: bool) -> tuple[DetectorSettings, float | None]:
    """The settings, one at a time, with the best mean of both kinds of mAP_a, and that mean.

    The usual AP never loses by a weak detection and the official one does, so together they set a useful least score.
    One recording leaves none to validate on: it gets the starting settings, and no mean.
    """
    sizes = tuple(labelled[0].actons)
    choices: dict[str, list[Any]]
    if soft:
        best = DetectorSettings(True, sizes, contrast=0.5, duration_prior=0.1, overlap=0.15, least_score=0.12)
        choices = {"sizes": [sizes[first:] for first in range(0, len(sizes), max(len(sizes) // 4, 1))]}
        choices |= SOFT_CHOICES | CHOICES
    else:
        best = DetectorSettings(False, (min(sizes, key=lambda size: abs(size - USUAL_SIZE)),), least_score=0.45)
        choices = {"sizes": [(size,) for size in sizes]} | CHOICES
    if len(labelled) < 2:
        return best, None
    classes = classes_of(one.take for one in labelled)
    folds = [(Detector(train, classes), scored) for train, scored in _folds(labelled)]
    firsts = np.cumsum([0, *(len(scored) for _, scored in folds)])
    truth = true_spans([one for _, scored in folds for one in scored], classes)

    @lru_cache(2)
    def evidence(sizes: tuple[int, ...]) -> list[list[np.ndarray]]:
        return [list(detector.evidence(scored, sizes, soft)) for detector, scored in folds]

    @lru_cache(2)
    def detections(settings: DetectorSettings) -> Spans:
        each = zip(folds, firsts.tolist(), evidence(settings.sizes), strict=False)
        return Spans.joined([detector.detect(scored, settings, first, its) for (detector, scored), first, its in each])

    @cache
    def quality(settings: DetectorSettings) -> float:
        # A window is suppressed only by better ones, so a higher least score just leaves out the weakest.
        found = detections(replace(settings, least_score=min(settings.least_score, best.least_score)))
        found = found.at(np.flatnonzero(found.score >= settings.least_score))
        found = found.at(np.argsort(-found.score, kind="stable"))  # once, rather than for each kind
        return fmean(mean_average_precision(found, truth, iou, kind) for iou in TUNING_IOUS for kind in (False, True))

    for _ in range(ROUNDS):
        for name, values in choices.items():
            changes: list[dict[str, Any]] = [{}, *({name: value} for value in values)]
            candidates = list(dict.fromkeys(replace(best, **change) for change in changes))
            best = candidates[np.argmax(list(in_threads(quality, candidates)))]
    return best, quality(best)


def _folds(labelled: Sequence[Tokenized]) -> list[tuple[list[Tokenized], list[Tokenized]]]:
    by_take, folds = {one.take: one for one in labelled}, {}
    for turn in range(VALIDATION_FOLDS):
        train, scored = held_out("detection", list(by_take), turn, VALIDATION_FOLDS)
        share = MOST_FRAMES_PER_FOLD / sum(take.recording.frames for take in scored)
        evenly = np.linspace(0, len(scored) - 1, max(int(min(share, 1) * len(scored)), 1)).round().astype(int)
        folds[train] = [by_take[scored[index]] for index in evenly]  # two performers give only two different folds
    return [([by_take[take] for take in train], scored) for train, scored in folds.items()]
