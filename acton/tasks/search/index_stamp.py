"""Which code encoded an index. A model's settings and weights don't tell, since its method can be edited."""

from dataclasses import dataclass

import numpy as np

from acton.sources import code_fingerprint
from acton.tasks.search import features
from acton.tokenizer import Tokenizer

PROBE_FRAMES, PROBE_STRIDE = 96, 12
TOLERANCE = 0.05
"""Of the probe's norm. Another device or number format rounds a few bytes the other way."""


@dataclass(frozen=True, eq=False)
class Stamp:
    source: str
    """A fingerprint of the source files of the method and of the codes."""
    probe: np.ndarray
    """The codes of one made-up motion. They also show changes that no file does, as to a class in a notebook."""

    @classmethod
    def of(cls, tokenizer: Tokenizer) -> Stamp:
        return cls(source_fingerprint(tokenizer), _probe_codes(tokenizer))

    def fits(self, tokenizer: Tokenizer) -> bool:
        """Whether a query that is encoded now can be compared with the index."""
        if self.source == UNKNOWN.source:
            return True
        now = _probe_codes(tokenizer).astype(float)
        return now.shape == self.probe.shape and bool(
            np.linalg.norm(now - self.probe) <= TOLERANCE * np.linalg.norm(now)
        )


UNKNOWN = Stamp("", np.zeros((0, 0), np.int8))
"""Of an index from before there were stamps."""


def source_fingerprint(tokenizer: Tokenizer) -> str:
    """Of a tokenizer, search uses only the method: how lexicons are built or models are stored makes no difference."""
    unused = ("acton.tokenizer", "acton.migration")
    return code_fingerprint(type(tokenizer.method).__module__, features.__name__, without=unused)


def _probe_codes(tokenizer: Tokenizer) -> np.ndarray:
    """Every coordinate swings about its own place, at its own pace. No random numbers: a library may change those."""
    body = tokenizer.encoder.body
    coordinates = np.arange(len(body.skeleton.joints) * body.dims).reshape(-1, body.dims)
    phases = np.arange(PROBE_FRAMES)[:, None, None] * (0.2 + 0.1 * np.cos(coordinates)) + coordinates
    motion = 0.5 * np.sin(coordinates**2) + 0.05 * np.sin(phases)
    return features.frame_codes(tokenizer, motion.astype(np.float32), PROBE_STRIDE)
