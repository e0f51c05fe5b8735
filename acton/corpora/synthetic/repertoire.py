"""What there is to dance: moves, the genres that use them, and choreographies."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from acton.corpora.synthetic.config import SyntheticConfig
from acton.corpora.synthetic.parts import ARMS, LEGS
from acton.errors import ActonError

REPEAT_CHANCE = 0.2
LEG_TURNS = np.radians([0, 0, 30, 0, 0, -30, 0, 0])
"""The lasting change of heading that each leg part makes, repeated for larger vocabularies."""


@dataclass(frozen=True)
class Move:
    arms: int
    legs: int
    beats: int

    @property
    def label(self) -> str:
        return f"arms{self.arms:02}+legs{self.legs:02}"

    @property
    def turn(self) -> float:
        return float(LEG_TURNS[self.legs % len(LEG_TURNS)])


@dataclass(frozen=True)
class Choreography:
    genre: str
    label: str
    moves: tuple[Move, ...]


def draw_parts(config: SyntheticConfig) -> tuple[np.ndarray, np.ndarray]:
    arms = ARMS.vocabulary(config.stream("arms"), config.arm_parts)
    return arms, LEGS.vocabulary(config.stream("legs"), config.leg_parts)


def draw_choreographies(config: SyntheticConfig) -> list[Choreography]:
    moves, choreographies = _draw_moves(config), []
    shared, own = moves[: config.shared_moves], moves[config.shared_moves :]
    for genre in range(config.genres):
        usable = shared + own[genre * config.own_moves : (genre + 1) * config.own_moves]
        for number in range(config.choreographies):
            sequence = _draw_sequence(config.stream("choreography", genre, number), usable, config.moves_per_take)
            choreographies.append(Choreography(f"g{genre}", f"g{genre}-c{number}", sequence))
    return choreographies


def with_unseen_pairs(config: SyntheticConfig, choreographies: Sequence[Choreography]) -> list[Choreography]:
    """The same dances, each move swapped for a pair of parts that they all use but never together."""
    rng = config.stream("unseen pairs")
    seen = sorted({(move.arms, move.legs) for choreography in choreographies for move in choreography.moves})
    unseen = sorted({(arms, legs) for arms, _ in seen for _, legs in seen} - set(seen))
    if not unseen:
        raise ActonError("synthetic: unseen_pairs has no new pair to make; raise arm_parts and leg_parts.")
    swaps = dict(zip(seen, np.resize(rng.permutation(unseen), (len(seen), 2)).tolist(), strict=True))

    def swapped(move: Move) -> Move:
        arms, legs = swaps[move.arms, move.legs]
        return replace(move, arms=arms, legs=legs)

    return [Choreography(c.genre, f"{c.label}x", tuple(map(swapped, c.moves))) for c in choreographies]


def _draw_moves(config: SyntheticConfig) -> list[Move]:
    rng = config.stream("moves")
    pairs = rng.permutation(config.arm_parts * config.leg_parts)[: config.moves].tolist()
    return [Move(pair // config.leg_parts, pair % config.leg_parts, int(rng.integers(2, 4))) for pair in pairs]


def _draw_sequence(rng: np.random.Generator, usable: Sequence[Move], length: int) -> tuple[Move, ...]:
    sequence: list[Move] = []
    while len(sequence) < length:
        repeats = 2 if rng.random() < REPEAT_CHANCE else 1
        others = [move for move in usable if move not in sequence[-1:]] or usable
        sequence += [others[int(rng.integers(len(others)))]] * repeats
    return tuple(sequence[:length])
