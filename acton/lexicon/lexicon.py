"""A lexicon is K centroids and a cost for switching between them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from acton.lexicon.decoding import Decoder
from acton.lexicon.neighbours import blocks_of, squared_distances
from acton.lexicon.phrases import Phrasebook


@dataclass(frozen=True, eq=False)
class Lexicon:
    centroids: np.ndarray
    """(K, features). The row is the acton's id, commonest first."""
    penalty: float = 0.0
    """In squared distance. At 0, each frame takes its nearest centroid."""
    lag: int | None = None
    """Each frame is decided so many frames after it. None: at the end of its stretch."""
    phrases: Phrasebook | None = None
    seconds: float | None = None
    """The median duration of its actons in the training motion. Not known of one saved before format 3."""


def decode(pieces: Iterable[np.ndarray], lexicons: Sequence[Lexicon]) -> list[tuple[np.ndarray, np.ndarray]]:
    """Consecutive pieces of one stretch's features -> for each lexicon, its `Decoder.path`."""
    decoders = [Decoder(len(lexicon.centroids), lexicon.penalty) for lexicon in lexicons]
    for piece in pieces:
        for decoder, lexicon in zip(decoders, lexicons, strict=True):
            for block in blocks_of(piece, len(lexicon.centroids)):
                decoder.push(squared_distances(block, lexicon.centroids))
    return [decoder.path(lexicon.lag) for decoder, lexicon in zip(decoders, lexicons, strict=True)]
