"""Tagging as a sweep scores it: held-out takes are labelled from a few training takes, and their copies are sought."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.random import Generator

from acton.corpora.corpus import Take
from acton.corpora.holdout import SPLIT_SEED
from acton.evaluation.faults import with_fault
from acton.motion.body import resampled
from acton.motion.geometry import turned
from acton.motion.limbs import mirrored
from acton.motion.proportions import core_body
from acton.motion.recording import Recording
from acton.motion.skeleton import CORE
from acton.notices import silenced
from acton.settings import require
from acton.tasks.tagging.catalogue import classified, tags_of
from acton.tasks.tagging.space import Space
from acton.tasks.tagging.summary import Summary, summarise
from acton.tokenizer import Tokenizer

MOST_COPIED = 200
SCORE_BINS = 5


@dataclass(kw_only=True)
class TaggingConfig:
    examples: int = 3
    """The number of labelled examples of each class."""
    draws: int = 10
    """The number of random choices of those examples."""
    example_data: str | None = None
    """Another corpus with the same labels, whose train split gives the examples."""

    def __post_init__(self) -> None:
        require(self.examples >= 1 and self.draws >= 1, "tagging.examples and tagging.draws must be 1 or more.")


def taggable_takes(source: str, offered: Sequence[Take], held_out: Sequence[Take]) -> tuple[list[Take], list[Take]]:
    """Those of each that have a label, which for a held-out take must be one that is offered."""
    labelled = [take for take in offered if take.label]
    labels = {take.label for take in labelled}
    scored = [take for take in held_out if take.label in labels]
    require(
        scored and len(labels) > 1,
        f"{source}: tagging needs two or more labels in index.csv that occur in training, and a held-out recording"
        " with one of them.",
    )
    return labelled, scored


def score_tagging(
    tokenizer: Tokenizer, offered: Sequence[Take], scored: Sequence[Take], config: TaggingConfig
) -> tuple[dict[str, float], pd.DataFrame]:
    """The scores, and a row for each draw and scored take. The takes are those of `taggable_takes`."""
    takes, size, rng = [*offered, *scored], tokenizer.choose_size(None), np.random.default_rng(SPLIT_SEED)
    summaries = [summarise(tokenizer, take.recording, size) for take in takes]
    means = np.concatenate([tokenizer.embed(take.recording) for take in takes])
    names, classes = np.unique(np.array([take.label for take in takes], object), return_inverse=True)
    asked, tables = np.arange(len(offered), len(takes)), []
    for draw in range(config.draws):
        pools = (np.flatnonzero(classes[: len(offered)] == each) for each in range(len(names)))
        examples = np.concatenate([rng.permutation(pool)[: config.examples] for pool in pools])
        space = Space.of([summaries[place] for place in (*examples, *asked)])
        tags = classified(space, np.append(classes[examples], np.full(len(asked), -1)), names)
        columns = {"draw": draw, "name": [take.name for take in scored], "truth": names[classes[asked]]}
        columns |= {column: values[len(examples) :] for column, values in tags.items()}
        columns["baseline"] = names[_regressed(means[examples], classes[examples], means[asked])]
        tables.append(pd.DataFrame(columns))
    table = pd.concat(tables, ignore_index=True)
    scores = {
        "tag_accuracy": float((table["label"] == table["truth"]).mean()),
        "tag_baseline_accuracy": float((table["baseline"] == table["truth"]).mean()),
        "tag_score_gap": calibration_gap(table["score"].to_numpy(), (table["nearest"] == table["truth"]).to_numpy()),
    }
    return scores | _score_copies(tokenizer, scored, summaries[len(offered) :], rng), table


def calibration_gap(scores: np.ndarray, is_right: np.ndarray) -> float:
    """The expected calibration error: how far mean scores are from accuracy, in bins of equal width."""
    bins = np.minimum((scores * SCORE_BINS).astype(int), SCORE_BINS - 1)
    return float(np.abs(np.bincount(bins, scores - is_right)).sum() / len(scores))


def _regressed(examples: np.ndarray, classes: np.ndarray, asked: np.ndarray) -> np.ndarray:
    from sklearn.linear_model import LogisticRegression

    centre = examples.mean(0)
    scale = 10 / np.linalg.norm(examples - centre, axis=1).mean()
    model = LogisticRegression(max_iter=1000).fit((examples - centre) * scale, classes)
    return np.asarray(model.predict((asked - centre) * scale))


def _score_copies(
    tokenizer: Tokenizer, takes: Sequence[Take], summaries: Sequence[Summary], rng: Generator
) -> dict[str, float]:
    scores = {"tag_false_copies": float((tags_of(summaries, {}).table["duplicate_of"] != "").mean())}
    copied, size = rng.permutation(len(takes))[:MOST_COPIED], tokenizer.choose_size(None)
    for kind, copy_of in COPIES.items():
        with silenced():
            copies = [summarise(tokenizer, copy_of(takes[place].recording, rng), size) for place in copied]
        library = [replace(each, name=str(place)) for place, each in enumerate([*summaries, *copies])]
        table = tags_of(library, {}).table
        families = table["duplicate_of"].where(table["duplicate_of"] != "", table["name"]).to_numpy()
        scores[f"tag_found_{kind}"] = float(np.mean(families[len(takes) :] == families[copied]))
    return scores | {"tag_found": min(scores[f"tag_found_{kind}"] for kind in COPIES)}


def _trimmed(recording: Recording, rng: Generator) -> Recording:
    """To between 40 and 90% of its length."""
    length = max(round(recording.frames * rng.uniform(0.4, 0.9)), 1)
    start = int(rng.integers(recording.frames - length + 1))
    return recording.between(start, start + length)


def _turned(recording: Recording, rng: Generator) -> Recording:
    return replace(recording, positions=turned(recording.positions, np.array(rng.uniform(0.5, 5.8), np.float32)))


def _retimed(recording: Recording, rng: Generator) -> Recording:
    """Quicker or slower, by a factor of 1.1 to 1.6."""
    step = rng.uniform(1.1, 1.6) ** rng.choice([-1, 1])
    return replace(recording, positions=np.stack([resampled(track, step) for track in recording.positions]), cuts=())


def _mirrored(recording: Recording, rng: Generator) -> Recording:
    tracks = [mirrored(core_body(track, recording.skeleton)) for track in recording.positions]
    return replace(recording, positions=np.stack(tracks), skeleton=CORE)


COPIES: dict[str, Callable[[Recording, Generator], Recording]] = {
    "trimmed": _trimmed,
    "turned": _turned,
    "retimed": _retimed,
    "mirrored": _mirrored,
    "rig": lambda recording, rng: with_fault(recording, "rig", rng),
}
