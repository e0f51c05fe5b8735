from collections import Counter
from itertools import pairwise

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from acton.colours import colour
from acton.report.layouts import feature_map, spring_layout
from acton.report.playback import fair_share
from acton.report.survey import histogram


def test_transitions_never_span_people_recordings_or_gaps(survey, fitted, duets):
    expected = Counter(
        (a, b)
        for take in duets
        for frames in fitted.transcribe(take.recording, [30])[30].actons
        for a, b in pairwise(frames)
        if a != b and min(a, b) >= 0
    )
    assert {(a, b): count for a, b, count in survey.transitions.to_numpy()} == expected


def test_examples_come_from_as_many_performers_as_they_can(survey):
    for acton, examples in survey.examples.groupby("acton"):
        assert len(examples) == min(survey.actons["instances"][acton], 4)
        assert survey.fact("subject")[examples.index].nunique() == min(survey.actons["performers"][acton], 4)


def test_frames_are_mapped_near_their_own_acton(survey):
    places, points = feature_map(survey)
    own = np.linalg.norm(points[["x", "y"]] - places[points["acton"]], axis=1)
    others = np.linalg.norm(points[["x", "y"]] - places[points["acton"][::-1]], axis=1)
    assert np.median(own) < 0.3 * np.median(others)


def test_the_graph_keeps_linked_actons_together():
    linked = np.kron(np.eye(4), np.ones((5, 5)))
    places = spring_layout(linked)
    apart = np.linalg.norm(places[:, None] - places, axis=-1)
    assert apart[linked > 0].mean() < 0.5 * apart[linked == 0].mean()


def test_colours_differ():
    assert len({colour(acton) for acton in range(150)}) == 150


@given(st.lists(st.integers(0, 5000), min_size=1, max_size=300))
def test_a_histogram_counts_each_value_in_its_bin(frames):
    bins = histogram(np.array(frames) / 30, 1 / 30)
    expected = Counter(min(length // round(bins.width * 30), len(bins.counts) - 1) for length in frames)
    assert bins.counts == [expected[place] for place in range(len(bins.counts))] and len(bins.counts) <= 30


@given(st.lists(st.integers(1, 60), min_size=1, max_size=12), st.integers(12, 400))
def test_the_fair_share_is_the_longest_cut_that_fits(lengths, total):
    fitting = [cut for cut in range(max(lengths) + 1) if sum(min(cut, length) for length in lengths) <= total]
    assert fair_share(np.array(lengths), total) == max(fitting)
