from dataclasses import replace

import numpy as np
import pytest

import acton
from acton.corpora.corpus import Take
from acton.evaluation.protocols import Fold, split_corpus
from acton.evaluation.tau import mean_tau, paired_spans
from acton.motion.figure import REST_POSE
from acton.motion.skeleton import CORE_JOINTS
from support import write_aistpp_folder

FPS = 60
LIMBS = [joint for joint, name in enumerate(CORE_JOINTS) if name.endswith(("elbow", "wrist", "knee", "ankle"))]


def cycles_danced(name, frames):
    """Of a take whose name is its tempo and its first phase. A cycle is four beats."""
    tempo, first = map(float, name.split())
    return first + np.asarray(frames) / FPS * tempo / 240


def dance(tempo, first, move=0, tells_tempo=True, cycles=4):
    name = f"{tempo} {first}"
    angle = 2 * np.pi * cycles_danced(name, np.arange(round(cycles * 240 / tempo * FPS)))
    waves = np.stack([np.sin(angle), np.cos(angle), np.sin(2 * angle) / 2], 1)
    poses = np.repeat(REST_POSE[None], len(angle), 0) + np.array([0, 1, 0])
    poses[:, LIMBS] += np.einsum("fw,wjd->fjd", waves, np.random.default_rng(move).normal(0, 0.05, (3, 8, 3)))
    recording = acton.load(poses, name=name, fps=FPS, joints=list(CORE_JOINTS), units="m", up="y")
    return Take(recording, label="move", tempo=tempo * tells_tempo)


def fold(**options):
    train, test = [(80, 0.1), (100, 0.6), (120, 0.35)], [(90, 0.8), (110, 0.2), (100, 0.5)]
    return Fold("all", *(tuple(dance(*one, **options) for one in takes) for takes in (train, test)))


@pytest.mark.parametrize("tells_tempo", [True, False])
def test_spans_are_one_cycle_at_the_same_phase_in_different_repetitions(tells_tempo):
    pairs = paired_spans(fold(tells_tempo=tells_tempo))
    assert len(pairs) == 8  # all but the two at one tempo
    for pair in pairs:
        one, other = (cycles_danced(span.take.name, [span.start, span.end]) for span in pair)
        assert np.diff([one, other]) == pytest.approx(1, abs=0.04)
        assert one[0] - other[0] == pytest.approx(round(one[0] - other[0]), abs=0.04)
        assert abs(np.subtract(*(span.start / (span.end - span.start) for span in pair))) > 0.45


def test_the_true_phase_scores_high_its_reverse_low_and_a_clock_nothing():
    def phase(recording, sign=1):
        angle = 2 * np.pi * cycles_danced(recording.name, np.arange(recording.frames))
        return np.stack([np.cos(angle), sign * np.sin(angle)], 1)[None]

    def position_codes(recording):
        angle = np.arange(recording.frames)[:, None] * np.geomspace(1, 1e-4, 64)
        return np.concatenate([np.sin(angle), np.cos(angle)], 1)[None]

    dances = fold()
    tested = {take.name for take in dances.test}
    assert mean_tau(dances, phase) > 0.85
    assert mean_tau(dances, lambda recording: phase(recording, -1 if recording.name in tested else 1)) < 0
    assert mean_tau(dances, position_codes) < 0.2
    assert mean_tau(dances, lambda recording: np.linspace(0, 1, recording.frames)[None, :, None]) < 0.2


def test_takes_that_share_a_label_but_not_a_movement_are_not_paired():
    assert not paired_spans(Fold("all", (dance(80, 0, move=1),), (dance(100, 0, move=2),)))


def test_a_movement_that_is_done_once_is_paired_too():
    [pair] = paired_spans(Fold("all", (dance(80, 0, cycles=1),), (dance(120, 0, cycles=1),)))
    one, other = (cycles_danced(span.take.name, [span.start, span.end]) for span in pair)
    assert one == pytest.approx(other, abs=0.04) and one[1] - one[0] > 0.5


def test_labelled_segments_are_paired_whole(corpus):
    pairs = paired_spans(split_corpus(corpus).folds[0])
    labels = [[{(i.start, i.end): i.label for i in s.take.intervals}[s.start, s.end] for s in pair] for pair in pairs]
    assert pairs and all(one == other for one, other in labels)


def test_an_untracked_take_is_passed_over():
    one, other = dance(80, 0), dance(100, 0)
    lost = replace(other, recording=replace(other.recording, positions=other.recording.positions * np.nan))
    assert not paired_spans(Fold("all", (one,), (lost,)))


def test_aistpp_names_give_the_tempo(tmp_path):
    files = sorted((write_aistpp_folder(tmp_path) / "keypoints3d").iterdir())
    for file, music in zip(files, ["mBR3", "mHO3"], strict=False):
        file.rename(file.with_name(file.name.replace("mBR0", music)))
    assert {take.tempo for take in acton.load_corpus(tmp_path)} == {80, 110, 125}
