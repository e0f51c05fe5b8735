"""Holding some takes out, by performer or by group."""

from collections.abc import Sequence

import numpy as np

from acton.corpora.corpus import Take
from acton.errors import ActonError

SPLIT_SEED = 0
"""Not the trial's seed, so that every trial is scored on the same recordings."""
VALIDATION_FOLDS = 3


def drawn_by_group(takes: Sequence[Take], count: int) -> tuple[tuple[Take, ...], tuple[Take, ...]]:
    """The others, and `count` takes drawn from each group in proportion to its size."""
    shuffled = np.random.default_rng(SPLIT_SEED).permutation(len(takes)).tolist()
    dealt = sorted(shuffled, key=lambda index: takes[index].group)
    drawn = {dealt[int((place + 0.5) * len(takes) / count)] for place in range(count)}
    return parted(takes, [index in drawn for index in range(len(takes))])


def knows_performers(takes: Sequence[Take]) -> bool:
    return all(take.subject for take in takes) and len({take.subject for take in takes}) > 1


def held_out(source: str, takes: Sequence[Take], turn: int, turns: int) -> tuple[tuple[Take, ...], tuple[Take, ...]]:
    """Every `turns`-th performer, or recording where performers are not known, dealt out group by group."""
    if len(takes) < 2:
        raise ActonError(f"{source}: scoring needs at least two recordings, so that one can be held out.")
    owners = [take.subject for take in takes] if knows_performers(takes) else [take.name for take in takes]
    group_of = dict(zip(owners, (take.group for take in takes), strict=True))
    shuffled = np.random.default_rng(SPLIT_SEED).permutation(sorted(group_of)).tolist()
    turns = min(turns, len(shuffled))
    chosen = set(sorted(shuffled, key=group_of.__getitem__)[turn % turns :: turns])
    return parted(takes, [owner in chosen for owner in owners])


def parted(takes: Sequence[Take], held: Sequence[bool]) -> tuple[tuple[Take, ...], tuple[Take, ...]]:
    pairs = list(zip(takes, held, strict=True))
    return tuple(take for take, out in pairs if not out), tuple(take for take, out in pairs if out)
