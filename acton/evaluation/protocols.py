"""How an experiment divides a corpus: what trains the encoder, what builds lexicons, and what is scored."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from acton.corpora.corpus import Corpus, Take
from acton.corpora.holdout import SPLIT_SEED, VALIDATION_FOLDS, drawn_by_group, held_out, knows_performers, parted
from acton.errors import ActonError
from acton.settings import require
from acton.tasks.labels import ADD_SEGMENTS

HELD_OUT_PER_GENRE = 20
GENRE_DANCES = (109, 28, 61)
"""The TAN paper's Table 7: advanced dances for training, validation and testing."""


@dataclass(frozen=True, eq=False)
class Fold:
    """Lexicons are built on `train` and scored on `test`. A protocol's scores are means over its folds."""

    name: str
    train: tuple[Take, ...]
    test: tuple[Take, ...]
    only: str = ""
    """The one metric that this fold is for, and which other folds then leave alone."""


@dataclass(frozen=True, eq=False)
class Split:
    encoder_takes: tuple[Take, ...]
    folds: tuple[Fold, ...]
    description: str

    def names(self) -> dict[str, object]:
        """The split in full, for the record."""
        folds = {f.name: {"train": [t.name for t in f.train], "test": [t.name for t in f.test]} for f in self.folds}
        return {"encoder": [take.name for take in self.encoder_takes], "folds": folds}


def split_corpus(corpus: Corpus, validation_turn: int | None = None, task: str = "") -> Split:
    """With `validation_turn`, the test recordings are set aside, and a third of the training performers are scored.

    `task` names one that this corpus's protocol gives a split, and so an encoder, of its own.
    """
    return (TASK_PROTOCOLS[corpus.protocol, task] if task else PROTOCOLS[corpus.protocol])(corpus, validation_turn)


def _folder_protocol(corpus: Corpus, validation_turn: int | None) -> Split:
    train, test = corpus.training_takes(), tuple(take for take in corpus if take.split == "test")
    scored = "the test split"
    if not test:
        train, test = held_out(corpus.name, train, 0, 4)
        scored = f"a quarter of the {'performers' if knows_performers(train) else 'recordings'}, held out"
    if validation_turn is not None:
        train, test = held_out(corpus.name, train, validation_turn, VALIDATION_FOLDS)
        scored = f"validation {'performers' if knows_performers(train) else 'recordings'} from the train split"
    if {take.subject for take in test if take.subject} & {take.subject for take in train}:
        scored += ", which shares performers with training"
    return Split(train, (Fold("all", train, test),), f"scored on {scored}")


def _aistpp_protocol(corpus: Corpus, validation_turn: int | None) -> Split:
    """The TAN paper's section 10. Its split shares dancers, so transfer gets a second one, by dancer."""
    advanced, genres = corpus.training_takes(), defaultdict(list)
    for take in corpus:
        if take.split == "basic":
            genres[take.group].append(take)
    folds = []
    for genre, dances in genres.items():
        if len(dances) < 2:
            continue
        order = np.random.default_rng(SPLIT_SEED).permutation(len(dances))
        drawn = set(order[: min(HELD_OUT_PER_GENRE, len(dances) // 2)].tolist())
        train, test = parted(dances, [index in drawn for index in range(len(dances))])
        if validation_turn is not None:
            folds.append(Fold(genre, *held_out(genre, train, validation_turn, VALIDATION_FOLDS)))
            continue
        folds.append(Fold(genre, train, test))
        if knows_performers(dances):
            folds.append(Fold(f"{genre}_by_dancer", *held_out(genre, dances, 0, 3), only="transfer"))
    if not folds:
        raise ActonError(f"{corpus.name}: the paper's protocol needs two or more basic (sBM) dances of one genre.")
    scored = "held-out basic dances" if validation_turn is None else "validation dancers of the basic training dances"
    return Split(advanced, tuple(folds), f"the TAN paper's protocol, scored per genre on {scored}")


def _aistpp_genre_protocol(corpus: Corpus, validation_turn: int | None) -> Split:
    """The TAN paper's section 12. A part of the dataset is divided in the same proportions."""
    advanced, development = corpus.training_takes(), sum(GENRE_DANCES[:2])
    if len(advanced) < 3:
        raise ActonError(f"{corpus.name}: genre classification needs three or more advanced (sFM) dances.")
    kept = min(development, round(len(advanced) * development / sum(GENRE_DANCES)))
    train, test = drawn_by_group(advanced, len(advanced) - kept)
    if validation_turn is not None:
        train, test = held_out(corpus.name, train, validation_turn, VALIDATION_FOLDS)
    scored = "held-out advanced dances" if validation_turn is None else "validation dancers of the advanced dances"
    return Split(train, (Fold("all", train, test),), f"the TAN paper's genre split, scored on {scored}")


def check_segments(source: str, fold: Fold) -> None:
    for name, takes in (("training", fold.train), ("scored", fold.test)):
        require(
            any(take.intervals for take in takes),
            f"{source}: no {name} recording has labelled actions; {ADD_SEGMENTS}.",
        )


PROTOCOLS: dict[str, Callable[[Corpus, int | None], Split]] = {"folder": _folder_protocol, "aistpp": _aistpp_protocol}
TASK_PROTOCOLS: dict[tuple[str, str], Callable[[Corpus, int | None], Split]] = {
    ("aistpp", "genre"): _aistpp_genre_protocol
}
