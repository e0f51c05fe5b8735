"""NTU RGB+D (Shahroudy et al., 2016) and NTU RGB+D 120 (Liu et al., 2020)."""

import logging
import re
from pathlib import Path

from acton.datasets.clips import TrimmedClips, named_clips
from acton.datasets.splits import CROSS_SUBJECT, CROSS_VIEW, choose_split
from acton.errors import error_context
from acton.readers.delimited import open_text
from acton.settings import require

NAME = re.compile(r"(?P<name>(?P<setup>S\d{3})(?P<camera>C\d{3})(?P<subject>P\d{3})R\d{3}(?P<label>A\d{3}))")
FILE = re.compile(NAME.pattern + r"\.(?i:skeleton)")
ARCHIVE_FOLDER = re.compile(r"nturgb\+?d_skeletons.*", re.IGNORECASE)
LAST_SETUP_OF_60 = "S017"
TRAINING_SUBJECTS = frozenset({
    1, 2, 4, 5, 8, 9, 13, 14, 15, 16, 17, 18, 19, 25, 27, 28, 31, 34, 35, 38,
    # Those after 40 perform only in NTU RGB+D 120.
    45, 46, 47, 49, 50, 52, 53, 54, 55, 56, 57, 58, 59, 70, 74, 78, 80, 81, 82, 83, 84, 85, 86, 89,
    91, 92, 93, 94, 95, 97, 98, 100, 103,
})  # fmt: skip
TRAINING = {
    CROSS_SUBJECT: ("subject", TRAINING_SUBJECTS),
    CROSS_VIEW: ("camera", frozenset({2, 3})),
    "cross-setup": ("setup", frozenset(range(2, 33, 2))),
}
"""The part of a name that decides, and its numbers that train. All others test."""
SPLITS_OF_60 = {CROSS_SUBJECT: (60, CROSS_SUBJECT), CROSS_VIEW: (60, CROSS_VIEW)}
SPLITS_OF_120 = {CROSS_SUBJECT: (120, CROSS_SUBJECT), "cross-setup": (120, "cross-setup")} | {
    f"{split}-60": choice for split, choice in SPLITS_OF_60.items()
}

log = logging.getLogger(__name__)


def find_ntu(folder: Path, split: str = "") -> TrimmedClips | None:
    """Without a split, only the dataset's own archives count: elsewhere, .skeleton files are a corpus folder."""
    if not split and not any(ARCHIVE_FOLDER.fullmatch(path.name) for path in [folder.absolute(), *folder.glob("*")]):
        return None
    if not (names := named_clips(folder, FILE, alone=not split)):
        return None
    extended = any(parts["setup"] > LAST_SETUP_OF_60 for parts in names.values())
    dataset, choices = ("NTU RGB+D 120", SPLITS_OF_120) if extended else ("NTU RGB+D", SPLITS_OF_60)
    classes, split = choose_split(folder, f"copy of {dataset}", choices, split)
    deciding, training = TRAINING[split]
    names = {path: parts for path, parts in names.items() if classes == 120 or parts["setup"] <= LAST_SETUP_OF_60}
    if classes == 120 and all(parts["setup"] > LAST_SETUP_OF_60 for parts in names.values()):
        log.warning(f"{folder}: this is half of {dataset}; for all of it, give the folder that holds both archives.")
    incomplete = _listed_as_incomplete(folder)
    kept = {path: parts for path, parts in names.items() if parts["name"] not in incomplete}
    if len(kept) < len(names):
        log.warning(f"{folder}: left out {len(names) - len(kept):,} clips that are listed as missing skeletons.")
    return TrimmedClips.of(
        f"ntu{classes}-{split}",
        kept,
        lambda parts: "train" if int(parts[deciding][1:]) in training else "test",
        {},
    )


def _listed_as_incomplete(folder: Path) -> set[str]:
    """The authors' lists, which are downloaded separately, may lie in the folder or beside it."""
    listed = set()
    for place in (folder, folder.resolve().parent):
        for path in place.glob("*samples_with_missing_skeletons*.txt"):
            if not path.name.startswith("."):
                with error_context(path), open_text(path) as file:
                    names = {parts["name"] for parts in NAME.finditer(file.read().upper())}
                    require(names, "it lists no names such as S001C002P003R002A013; download it again.")
                listed |= names
    return listed
