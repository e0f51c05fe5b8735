"""Detecting in a corpus: learn from its labelled training recordings, and look in the rest."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from acton.arguments import checks_arguments
from acton.corpora.corpus import Corpus, Take
from acton.corpora.loading import load_corpus
from acton.corpora.reading import OnProgress
from acton.corpora.resolver import Motion
from acton.metrics.average_precision import mean_average_precision
from acton.settings import require
from acton.tasks.detection.detector import Detector, DetectorSettings, Tokenized, detection_table, true_spans
from acton.tasks.detection.tuning import tune
from acton.tasks.labels import ADD_SEGMENTS, IOUS, classes_of
from acton.tokenizer import Tokenizer

KINDS = ("votes", "soft")
COLUMNS = ("name", "start", "end", "label", "score")


@dataclass(frozen=True)
class Detections:
    table: pd.DataFrame
    """COLUMNS, in frames of the source file, end excluded."""
    settings: DetectorSettings
    validation: float | None
    """What the settings were chosen by; None if there was only one labelled recording."""
    scores: dict[str, float]
    """map_a_50, official_map_v_30 and so on, over the searched recordings that have labels of their own."""

    def __repr__(self) -> str:
        return f"Detections({len(self.table)} actions in {self.table['name'].nunique()} recordings)"


def divide(corpus: Corpus) -> tuple[list[Take], list[Take]]:
    """The recordings to learn from, and those to search."""
    labelled = [take for take in corpus.training_takes() if take.intervals]
    require(labelled, f"{corpus.name}: no training recording has labelled actions; {ADD_SEGMENTS}.")
    learned = set(labelled)
    rest = [take for take in corpus if take not in learned]
    require(
        rest,
        f"{corpus.name}: every recording is labelled, so none is left to search;"
        " add recordings, or a split column to index.csv that marks some as test.",
    )
    return labelled, rest


@checks_arguments
def detect_actions(
    tokenizer: Tokenizer,
    corpus: Motion,
    kind: str = "soft",
    k: int | None = None,
    on_progress: OnProgress | None = None,
    *,
    fps: float | None = None,
    layout: str | None = None,
    **hints: Any,
) -> Detections:
    """Learns actions from the labelled training recordings, and finds them in the rest, by their actons alone.

    Args:
        tokenizer: The model whose actons are used.
        corpus: Motion of which some has labelled segments: a folder with a segments.csv, or
            `load_corpus(..., segments=table)`.
        kind: The detector: "soft", or "votes" for the paper's.
        k: The size of the lexicon. None chooses among them on the labelled recordings.
        on_progress: Is called with the recordings done and their total.
        fps: Frames per second, for arrays and for files that state none.
        layout: The order of their joints, such as "coco17".
        **hints: The other hints of `acton.load`.

    Returns:
        Detections. Their `table` has name, start, end, label and score, in frames with the end excluded. Their
        `scores` are mean average precisions, where the searched recordings have labels too.

    Raises:
        ActonError: No training recording is labelled, or none is left to search.

    Example:
        >>> acton.detect_actions(tokenizer, corpus[[0, 4, 12]], k=10).table.columns.tolist()
        ['name', 'start', 'end', 'label', 'score']
    """
    require(kind in KINDS, f"detector={kind}: expected {' or '.join(KINDS)}.")
    corpus = load_corpus(corpus, fps=fps, layout=layout, **hints)
    labelled, rest = divide(corpus)
    sizes, tokenized = sorted(tokenizer.sizes) if k is None else [tokenizer.choose_size(k)], []
    for one in tokenizer.each(lambda take: Tokenized.of(take, tokenizer, sizes), labelled + rest):
        tokenized.append(one)
        if on_progress:
            on_progress(len(tokenized), len(corpus))
    return learn_and_detect(tokenized[: len(labelled)], tokenized[len(labelled) :], kind)


def learn_and_detect(labelled: Sequence[Tokenized], searched: Sequence[Tokenized], kind: str) -> Detections:
    """The searched recordings' own labels are read only to score the result."""
    settings, validation = tune(labelled, kind == "soft")
    classes = classes_of(one.take for one in labelled)
    found = Detector(labelled, classes).detect(searched, settings)
    truth = true_spans(searched, list(dict.fromkeys(classes + classes_of(one.take for one in searched))))
    checkable = found.at(pd.Series(found.recording).isin(truth.recording).to_numpy())
    scores = {
        f"{'official_' * official}map_{letter}_{round(100 * iou)}": mean_average_precision(
            checkable, truth, iou, official, over
        )
        for official in (False, True)
        for letter, over in (("a", "label"), ("v", "recording"))
        for iou in (IOUS if len(truth.start) else ())
    }
    return Detections(detection_table(found, searched, classes), settings, validation, scores)
