import numpy as np
import pytest
import torch

import acton
from acton.evaluation.protocols import split_corpus
from acton.evaluation.tau import mean_tau
from acton.methods.encoding import encode_in_pieces


def fitted(corpus, *words):
    return acton.Tokenizer.fit(corpus, "method=phased_statistics", "lexicon.sizes=[20]", *words, device="cpu")


@pytest.fixture(scope="module")
def phased(corpus):
    return fitted(corpus)


def test_the_poses_are_what_lines_up_two_performances(corpus, phased):
    [fold] = split_corpus(corpus).folds
    without = mean_tau(fold, fitted(corpus, "model.phase_weight=0").features)
    assert mean_tau(fold, phased.features) > max(0.7, without + 0.2)


def test_features_reach_no_further_than_it_says(corpus, phased):
    method = phased.method
    motion = np.concatenate([method.body.stretches(take.recording)[0].motion for take in corpus])
    assert len(motion) > method.chunk_frames
    whole = method.encode(torch.from_numpy(motion)[None])[0].numpy()
    chunked = np.concatenate(list(encode_in_pieces(method, motion, torch.device("cpu"))))
    np.testing.assert_allclose(chunked, whole, atol=1e-4)
    for end in range(900, 903):
        early = method.encode(torch.from_numpy(motion[:end])[None])[0].numpy()
        np.testing.assert_allclose(early[: end - method.ahead_frames], whole[: end - method.ahead_frames], atol=1e-4)


def test_noise_at_rest_is_not_taken_for_a_phase(corpus, phased):
    motion = phased.method.body.stretches(corpus.takes[0].recording)[0].motion
    resting = motion[:1] + np.random.default_rng(0).normal(0, 0.01, motion.shape).astype(np.float32)
    moving, still = phased.method.encode(torch.from_numpy(np.stack([motion, resting])))[..., 128:].norm(dim=-1).mean(1)
    assert moving > 0.5 and still < 0.6 * moving
