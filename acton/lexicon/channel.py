"""A channel is one stream of actons: the whole body's, or a part's."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

import numpy as np

from acton.errors import ActonError
from acton.lexicon.config import LexiconConfig
from acton.lexicon.lexicon import Lexicon
from acton.lexicon.sampling import FeatureSample
from acton.methods.encoder import Device, Encoder
from acton.methods.encoding import encode_in_pieces
from acton.methods.poses.isolation import isolated, part_body
from acton.motion.body import Body
from acton.process import release_freed_memory

if TYPE_CHECKING:
    import torch


@dataclass(frozen=True, eq=False)
class Channel:
    encoder: Encoder
    joints: Sequence[str] = ()
    """Those that move, in a part's channel. Empty for the whole body's."""
    lexicons: Mapping[int, Lexicon] = field(default_factory=dict)

    @property
    def body(self) -> Body:
        return part_body(self.encoder.body) if self.joints else self.encoder.body

    def encode(self, motion: np.ndarray, device: Device, origin: str) -> Iterator[np.ndarray]:
        """A stretch of the whole body's motion -> consecutive pieces of (frames, features)."""
        for piece in encode_in_pieces(self.encoder, isolated(motion, self.joints) if self.joints else motion, device):
            if not np.isfinite(piece).all():
                raise ActonError(f"{origin}: the encoder gave features that are not finite numbers.")
            yield piece

    def with_lexicons(
        self, motions: Sequence[np.ndarray], config: LexiconConfig, seed: int, device: torch.device
    ) -> Channel:
        """Built on `motions`, or on a sample of them. The whole body's have phrases."""
        import torch

        from acton.lexicon.building import build_lexicons
        from acton.methods.timing import natural_seconds

        body, sample = self.body, FeatureSample(sum(map(len, motions)), len(motions), config.most_frames, seed)
        for motion in motions:
            for piece in self.encode(motion, device, "a training recording"):
                sample.add(piece)
        release_freed_memory()
        natural = natural_seconds(list(map(torch.from_numpy, motions)), body) if config.seconds == "auto" else 0.0
        lexicons = build_lexicons(
            sample.features, config, body.rate, seed, device, sample.breaks, not self.joints, natural
        )
        return replace(self, lexicons=lexicons)
