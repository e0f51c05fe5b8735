"""A channel is one stream of actons: the whole body's, or a part's."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import torch

from acton.errors import ActonError
from acton.lexicon.building import build_lexicons
from acton.lexicon.config import LexiconConfig
from acton.lexicon.lexicon import Lexicon
from acton.methods.base import Method
from acton.methods.encoding import encode_in_pieces
from acton.methods.poses.isolation import isolated, part_body
from acton.methods.timing import natural_seconds
from acton.motion.body import Body
from acton.process import release_freed_memory


@dataclass(frozen=True, eq=False)
class Channel:
    method: Method
    joints: Sequence[str] = ()
    """Those that move, in a part's channel. Empty for the whole body's."""
    lexicons: Mapping[int, Lexicon] = field(default_factory=dict)

    @property
    def body(self) -> Body:
        return part_body(self.method.body) if self.joints else self.method.body

    def encode(self, motion: np.ndarray, device: torch.device, origin: str) -> Iterator[np.ndarray]:
        """A stretch of the whole body's motion -> consecutive pieces of (frames, features)."""
        for piece in encode_in_pieces(self.method, isolated(motion, self.joints) if self.joints else motion, device):
            if not np.isfinite(piece).all():
                raise ActonError(f"{origin}: the encoder gave features that are not finite numbers.")
            yield piece

    def with_lexicons(
        self, motions: Sequence[np.ndarray], config: LexiconConfig, seed: int, device: torch.device
    ) -> Channel:
        """Built on `motions`, or on a sample of them. The whole body's have phrases."""
        body = self.body
        features, breaks = self._sampled(motions, config.most_frames, seed, device)
        release_freed_memory()
        natural = natural_seconds(list(map(torch.from_numpy, motions)), body) if config.seconds == "auto" else 0.0
        lexicons = build_lexicons(features, config, body.rate, seed, device, breaks, not self.joints, natural)
        return replace(self, lexicons=lexicons)

    def _sampled(
        self, motions: Sequence[np.ndarray], most_frames: int, seed: int, device: torch.device
    ) -> tuple[np.ndarray, list[int]]:
        """Runs of features end to end, and where they meet. They go straight into one array, so as to be held once."""
        frames = sum(map(len, motions))
        share, rng, features, ends = min(most_frames / frames, 1), np.random.default_rng(seed), None, [0]
        for motion in motions:
            for piece in self.encode(motion, device, "a training recording"):
                if features is None:  # each piece is rounded up, and rows that are never written take no memory
                    features = np.empty((min(frames, 2 * most_frames + len(motions)), piece.shape[1]), piece.dtype)
                count = min(math.ceil(share * len(piece)), len(features) - ends[-1])
                start = rng.integers(len(piece) - count + 1)
                features[ends[-1] : ends[-1] + count] = piece[start : start + count]
                ends += [ends[-1] + count] * (count > 0)
        assert features is not None
        return features[: ends[-1]], ends[1:-1]
