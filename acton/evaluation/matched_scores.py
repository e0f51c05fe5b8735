"""The protocol of unsupervised action segmentation: as many actons as classes, matched one to one."""

import numpy as np

from acton.errors import error_context
from acton.evaluation.protocols import Fold
from acton.evaluation.reclustering import reclustered
from acton.evaluation.token_scores import frame_labels
from acton.lexicon.transcript import NO_ACTON
from acton.metrics.matching import edit_score, matched, mean_over_frames, overlap_f1
from acton.tokenizer import Tokenizer

OVERLAP_PERCENTS = (10, 25, 50)


def matched_scores(tokenizer: Tokenizer, fold: Fold) -> dict[str, float]:
    """Empty if the test recordings have no segments. Of the labels, the lexicon is told only how many there are."""
    if not any(take.intervals for take in fold.test):
        return {}
    ids = {"": 0}
    labels = {take: frame_labels(take, ids) for take in fold.train + fold.test}
    classes = len(np.unique(np.concatenate(list(labels.values()))))
    if classes < 2:
        return {}
    with error_context(f"score.matched, with {classes} classes"):
        sized = reclustered(tokenizer, [take.recording for take in fold.train], classes, tokenizer.recipe.seed)
    truths, tokens = [], []
    for take in fold.test:
        actons = sized.transcribe(take.recording, [classes])[classes].actons[0]
        if (tracked := actons != NO_ACTON).any():
            truths.append(labels[take][tracked])
            tokens.append(actons[tracked])
    if not truths:
        return {}
    guesses = matched(truths, tokens)
    return {"mof": mean_over_frames(truths, guesses), "edit": edit_score(truths, guesses)} | {
        f"matched_f1_{percent}": overlap_f1(truths, guesses, percent / 100) for percent in OVERLAP_PERCENTS
    }
