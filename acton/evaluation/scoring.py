"""Every metric of a tokenizer, for every K, over a protocol's folds."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from acton.evaluation.matched_scores import matched_scores
from acton.evaluation.protocols import Fold
from acton.evaluation.tau import mean_tau
from acton.evaluation.token_scores import TokenScorer
from acton.lexicon.transcript import Transcript
from acton.settings import require
from acton.tokenizer import Tokenizer

NO_LEXICON = 0
"""The K of a metric that is taken on the features, or on a lexicon of its own."""
Scores = dict[str, dict[int, float]]
"""metric -> K -> value"""


@dataclass(kw_only=True)
class ScoreConfig:
    entropy_orders: list[int] = field(default_factory=lambda: [2])
    """Each N gives the metric fN."""
    matched: bool = False
    """Whether to add mof, edit and matched_f1_10, _25 and _50 where there are segments, at K = the number of
    classes."""

    def __post_init__(self) -> None:
        require(all(1 <= order <= 10 for order in self.entropy_orders), "score.entropy_orders must be from 1 to 10.")


def score_fold(tokenizer: Tokenizer, fold: Fold, config: ScoreConfig) -> tuple[Scores, dict[int, list[Transcript]]]:
    """The scores, which follow the first person of each recording, and per K the tokens that they were taken on."""
    takes, each = fold.train + fold.test, tokenizer.each
    transcribed = list(each(lambda take: tokenizer.transcribe(take.recording, tokenizer.sizes), takes))
    transcripts = {size: [by_size[size] for by_size in transcribed] for size in tokenizer.sizes}
    scorer = TokenScorer(fold)
    scores: Scores = defaultdict(dict)
    for size, tokens in transcripts.items():
        actons = {transcript.name: transcript.actons[0] for transcript in tokens}
        for metric, value in scorer.score(actons, size, config.entropy_orders).items():
            scores[metric][size] = value
    if not fold.only and (tau := mean_tau(fold, tokenizer.features)) is not None:
        scores["tau"][NO_LEXICON] = tau
    if config.matched and not fold.only:
        scores |= {metric: {NO_LEXICON: value} for metric, value in matched_scores(tokenizer, fold).items()}
    return dict(scores), transcripts


def mean_over_folds(scores_by_fold: Mapping[Fold, Scores]) -> Scores:
    reserved = {fold.only for fold in scores_by_fold}
    values: dict[str, dict[int, list[float]]] = defaultdict(lambda: defaultdict(list))
    for fold, scores in scores_by_fold.items():
        for metric, by_size in scores.items():
            if metric == fold.only or not (fold.only or metric in reserved):
                for size, value in by_size.items():
                    values[metric][size].append(value)
    return {metric: {size: float(np.mean(v)) for size, v in by_size.items()} for metric, by_size in values.items()}
