"""Cuts a trace into loops: movements that end near the pose in which they began.

Dynamic programming picks them. A loop earns by its length, and earns more for resembling the loop before it. So the
cuts fall where they leave the most whole cycles, and a movement in two parts stays in one piece.
"""

import numpy as np

from acton.tasks.counting.shapes import STEPS, describe, distance, dot, kernel
from acton.tasks.counting.trace import RATE, Trace

MOST_STOPS, MOST_SKIPPED = 40, 10
"""In a loop, and between a loop and the one that it is compared with."""
SHORTEST_FRAMES, LONGEST_FRAMES = round(0.3 * RATE), 40 * RATE
LEAST_METRES = 0.1
"""How far a loop must get from its first pose, over all bones together."""
MOST_OPENING, MOST_STRAYING = 0.9, 0.4
"""As shares of that distance: between a loop's two ends, and of the motion between two loops."""
LENGTH_POWER = 0.56
"""Below 1, so that two cycles earn more apart than as one loop."""
OWN_GAIN, OPENING_COST, NOISE_METRES = 0.77, 0.3, 0.015
EFFORT_COST = 0.15
"""Of beginning away from the most relaxed pose. It decides where either end of a movement could be its start."""
CLEAR_LIKENESS, CLEAR_GAIN = 0.55, 1.7
"""Likeness above the first counts so many times more."""


def find_loops(trace: Trace) -> np.ndarray:
    """(loops, 2): their first and last frames, in order."""
    stops = trace.stops
    last, earlier = _best_loops(trace.points, trace.progress, trace.busy_seconds, trace.heights, stops)
    spans, stop = [], len(stops) - 1
    while stop > 0:
        count = last[stop]
        stop -= count or 1
        while count:
            spans.append((stops[stop], stops[stop + count]))
            before, count = earlier[stop, count]
            stop = before if count else stop
    return np.array(spans[::-1], int).reshape(-1, 2)


@kernel
def _best_loops(
    points: np.ndarray, progress: np.ndarray, clock: np.ndarray, heights: np.ndarray, stops: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """A loop is known by its first stop and its count of stops, where a count of 0 is no loop.

    Gives, for each stop, the count of the loop that best ends there; and for each loop, the one that it best follows.
    """
    ring, width = MOST_STOPS + MOST_SKIPPED + 1, points.shape[1]
    shapes, means = (
        np.zeros((ring, MOST_STOPS, STEPS * width), np.float32),
        np.zeros((ring, MOST_STOPS, width), np.float32),
    )
    sizes, worths, totals = np.zeros((ring, MOST_STOPS)), np.zeros((ring, MOST_STOPS)), np.zeros((ring, MOST_STOPS))
    log_sizes, log_times = np.zeros((ring, MOST_STOPS)), np.zeros((ring, MOST_STOPS))
    last, earlier = np.zeros(len(stops), np.int32), np.zeros((len(stops), MOST_STOPS, 2), np.int32)
    so_far = 0.0
    for stop in range(len(stops)):
        for count in range(1, min(MOST_STOPS, stop + 1)):
            if totals[(stop - count) % ring, count] > so_far:
                so_far, last[stop] = totals[(stop - count) % ring, count], count
        row, start, reach = stop % ring, stops[stop], 0.0
        lowest = highest = heights[start]
        for count in range(MOST_STOPS):
            sizes[row, count] = totals[row, count] = 0.0
        for count in range(1, min(MOST_STOPS, len(stops) - stop)):
            end, opening = stops[stop + count], 0.0
            if end - start > LONGEST_FRAMES:
                break
            for frame in range(stops[stop + count - 1] + 1, end + 1):
                opening = distance(points[start], points[frame])
                reach, lowest, highest = max(reach, opening), min(lowest, heights[frame]), max(highest, heights[frame])
            if reach < LEAST_METRES or opening > MOST_OPENING * reach or end - start < SHORTEST_FRAMES:
                continue
            size = sizes[row, count] = describe(points, progress, start, end, shapes[row, count], means[row, count])
            worth = worths[row, count] = max(progress[end] - progress[start] - 0.5 * opening, 1e-3) ** LENGTH_POWER
            log_sizes[row, count], log_times[row, count] = np.log(size), np.log(clock[end] - clock[start] + 1 / RATE)
            best, straying = so_far, 0.0
            for joint in range(stop, max(stop - MOST_SKIPPED, 0), -1):
                straying = max(straying, distance(points[stops[joint]], points[start]) / reach)
                if straying > MOST_STRAYING:
                    break
                for back in range(1, min(MOST_STOPS, joint + 1)):
                    other = (joint - back) % ring
                    shared, size_gap = (
                        min(worth, worths[other, back]),
                        abs(log_sizes[other, back] - log_sizes[row, count]),
                    )
                    time_gap = abs(log_times[other, back] - log_times[row, count])
                    is_hopeless = totals[other, back] + shared * (1 + CLEAR_GAIN * (1 - CLEAR_LIKENESS)) <= best
                    if not sizes[other, back] or is_hopeless or max(size_gap, time_gap) > 1.1:
                        continue
                    both = size * sizes[other, back]
                    likeness = dot(shapes[other, back], shapes[row, count]) / (STEPS * both)
                    likeness -= 0.12 * distance(means[other, back], means[row, count]) / np.sqrt(both)
                    likeness -= 0.1 * (size_gap + straying) + 0.18 * time_gap
                    total = totals[other, back] + shared * (likeness + CLEAR_GAIN * max(likeness - CLEAR_LIKENESS, 0.0))
                    if total > best:
                        best, earlier[stop, count, 0], earlier[stop, count, 1] = total, joint - back, back
            effort = (heights[start] - lowest) / (highest - lowest + reach)
            costs = OPENING_COST * opening / reach + NOISE_METRES / size + EFFORT_COST * effort
            totals[row, count] = best + worth * (OWN_GAIN - costs)
    return last, earlier
