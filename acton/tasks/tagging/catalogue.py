"""Tagging, as a user calls it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from acton.arguments import checks_arguments, checks_methods
from acton.corpora.facts import Facts, facts_by_name
from acton.corpora.inputs import Inputs
from acton.corpora.resolver import Motion, resolve
from acton.notices import gathered
from acton.parallel import one_blas_thread
from acton.settings import require
from acton.tasks.tagging.classes import UNLIKE, classes_of
from acton.tasks.tagging.classifier import Classifier
from acton.tasks.tagging.duplicates import Copy, find_copies
from acton.tasks.tagging.grouping import group_takes
from acton.tasks.tagging.space import Space
from acton.tasks.tagging.summary import Summary, summarise
from acton.tokenizer import Tokenizer

COLUMNS = ("name", "label", "score", "nearest", "seconds", "actons", "unusual", "duplicate_of", "changes", "labelled")
MOST_TAKES, MOST_EXAMPLES = 20_000, 5000
NEIGHBOURS, UNUSUAL_NEIGHBOURS, SUSPECTS = 12, 3, 2
SUGGESTED, DOUBTED = 5, 500


@checks_methods(made_by="acton.tag_takes")
@dataclass(frozen=True, eq=False)
class Tags:
    catalogue: pd.DataFrame
    """A row for every take, with COLUMNS."""
    classes: list[str]
    """Empty where no take had a label, and the takes were grouped."""
    next_to_label: list[str]
    """The takes whose labels would help most, best first."""

    @property
    def table(self) -> pd.DataFrame:
        """The catalogue's rows for the takes that had no label."""
        return self.catalogue[~self.catalogue["labelled"]].drop(columns="labelled").reset_index(drop=True)

    @property
    def checked(self) -> pd.DataFrame:
        """Its rows for the examples that have another of their class. `nearest` is what the others make of each."""
        return self.catalogue[self.catalogue["labelled"] & self.catalogue["score"].notna()]

    @property
    def accuracy(self) -> float | None:
        """Leave-one-out, over `checked`. None if that is empty, or if there is only one class."""
        checked = self.checked
        return float((checked["nearest"] == checked["label"]).mean()) if len(checked) and self.classes[1:] else None

    def __repr__(self) -> str:
        return f"Tags({len(self.table)} of {len(self.catalogue)} takes, {len(self.classes)} classes)"


@checks_arguments
@gathered()
def tag_takes(
    tokenizer: Tokenizer,
    motion: Motion,
    labels: Facts | None = None,
    *,
    groups: int | None = None,
    k: int | None = None,
    fps: float | None = None,
    layout: str | None = None,
    **hints: Any,
) -> Tags:
    """Labels every take from the few that have a label, or groups them if none has. It also finds duplicates.

    Args:
        tokenizer: The model whose features and actons describe a take.
        motion: The library, in any form, with its examples. It is read a few takes at a time.
        labels: A dict from some takes' names to their labels, or a list with a label or None for every take. They
            replace all the labels of an index.csv or a corpus.
        groups: How many groups to make where no take has a label. None chooses the number.
        k: The size of the lexicon whose actons are listed. None takes the one nearest 100.
        fps: Frames per second, for arrays and for files that state none.
        layout: The order of their joints, such as "coco17".
        **hints: The other hints of `acton.load`.

    Returns:
        Tags, whose `table` has a row for each take without a label: name, label, score, and the other columns of
        docs/tagging.md. Their `catalogue` has the examples too, `accuracy` is the examples' leave-one-out accuracy, and
        `next_to_label` names the takes whose labels would help most.

    Raises:
        ActonError: A recording can't be read or shows nobody, `labels` don't match the takes, `groups` is given beside
            labels, or there are over 20,000 takes or 5,000 examples.

    Example:
        >>> examples = {take.name: take.label for take in corpus.filter(subject="p00")}
        >>> tags = acton.tag_takes(tokenizer, corpus, examples)
        >>> tags
        Tags(12 of 16 takes, 4 classes)
        >>> tags.table["label"][0] == corpus[tags.table["name"][0]].label
        True
    """
    size, inputs = tokenizer.choose_size(k), resolve(motion, dict(hints, fps=fps, layout=layout))
    if inputs.errors:
        raise inputs.errors[0]
    given = checked_labels(inputs, labels, groups)
    summaries = tokenizer.each(partial(summarise, tokenizer, size=size), inputs.recordings())
    return tags_of(list(summaries), given, groups)


