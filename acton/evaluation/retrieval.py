"""Search as a sweep scores it: pieces of held-out recordings look for their label among the training recordings."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from acton.corpora.corpus import Take
from acton.corpora.holdout import SPLIT_SEED
from acton.evaluation.protocols import Fold
from acton.motion.body import Body
from acton.settings import require
from acton.tasks.excerpts import SHORTEST_SECONDS, Excerpt
from acton.tasks.search.index import LONGEST_QUERY_SECONDS, SearchIndex
from acton.tokenizer import Tokenizer

RANKS = (1, 3, 10)


@dataclass(kw_only=True)
class RetrievalConfig:
    seconds: float = 2.0
    """The length of a query."""
    most_queries: int = 2000
    """Where there are more queries, this many are drawn."""

    def __post_init__(self) -> None:
        require(
            SHORTEST_SECONDS <= self.seconds < LONGEST_QUERY_SECONDS,
            f"retrieval.seconds must be at least {SHORTEST_SECONDS}, and under {LONGEST_QUERY_SECONDS}.",
        )
        require(self.most_queries >= 1, "retrieval.most_queries must be 1 or more.")


def askable_takes(source: str, fold: Fold, config: RetrievalConfig) -> list[Take]:
    labels = {take.label for take in fold.train} - {""}
    takes = [take for take in fold.test if take.label in labels and take.recording.frames >= _length(take, config)]
    require(
        takes,
        f"{source}: search is scored on held-out recordings of {config.seconds:g} s or more whose label in index.csv"
        " occurs in training, and there are none.",
    )
    return takes


def score_search(
    tokenizer: Tokenizer, source: str, fold: Fold, config: RetrievalConfig
) -> tuple[dict[str, float], pd.DataFrame]:
    """The scores, and a row per query with its best hit and the rank of the first right one, 0 if beyond the tenth."""
    takes = askable_takes(source, fold, config)
    queries = [(take, piece) for take in takes for piece in _pieces(take, tokenizer.encoder.body, config)]
    require(queries, f"{source}: no held-out body is tracked for {config.seconds:g} s without a break.")
    drawn = np.sort(np.random.default_rng(SPLIT_SEED).permutation(len(queries))[: config.most_queries])
    index = SearchIndex.build(tokenizer, (take.recording for take in fold.train))
    label_of, rows = {take.name: take.label for take in fold.train}, []
    for take, piece in (queries[number] for number in drawn):
        names = index.search(piece, max(RANKS))["name"].tolist()
        rank = next((rank for rank, name in enumerate(names, 1) if label_of[name] == take.label), 0)
        rows.append((take.name, piece.start, piece.end, take.label, names[0] if names else "", rank))
    table = pd.DataFrame(rows, columns=["name", "start", "end", "label", "best_hit", "rank"])
    scores = {f"search_top{rank}": float(table["rank"].between(1, rank).mean()) for rank in RANKS}
    return scores | {"search_queries": len(table)}, table


def _length(take: Take, config: RetrievalConfig) -> int:
    return max(round(config.seconds * take.recording.fps), 2)


def _pieces(take: Take, body: Body, config: RetrievalConfig) -> list[Excerpt]:
    recording, length = take.recording, _length(take, config)
    return [
        Excerpt(recording, start, start + length, recording.source.first_person + stretch.person)
        for stretch in body.stretches(recording)
        for start in range(stretch.start, stretch.end - length + 1, length)
    ]
