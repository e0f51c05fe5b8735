"""How an experiment divides a corpus: what trains the encoder, what builds lexicons, and what is scored."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from acton.corpora.corpus import Corpus, Take
from acton.errors import ActonError

SPLIT_SEED = 0
"""Not the trial's seed, so that every trial is scored on the same recordings."""
HELD_OUT_PER_GENRE = 20
VALIDATION_FOLDS = 3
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
        scored = f"a quarter of the {'performers' if _knows_performers(train) else 'recordings'}, held out"
    if validation_turn is not None:
        train, test = held_out(corpus.name, train, validation_turn, VALIDATION_FOLDS)
        scored = f"validation {'performers' if _knows_performers(train) else 'recordings'} from the train split"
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
        train, test = _parted(dances, [index in drawn for index in range(len(dances))])
        if validation_turn is not None:
            folds.append(Fold(genre, *held_out(genre, train, validation_turn, VALIDATION_FOLDS)))
            continue
        folds.append(Fold(genre, train, test))
        if _knows_performers(dances):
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


def drawn_by_group(takes: Sequence[Take], count: int) -> tuple[tuple[Take, ...], tuple[Take, ...]]:
    """The others, and `count` takes drawn from each group in proportion to its size."""
    shuffled = np.random.default_rng(SPLIT_SEED).permutation(len(takes)).tolist()
    dealt = sorted(shuffled, key=lambda index: takes[index].group)
    drawn = {dealt[int((place + 0.5) * len(takes) / count)] for place in range(count)}
    return _parted(takes, [index in drawn for index in range(len(takes))])


def _knows_performers(takes: Sequence[Take]) -> bool:
    return all(take.subject for take in takes) and len({take.subject for take in takes}) > 1


def held_out(source: str, takes: Sequence[Take], turn: int, turns: int) -> tuple[tuple[Take, ...], tuple[Take, ...]]:
    """Every `turns`-th performer, or recording where performers are not known, dealt out group by group."""
    if len(takes) < 2:
        raise ActonError(f"{source}: scoring needs at least two recordings, so that one can be held out.")
    owners = [take.subject for take in takes] if _knows_performers(takes) else [take.name for take in takes]
    group_of = dict(zip(owners, (take.group for take in takes), strict=True))
    shuffled = np.random.default_rng(SPLIT_SEED).permutation(sorted(group_of)).tolist()
    turns = min(turns, len(shuffled))
    chosen = set(sorted(shuffled, key=group_of.__getitem__)[turn % turns :: turns])
    return _parted(takes, [owner in chosen for owner in owners])


def _parted(takes: Sequence[Take], held: Sequence[bool]) -> tuple[tuple[Take, ...], tuple[Take, ...]]:
    pairs = list(zip(takes, held, strict=True))
    return tuple(take for take, out in pairs if not out), tuple(take for take, out in pairs if out)


PROTOCOLS: dict[str, Callable[[Corpus, int | None], Split]] = {"folder": _folder_protocol, "aistpp": _aistpp_protocol}
TASK_PROTOCOLS: dict[tuple[str, str], Callable[[Corpus, int | None], Split]] = {
    ("aistpp", "genre"): _aistpp_genre_protocol
}
