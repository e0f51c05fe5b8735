import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from acton.metrics.average_precision import Spans, mean_average_precision

ROW = st.tuples(st.integers(0, 1), st.integers(0, 12), st.integers(1, 9), st.integers(0, 1))


def spans(rows):
    """From (recording, start, length, label), best first."""
    recording, start, length, label = np.array(rows, np.int64).reshape(-1, 4).T
    return Spans(recording, start, start + length, label, -np.arange(len(rows), dtype=float))


@pytest.mark.parametrize(
    ("starts", "true_starts", "usual", "official"),
    [([0, 50], [0], 1, 0.5), ([0, 50, 20], [0, 20], 0.833, 0.667), ([], [0], 0, 0), ([0, 0], [0, 1], 1, 0.5)],
)
def test_known_values(starts, true_starts, usual, official):
    found, truth = (spans([(0, start, 10, 0) for start in each]) for each in (starts, true_starts))
    assert mean_average_precision(found, truth, 0.5, official=False) == pytest.approx(usual, abs=5e-4)
    assert mean_average_precision(found, truth, 0.5, official=True) == pytest.approx(official, abs=5e-4)


def best_match(row, truths, least, taken=()):
    def iou(other):
        own, its = (set(range(one[1], one[1] + one[2])) for one in (row, other))
        return len(own & its) / len(own | its) if (row[0], row[3]) == (other[0], other[3]) else 0

    free = [index for index, truth in enumerate(truths) if index not in taken and iou(truth) >= least]
    return max(free, key=lambda index: iou(truths[index]), default=None)


def naive_usual(rows, truths, least):
    taken, points = set(), []
    for rank, row in enumerate(rows, 1):
        taken |= {best_match(row, truths, least, taken)} - {None}
        points.append((len(taken), len(taken) / rank))
    return sum(max(p for hits, p in points if hits >= level) for level in range(1, len(taken) + 1)) / len(truths)


def naive_official(rows, truths, least):
    matches = [best_match(row, truths, least) for row in rows]

    def precision_and_recall():
        hits = len(set(matches) - {None})
        return hits / max(len(matches), 1), hits / len(truths)

    (best, recall), area = precision_and_recall(), 0
    while matches:
        if matches.pop() is not None:
            precision, lower = precision_and_recall()
            best = max(best, precision)
            area, recall = area + best * (recall - lower), lower
    return area


@given(st.lists(ROW, min_size=8, max_size=40), st.lists(ROW, min_size=1, max_size=15), st.sampled_from([0.1, 0.3, 0.5]))
def test_both_agree_with_naive_versions(rows, truths, iou):
    truths = sorted(truths, key=lambda row: row[1])  # of equally good truths, the earliest is matched
    shuffled = spans(rows).at(np.random.default_rng(0).permutation(len(rows)))
    for official, naive in ((False, naive_usual), (True, naive_official)):
        for over, column in (("label", 3), ("recording", 0)):
            each = [
                naive(*([row for row in some if row[column] == group] for some in (rows, truths)), iou)
                for group in {row[column] for row in truths}
            ]
            assert mean_average_precision(shuffled, spans(truths), iou, official, over) == pytest.approx(np.mean(each))
