"""Detection as a sweep scores it: both detectors, and mAP against the number of labelled recordings."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from acton.corpora.holdout import SPLIT_SEED
from acton.evaluation.protocols import Fold
from acton.settings import require
from acton.tasks.detection.detector import Tokenized
from acton.tasks.detection.finding import KINDS, Detections, learn_and_detect
from acton.tokenizer import Tokenizer

CURVE_METRIC = "map_a_50"


@dataclass(kw_only=True)
class DetectionConfig:
    labelled: list[int] = field(default_factory=lambda: [1, 2, 4, 8, 16])
    """The numbers of labelled recordings on the curve of mAP, which always ends with all of them."""
    draws: int = 3
    """The number of random choices of labelled recordings at each point."""

    def __post_init__(self) -> None:
        require(min([self.draws, *self.labelled]) >= 1, "detection.labelled and detection.draws must be 1 or more.")
        self.labelled = sorted(set(self.labelled))


def score_detection(
    tokenizer: Tokenizer, fold: Fold, config: DetectionConfig
) -> tuple[dict[str, Detections], pd.DataFrame]:
    """Each detector's result, and rows of detector, labelled, draw, value. A draw is tuned on its own labels alone."""
    train, test = (
        [Tokenized.of(take, tokenizer, sorted(tokenizer.sizes)) for take in takes if take.intervals]
        for takes in (fold.train, fold.test)
    )
    results = {kind: learn_and_detect(train, test, kind) for kind in KINDS}
    curve = []
    for draw in range(config.draws):
        order = np.random.default_rng([SPLIT_SEED, draw]).permutation(len(train))
        for count in (count for count in config.labelled if count < len(train)):
            few = [train[index] for index in order[:count]]
            curve += [(kind, count, draw, learn_and_detect(few, test, kind).scores[CURVE_METRIC]) for kind in KINDS]
    curve += [(kind, len(train), 0, results[kind].scores[CURVE_METRIC]) for kind in KINDS]
    return results, pd.DataFrame(curve, columns=["detector", "labelled", "draw", "value"])
