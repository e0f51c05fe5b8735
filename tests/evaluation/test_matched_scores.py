from dataclasses import replace

import pytest

import acton
from acton.corpora.corpus import Interval
from acton.evaluation.protocols import split_corpus
from acton.evaluation.scoring import NO_LEXICON, ScoreConfig, score_fold

MATCHED = {"mof", "edit", "matched_f1_10", "matched_f1_25", "matched_f1_50"}


def fit(corpus, size):
    return acton.Tokenizer.fit(corpus, method="raw", device="cpu", lexicon={"sizes": [size], "seconds": 0.4})


def scores(tokenizer, corpus, matched=True):
    found = score_fold(tokenizer, split_corpus(corpus).folds[0], ScoreConfig(matched=matched))[0]
    return {metric: found[metric] for metric in MATCHED & set(found)}


def test_labels_that_are_the_actons_of_a_lexicon_of_their_number_score_one(corpus):
    """Only if background is counted, and the lexicon is built on the training recordings with the same decoder."""
    oracle = fit(corpus, 6)

    def relabelled(take):
        rows = oracle.tokenize(take.recording)[["start", "end", "acton"]].to_numpy().tolist()
        return replace(take, label="", intervals=tuple(Interval(a, b, f"move {c}") for a, b, c in rows if c != 2))

    labelled = replace(corpus, takes=tuple(map(relabelled, corpus)))
    assert scores(fit(corpus, 10), labelled) == {metric: {NO_LEXICON: pytest.approx(1)} for metric in MATCHED}


def test_they_need_segments_and_to_be_asked_for(corpus):
    tokenizer = fit(corpus, 10)
    assert all(0 < by_size[NO_LEXICON] < 1 for by_size in scores(tokenizer, corpus).values())
    assert not scores(tokenizer, corpus, matched=False)
    assert not scores(tokenizer, replace(corpus, takes=tuple(replace(take, intervals=()) for take in corpus)))
