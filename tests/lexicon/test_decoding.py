from itertools import product

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from acton import ActonError, Tokenizer
from acton.lexicon.building import build_lexicons
from acton.lexicon.config import LexiconConfig
from acton.lexicon.decoding import Decoder, best_path

seeds, penalties = st.integers(0, 10_000), st.floats(0, 2)


def random_distances(seed, frames, size=3):
    return np.random.default_rng(seed).random((frames, size), np.float32)


def cost(path, distances, penalty):
    return distances[np.arange(len(path)), path].sum(dtype=float) + penalty * np.count_nonzero(np.diff(path))


@given(seeds, st.integers(1, 6), penalties)
def test_no_path_is_cheaper(seed, frames, penalty):
    distances = random_distances(seed, frames)
    cheapest = min(cost(np.array(path), distances, penalty) for path in product(range(3), repeat=frames))
    assert cost(best_path(distances, penalty, None), distances, penalty) == pytest.approx(cheapest)


@given(seeds, penalties, st.integers(0, 8))
def test_a_lagged_frame_is_decided_as_if_the_recording_ended_that_much_later(seed, penalty, lag):
    distances = random_distances(seed, 30)
    expected = [best_path(distances[: frame + lag + 1], penalty, None)[frame] for frame in range(30)]
    assert best_path(distances, penalty, lag).tolist() == expected


@given(seeds, penalties, st.integers(1, 9))
def test_pieces_give_the_same_path_and_each_segments_mean_distance(seed, penalty, pieces):
    distances, decoder = random_distances(seed, 50, 7), Decoder(7, penalty)
    for piece in np.array_split(distances, pieces):
        decoder.push(piece)
    actons, means = decoder.path()
    assert np.array_equal(actons, best_path(distances, penalty, None))
    segment = np.r_[0, np.diff(actons) != 0].cumsum()
    expected = np.bincount(segment, distances[np.arange(50), actons]) / np.bincount(segment)
    np.testing.assert_allclose(means, expected[segment], rtol=1e-5)


@pytest.mark.parametrize("lag", [None, 3.0])
@pytest.mark.parametrize("seconds", [0.3, 0.8])
def test_actons_last_as_long_as_was_asked_and_the_penalty_is_saved(corpus, seconds, lag, tmp_path):
    Tokenizer.fit(corpus, method="raw", lexicon={"sizes": [30], "seconds": seconds, "lag_seconds": lag}).save(tmp_path)
    segments = Tokenizer.load(tmp_path).tokenize(corpus)
    trained = segments[segments["name"].isin([take.name for take in corpus.training_takes()])]
    assert (trained["end_seconds"] - trained["start_seconds"]).median() == pytest.approx(seconds, rel=0.15)
    assert (trained["end"] - trained["start"]).groupby(trained["acton"]).sum().is_monotonic_decreasing


@pytest.mark.parametrize(("distinct", "message"), [(1, "every frame has the same features"), (3, "only 3 of its 10")])
def test_a_collapsed_lexicon_is_an_error(distinct, message):
    features = np.tile(random_distances(0, distinct, 8), (100, 1))
    with pytest.raises(ActonError, match=message):
        build_lexicons(features, LexiconConfig(sizes=[10]), 30, 0, torch.device("cpu"))
