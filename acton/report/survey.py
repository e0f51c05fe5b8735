"""What a lexicon finds in a corpus: the tables that the page and the figures draw."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from acton.corpora.corpus import Corpus
from acton.lexicon.summary import acton_table, transition_counts, with_take_facts
from acton.lexicon.transcript import Transcript, segment_table
from acton.motion.parts import WHOLE_BODY
from acton.notices import gathered
from acton.settings import require
from acton.tokenizer import Tokenizer

EXAMPLES = 4
MOST_BINS = 30


class Histogram(NamedTuple):
    counts: list[int]
    width: float
    """Of each bin. The first starts at zero."""
    open_ended: bool
    """The last bin also holds all greater values."""
    median: float


@dataclass(frozen=True, eq=False)
class Survey:
    tokenizer: Tokenizer
    corpus: Corpus
    size: int
    segments: pd.DataFrame
    """The tokenizer's columns, with `seconds`, `take` (a place in the corpus) and `track` (a row of `tracks`)."""
    tracks: pd.DataFrame
    """A row for each person of each recording who has a segment: `take`, and `body`, their place in its positions."""
    phrases: pd.DataFrame | None
    """As `segments`, at the level of phrases; None for a tokenizer that was saved without them."""
    parts: Mapping[str, pd.DataFrame]
    """As `segments`, for each body part's channel."""

    @classmethod
    @gathered()
    def of(
        cls,
        tokenizer: Tokenizer,
        corpus: Corpus,
        k: int | None = None,
        on_progress: Callable[[int, int], None] = lambda done, total: None,
    ) -> Survey:
        size = tokenizer.choose_size(k)
        transcripts: dict[str, list[Transcript]] = {channel: [] for channel in tokenizer.channels}
        for done, take in enumerate(corpus, 1):
            for channel, its_own in transcripts.items():
                its_own.append(tokenizer.transcribe(take.recording, [size], channel)[size])
            on_progress(done, len(corpus))
        whole, book = transcripts.pop(WHOLE_BODY), tokenizer.lexicons[size].phrases
        segments = segment_table(whole)
        require(len(segments), f"{corpus.name}: no frame has a whole body.")
        segments = _placed(segments, corpus)
        tracks = segments.groupby("track")[["take", "body"]].first()
        phrases = None if book is None else _placed(book.table(whole), corpus)
        parts = {channel: _placed(segment_table(its_own), corpus) for channel, its_own in transcripts.items()}
        return cls(tokenizer, corpus, size, segments, tracks, phrases, parts)

    def fact(self, name: str) -> pd.Series:
        """Each segment's subject, group or label; NA where it is not known."""
        return self.segments["take"].map({place: getattr(t, name) or None for place, t in enumerate(self.corpus)})

    @cached_property
    def actons(self) -> pd.DataFrame:
        """A row for each of the K, all zeros for one that does not occur."""
        table = acton_table(self.segments, self.size).rename(columns={"seconds_median": "seconds"})
        return table[["instances", "share", "seconds", "performers", "recordings"]].fillna(0)

    @cached_property
    def histograms(self) -> dict[str, Histogram]:
        frame = 1 / min(self.tokenizer.encoder.body.rate, *(take.recording.fps for take in self.corpus))
        return {
            "durations": histogram(self.segments["seconds"].to_numpy(), frame),
            "instances": histogram(self.actons["instances"].to_numpy(), 1),
        }

    @cached_property
    def examples(self) -> pd.DataFrame:
        """Up to four segments of each acton: of different performers, then of different recordings, where it can.

        Within that, those of at least the median duration come first, nearest the centroid first.
        """
        brief = self.segments["seconds"] < self.segments["acton"].map(self.actons["seconds"])
        ranked = self.segments.assign(brief=brief, subject=self.fact("subject").fillna(""))
        ranked = ranked.sort_values(["brief", "distance"], kind="stable")
        for turn, owner in (("track_turn", "track"), ("subject_turn", "subject")):
            ranked[turn] = ranked.groupby(["acton", owner]).cumcount()
            ranked = ranked.sort_values(turn, kind="stable")
        return ranked.groupby("acton").head(EXAMPLES).sort_values("acton", kind="stable")

    @cached_property
    def transitions(self) -> pd.DataFrame:
        """source, target and count, commonest first."""
        counts = transition_counts(self.segments, self.size)
        source, target = counts.nonzero()
        pairs = pd.DataFrame({"source": source, "target": target, "count": counts[source, target]})
        return pairs.sort_values("count", ascending=False, kind="stable", ignore_index=True)


def _placed(segments: pd.DataFrame, corpus: Corpus) -> pd.DataFrame:
    places = segments["name"].map({take.name: place for place, take in enumerate(corpus)}).to_numpy(int)
    first = np.array([take.recording.source.first_person for take in corpus])[places]
    segments = with_take_facts(segments, corpus).assign(take=places, body=segments["person"] - first)
    return segments.assign(track=segments.groupby(["take", "body"]).ngroup())


def histogram(values: np.ndarray, unit: float) -> Histogram:
    """Bins are whole numbers of `unit` wide: otherwise values that are multiples of it would fill them unevenly."""
    units = np.round(values / unit)
    top = np.quantile(units, 0.99, method="higher")
    width = np.ceil((top + 1) / MOST_BINS)
    bins, last = units // width, top // width
    counts = np.bincount(np.minimum(bins, last).astype(int))
    return Histogram(counts.tolist(), float(width * unit), bool(bins.max() > last), float(np.median(values)))
