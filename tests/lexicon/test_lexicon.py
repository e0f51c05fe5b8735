import numpy as np
import pytest
import torch
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans

from acton import ActonError
from acton.lexicon.building import build_lexicons
from acton.lexicon.config import LexiconConfig
from acton.lexicon.lexicon import decode
from support import DEVICES

RNG = np.random.default_rng(0)
FEATURES = (RNG.normal(size=(30, 100, 12)).cumsum(1).reshape(-1, 12) @ RNG.normal(size=(12, 100))).astype(np.float32)


def build(sizes, features=FEATURES, device="cpu"):
    return build_lexicons(features, LexiconConfig(sizes=sizes), 30, 0, torch.device(device))


@pytest.mark.parametrize("device", DEVICES)
def test_inertia_is_close_to_scikit_learns(device):
    for size, lexicon in build([20, 45, 100], device=device).items():
        inertia = cdist(FEATURES, lexicon.centroids, "sqeuclidean").min(1).sum()
        assert inertia < 1.06 * KMeans(size, n_init=1, random_state=0).fit(FEATURES).inertia_


@pytest.mark.parametrize("size", [4, 30, 35, 200])
def test_a_lexicon_does_not_depend_on_the_other_sizes(size):
    assert np.array_equal(build([size])[size].centroids, build([3, 12, 33, size, 210])[size].centroids)


def test_frames_take_their_nearest_centroid_and_ids_go_from_commonest_to_rarest():
    lexicon = build([20])[20]
    [(actons, squares)] = decode(np.array_split(FEATURES, 7), [lexicon])
    distances = cdist(FEATURES, lexicon.centroids, "sqeuclidean")
    assert np.array_equal(actons, distances.argmin(1))
    assert squares.sum() == pytest.approx(distances.min(1).sum(), rel=1e-3)
    assert (np.diff(np.bincount(actons)) <= 0).all()


def test_as_many_actons_as_frames_is_the_limit():
    assert np.isfinite(build([20], FEATURES[:20])[20].centroids).all()
    with pytest.raises(ActonError, match="21 actons, but there are only 20 frames"):
        build([21], FEATURES[:20])
