"""Where true and guessed runs of one label meet."""

import numpy as np

from acton.motion.runs import run_bounds


def overlapping_runs(truth: np.ndarray, guess: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For every such pair: the number of the true run, the number of the guessed run, and their IoU."""
    (true_starts, true_ends), (guess_starts, guess_ends) = run_bounds(truth), run_bounds(guess)
    # Two runs meet in one piece at most, so these pieces are all the pairs that overlap.
    starts, ends = run_bounds(np.where(truth == guess, truth, -1))
    agreed = truth[starts] == guess[starts]
    starts, shared = starts[agreed], (ends - starts)[agreed]
    true_run, guess_run = (np.searchsorted(bounds, starts, "right") - 1 for bounds in (true_starts, guess_starts))
    union = (true_ends - true_starts)[true_run] + (guess_ends - guess_starts)[guess_run] - shared
    return true_run, guess_run, shared / union
