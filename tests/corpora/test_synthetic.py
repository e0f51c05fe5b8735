from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np
import pytest
from scipy.cluster.vq import kmeans2, vq

from acton.corpora.corpus import Corpus, Take
from acton.corpora.synthetic import SyntheticConfig, generate_corpus
from acton.corpora.synthetic.figure import SKELETON
from acton.errors import ActonError
from acton.motion.geometry import body_size, core_point, hip_centre, leftward

TINY = SyntheticConfig(genres=2, choreographies=2, performers=3)


@pytest.fixture(scope="module")
def corpus() -> Corpus:
    return generate_corpus()


def poses(take: Take) -> np.ndarray:
    return take.recording.positions[0]


def moves(corpus: Corpus, **facts: str) -> set[str]:
    takes = [take for take in corpus if all(getattr(take, name) == value for name, value in facts.items())]
    return {interval.label for take in takes for interval in take.intervals}


def test_default_size_and_split(corpus: Corpus) -> None:
    assert (corpus.name, corpus.synthetic, len({take.name for take in corpus})) == ("synthetic", True, 120)
    assert sum(take.recording.frames for take in corpus) == pytest.approx(40_200, rel=0.01)
    train, test = ({take.subject for take in corpus if take.split == split} for split in ("train", "test"))
    assert (len(train), len(test), train & test) == (7, 3, set())
    assert poses(corpus.takes[0]).dtype == np.float32
    assert len(SKELETON.joints) == 17 and not SKELETON.lacking


def test_moves_cover_each_take(corpus: Corpus) -> None:
    for take in corpus:
        assert (take.intervals[0].start, take.intervals[-1].end) == (0, take.recording.frames)
        assert all(first.end == second.start for first, second in pairwise(take.intervals))
        assert all(0.8 <= (end - start) / take.recording.fps <= 2.1 for start, end, _ in take.intervals)


def test_a_choreography_is_one_sequence_at_several_tempos(corpus: Corpus) -> None:
    renditions = defaultdict(list)
    for take in corpus:
        renditions[take.label].append(take)
    for takes in renditions.values():
        assert len({tuple(interval.label for interval in take.intervals) for take in takes}) == 1
        assert max(take.recording.frames for take in takes) > 1.3 * min(take.recording.frames for take in takes)


def test_genres_share_some_moves(corpus: Corpus) -> None:
    assert set() < moves(corpus, group="g0") & moves(corpus, group="g1") < moves(corpus, group="g0")


def test_unseen_pairs_recombine_familiar_parts() -> None:
    corpus = generate_corpus(replace(TINY, unseen_pairs=True))
    train, test = moves(corpus, split="train"), moves(corpus, split="test")
    assert not train & test
    assert {part for move in test for part in move.split("+")} <= {part for move in train for part in move.split("+")}


def test_the_figure_is_rigid_upright_and_on_the_floor() -> None:
    for take in generate_corpus(replace(TINY, noise=0)):
        # The layout has no spine, so the lines that cross the neck and the trunk are not bones.
        for joint, parent in enumerate(SKELETON.parents):
            if SKELETON.joints[joint] not in ("head", "left_shoulder", "right_shoulder", "left_hip"):
                assert np.ptp(np.linalg.norm(poses(take)[:, joint] - poses(take)[:, parent], axis=-1)) < 1e-5
        assert poses(take)[:, -2:, 1].min(1) == pytest.approx(0.08, abs=0.01)
        assert (core_point(poses(take), SKELETON, "head") - hip_centre(poses(take), SKELETON))[:, 1].min() > 0.3
        assert body_size(poses(take), SKELETON) == pytest.approx(1, abs=0.25)


def test_the_figure_faces_z_with_its_left_towards_x(corpus: Corpus) -> None:
    first = np.stack([poses(take)[0] for take in corpus])
    assert leftward(first, SKELETON)[:, 0].mean() > 0.4
    assert (first[:, 0] - first[:, 3:5].mean(1))[:, 2].mean() > 0.07


def test_a_higher_rate_samples_the_same_smooth_dance() -> None:
    slow, fast = (generate_corpus(replace(TINY, noise=0, fps=fps)) for fps in (60, 600))
    for sparse, dense in zip(slow, fast, strict=True):
        assert np.abs(poses(dense)[::10] - poses(sparse))[..., 1].max() < 1e-5
        assert np.abs(np.diff(poses(dense), axis=0)).max() < 0.04


def test_the_seed_decides_the_corpus_and_more_performers_only_add_to_it() -> None:
    tiny = generate_corpus(TINY)
    assert tiny.fingerprint == generate_corpus(TINY).fingerprint != generate_corpus(replace(TINY, seed=1)).fingerprint
    larger = generate_corpus(replace(TINY, performers=5))
    assert {take.recording.fingerprint for take in tiny} < {take.recording.fingerprint for take in larger}


def test_one_move_by_one_performer() -> None:
    (take,) = generate_corpus(SyntheticConfig(genres=1, choreographies=1, performers=1, moves_per_take=1))
    assert take.split == "train" and take.recording.valid.all()


@pytest.mark.parametrize(
    "setting", [{"performers": 0}, {"tempos": ()}, {"fps": 0}, {"noise": np.nan}, {"test_share": 1}, {"arm_parts": 2}]
)
def test_bad_settings_are_named(setting: dict[str, Any]) -> None:
    with pytest.raises(ActonError, match=next(iter(setting))):
        SyntheticConfig(**setting)


def centred(motion: np.ndarray) -> np.ndarray:
    return (motion - hip_centre(motion, SKELETON)[:, None]).reshape(len(motion), -1)


def turned(motion: np.ndarray) -> np.ndarray:
    left, (x, y, z) = leftward(motion, SKELETON), (motion - hip_centre(motion, SKELETON)[:, None]).T
    heading = np.arctan2(left[:, 2], left[:, 0])
    return np.concatenate([x * np.cos(heading) + z * np.sin(heading), y, z * np.cos(heading) - x * np.sin(heading)]).T


def turned_with_context(motion: np.ndarray) -> np.ndarray:
    neighbours = (np.arange(len(motion))[:, None] + [-8, -4, 0, 4, 8]).clip(0, len(motion) - 1)
    return turned(motion)[neighbours].reshape(len(motion), -1)


def transfer(corpus: Corpus, encode: Callable[[np.ndarray], np.ndarray], k: int = 100) -> float:
    """Test frames whose cluster's commonest training move is their own."""
    features = np.concatenate([encode(poses(take)) for take in corpus])
    labels = np.concatenate([[label] * (end - start) for take in corpus for start, end, label in take.intervals])
    move = np.unique(labels, return_inverse=True)[1]
    train = np.concatenate([[take.split == "train"] * take.recording.frames for take in corpus])
    sample = features[train][::3]
    centroids, _ = kmeans2(sample, sample[:: len(sample) // k][:k], minit="matrix")
    cluster, votes = vq(features, centroids)[0], np.zeros((k, move.max() + 1))
    np.add.at(votes, (cluster[train], move[train]), 1)
    return float((votes.argmax(1)[cluster] == move)[~train].mean())


def test_difficulty_is_pinned(corpus: Corpus) -> None:
    """Published results rest on these numbers: undo the change to the generator rather than editing them."""
    assert len(moves(corpus)) == 29
    assert transfer(corpus, centred) == pytest.approx(0.42, abs=0.03)
    assert transfer(corpus, turned) == pytest.approx(0.59, abs=0.03)
    assert transfer(corpus, turned_with_context) == pytest.approx(0.73, abs=0.03)
