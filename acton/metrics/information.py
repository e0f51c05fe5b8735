"""Entropy-based metrics of the TAN paper's section 4, in bits."""

from collections.abc import Sequence

import numpy as np


def entropy(counts: np.ndarray) -> float:
    shares = counts[counts > 0] / counts.sum()
    return float(-(shares * np.log2(shares)).sum())


def contingency(rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """How often each pair of non-negative ids occurs together."""
    shape = int(rows.max()) + 1, int(columns.max()) + 1
    return np.bincount(rows.astype(np.int64) * shape[1] + columns, minlength=shape[0] * shape[1]).reshape(shape)


def normalised_mutual_information(labels: np.ndarray, actons: np.ndarray) -> float:
    """Equation 6. NaN if both are constant."""
    joint = contingency(labels, actons)
    apart = entropy(joint.sum(0)) + entropy(joint.sum(1))
    return 2 - 2 * entropy(joint) / apart if apart else float("nan")


def language_entropy(sentences: Sequence[np.ndarray], order: int = 2) -> float:
    """F_N of equation 8: bits needed for the next acton given the last N - 1. N-grams never span two sentences."""
    words = np.concatenate(sentences).astype(np.int64)
    lengths = np.array([len(sentence) for sentence in sentences])
    words_left = np.repeat(lengths.cumsum(), lengths) - np.arange(len(words))
    starts = np.flatnonzero(words_left >= order)
    if not len(starts):
        return 0.0
    # Contexts are counted where a word follows them. Counting them everywhere can make F_N negative.
    grams = contexts = np.zeros(len(starts), np.int64)
    for offset in range(order):
        contexts, grams = grams, np.unique(grams * (words.max() + 1) + words[starts + offset], return_inverse=True)[1]
    return entropy(np.bincount(grams)) - entropy(np.bincount(contexts))
