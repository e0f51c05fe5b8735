"""Which parts of a long query may match on their own, and what each pays for being less than the whole."""

import numpy as np

from acton.lexicon.neighbours import squared_distances
from acton.tasks.search.features import UNIT
from acton.tasks.search.warping import NEVER, whole

ROWS_PER_SECOND = 15
LONGEST_WHOLE, SHORTEST_PART = 2 * ROWS_PER_SECOND + 1, ROWS_PER_SECOND
"""In rows: a query up to the first is only matched whole."""
MOST_FIRSTS = 8
PART_COST, SHORTNESS_COST = 0.03 * UNIT, 0.15 * UNIT
"""Of being a part at all, and of the logarithm of how many times shorter than the query it is."""
EXCUSED_SHARE = 0.8
"""Of the second cost, as far as the recording is too short to hold more."""
SAMPLED_ROWS = 200


def query_parts(query: np.ndarray, codes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The `firsts` and `extras` of `warping.part_matches`, for a search in `codes`."""
    length = len(query)
    if length <= LONGEST_WHOLE:
        return whole(length)
    # A query's edges are encoded without context and match less well, so a part can't just shave them off.
    later = np.linspace(SHORTEST_PART, length - SHORTEST_PART, MOST_FIRSTS - 1)
    firsts, ends = np.unique(np.r_[0, later].round().astype(np.int64)), np.arange(1, length + 1)[:, None]
    lengths = np.maximum(ends - firsts, 1)
    is_part = (lengths >= SHORTEST_PART) & ((ends == length) | (ends <= length - SHORTEST_PART))
    # A part that is near much of the corpus, such as a rest, must not win for that alone.
    sample = codes[:: -(-len(codes) // SAMPLED_ROWS)]
    usual = np.quantile(squared_distances(query.astype(np.float32), sample.astype(np.float32)) ** 0.5, 0.25, axis=1)
    sums = np.r_[0, usual.cumsum(dtype=float)]
    commonness = np.maximum(sums[-1] / length - (sums[1:, None] - sums[firsts]) / lengths, 0)
    extras = PART_COST * (lengths < length) + SHORTNESS_COST * np.log(length / lengths) + commonness
    return firsts, np.where(is_part, extras, NEVER).astype(np.float32)


def excused(query_rows: int, track_rows: np.ndarray) -> np.ndarray:
    """What a match in each track is given back."""
    share = EXCUSED_SHARE * (query_rows > LONGEST_WHOLE)
    return np.asarray(share * SHORTNESS_COST * np.log(np.maximum(query_rows / track_rows, 1)))
