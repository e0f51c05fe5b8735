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


def split_corpus(corpus: Corpus, validation_turn: int | None = None) -> Split:
    """With `validation_turn`, the test recordings are set aside, and a third of the training performers are scored."""
    return PROTOCOLS[corpus.protocol](corpus, validation_turn)


def _folder_protocol(corpus: Corpus, validation_turn: int | None) -> Split:
    train, test = corpus.training_takes(), tuple(take for take in corpus if take.split == "test")
    scored = "the test split"
    if not test:
        train, test = _held_out(corpus.name, train, 0, 4)
        scored = f"a quarter of the {'performers' if _knows_performers(train) else 'recordings'}, held out"
    if validation_turn is not None:
        train, test = _held_out(corpus.name, train, validation_turn, VALIDATION_FOLDS)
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
            folds.append(Fold(genre, *_held_out(genre, train, validation_turn, VALIDATION_FOLDS)))
            continue
        folds.append(Fold(genre, train, test))
        if _knows_performers(dances):
            folds.append(Fold(f"{genre}_by_dancer", *_held_out(genre, dances, 0, 3), only="transfer"))
    if not folds:
        raise ActonError(f"{corpus.name}: the paper's protocol needs two or more basic (sBM) dances of one genre.")
    scored = "held-out basic dances" if validation_turn is None else "validation dancers of the basic training dances"
    return Split(advanced, tuple(folds), f"the TAN paper's protocol, scored per genre on {scored}")


def _knows_performers(takes: Sequence[Take]) -> bool:
    return all(take.subject for take in takes) and len({take.subject for take in takes}) > 1


def _held_out(source: str, takes: Sequence[Take], turn: int, turns: int) -> tuple[tuple[Take, ...], tuple[Take, ...]]:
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