def checked_labels(inputs: Inputs, labels: Facts | None, groups: int | None) -> dict[str, str]:
    """By name. What can't be done is refused here, before any motion is read."""
    listed = {entry.name: entry.facts for entry in inputs.entries}
    facts = listed if labels is None else facts_by_name(inputs.names, label=labels)
    given = {name: own["label"] for name, own in facts.items() if own.get("label")}
    title, takes = inputs.title, len(facts)
    require(len(inputs), f"{title}: it has no recordings.")
    require(takes <= MOST_TAKES, f"{title}: it has {takes:,} takes, and at most {MOST_TAKES:,} are tagged at once.")
    require(
        len(given) <= MOST_EXAMPLES,
        f"{title}: {len(given):,} takes have a label, and tagging learns from at most {MOST_EXAMPLES:,}.",
    )
    if groups is not None:
        require(not given, f"{title}: groups are for takes without any labels, and {len(given):,} here have one.")
        require(1 <= groups <= takes, f"{title}: {takes:,} takes make from 1 to {takes:,} groups, not {groups}.")
    return given


def tags_of(summaries: Sequence[Summary], labels: Mapping[str, str], groups: int | None = None) -> Tags:
    with one_blas_thread:  # its matrices are small, and on a busy machine threads mostly wait for each other
        return _tags_of(summaries, labels, groups)


def _tags_of(summaries: Sequence[Summary], labels: Mapping[str, str], groups: int | None) -> Tags:
    names, space = np.array([each.name for each in summaries], object), Space.of(summaries)
    class_names, classes = classes_of([labels.get(name, "") for name in names])
    distances, places = space.neighbours(NEIGHBOURS)
    copies = find_copies([each.outline for each in summaries], places[..., :SUSPECTS], (classes >= 0).tolist())
    if class_names:
        tags = classified(space, classes, np.array(class_names, object))
        doubts = np.where(classes < 0, 1 - tags["score"], 0)
        doubts[list(copies)] = 0
        wanted = _most_telling(space, doubts)
    else:
        typical, scores = group_takes(space, groups)
        tags = {"label": names[typical], "score": scores, "nearest": names[typical]}
        leaders, sizes = np.unique(typical, return_counts=True)
        wanted = leaders[np.argsort(-sizes, kind="stable")].tolist()
    columns = tags | {
        "name": names,
        "seconds": [each.seconds for each in summaries],
        "actons": [" ".join(map(str, each.actons)) for each in summaries],
        "unusual": _unusualness(distances, places, copies),
        "duplicate_of": [names[copies[take].original] if take in copies else "" for take in range(len(names))],
        "changes": [" ".join(copies[take].changes) if take in copies else "" for take in range(len(names))],
        "labelled": classes >= 0,
    }
    catalogue = pd.DataFrame(columns, columns=COLUMNS).astype({"score": float})
    return Tags(catalogue.round({"score": 3, "seconds": 3, "unusual": 2}), class_names, names[wanted].tolist())


def classified(space: Space, classes: np.ndarray, names: np.ndarray) -> dict[str, np.ndarray]:
    """The columns label, score and nearest. `classes` has -1 for a take without a label."""
    is_example = classes >= 0
    classifier = Classifier.fit(space[is_example], classes[is_example])
    nearest, scores, is_unlike = classes.copy(), np.zeros(len(classes)), np.zeros(len(classes), bool)
    nearest[is_example], scores[is_example], _ = classifier.second_guess()
    if not is_example.all():
        nearest[~is_example], scores[~is_example], is_unlike[~is_example] = classifier.guess(space[~is_example])
    labels = np.where(is_unlike, UNLIKE, names[np.where(is_example, classes, nearest)])
    return {"label": labels, "score": scores, "nearest": np.where(np.isnan(scores), "", names[nearest])}


def _most_telling(space: Space, doubts: np.ndarray) -> list[int]:
    """One by one, the take that resembles the most doubt that is still left."""
    doubted = np.argsort(-doubts, kind="stable")[: min(DOUBTED, np.count_nonzero(doubts))]
    likeness, left, chosen = np.exp(-4 * space[doubted].distances(space[doubted]).min(0)), doubts[doubted], list[int]()
    for _ in range(min(SUGGESTED, len(doubted))):
        gains = left * (likeness @ left)
        gains[chosen] = -1
        chosen.append(int(gains.argmax()))
        left = left * (1 - likeness[chosen[-1]])
    return [int(take) for take in doubted[chosen]]


def _unusualness(distances: np.ndarray, places: np.ndarray, copies: Mapping[int, Copy]) -> np.ndarray:
    """How far each take is from the nearest few that are not its duplicates, as a multiple of the median."""
    families = np.array([copies[take].original if take in copies else take for take in range(len(places))])
    means = []
    for family, far, near in zip(families, distances, families[places], strict=True):
        order = np.argsort(far, axis=None)[::-1]
        by_family = dict(zip(near.ravel()[order].tolist(), far.ravel()[order].tolist(), strict=True))
        by_family.pop(family, None)
        few = sorted(by_family.values())[:UNUSUAL_NEIGHBOURS]
        means.append(sum(few) / len(few) if few else 0)
    return np.asarray((np.array(means) + 1e-3) / (np.median(means) + 1e-3))
