"""Dynamic time warping on int8 frames. Distances are worked out as needed, so no matrix of them is held."""

import numpy as np
from numba import njit

NEVER = 1e30


@njit(cache=True, fastmath=True, inline="always")
def _distance(first: np.ndarray, second: np.ndarray) -> float:
    # Every step is cast back, since numba would widen it to 64 bits and so quarter the speed.
    total = np.int32(0)
    for index in range(len(first)):
        gap = np.int32(np.int16(first[index]) - np.int16(second[index]))
        total = np.int32(total + np.int32(gap * gap))
    return float(np.sqrt(np.float32(total)))


@njit(cache=True, fastmath=True, nogil=True)
def part_matches(
    query: np.ndarray, codes: np.ndarray, rows: np.ndarray, begins: np.ndarray, firsts: np.ndarray, extras: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For each of `rows` of `codes`, the best match of a part of the query that ends there: its cost, and its start.

    The part from query frame `firsts[p]` to frame i costs its mean distance plus `extras[i, p]`, which is NEVER for
    what is no part. `firsts` rise from 0, and a start counts within `rows`.

    A step pairs one query frame with the next row or the one after, or two with the next row: so a match is half to
    twice its part's length. None runs on into a row that `begins`. Where none can end, the cost is NEVER.
    """
    length, never = len(query), np.float32(NEVER)
    costs, starts = np.empty(len(rows)), np.zeros(len(rows), np.int64)
    # Three columns in turn. Entry i + 2 is query frame i; the one before a part's first is a match that has not begun.
    totals = np.full((3, length + 2, len(firsts)), never, np.float32)
    origins = np.zeros((3, length + 2, len(firsts)), np.int32)
    for column in range(len(rows)):
        now, last, earlier = column % 3, (column + 2) % 3, (column + 1) % 3
        if begins[column]:
            totals[:] = never
        for part, first in enumerate(firsts):
            totals[last, first + 1, part], origins[last, first + 1, part] = 0, column
            totals[earlier, first + 1, part] = never
        frame, above, begun, least, start = codes[rows[column]], np.float32(0), 0, never, 0
        for i in range(length):
            here = np.float32(_distance(query[i], frame))
            begun += begun < len(firsts) and firsts[begun] == i
            for part in range(begun):
                best, origin = totals[last, i + 1, part], origins[last, i + 1, part]
                if totals[earlier, i + 1, part] < best:
                    best, origin = totals[earlier, i + 1, part], origins[earlier, i + 1, part]
                if totals[last, i, part] + above < best:
                    best, origin = totals[last, i, part] + above, origins[last, i, part]
                totals[now, i + 2, part], origins[now, i + 2, part] = best + here, origin
                frames = np.float32(i + 1 - firsts[part])
                if best + here < (least - extras[i, part]) * frames and best < never / 2:
                    least, start = (best + here) / frames + extras[i, part], origin
            above = here
        costs[column], starts[column] = least, start
    return costs, starts


@njit(cache=True)
def whole(length: int) -> tuple[np.ndarray, np.ndarray]:
    """The `firsts` and `extras` by which a query's only part is all of it."""
    extras = np.full((length, 1), NEVER, np.float32)
    extras[-1] = 0
    return np.zeros(1, np.int64), extras


@njit(cache=True, nogil=True)
def subsequence_matches(
    query: np.ndarray, codes: np.ndarray, rows: np.ndarray, begins: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """As `part_matches`, of the whole query alone. A cost is then the summed distance."""
    firsts, extras = whole(len(query))
    means, starts = part_matches(query, codes, rows, begins, firsts, extras)
    return np.minimum(means * len(query), NEVER), starts


@njit(cache=True)
def best_apart(order: np.ndarray, starts: np.ndarray, count: int, overlap: float) -> np.ndarray:
    """The first `count` ends in `order` whose matches have at most `overlap` of their rows in earlier ones."""
    taken, kept = np.zeros(len(starts), np.bool_), np.empty(min(count, len(order)), np.int64)
    found = 0
    for end in order:
        if found == len(kept):
            break
        span = taken[starts[end] : end + 1]
        if span.sum() <= overlap * len(span):
            span[:] = True
            kept[found] = end
            found += 1
    return kept[:found]


@njit(cache=True, fastmath=True, nogil=True)
def warping_path(longer: np.ndarray, shorter: np.ndarray, reach: int, penalty: float) -> np.ndarray:
    """(steps, 2): the cheapest path from both first frames to both last, within `reach` frames of an even tempo.

    A step costs its distance for each of the two that moves on, and `penalty` more if the other waits.
    """
    width = min(2 * reach + 1, len(shorter))
    even = np.arange(len(longer)) * (len(shorter) - 1) // max(len(longer) - 1, 1)
    lows = np.minimum(np.maximum(even - reach, 0), len(shorter) - width)
    moves = np.zeros((len(longer), width), np.int8)
    totals = np.full((2, len(shorter) + 1), NEVER)
    totals[1, 0] = 0.0
    for i in range(len(longer)):
        now, last = totals[i % 2], totals[(i + 1) % 2]
        now[lows[i]] = NEVER
        for j in range(lows[i], lows[i] + width):
            here = _distance(longer[i], shorter[j])
            best, move = last[j] + here, 0
            if last[j + 1] + penalty < best:
                best, move = last[j + 1] + penalty, 1
            if now[j] + penalty < best:
                best, move = now[j] + penalty, 2
            now[j + 1], moves[i, j - lows[i]] = best + here, move
    path = np.empty((len(longer) + len(shorter), 2), np.int64)
    i, j, step = len(longer) - 1, len(shorter) - 1, len(path)
    while i >= 0:
        step -= 1
        path[step, 0], path[step, 1] = i, j
        move = moves[i, j - lows[i]]
        i, j = i - (move != 2), j - (move != 1)
    return path[step:]
