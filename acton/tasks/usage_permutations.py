"""A permutation test of many measurements between groups, in which the performer is the unit."""

from dataclasses import dataclass

import numpy as np

BLOCK_VALUES = 2_000_000
TIE = 1e-9


@dataclass(frozen=True, eq=False)
class GroupTest:
    effect_sizes: np.ndarray
    """Eta squared, after `centred`."""
    p: np.ndarray
    smallest_p: float
    """What a perfect difference would get: the share of permutations that leave the same rows together."""
    exclusive_p: float
    """What a measurement would get that is 1 in a single group and 0 elsewhere, for the most favourable group."""


def permutation_test(
    values: np.ndarray, performers: np.ndarray, groups: np.ndarray, permutations: int, rng: np.random.Generator
) -> GroupTest:
    """`values` is (rows, measurements), with one row for each performer and group, both numbered from 0."""
    membership = np.eye(groups.max() + 1)[groups]
    sizes, strata = membership.sum(0), strata_of(performers)
    deviations = centred(values, strata)
    total = (deviations**2).sum(0)
    varies = total > TIE**2 * (values**2).sum(0)
    # The groups' own indicators ride along: only a permutation that keeps the partition explains them all.
    columns = np.c_[deviations * varies / np.sqrt(np.where(varies, total, 1)), membership]

    def explained(labels: np.ndarray) -> np.ndarray:
        members = labels[:, None] == np.arange(len(sizes))[:, None]
        sums = (members.reshape(-1, len(groups)) @ columns).reshape(len(labels), len(sizes), -1)
        shares = np.einsum("pgc,pgc,g->pc", sums, sums, 1 / sizes)
        return np.c_[shares, shares[:, -len(sizes) :].mean(1) / sizes.mean()]

    observed = explained(groups[None])[0]
    as_large, block = np.ones(len(observed)), max(BLOCK_VALUES // (len(sizes) * max(columns.shape)), 1)
    for done in range(0, permutations, block):
        labels = permuted(groups, strata, min(block, permutations - done), rng)
        as_large += (explained(labels) >= observed - TIE).sum(0)
    p = as_large / (permutations + 1)
    count = values.shape[1]
    return GroupTest(observed[:count], p[:count], float(p[-1]), float(p[count:-1].min()))


def strata_of(performers: np.ndarray) -> list[np.ndarray]:
    """For each number of groups that a performer is in, the rows of such performers as (performers, that number)."""
    rows = np.argsort(performers, kind="stable")
    counts = np.bincount(performers)[performers[rows]]
    return [rows[counts == count].reshape(-1, count) for count in np.unique(counts)]


def centred(values: np.ndarray, strata: list[np.ndarray]) -> np.ndarray:
    """Performers in several groups are compared with themselves, and the others with each other."""
    deviations = np.empty(values.shape)
    for rows in strata:
        deviations[rows] = values[rows] - values[rows].mean(1 if rows.shape[1] > 1 else 0, keepdims=True)
    return deviations


def permuted(groups: np.ndarray, strata: list[np.ndarray], count: int, rng: np.random.Generator) -> np.ndarray:
    """(count, rows). Performers with as many groups exchange them whole, and each shuffles those among their rows."""
    labels = np.empty((count, len(groups)), int)
    for rows in strata:
        donors = rng.permuted(np.tile(np.arange(len(rows)), (count, 1)), axis=1)
        labels[:, rows] = rng.permuted(groups[rows][donors], axis=2)
    return labels
