"""From labels as people type them to classes."""

import logging
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

import numpy as np

from acton.spreadsheets import from_cell

UNLIKE = "(unlike every class)"
MOST_NAMED = 5

log = logging.getLogger("acton")


def classes_of(labels: Sequence[str]) -> tuple[list[str], np.ndarray]:
    """The classes' names, and each take's class or -1. Of spellings that mean the same, the commonest is kept."""
    texts, spellings = [from_cell(label.strip()) for label in labels], dict[str, Counter[str]]()
    keys = [_key(text) for text in texts]
    for key, text in zip(keys, texts, strict=True):
        # A row of our own table may have been pasted among the labels.
        if key not in ("", UNLIKE):
            spellings.setdefault(key, Counter())[text] += 1
    if merged := [" and ".join(map(repr, counts)) for counts in spellings.values() if len(counts) > 1]:
        more = f"; and {len(merged) - MOST_NAMED} more" * (len(merged) > MOST_NAMED)
        log.warning(f"Labels that are spelt almost alike count as one: {'; '.join(merged[:MOST_NAMED])}{more}.")
    places = {key: place for place, key in enumerate(sorted(spellings))}
    names = [spellings[key].most_common(1)[0][0] for key in places]
    return names, np.array([places.get(key, -1) for key in keys], int)


def _key(label: str) -> str:
    """Without case and spare spaces. A spreadsheet may write 3 as 3.0."""
    return re.sub(r"^(-?\d+)\.0+$", r"\1", " ".join(unicodedata.normalize("NFC", label).casefold().split()))
