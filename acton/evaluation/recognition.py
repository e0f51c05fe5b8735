"""Linear evaluation: how well a linear classifier tells trimmed clips apart from a frozen encoder's features."""

import logging
import math
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import torch
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler

from acton.corpora.corpus import Interval, Take
from acton.corpora.holdout import VALIDATION_FOLDS, held_out
from acton.evaluation.pooling import pooled_features
from acton.evaluation.protocols import Fold
from acton.methods.base import Method
from acton.settings import require

Clip = tuple[Take, Interval]
ADD_LABELS = (
    "add a label column to index.csv, or a segments.csv; for NTU RGB+D's clips, put :cross-subject after the folder"
)

log = logging.getLogger(__name__)


@dataclass(kw_only=True)
class RecognitionConfig:
    penalties: list[float] = field(default_factory=lambda: [1.0, 0.1, 0.01, 1e-3, 1e-4, 1e-5])
    """The L2 penalties, on half the squared weights beside the mean loss. Held-out training performers choose among
    them."""
    iterations: int = 200
    """The most iterations of L-BFGS for each penalty."""

    def __post_init__(self) -> None:
        require(
            self.penalties and all(0 < penalty < math.inf for penalty in self.penalties),
            "recognition.penalties must list numbers above 0.",
        )
        require(self.iterations >= 1, "recognition.iterations must be 1 or more.")
        self.penalties = sorted(set(self.penalties), reverse=True)


def check_labels(source: str, fold: Fold) -> None:
    train, test = ({interval.label for _, interval in clips} for clips in trimmed_clips(fold))
    require(len(train) > 1, f"{source}: recognition needs two or more labels in training; {ADD_LABELS}.")
    require(train & test, f"{source}: no scored recording has a label that occurs in training.")


def trimmed_clips(fold: Fold) -> tuple[list[Clip], list[Clip]]:
    """Training and scored clips: the labelled recordings, or the labelled intervals where recordings have no labels."""
    whole = any(take.label for take in fold.train)

    def clips(takes: Sequence[Take]) -> list[Clip]:
        if whole:
            return [(take, Interval(0, take.recording.frames, take.label)) for take in takes if take.label]
        return [(take, interval) for take in takes for interval in take.intervals]

    return clips(fold.train), clips(fold.test)


def score_recognition(
    method: Method, fold: Fold, config: RecognitionConfig, device: torch.device, seed: int
) -> dict[str, float]:
    """Accuracy over clips, and its mean over classes. `method` is fitted, in evaluation mode and on `device`."""
    check_labels("the corpus", fold)
    (train, known), (test, unknown) = (
        _encoded(method, clips, side, device)
        for clips, side in zip(trimmed_clips(fold), ("training", "scored"), strict=True)
    )
    labels, truth = (np.array([interval.label for _, interval in clips]) for clips in (train, test))
    require(len(set(labels)) > 1, "the training clips that show a whole body all have one label.")
    penalty = choose_penalty(known, labels, [take for take, _ in train], config, seed)
    (classifier,) = fit_classifiers(known, labels, [penalty], config.iterations)
    right, kinds = classifier.predict(unknown) == truth, np.unique(truth, return_inverse=True)[1]
    return {
        "recognition_accuracy": float(right.mean()),
        "recognition_class_accuracy": float(np.mean(np.bincount(kinds, right) / np.bincount(kinds))),
    }


def choose_penalty(
    features: np.ndarray, labels: np.ndarray, takes: Sequence[Take], config: RecognitionConfig, seed: int
) -> float:
    """The most accurate on a third of the performers, which `seed` picks; of equals, the one with the lowest loss."""
    distinct, middle = list(dict.fromkeys(takes)), config.penalties[len(config.penalties) // 2]
    if len(distinct) < 2 or len(config.penalties) < 2:
        return middle
    validation = set(held_out("the corpus", distinct, seed, VALIDATION_FOLDS)[1])
    held = np.array([take in validation for take in takes])
    classes = np.unique(labels[~held])
    scored = held & np.isin(labels, classes)
    if len(classes) < 2 or not scored.any():
        return middle
    merits, wanted = [], np.searchsorted(classes, labels[scored])
    for classifier in fit_classifiers(features[~held], labels[~held], config.penalties, config.iterations):
        odds = classifier.predict_proba(features[scored])
        merits.append((np.sum(odds.argmax(1) == wanted), -log_loss(wanted, odds, labels=range(len(classes)))))
    return config.penalties[merits.index(max(merits))]


def fit_classifiers(
    features: np.ndarray, labels: np.ndarray, penalties: Sequence[float], iterations: int
) -> Iterator[Pipeline]:
    """One logistic regression on standardised features, fitted again for each penalty from where the last ended."""
    scaler, regression = StandardScaler(), LogisticRegression(max_iter=iterations, warm_start=True)
    standard = scaler.fit_transform(features)
    for penalty in penalties:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)  # `iterations` is a budget
            regression.set_params(alpha=penalty * len(labels)).fit(standard, labels)
        yield make_pipeline(scaler, regression)


def _encoded(method: Method, clips: Sequence[Clip], side: str, device: torch.device) -> tuple[list[Clip], np.ndarray]:
    """Each clip is cut out first, so that the encoder can't read its class from what comes before and after."""
    cut = (replace(take.recording, positions=take.recording.positions[:, start:end]) for take, (start, end, _) in clips)
    features, numbers = pooled_features(method, cut, device)
    require(len(numbers), f"no {side} clip has a frame with a whole body, so there is nothing to recognise.")
    if lost := len(clips) - len(numbers):
        log.warning(f"recognition leaves out {lost:,} of {len(clips):,} {side} clips, which never show a whole body.")
    return [clips[number] for number in numbers], features
