"""A falling loss proves little: a network can meet one by telling the time. These look at what it has learned."""

from functools import cache

import numpy as np
import pytest
import torch

import acton
from acton.evaluation.protocols import split_corpus
from acton.evaluation.scoring import ScoreConfig, score_fold
from support import small_corpus

TWO_VIEWS = {"model.windows": True, "model.crops": 16, "train": {"steps": 120, "learning_rate": 3e-3}}
SETTINGS = {
    "tan": TWO_VIEWS,
    "tcn": TWO_VIEWS,
    "tcc": TWO_VIEWS,
    "aligned_statistics": {"train.steps": 60, "model.phase_weight": 0.99},
    "smq": {"train.steps": 100},
    "lac": {"model": {"views": "none", "crops": 16, "queue": 64, "momentum": 0.9}, "train.steps": 50},
    "lac_generator": {"train.steps": 100},
}
FRAMES, SHIFT = 96, 16


@cache
def fitted(method, *words):
    settings = {"method": method, "size": "tiny", "lexicon.sizes": [20, 40], "device": "cpu"} | SETTINGS[method]
    return acton.Tokenizer.fit(small_corpus(), **settings | dict(words))


def transfer(tokenizer):
    scores, _ = score_fold(tokenizer, split_corpus(small_corpus()).folds[0], ScoreConfig())
    return np.mean(list(scores["transfer"].values()))


def share_that_follows_the_motion(tokenizer, corpus):
    """Of frames whose features, once the clip is shifted, are nearer to the same moment's than to the same place's."""
    motions = [tokenizer.method.body.stretches(take.recording)[0].motion for take in corpus]
    with torch.no_grad():
        early, late = (
            tokenizer.method.encode(torch.from_numpy(np.stack([motion[start : start + FRAMES] for motion in motions])))
            for start in (0, SHIFT)
        )
    same_moment, same_place = ((late[:, :-SHIFT] - one).norm(dim=-1) for one in (early[:, SHIFT:], early[:, :-SHIFT]))
    return float((same_moment < same_place).float().mean())


@pytest.mark.parametrize("method", SETTINGS)
def test_features_follow_the_motion_when_the_clip_is_shifted(method, corpus):
    assert share_that_follows_the_motion(fitted(method), corpus) > 0.7


def test_with_position_codes_tcn_would_learn_a_clock(corpus):
    assert share_that_follows_the_motion(fitted("tcn", ("model.position_codes", True)), corpus) < 0.3


def test_tans_tokens_beat_an_untrained_encoders():
    assert transfer(fitted("tan")) > transfer(fitted("tan", ("train.steps", 0))) + 0.1
