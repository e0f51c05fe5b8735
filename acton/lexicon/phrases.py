"""Phrases: runs of actons that recur, found by byte-pair merges for as long as they shorten the description.

Merges come in rounds. A round counts every pair once, then makes each merge that is the best on offer for both of its
tokens. So learning takes a few passes over the text, rather than one for each merge.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from acton.lexicon.phrases_text import KEY_BITS, Text, pair_keys
from acton.lexicon.transcript import NO_ACTON, Transcript
from acton.settings import require

COLUMNS = ("name", "start", "end", "phrase", "actons", "start_seconds", "end_seconds", "person")
MOST_ROUNDS = 24
MOST_SECONDS, MOST_MEAN_ACTONS = 2.0, 3
"""A phrase lasts on average no longer than the greater of these. Else each whole routine would become one phrase."""
STRAY_BITS = 2.0
"""For saying that an instance has a stray, and where. Which acton it is costs what it did before."""


@dataclass(frozen=True, eq=False)
class Phrasebook:
    size: int
    """K. A phrase with an id below it is that acton alone."""
    merges: np.ndarray
    """(merges, 3): the round, and the two phrases joined. Row i makes phrase K + i."""

    def __len__(self) -> int:
        return self.size + len(self.merges)

    def __repr__(self) -> str:
        return f"Phrasebook({self.size} actons, {len(self.merges)} longer phrases)"

    @cached_property
    def spellings(self) -> list[tuple[int, ...]]:
        """Each phrase's actons."""
        spellings: list[tuple[int, ...]] = [(acton,) for acton in range(self.size)]
        for _, first, second in self.merges.tolist():
            require(len(spellings[first]) + len(spellings[second]) <= self.size, "the phrases are damaged.")
            spellings.append(spellings[first] + spellings[second])
        return spellings

    def arrays(self) -> dict[str, np.ndarray]:
        return {"size": np.array([self.size], np.int64), "merges": self.merges}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> Phrasebook:
        size, merges = (arrays.get(name, np.zeros(0)) for name in ("size", "merges"))
        shaped = size.shape == (1,) and merges.shape[1:] == (3,) and size.dtype == merges.dtype == np.int64
        require(shaped and size[0] > 0, "the phrases are damaged.")
        rounds, firsts, seconds = merges.T
        known = size[0] + np.searchsorted(rounds, rounds)
        in_order = np.array_equal(np.lexsort((seconds, firsts, rounds)), np.arange(len(merges)))
        require(in_order and (merges >= 0).all() and (known > merges[:, 1:].T).all(), "the phrases are damaged.")
        return cls(int(size[0]), merges)

    def parse(self, sentences: Iterable[np.ndarray]) -> Text:
        """Makes the merges in the order in which they were learned. A sentence holds an acton for each frame."""
        text, (rounds, firsts, seconds) = Text.of(sentences, self.size), self.merges.T
        keys = pair_keys(firsts, seconds)
        for _, start, count in zip(*np.unique(rounds, return_index=True, return_counts=True), strict=True):
            text = text.merged(keys[start : start + count], self.size + start)
        return text

    def segments(self, transcript: Transcript) -> pd.DataFrame:
        return self.table([transcript])

    def table(self, transcripts: Iterable[Transcript]) -> pd.DataFrame:
        """A row per phrase instance. `actons` are those that it covers, any stray included, with spaces between."""
        tracks = [(one, person, frames) for one in transcripts for person, frames in enumerate(one.actons)]
        sentences = [frames for *_, frames in tracks]
        words, text = Text.of(sentences, self.size), self.parse(sentences)
        rows = np.flatnonzero(text.tokens != NO_ACTON)
        offsets = np.cumsum([0, *(len(sentence) + 1 for sentence in sentences)])
        track = np.searchsorted(offsets, text.starts[rows], "right") - 1
        starts, ends = text.starts[rows] - offsets[track], text.starts[rows + 1] - offsets[track]
        names = np.array([one.name for one, *_ in tracks], object)[track]
        fps = np.array([one.fps for one, *_ in tracks])[track]
        people = np.array([one.first_person + person for one, person, _ in tracks], int)[track]
        written, places = list(map(str, words.tokens.tolist())), np.searchsorted(words.starts, text.starts).tolist()
        actons = np.array([" ".join(written[places[row] : places[row + 1]]) for row in rows.tolist()], object)
        columns = names, starts, ends, text.tokens[rows], actons, (starts / fps).round(4), (ends / fps).round(4), people
        return pd.DataFrame(dict(zip(COLUMNS, columns, strict=True)))


def learn_phrases(sentences: Sequence[np.ndarray], size: int, rate: float = 30.0) -> Phrasebook:
    """A sentence is one stretch's acton per frame, of `size` actons. Pass `rate`, the sentences' frames per second."""
    text = Text.of(sentences, size)
    durations = np.diff(text.starts)[text.tokens[:-1] != NO_ACTON]
    most_frames = max(MOST_SECONDS * rate, MOST_MEAN_ACTONS * durations.sum() / max(len(durations), 1))
    spellings: list[tuple[int, ...]] = [(acton,) for acton in range(size)]
    merges: list[tuple[int, int, int]] = []
    for turn in range(MOST_ROUNDS):
        pairs = sorted(_best_pairs(text, spellings, most_frames))
        if not pairs:
            break
        text = text.merged(pair_keys(*np.array(pairs, np.int64).T), len(spellings))
        spellings += [spellings[first] + spellings[second] for first, second in pairs]
        merges += [(turn, *pair) for pair in pairs]
    return Phrasebook(size, np.array(merges, np.int64).reshape(-1, 3))


def bits_saved(pairs: np.ndarray, firsts: np.ndarray, seconds: np.ndarray, total: int) -> np.ndarray:
    """How much shorter a text of `total` tokens gets under its own frequencies, from counts of a pair and its parts."""

    def weighted(counts: np.ndarray | int) -> np.ndarray:
        return counts * np.log2(np.maximum(counts, 1))

    def lost(counts: np.ndarray | int) -> np.ndarray:
        return weighted(counts) - weighted(counts - pairs)

    return lost(total) - lost(firsts) - lost(seconds) + weighted(pairs)


def _best_pairs(text: Text, spellings: Sequence[tuple[int, ...]], most_frames: float) -> list[tuple[int, int]]:
    found, left, right = text.pairs()
    if not len(found):
        return []
    keys, which, counts = np.unique(found, return_inverse=True, return_counts=True)
    firsts, seconds = np.divmod(keys, 1 << KEY_BITS)
    strays, frames = (
        np.bincount(which, right - left - 1),
        np.bincount(which, text.starts[right + 1] - text.starts[left]),
    )
    uses = np.bincount(text.tokens[text.tokens != NO_ACTON])
    entry_bits = 2 * np.log2(len(spellings)) + np.log2(uses.sum()) / 2  # its two parts, and its frequency
    gains = bits_saved(counts, uses[firsts], uses[seconds], int(uses.sum())) - STRAY_BITS * strays - entry_bits
    worthwhile = np.flatnonzero((gains > 0) & (strays < counts) & (frames <= most_frames * counts))
    queue = worthwhile[np.argsort(-gains[worthwhile], kind="stable")]
    chosen: list[tuple[int, int]] = []
    wanted: set[int] = set()
    for first, second in zip(firsts[queue].tolist(), seconds[queue].tolist(), strict=True):
        # No acton comes twice in a phrase, so none holds a repeat, or a repeat and a half.
        if set(spellings[first]).isdisjoint(spellings[second]):
            if first not in wanted and second not in wanted:
                chosen.append((first, second))
            wanted |= {first, second}
    return chosen
