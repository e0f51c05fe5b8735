"""Kernel ridge regression from a few examples, which then learns from its own guesses at the other takes."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import entr, expit, softmax

from acton.tasks.tagging.space import MOVEMENT, WEIGHTS, Space

DECAY = 1.3
"""Of similarity with squared distance."""
EXAMPLE_NOISE, GUESS_NOISE = 0.01, 0.9
CHOICES = {"turn": (0.1, 2.4), "travel": (0.01, 0.3), "mirror": (0.15, 0.85), "order": (1.2,)}
"""What the examples may choose instead of the usual weight."""
MIRROR, CHOICE_COST, CHOICE_SHARPNESS, CHOOSING_EXAMPLES = 0.6, 0.6, 8, 200
ROUNDS, SHARPNESS, FIRST_SHARE = 4, 25, 0.15
EVENNESS, BALANCE, BALANCE_SLACK = (0.6, 0.85), (0.4, 0.97), 0.2
"""Classes are balanced more firmly in a library whose first guesses are spread evenly over them."""
BATCH = 700
UNLIKE_FACTOR, UNLIKE_MARGIN, USUAL_RANGE = 0.7, 0.5, (0.15, 0.6)
LONE_MARGIN, LONE_SHARPNESS = 0.22, 8
"""Of a single class, the only question is whether a take belongs to it, so the answer is stricter."""
FRINGE = (0.75, 1.0)
"""Of the reach. Takes of no known class mix with the others here."""
CALIBRATION = np.array([0.5, 7.2, 1.5, -0.9, -1.3])
"""The log odds of being right, from the terms of `_evidence`."""


class Guesses(NamedTuple):
    """An entry for each take."""

    classes: np.ndarray
    scores: np.ndarray
    """The probability that the class is right."""
    is_unlike: np.ndarray


@dataclass(frozen=True, eq=False)
class Classifier:
    examples: Space
    classes: np.ndarray
    """Of each example. They count from 0, and none is missing."""
    weights: dict[str, float]
    """Of each aspect, and as "mirror", how much a mirror image counts beside the take itself."""

    @classmethod
    def fit(cls, examples: Space, classes: np.ndarray) -> Classifier:
        """Each of CHOICES tells some libraries' classes apart, and is noise in others. The examples decide."""
        shuffled = np.random.default_rng(0).permutation(len(classes))
        few = shuffled[np.argsort(_ranks(classes[shuffled]) // 4, kind="stable")][:CHOOSING_EXAMPLES]
        best = cls(examples[few], np.unique(classes[few], return_inverse=True)[1], WEIGHTS | {"mirror": MIRROR})
        for name, values in CHOICES.items():
            rivals = [best, *(replace(best, weights=best.weights | {name: value}) for value in values)]
            best = rivals[np.argmax([each._merit() - CHOICE_COST * (each is not best) for each in rivals])]
        return cls(examples, classes, best.weights)

    @cached_property
    def has_peers(self) -> np.ndarray:
        """Whether each example has another of its class, without which it can't be left out."""
        return np.asarray(np.bincount(self.classes)[self.classes] > 1)

    @cached_property
    def left_out(self) -> np.ndarray:
        """(examples, classes): what the other examples make of each."""
        return np.asarray(self._targets - self._inverse @ self._targets / self._inverse.diagonal()[:, None])

    def guess(self, takes: Space) -> Guesses:
        batches = np.array_split(np.random.default_rng(0).permutation(len(takes)), -(-len(takes) // BATCH))
        first, last = np.zeros((2, len(takes), self._targets.shape[1]))
        nearest = np.zeros(len(takes))
        for batch in batches:
            first[batch], last[batch] = self._votes(takes[batch])
            nearest[batch] = takes[batch].distances(self.examples, MOVEMENT).min((0, 2))
        classes, remoteness = last.argmax(1), nearest / self._reach(nearest)
        return Guesses(classes, _chances(first, last, classes, remoteness), remoteness > 1)

    def second_guess(self) -> Guesses:
        """Each example's class by the others, with the probability of the class that it was given."""
        remoteness = self._to_peers / self._reach(np.zeros(0))
        chances = _chances(self.left_out, self.left_out, self.classes, remoteness)
        return Guesses(self.left_out.argmax(1), np.where(self.has_peers, chances, np.nan), remoteness > 1)

    def _votes(self, takes: Space) -> tuple[np.ndarray, np.ndarray]:
        """(takes, classes) from the examples alone, and with the other takes' guesses as weaker examples."""
        to_examples = self._similarities(takes, self.examples)
        through = to_examples @ self._inverse
        votes = first = through @ self._targets
        # Given the examples, what the takes still have in common.
        inverse = np.linalg.inv(
            self._similarities(takes, takes) - through @ to_examples.T + GUESS_NOISE * np.eye(len(takes))
        )
        shares = softmax(SHARPNESS * first, 1).mean(0)
        firmness = float(np.interp(np.exp(entr(shares).sum()) / len(shares), EVENNESS, BALANCE))
        for _ in range(ROUNDS):
            guesses = _balanced(softmax(SHARPNESS * votes, 1), firmness)
            # No take votes for itself.
            others = guesses - inverse @ (guesses - first) / inverse.diagonal()[:, None]
            votes = FIRST_SHARE * first + (1 - FIRST_SHARE) * others
        return first, votes

    def _reach(self, nearest: np.ndarray) -> float:
        """A take this far from every example is unlike them all. It grows with how much a class varies."""
        classes = self._targets.shape[1]
        # The examples may be more alike than the class is. The fewer classes, the fewer takes need belong to any.
        usual = np.quantile(nearest, min(classes / 20, 0.25)) if len(nearest) > 3 else 0
        if self.has_peers.any():
            usual = max(usual, np.median(self._to_peers[self.has_peers]))
        return UNLIKE_FACTOR * float(np.clip(usual, *USUAL_RANGE)) + (UNLIKE_MARGIN if classes > 1 else LONE_MARGIN)

    @cached_property
    def _to_peers(self) -> np.ndarray:
        distances = self.examples.distances(self.examples, MOVEMENT).min(0)
        np.fill_diagonal(distances, np.inf)
        return np.asarray(np.where(self.classes[:, None] == self.classes, distances, np.inf).min(1))

    def _merit(self) -> float:
        chances = (softmax(CHOICE_SHARPNESS * self.left_out, 1) * self._targets).sum(1)
        return float(np.log(chances[self.has_peers] + 0.02).sum())

    @cached_property
    def _targets(self) -> np.ndarray:
        return np.eye(self.classes.max() + 1)[self.classes]

    @cached_property
    def _inverse(self) -> np.ndarray:
        similarities = self._similarities(self.examples, self.examples)
        return np.linalg.inv(similarities + EXAMPLE_NOISE * np.eye(len(similarities)))

    def _similarities(self, takes: Space, others: Space) -> np.ndarray:
        weights = dict(self.weights)
        mirror = weights.pop("mirror")
        straight, mirrored = np.exp(-DECAY * takes.distances(others, weights))
        return np.asarray((straight + mirror * mirrored) / (1 + mirror), np.float64)


def _chances(first: np.ndarray, last: np.ndarray, classes: np.ndarray, remoteness: np.ndarray) -> np.ndarray:
    if first.shape[1] == 1:
        return np.asarray(expit(LONE_SHARPNESS * (1 - remoteness)))
    return np.asarray(expit(_evidence(first, last, classes, remoteness) @ CALIBRATION))


def _evidence(first: np.ndarray, last: np.ndarray, classes: np.ndarray, remoteness: np.ndarray) -> np.ndarray:
    """(takes, 5): 1, the class's lead in the first votes, the root of that in the last, and how remote the take is."""
    is_own = classes[:, None] == np.arange(first.shape[1])
    leads = [votes[is_own] - np.where(is_own, 0, votes).max(1) for votes in (first, last)]
    fringe = np.interp(remoteness, FRINGE, (0, 1))
    return np.stack([np.ones(len(classes)), leads[0], np.sqrt(np.maximum(leads[1], 0)), remoteness, fringe], 1)


def _balanced(chances: np.ndarray, firmness: float) -> np.ndarray:
    """Doubtful takes lean towards the smaller classes, so that no class swallows its neighbour."""
    takes, classes = chances.shape
    slack, leaning, balanced = BALANCE_SLACK * max(takes / classes, 1), np.ones(classes), chances
    for _ in range(10):
        sizes = balanced.sum(0) + slack
        leaning = (leaning * sizes.mean() / sizes) ** firmness
        balanced = chances * leaning / (chances @ leaning)[:, None]
    return balanced


def _ranks(classes: np.ndarray) -> np.ndarray:
    """How many before each have its class."""
    order = np.argsort(classes, kind="stable")
    ranks = np.empty(len(classes), int)
    ranks[order] = np.arange(len(classes)) - np.searchsorted(classes[order], classes[order])
    return ranks
