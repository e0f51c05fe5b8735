"""Squared distances between rows of features."""

import numpy as np
from numba import njit

from acton.parallel import product

BLOCK_DISTANCES = 1 << 18
"""Held at once: few enough to stay in a core's cache."""
LEAST_BLOCK_ROWS = 256


def blocks_of(rows: np.ndarray, columns: int) -> list[np.ndarray]:
    """Few enough rows at a time for their distances to `columns` points to take little memory."""
    count = max(BLOCK_DISTANCES // columns, LEAST_BLOCK_ROWS)
    return [rows[first : first + count] for first in range(0, len(rows), count)]


def squares_of(rows: np.ndarray) -> np.ndarray:
    return np.asarray(np.einsum("ij,ij->i", rows, rows))


def squared_distances(
    rows: np.ndarray, columns: np.ndarray, squares: tuple[np.ndarray, np.ndarray] | None = None
) -> np.ndarray:
    """`squares` are those of the rows and the columns, where they are at hand."""
    return np.asarray(_completed(product(rows, columns.T), *squares or (squares_of(rows), squares_of(columns))))


def nearest_column(rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """For each row, the number of the nearest of `columns`."""
    offsets, weights, nearest = squares_of(columns), np.ascontiguousarray(-2 * columns.T), []
    for block in blocks_of(rows, len(columns)):
        scores = product(block, weights)
        nearest.append(np.add(scores, offsets, out=scores).argmin(1))
    return np.concatenate(nearest)


def least_distances(rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """For each row, the squared distance to the nearest of `columns`."""
    return squares_of(rows - columns[nearest_column(rows, columns)])


@njit(cache=True, nogil=True)
def _completed(products: np.ndarray, of_rows: np.ndarray, of_columns: np.ndarray) -> np.ndarray:
    """In place, and in one pass."""
    for row in range(len(products)):
        line, own = products[row], of_rows[row]
        for column in range(len(line)):
            square = own + of_columns[column] - (line[column] + line[column])
            line[column] = square if square > 0 else 0
    return products
