"""A lexicon is K centroids and a cost for switching between them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from acton.lexicon.decoding import Decoder
from acton.lexicon.distances import blocks_of, squared_distances, squares_of
from acton.lexicon.phrases import Phrasebook
from acton.parallel import one_blas_thread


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

    @cached_property
    def squares(self) -> np.ndarray:
        return squares_of(self.centroids)


def decode(pieces: Iterable[np.ndarray], lexicons: Sequence[Lexicon]) -> list[tuple[np.ndarray, np.ndarray]]:
    """Consecutive pieces of one stretch's features -> for each lexicon, its `Decoder.path`."""
    decoders = [Decoder(len(lexicon.centroids), lexicon.penalty) for lexicon in lexicons]
    for piece in pieces:
        of_rows = squares_of(piece)
        with one_blas_thread:
            for decoder, lexicon in zip(decoders, lexicons, strict=True):
                size = len(lexicon.centroids)
                for block, squares in zip(blocks_of(piece, size), blocks_of(of_rows, size), strict=True):
                    decoder.push(squared_distances(block, lexicon.centroids, (squares, lexicon.squares)))
    return [decoder.path(lexicon.lag) for decoder, lexicon in zip(decoders, lexicons, strict=True)]
