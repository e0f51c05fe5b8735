"""Runs of equal values in a sequence."""

import numpy as np


def run_bounds(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Starts and ends, end excluded."""
    if not len(values):
        return np.zeros(0, int), np.zeros(0, int)
    changes = np.flatnonzero(values[1:] != values[:-1]) + 1
    return np.concatenate([[0], changes]), np.concatenate([changes, [len(values)]])


def true_runs(flags: np.ndarray) -> list[tuple[int, int]]:
    starts, ends = run_bounds(flags)
    return list(zip(starts[flags[starts]].tolist(), ends[flags[starts]].tolist(), strict=True))
