"""What a lexicon does on a corpus, without labels: use, durations, sharing and stability."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from acton.arguments import checks_arguments, checks_methods
from acton.corpora.corpus import Corpus, Take
from acton.corpora.loading import load_corpus
from acton.corpora.reading import OnProgress
from acton.corpora.resolver import Motion
from acton.errors import ActonError
from acton.lexicon.building import build_lexicons, decoded_runs
from acton.lexicon.sampling import FeatureSample
from acton.lexicon.summary import QUARTILES, acton_table, with_take_facts
from acton.lexicon.transcript import NO_ACTON, Transcript, segment_table
from acton.metrics.information import entropy
from acton.metrics.stability import adjusted_mutual_information, matched_overlaps
from acton.parallel import in_threads
from acton.settings import require
from acton.tokenizer import Tokenizer

COLUMNS = ("acton", "share", "instances", *QUARTILES, "performers", "recordings", "stability")
OTHER_SEEDS = 2
LEAST_SAMPLED_FRAMES, SAMPLED_FRAMES_PER_ACTON = 200_000, 2000
"""Of a larger corpus, recordings with about so many frames are clustered again."""
GREATEST_SHARE = 0.9
"""Of the frames. With more in one acton, a lexicon has collapsed."""
LEAST_IN_USE = 0.1
"""Of the actons. With fewer, a lexicon has collapsed, if the data has a second of motion for each of its K."""
type Pair = tuple[np.ndarray, np.ndarray]
"""The same frames' actons in two lexicons."""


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
    transcripts, sample = _transcripts(tokenizer, corpus, size, sampling=not against)
    instances = with_take_facts(segment_table(transcripts), corpus)
    require(len(instances), f"{corpus.name}: no frame has a whole body.")
    table = acton_table(instances, size)
    table["performers"] = table["performers"].astype("Int64") + (pd.NA if instances["subject"].isna().all() else 0)
    _refuse_collapse(table, instances["seconds"].sum(), corpus.name)
    on_progress(1, passes)

    pairs: Iterable[Pair]
    if against:
        pairs = (_shared_frames(transcripts, _transcripts(other, corpus, size)[0], corpus.name) for other in against)
        compared_with = ", ".join(f"{other.recipe.method} fitted with seed {other.recipe.seed}" for other in against)
    else:
        pairs, compared_with = _clustered_again(tokenizer, size, sample)
    overlaps, agreements = [], []
    for done, (ours, theirs) in enumerate(pairs, 2):
        overlaps.append(np.where(np.bincount(ours, minlength=size), matched_overlaps(ours, theirs, size), np.nan))
        agreements.append(adjusted_mutual_information(ours, theirs))
        on_progress(done, passes)
    table["stability"] = np.where(table["instances"] > 0, np.mean(overlaps, 0) if overlaps else np.nan, np.nan)
    return LexiconReport(
        table.reset_index()[list(COLUMNS)],
        instances["name"].nunique(),
        instances["subject"].nunique(),
        tuple(instances["seconds"].quantile(list(QUARTILES.values()))),
        float(np.mean(agreements)) if agreements else None,
        compared_with,
    )


def _transcripts(
    tokenizer: Tokenizer, corpus: Corpus, size: int, sampling: bool = False
) -> tuple[list[Transcript], FeatureSample]:
    """With the features of some recordings, which are chosen by their motion and not by their names or order."""
    most = min(max(LEAST_SAMPLED_FRAMES, SAMPLED_FRAMES_PER_ACTON * size), tokenizer.recipe.lexicon.most_frames)
    takes, rate = sorted(corpus, key=lambda take: take.recording.fingerprint), tokenizer.encoder.body.rate
    totals = np.cumsum([one.people * (int(one.frames * rate / one.fps) + 1) for one in (t.recording for t in takes)])
    count = min(int(np.searchsorted(totals, most)) + 1, len(takes))
    chosen, sample = set(takes[: count * sampling]), FeatureSample(int(totals[count - 1]), count, most, 0)

    def transcribed(take: Take) -> tuple[Transcript, list[np.ndarray]]:
        pieces: list[np.ndarray] = []
        keep = pieces if take in chosen else None
        return tokenizer.transcribe(take.recording, [size], keep=keep, rated=False)[size], pieces

    by_take = {}
    for take, (transcript, pieces) in zip(takes, tokenizer.each(transcribed, takes), strict=True):
        by_take[take] = transcript
        for piece in pieces:
            sample.add(piece)
    return [by_take[take] for take in corpus], sample


def _shared_frames(ours: Sequence[Transcript], theirs: Sequence[Transcript], source: str) -> Pair:
    first, second = (np.concatenate([one.actons.ravel() for one in each]) for each in (ours, theirs))
    both = (first != NO_ACTON) & (second != NO_ACTON)
    require(both.any(), f"{source}: no frame has all the joints that both tokenizers need.")
    return first[both], second[both]


def _refuse_collapse(table: pd.DataFrame, seconds: float, source: str) -> None:
    collapsed = f"{source}: the lexicon has collapsed on these {seconds:.1f} s of motion"
    share, used, size = table["share"], np.count_nonzero(table["instances"]), len(table)
    require(share.max() <= GREATEST_SHARE, f"{collapsed}: acton {share.idxmax()} has {share.max():.0%} of the frames.")
    require(used >= LEAST_IN_USE * size or seconds < size, f"{collapsed}: only {used} of its {size} actons occur.")


def _clustered_again(tokenizer: Tokenizer, size: int, sample: FeatureSample) -> tuple[list[Pair], str]:
    """With other seeds, for actons that last as long as the lexicon's own."""
    own, recipe, rate = tokenizer.lexicons[size], tokenizer.recipe, tokenizer.encoder.body.rate
    seeds = [(recipe.seed + offset) % 2**31 for offset in range(1, OTHER_SEEDS + 1)]
    config, features, breaks = replace(recipe.lexicon, sizes=[size]), sample.features, sample.breaks

    def actons_with(seed: int) -> np.ndarray:
        other = build_lexicons(features, config, rate, seed, "cpu", breaks, natural_seconds=own.seconds or 0.0)[size]
        return decoded_runs(features, breaks, replace(other, lag=own.lag))

    try:
        others = list(in_threads(actons_with, seeds))
    except ActonError:
        return [], f"this data has too few different frames to cluster into {size} actons."
    ours, words = decoded_runs(features, breaks, own), " and ".join(map(str, seeds))
    return [(ours, theirs) for theirs in others], f"the same encoder, re-clustered on this data with seeds {words}"
