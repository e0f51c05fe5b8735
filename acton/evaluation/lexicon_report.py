"""What a lexicon does on a corpus, without labels: use, durations, sharing and stability."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from acton.arguments import checks_arguments, checks_methods
from acton.corpora.corpus import Corpus
from acton.corpora.loading import load_corpus
from acton.corpora.reading import OnProgress
from acton.corpora.resolver import Motion
from acton.errors import ActonError
from acton.evaluation.reclustering import reclustered
from acton.lexicon.summary import QUARTILES, acton_table, with_take_facts
from acton.lexicon.transcript import NO_ACTON, Transcript, segment_table
from acton.metrics.information import entropy
from acton.metrics.stability import adjusted_mutual_information, matched_overlaps
from acton.settings import require
from acton.tokenizer import Tokenizer

COLUMNS = ("acton", "share", "instances", *QUARTILES, "performers", "recordings", "stability")
OTHER_SEEDS = 2
GREATEST_SHARE = 0.9
"""Of the frames. With more in one acton, a lexicon has collapsed."""
LEAST_IN_USE = 0.1
"""Of the actons. With fewer, a lexicon has collapsed, if the data has a second of motion for each of its K."""


@checks_methods(made_by="acton.report_lexicon")
@dataclass(frozen=True, eq=False)
class LexiconReport:
    actons: pd.DataFrame
    """COLUMNS, with a row for each of the K. What is not known, or has no meaning for an unused acton, is NA."""
    recordings: int
    performers: int
    """0 if the corpus does not say who is moving."""
    seconds: tuple[float, ...]
    """The quartiles of all instances' durations."""
    agreement: float | None
    """Adjusted mutual information with the other lexicons, as a mean; None if there are none."""
    compared_with: str
    """What the other lexicons are, or why there are none."""

    def summary(self) -> str:
        """Sums up use, durations, sharing and stability.

        Returns:
            Plain sentences, one on each line.

        Example:
            >>> print(acton.report_lexicon(tokenizer, corpus[:4], k=10).summary())
            Use: ... of 10 actons, ...
        """
        used = self.actons[self.actons["instances"] > 0]
        shares, (first, median, third) = used["share"].to_numpy(), self.seconds
        lines = [
            f"Use: {len(used)} of {len(self.actons)} actons, as varied as {2 ** entropy(shares):.0f} used evenly;"
            f" the commonest has {shares.max():.1%} of the frames.",
            f"Duration: median {median:.2f} s, quartiles {first:.2f} to {third:.2f} s,"
            f" over {used['instances'].sum()} instances.",
            f"Recordings: the median acton is in {used['recordings'].median():g} of {self.recordings}.",
            f"Performers: the median acton is shared by {used['performers'].median():g} of {self.performers};"
            f" actons of only one: {(used['performers'] == 1).sum()}."
            if self.performers
            else "Performers: not known; a `subject` column in index.csv names them.",
            f"Stability: AMI {self.agreement:.2f}, median overlap {used['stability'].median():.2f},"
            f" against {self.compared_with}."
            if self.agreement is not None
            else f"Stability: not known; {self.compared_with}",
        ]
        return "\n".join(lines)

    def __repr__(self) -> str:
        used = np.count_nonzero(self.actons["instances"])
        return f"LexiconReport({used} of {len(self.actons)} actons in use, {self.recordings} recordings)"


