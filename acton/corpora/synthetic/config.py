"""What a generated corpus holds. Results are reported on the defaults, so those must not change."""

import math
import zlib
from dataclasses import dataclass

import numpy as np

from acton.errors import ActonError

COUNTS = ("genres", "choreographies", "performers", "moves_per_take", "arm_parts", "leg_parts", "own_moves")


@dataclass(frozen=True, kw_only=True)
class SyntheticConfig:
    """Every performer dances every choreography once: genres x choreographies x performers takes."""

    seed: int = 0
    genres: int = 4
    choreographies: int = 3
    """In each genre."""
    performers: int = 10
    test_share: float = 0.3
    """Of the performers. Unless it is 0, each split gets at least one where there are two."""
    tempos: tuple[float, ...] = (96.0, 108.0, 120.0, 132.0)
    """Beats per minute, which take turns over the performers of a choreography. A move lasts two or three beats."""
    moves_per_take: int = 8
    fps: float = 30.0
    arm_parts: int = 12
    leg_parts: int = 8
    shared_moves: int = 4
    """Danced in every genre."""
    own_moves: int = 7
    """Danced in one genre only, for each genre."""
    unseen_pairs: bool = False
    """Test performers dance familiar arm and leg parts in pairs that no training take has."""
    noise: float = 0.005
    """Deviation in metres of the sensor's jitter, and again of its slow drift."""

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
