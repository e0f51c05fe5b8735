"""Recognising an official dataset, by its name or by its layout."""

from collections.abc import Callable
from functools import partial
from os import PathLike
from pathlib import Path

from acton.corpora.corpus import Corpus
from acton.corpora.listing import INDEX_CSV, descriptions_in
from acton.corpora.reading import OnProgress
from acton.datasets.aistpp import find_aistpp, load_aistpp, load_aistpp_by_dancer
from acton.datasets.charades import find_charades, load_charades
from acton.datasets.clips import TrimmedClips
from acton.datasets.ntu import find_ntu
from acton.datasets.pku_mmd import find_pku_mmd, load_pku_mmd
from acton.datasets.smarthome import find_smarthome
from acton.datasets.splits import CROSS_SUBJECT, choose_split, named_split
from acton.datasets.tsu import find_tsu, load_tsu
from acton.errors import ActonError
from acton.settings import Settings, require

GENERATED, AISTPP = "synthetic", "aistpp"
UNSEEN_PAIRS = "synthetic:unseen-pairs"
LoadDataset = Callable[[Settings, OnProgress | None], Corpus]
WITH_SPLIT_FILES = ((find_pku_mmd, load_pku_mmd), (find_tsu, load_tsu))
OFFICIAL_LAYOUTS = ((find_aistpp, load_aistpp), *WITH_SPLIT_FILES, (find_charades, load_charades))
OF_CLIPS = (find_ntu, find_smarthome)


def find_dataset(source: str | PathLike[str]) -> LoadDataset | TrimmedClips | None:
    """If `source` is a dataset's name or its folder, annotations or split file, or names a split."""
    place, split = (source, "") if source == UNSEEN_PAIRS else named_split(source)
    path = Path(place).expanduser()
    return _in_split(path, split) if split else _dataset(place) or _recognised_clips(path)


def _dataset(source: str | PathLike[str]) -> LoadDataset | None:
    folder = Path(source).expanduser()
    if source in (GENERATED, UNSEEN_PAIRS) and not folder.exists():
        from acton.corpora.synthetic import SyntheticConfig, generate_corpus

        return lambda *_: generate_corpus(SyntheticConfig(unseen_pairs=source == UNSEEN_PAIRS))
    folder = _fetched(folder) if source == AISTPP else folder
    if folder.exists() and INDEX_CSV not in descriptions_in(folder):
        for find, load_dataset in OFFICIAL_LAYOUTS:
            if root := find(folder):
                return partial(load_dataset, root)
    return None


def _fetched(folder: Path) -> Path:
    """AIST++, unless there is a folder of its name."""
    from acton.datasets.fetching import aistpp_folder

    if not (found := folder if folder.exists() else aistpp_folder()):
        raise ActonError("aistpp: it has not been downloaded; run `acton fetch aistpp`.")
    return found


def _in_split(path: Path, split: str) -> LoadDataset | TrimmedClips:
    require(path.exists() or str(path) in (GENERATED, AISTPP), f"{path}: no such file or folder.")
    require(
        INDEX_CSV not in descriptions_in(path),
        f"{path}: its {INDEX_CSV} gives its only split, so leave out :{split}.",
    )
    if root := find_aistpp(_fetched(path) if str(path) == AISTPP else path):
        return partial(choose_split(path, "copy of AIST++", {CROSS_SUBJECT: load_aistpp_by_dancer}, split), root)
    for find, load_dataset in WITH_SPLIT_FILES:
        if split_file := find(path, split):
            return partial(load_dataset, split_file)
    for find_clips in OF_CLIPS:
        if path.is_dir() and (clips := find_clips(path, split)):
            if clips.lacking:
                raise ActonError(f"{path}: none of its clips is on the {clips.lacking[0]} side of {split}.")
            return clips
    raise ActonError(f"{path}: it has no split {split}; only AIST++, PKU-MMD, TSU, NTU RGB+D and Smarthome have those.")


def _recognised_clips(folder: Path) -> TrimmedClips | None:
    """Clips are motion files like any others, so a description or part of a dataset make a corpus folder."""
    if not folder.is_dir() or descriptions_in(folder):
        return None
    return next((clips for find in OF_CLIPS if (clips := find(folder, "")) and not clips.lacking), None)
