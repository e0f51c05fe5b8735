"""AIST++ in its official layout."""

import re
from dataclasses import replace
from pathlib import Path

from acton.corpora.corpus import Corpus, Take
from acton.corpora.reading import OnProgress
from acton.datasets.official import read_all
from acton.datasets.splits import CROSS_SUBJECT
from acton.errors import ActonError, error_context
from acton.readers.precedence import ranked
from acton.settings import Settings

NAME = re.compile(
    r"g(?P<genre>\w\w)_s(?P<situation>\w\w)_c\w+_(?P<dancer>d\d+)_m(?P<music>\w\w)(?P<piece>\d)_(?P<choreography>ch\d+)"
)
DROPPED_BY_THE_TAN_AUTHORS = "gHO_sFM_cAll_d20_mHO5_ch13"
TEST_DANCERS = ("d03", "d05", "d09", "d11", "d15", "d18", "d21", "d22", "d26", "d30")
"""Of the cross-subject split, which is ours: one of each genre's three."""


def find_aistpp(folder: Path) -> Path | None:
    """The folder that holds keypoints3d/, if this is the official layout."""
    return next((root for root in (folder, folder / "annotations") if (root / "keypoints3d").is_dir()), None)


def load_aistpp(root: Path, hints: Settings, on_progress: OnProgress | None = None) -> Corpus:
    """Advanced dances are the train split. Basic ones are labelled with their choreography."""
    ignored = {DROPPED_BY_THE_TAN_AUTHORS}
    for listed in (root / "ignore_list.txt", root.parent / "ignore_list.txt"):
        if listed.exists():
            with error_context(listed, UnicodeDecodeError):
                ignored.update(listed.read_text(encoding="utf-8-sig").split())
            break
    names = {}
    for path in sorted((root / "keypoints3d").glob("*.pkl")):
        if path.stem in ignored or path.name.startswith("."):
            continue
        if not (name := NAME.fullmatch(path.stem)):
            raise ActonError(f"{path}: not an AIST++ name such as gBR_sBM_cAll_d04_mBR0_ch01.")
        names[path] = name
    if not names:
        raise ActonError(f"{root / 'keypoints3d'}: no .pkl files found.")
    takes = []
    recordings = read_all({path.stem: path for path in names}, ranked(shared=hints), on_progress)
    for recording, name in zip(recordings, names.values(), strict=True):
        basic = name["situation"] == "BM"
        label = f"{name['genre']}-{name['choreography']}" if basic else ""
        split = "basic" if basic else "train"
        takes.append(Take(recording, name["dancer"], name["genre"], label, split, tempo=_tempo(name)))
    return Corpus("aistpp", tuple(takes), protocol="aistpp")


def load_aistpp_by_dancer(root: Path, hints: Settings, on_progress: OnProgress | None = None) -> Corpus:
    """The cross-subject split: basic and advanced dances alike are divided by their dancers."""
    takes = load_aistpp(root, hints, on_progress).takes
    return Corpus(
        f"aistpp:{CROSS_SUBJECT}",
        tuple(replace(take, split="test" if take.subject in TEST_DANCERS else "train") for take in takes),
    )


def _tempo(name: re.Match[str]) -> float:
    """The AIST Dance Video Database has six pieces of music for each genre, in even steps of tempo."""
    slowest, step = (110, 5) if name["music"] == "HO" else (80, 10)
    return float(slowest + step * int(name["piece"]))
