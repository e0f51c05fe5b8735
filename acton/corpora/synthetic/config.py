"""What a generated corpus holds. Results are reported on the defaults, so those must not change."""

import math
import zlib
from dataclasses import dataclass

import numpy as np

from acton.arguments import checks_methods
from acton.errors import ActonError

COUNTS = ("genres", "choreographies", "performers", "moves_per_take", "arm_parts", "leg_parts", "own_moves")


@checks_methods()
@dataclass(frozen=True, kw_only=True)
class SyntheticConfig:
    """What `generate_corpus` makes. Every performer dances every choreography of every genre once.

    Args:
        seed: The same seed gives the same dances.
        genres: How many there are. A take's genre is its group.
        choreographies: In each genre. A take's choreography is its label.
        performers: How many there are.
        test_share: Of the performers. Unless it is 0, each split gets at least one where there are two.
        tempos: Beats a minute, which take turns over a choreography's performers. A move lasts two or three beats.
        moves_per_take: The length of a choreography.
        fps: Frames per second.
        arm_parts: How many movements of the arms there are. A move pairs one with a movement of the legs.
        leg_parts: How many movements of the legs there are.
        shared_moves: Danced in every genre.
        own_moves: Danced in one genre only, for each genre.
        unseen_pairs: Test performers dance familiar arm and leg parts in pairs that no training take has.
        noise: Deviation in metres of the sensor's jitter, and again of its slow drift.

    Raises:
        ActonError: A value is out of range.

    Example:
        >>> acton.SyntheticConfig(genres=2).moves
        18
    """

    seed: int = 0
    genres: int = 4
    choreographies: int = 3
    performers: int = 10
    test_share: float = 0.3
    tempos: tuple[float, ...] = (96.0, 108.0, 120.0, 132.0)
    moves_per_take: int = 8
    fps: float = 30.0
    arm_parts: int = 12
    leg_parts: int = 8
    shared_moves: int = 4
    own_moves: int = 7
    unseen_pairs: bool = False
    noise: float = 0.005

    def __post_init__(self) -> None:
        rules = {f"{name} must be at least 1": getattr(self, name) >= 1 for name in COUNTS} | {
            "seed and shared_moves must not be negative": self.seed >= 0 and self.shared_moves >= 0,
            "test_share must be at least 0 and below 1": 0 <= self.test_share < 1,
            "tempos must be one or more from 30 to 240": self.tempos and all(30 <= t <= 240 for t in self.tempos),
            "fps must be from 5 to 1000": 5 <= self.fps <= 1000,
            "noise must be finite and not negative": 0 <= self.noise < math.inf,
            f"{self.moves} moves need as many pairs of parts, so raise arm_parts or leg_parts": (
                self.moves <= self.arm_parts * self.leg_parts
            ),
        }
        for rule, holds in rules.items():
            if not holds:
                raise ActonError(f"synthetic: {rule}.")

    @property
    def moves(self) -> int:
        return self.shared_moves + self.genres * self.own_moves

    @property
    def training_performers(self) -> int:
        held_out = max(round(self.test_share * self.performers), 1) if self.test_share else 0
        return max(self.performers - held_out, 1)

    def stream(self, purpose: str, *indices: int) -> np.random.Generator:
        """A stream for each thing drawn, so that more performers or another rate leave the dances as they were."""
        return np.random.default_rng([self.seed, zlib.crc32(purpose.encode()), *indices])
