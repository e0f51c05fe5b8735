from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
import scipy.linalg
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from acton import Tokenizer
from acton.evaluation.protocols import split_corpus
from acton.evaluation.scoring import ScoreConfig, score_fold
from acton.methods.objectives.discriminant import discriminant_axes, mutual_neighbours, persistence
from acton.motion.body import resampled
from support import DEVICES


@pytest.fixture(scope="module")
def default(corpus):
    return Tokenizer.fit(corpus, device="cpu", lexicon={"sizes": [50]})


def actons(tokenizer, recording, positions, **changes):
    return tokenizer.transcribe(replace(recording, positions=np.float32(positions), **changes), [50])[50].actons[0]


@pytest.mark.parametrize("device", DEVICES)
def test_it_transfers_better_than_window_statistics_with_the_same_decoder(corpus, device):
    def transfer(**settings):
        lexicon = {"sizes": [50], "seconds": 0.55, "lag_seconds": 1.15}
        tokenizer = Tokenizer.fit(corpus, device=device, lexicon=lexicon, **settings)
        return score_fold(tokenizer, split_corpus(corpus).folds[0], ScoreConfig())[0]["transfer"][50]

    assert transfer() > transfer(method="window_statistics") + 0.05


def test_a_clip_gets_the_same_tokens_alone_and_inside_ten_minutes(corpus, default):
    recordings = [take.recording for take in corpus] * 4
    joined = actons(default, recordings[0], np.concatenate([one.positions for one in recordings], 1))
    assert len(joined) > 10 * 60 * 30
    inside = np.split(joined, np.cumsum([one.frames for one in recordings]))
    agree = [
        (actons(default, one, one.positions) == its)[120:-75] for one, its in zip(recordings, inside, strict=False)
    ]
    assert np.concatenate(agree).mean() >= 0.95


@given(cut=st.integers(125, 250), take=st.integers(0, 15))
def test_nothing_more_than_4_seconds_ahead_changes_a_token(corpus, default, cut, take):
    recording = corpus.takes[take].recording
    other_future = np.concatenate([recording.positions[:, :cut], corpus.takes[take - 5].recording.positions * 1.2], 1)
    before = slice(cut - 120)
    assert np.array_equal(
        actons(default, recording, other_future)[before], actons(default, recording, recording.positions)[before]
    )


def test_size_heading_position_and_frame_rate_do_not_matter(corpus, default):
    recording = corpus.takes[-1].recording
    moved = recording.positions[0] @ Rotation.from_euler("y", 2.5).as_matrix() * 1.3 + [4, 1, -7]
    doubled = actons(default, recording, resampled(moved, 0.5)[None], fps=60)
    assert (doubled[::2] == actons(default, recording, recording.positions)).mean() >= 0.99


@pytest.mark.parametrize("frames", [12, 400])
def test_it_fits_on_one_short_recording_of_an_unknown_performer(corpus, frames):
    recording = replace(corpus.takes[0].recording, positions=corpus.takes[0].recording.positions[:, :frames])
    alone = replace(corpus, takes=(replace(corpus.takes[0], recording=recording, subject="", split=""),))
    assert np.isfinite(Tokenizer.fit(alone, lexicon={"sizes": [4]}).features(recording)).all()


def test_discriminant_axes_match_scipys_generalised_eigenvectors():
    total, within = (np.cov(x) for x in np.random.default_rng(0).normal(size=(2, 6, 40)))
    expected = scipy.linalg.eigh(total, within + 0.3 * within.trace() / 6 * np.eye(6))[1][:, ::-1][:, :3]
    axes = discriminant_axes(torch.tensor(total), torch.tensor(within), 3, 0.3).numpy()
    np.testing.assert_allclose(axes @ axes.T, expected @ expected.T, atol=1e-5)


@given(st.integers(0, 1000), st.integers(1, 4))
def test_mutual_neighbours_match_a_loop(seed, people):
    torch.manual_seed(seed)
    units, owners = torch.nn.functional.normalize(torch.randn(20, 3), dim=1), torch.randint(people, (20,)) * 7

    def nearest(row, owner):
        return max(
            (other for other in range(20) if owners[other] == owner), key=lambda other: units[row] @ units[other]
        )

    expected = {
        (a, b)
        for a, b in combinations(range(20), 2)
        if owners[a] != owners[b] and nearest(a, owners[b]) == b and nearest(b, owners[a]) == a
    }
    assert {tuple(sorted(pair)) for pair in mutual_neighbours(units, owners).T.tolist()} == expected


def test_persistence_is_the_share_of_variance_that_lasts():
    torch.manual_seed(0)
    pieces = [torch.randn(1, 200) + torch.randn(100, 200) * 3**0.5 for _ in range(20)]
    assert persistence(pieces, [30, 60]) == pytest.approx(0.25, abs=0.02)
