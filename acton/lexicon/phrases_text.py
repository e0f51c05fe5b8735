"""Sentences of tokens, end to end in one array, and the pairs in them that may merge."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from acton.lexicon.transcript import NO_ACTON
from acton.motion.runs import run_bounds

KEY_BITS = 32


def pair_keys(firsts: np.ndarray, seconds: np.ndarray) -> np.ndarray:
    return firsts << KEY_BITS | seconds


@dataclass(frozen=True, eq=False)
class Text:
    size: int
    """Tokens below this are actons; the others are merges."""
    tokens: np.ndarray
    """NO_ACTON stands for a gap in tracking, and follows each sentence."""
    starts: np.ndarray
    """In frames, where each NO_ACTON that follows a sentence takes one."""
    strays: np.ndarray
    """The acton that each token took in without spelling it, or NO_ACTON."""

    @classmethod
    def of(cls, sentences: Iterable[np.ndarray], size: int) -> Text:
        """From actons frame by frame."""
        stop = np.array([NO_ACTON], np.int64)
        frames = np.concatenate([part for sentence in sentences for part in (sentence, stop)] or [stop])
        starts = run_bounds(frames)[0]
        return cls(size, frames[starts], starts, np.full(len(starts), NO_ACTON))

    def pairs(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Keys, left places and right places, in order: of neighbours, and of tokens with one acton between them."""
        tokens, strays = self.tokens, (self.strays != NO_ACTON).astype(np.int8)
        # A token that is repeated stays as it is, or its first and last instances would go to their neighbours.
        same = np.concatenate([[False], tokens[1:] == tokens[:-1], [False]])
        free = (tokens != NO_ACTON) & ~same[1:] & ~same[:-1]
        allowed = np.zeros((len(tokens), 2), bool)
        allowed[:-1, 0] = free[:-1] & free[1:] & (strays[:-1] + strays[1:] <= 1)
        whole, lone = free & (strays == 0), free & (tokens < self.size)
        allowed[:-2, 1] = whole[:-2] & lone[1:-1] & whole[2:]
        left, between = np.nonzero(allowed)
        right = left + 1 + between
        return pair_keys(tokens[left], tokens[right]), left, right

    def merged(self, keys: np.ndarray, first_id: int) -> Text:
        """`keys` are sorted, share no token, and are numbered from `first_id`."""
        found, left, right = self.pairs()
        places = np.searchsorted(keys, found).clip(max=len(keys) - 1)
        hits = np.flatnonzero(keys[places] == found)
        # In "a b c d", the pairs (a, c) and (b, d) each want a token of the other as their stray.
        hits = np.delete(hits, np.flatnonzero(left[hits[1:]] <= right[hits[:-1]]) + 1)
        left, right = left[hits], right[hits]
        tokens, strays, kept = self.tokens.copy(), self.strays.copy(), np.ones(len(self.tokens), bool)
        strays[left] = np.where(right - left > 1, tokens[left + 1], np.maximum(strays[left], strays[right]))
        tokens[left] = first_id + places[hits]
        kept[left + 1] = kept[right] = False
        return Text(self.size, tokens[kept], self.starts[kept], strays[kept])