@checks_arguments
def report_lexicon(
    tokenizer: Tokenizer,
    corpus: Motion,
    k: int | None = None,
    against: Sequence[Tokenizer] = (),
    on_progress: OnProgress | None = None,
    *,
    fps: float | None = None,
    layout: str | None = None,
    **hints: Any,
) -> LexiconReport:
    """Checks a lexicon without labels: how its actons are used, how long they last, and how stable they are.

    Args:
        tokenizer: The model to check.
        corpus: Any motion. Every person of every recording counts, whatever its split.
        k: The size of the lexicon. None takes the one nearest 100.
        against: Other tokenizers to measure stability against. Without any, `corpus` is clustered with other seeds.
        on_progress: Is called with the lexicons done and their total.
        fps: Frames per second, for arrays and for files that state none.
        layout: The order of their joints, such as "coco17".
        **hints: The other hints of `acton.load`.

    Returns:
        A report, with a row for each acton in `actons`, and a `summary()`.

    Raises:
        ActonError: The lexicon has collapsed on this motion, or a tokenizer has no lexicon of that size.

    Example:
        >>> acton.report_lexicon(tokenizer, corpus[:4], k=10).actons.columns.tolist()[:3]
        ['acton', 'share', 'instances']
    """
    size = tokenizer.choose_size(k)
    for other in against:
        other.choose_size(size)
    corpus = load_corpus(corpus, fps=fps, layout=layout, **hints)
    on_progress = on_progress or (lambda done, total: None)
    passes = 1 + (len(against) or OTHER_SEEDS)
    transcripts = _transcripts(tokenizer, corpus, size)
    frames, instances = _end_to_end(transcripts), with_take_facts(segment_table(transcripts), corpus)
    require(len(instances), f"{corpus.name}: no frame has a whole body.")
    table = acton_table(instances, size)
    table["performers"] = table["performers"].astype("Int64") + (pd.NA if instances["subject"].isna().all() else 0)
    _refuse_collapse(table, instances["seconds"].sum(), corpus.name)
    on_progress(1, passes)

    others, compared_with = _other_lexicons(tokenizer, corpus, size, against)
    overlaps, agreements = [], []
    for done, other in enumerate(others, 2):
        theirs = _end_to_end(_transcripts(other, corpus, size))
        both = (frames != NO_ACTON) & (theirs != NO_ACTON)
        require(both.any(), f"{corpus.name}: no frame has all the joints that both tokenizers need.")
        overlaps.append(matched_overlaps(frames[both], theirs[both], size))
        agreements.append(adjusted_mutual_information(frames[both], theirs[both]))
        on_progress(done, passes)
    table["stability"] = np.where(table["instances"] > 0, np.mean(overlaps, 0) if others else np.nan, np.nan)
    return LexiconReport(
        table.reset_index()[list(COLUMNS)],
        instances["name"].nunique(),
        instances["subject"].nunique(),
        tuple(instances["seconds"].quantile(list(QUARTILES.values()))),
        float(np.mean(agreements)) if others else None,
        compared_with,
    )


def _transcripts(tokenizer: Tokenizer, corpus: Corpus, size: int) -> list[Transcript]:
    return [tokenizer.transcribe(take.recording, [size])[size] for take in corpus]


def _end_to_end(transcripts: Sequence[Transcript]) -> np.ndarray:
    return np.concatenate([transcript.actons.ravel() for transcript in transcripts])


def _refuse_collapse(table: pd.DataFrame, seconds: float, source: str) -> None:
    collapsed = f"{source}: the lexicon has collapsed on these {seconds:.1f} s of motion"
    share, used, size = table["share"], np.count_nonzero(table["instances"]), len(table)
    require(share.max() <= GREATEST_SHARE, f"{collapsed}: acton {share.idxmax()} has {share.max():.0%} of the frames.")
    require(used >= LEAST_IN_USE * size or seconds < size, f"{collapsed}: only {used} of its {size} actons occur.")


def _other_lexicons(
    tokenizer: Tokenizer, corpus: Corpus, size: int, against: Sequence[Tokenizer]
) -> tuple[Sequence[Tokenizer], str]:
    if against:
        return against, ", ".join(f"{other.recipe.method} fitted with seed {other.recipe.seed}" for other in against)
    seeds = [(tokenizer.recipe.seed + offset) % 2**31 for offset in range(1, OTHER_SEEDS + 1)]
    try:
        others = [reclustered(tokenizer, [take.recording for take in corpus], size, seed) for seed in seeds]
    except ActonError:  # the encoder has already run on it, so only the clustering can have failed
        return (), f"this data has too few different frames to cluster into {size} actons."
    return others, f"the same encoder, re-clustered on this data with seeds {' and '.join(map(str, seeds))}"
