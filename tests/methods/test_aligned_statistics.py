import numpy as np
import pytest
import torch

import acton
from acton.evaluation.protocols import split_corpus
from acton.evaluation.tau import mean_tau
from acton.methods.batches.bank import MotionBank
from acton.methods.batches.replays import draw_replays
from acton.methods.encoding import encode_in_pieces
from support import DEVICES


def fitted(corpus, *words):
    words = "method=aligned_statistics", "size=tiny", "lexicon.sizes=[20]", "model.phase_weight=0.99", *words
    return acton.Tokenizer.fit(corpus, *words, device="cpu")


@pytest.fixture(scope="module")
def trained(corpus):
    return fitted(corpus, "train.steps=150")


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("lengths", [[400, 90, 35], [1, 2]])
@pytest.mark.parametrize("looped", [0, 1])
def test_two_replays_show_the_same_pose_just_where_their_gap_is_none(device, lengths, looped):
    torch.manual_seed(0)
    waves = [np.sin(np.arange(n)[:, None, None] / np.array([[9, 14, 23]]), dtype=np.float32) for n in lengths]
    replays = draw_replays(MotionBank(waves, torch.device(device)), 16, 120, 30, 1.4, looped)
    differences = torch.cdist(*replays.clips.flatten(3), p=torch.inf)
    gaps = replays.gaps(1)
    # A pose changes by a ninth a frame at most, and a loop's mending adds 2 in a round of 30 frames.
    assert (differences <= 0.18 * gaps + 1e-4).all()
    if lengths[0] > 2:
        assert (gaps.amin((1, 2)) < 1).all() and differences[gaps > 10].mean() > 0.4


def test_training_is_what_lines_up_two_performances(corpus, trained):
    [fold] = split_corpus(corpus).folds
    assert mean_tau(fold, trained.features) > mean_tau(fold, fitted(corpus, "train.steps=0").features) + 0.1


def test_features_reach_no_further_than_it_says(corpus):
    method = fitted(corpus, "model.dilations=[1,2,4,8,16,32]").method
    motion = np.concatenate([method.body.stretches(take.recording)[0].motion for take in corpus])
    assert len(motion) > method.chunk_frames
    with torch.no_grad():
        whole = method.encode(torch.from_numpy(motion)[None])[0].numpy()
        chunked = np.concatenate(list(encode_in_pieces(method, motion, torch.device("cpu"))))
        np.testing.assert_allclose(chunked, whole, atol=1e-4)
        for end in range(900, 903):
            early, known = method.encode(torch.from_numpy(motion[:end])[None])[0].numpy(), end - method.ahead_frames
            np.testing.assert_allclose(early[:known], whole[:known], atol=1e-4)
