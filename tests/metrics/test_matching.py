from functools import cache
from itertools import groupby, permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import adjusted_mutual_info_score

from acton.metrics.matching import edit_score, matched, mean_over_frames, overlap_f1
from acton.metrics.stability import adjusted_mutual_information, matched_overlaps

PIECE = st.tuples(st.integers(0, 3), st.integers(0, 3), st.integers(1, 8))
RECORDINGS = st.lists(st.lists(PIECE, min_size=1, max_size=14), min_size=1, max_size=3).map(
    lambda recordings: [[np.repeat(np.array(r)[:, side], np.array(r)[:, 2]) for r in recordings] for side in (0, 1)]
)


def runs(ids):
    return [(label, {frame for frame, _ in run}) for label, run in groupby(enumerate(ids), lambda pair: pair[1])]


@given(RECORDINGS)
def test_the_match_is_the_best_of_all_one_to_one_maps(recordings):
    truths, actons = recordings
    guesses = matched(truths, actons)
    truth, acton, guess = map(np.concatenate, (truths, actons, guesses))
    best = max((np.array(order)[acton] == truth).mean() for order in permutations(range(4)))
    assert mean_over_frames(truths, guesses) == pytest.approx(best)
    assert len(set(zip(acton, guess, strict=True))) == len(set(acton)) == len(set(guess))


@given(RECORDINGS)
def test_edit_matches_the_recursive_definition(recordings):
    @cache
    def distance(a, b):
        if not a or not b:
            return len(a) + len(b)
        return min(distance(a[1:], b) + 1, distance(a, b[1:]) + 1, distance(a[1:], b[1:]) + (a[0] != b[0]))

    pairs = [[tuple(label for label, _ in runs(one)) for one in pair] for pair in zip(*recordings, strict=True)]
    expected = np.mean([1 - distance(a, b) / max(len(a), len(b)) for a, b in pairs])
    assert edit_score(*recordings) == pytest.approx(expected)


@pytest.mark.parametrize("overlap", [0.1, 0.25, 0.5])
@given(RECORDINGS)
def test_f1_matches_a_loop_over_runs(overlap, recordings):
    hits = false = missed = 0
    for truth, guess in zip(*recordings, strict=True):
        found = set()
        for label, frames in runs(guess):
            ious = [(label == other) * len(frames & true) / len(frames | true) for other, true in runs(truth)]
            if max(ious) >= overlap and np.argmax(ious) not in found:
                found.add(np.argmax(ious))
            else:
                false += 1
        hits, missed = hits + len(found), missed + len(runs(truth)) - len(found)
    assert overlap_f1(*recordings, overlap) == pytest.approx(2 * hits / (2 * hits + false + missed))


def test_a_run_whose_best_is_taken_gets_no_second_choice():
    truth, guess = np.array([1, 1, 1, 1, 1, 1, 0, 1]), np.array([1, 1, 2, 1, 1, 1, 1, 1])
    assert overlap_f1([truth], [guess], 0.1) == pytest.approx(2 / 6)


@given(RECORDINGS)
def test_overlaps_are_those_of_the_best_match(recordings):
    ours, theirs = map(np.concatenate, recordings)
    iou = [
        [((ours == a) & (theirs == b)).sum() / max(((ours == a) | (theirs == b)).sum(), 1) for b in range(4)]
        for a in range(4)
    ]
    best = max(sum(iou[a][b] for a, b in enumerate(order)) for order in permutations(range(4)))
    overlaps = matched_overlaps(ours, theirs, 4)
    assert overlaps.sum() == pytest.approx(best)
    assert all(overlap in (0, *row) for overlap, row in zip(overlaps, iou, strict=True))


@pytest.mark.parametrize(("frames", "size"), [(1, 1), (7, 3), (500, 20), (30_000, 12)])
def test_agreement_is_scikit_learns(frames, size):
    rng = np.random.default_rng(frames)
    ours = (size * rng.random(frames) ** 3).astype(int)
    theirs = np.where(rng.random(frames) < 0.6, ours, rng.integers(size + 2, size=frames))
    assert adjusted_mutual_information(ours, theirs) == pytest.approx(adjusted_mutual_info_score(ours, theirs))


def test_agreement_ignores_names_and_chance():
    ours, unrelated = np.random.default_rng(0).integers(20, size=(2, 500))
    assert adjusted_mutual_information(ours, 19 - ours) == pytest.approx(1)
    assert abs(adjusted_mutual_information(ours, unrelated)) < 0.03
