"""From a name, a folder or a file to a Corpus or a Recording."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from acton.corpora.aistpp import find_aistpp, load_aistpp
from acton.corpora.charades import find_charades, load_charades
from acton.corpora.corpus import Corpus
from acton.corpora.folder import OnError, load_folder
from acton.corpora.listing import INDEX_CSV, Lister, is_recording
from acton.corpora.pku_mmd import find_pku_mmd, load_pku_mmd
from acton.corpora.reading import OnProgress
from acton.corpora.tsu import find_tsu, load_tsu
from acton.errors import ActonError
from acton.motion.recording import Recording
from acton.readers import loading as readers
from acton.settings import Settings, require

GENERATED, AISTPP = "synthetic", "aistpp"
LoadDataset = Callable[[OnProgress | None], Corpus]
OFFICIAL_LAYOUTS = (
    (find_aistpp, load_aistpp),
    (find_pku_mmd, load_pku_mmd),
    (find_tsu, load_tsu),
    (find_charades, load_charades),
)


def load(source: str | PathLike[str] | np.ndarray, *, name: str | None = None, **hints: Any) -> Recording:
    """A motion file, a folder of OpenPose frames, or an array of ([people,] frames, joints, 2 or 3).

    `hints` are the keys of corpus.yaml, such as fps=30 and layout="coco17". A file in a corpus folder is read as that
    folder's corpus.yaml and index.csv say, unless `hints` say otherwise.
    """
    if not isinstance(source, str | PathLike):
        return readers.load(source, name=name, **hints)
    path = Path(source).expanduser()
    require(not path.is_dir() or is_recording(path), f"{path}: this folder is not one recording; use load_corpus.")
    entry, *others = Lister(hints).file(path, alone=True)
    if others:  # the index has a row for each of its people
        entry = replace(entry, name=path.stem, hints=replace(entry.hints, person=None))
    return readers.read_recording(path, name or entry.name, entry.hints)


def load_corpus(
    source: str | PathLike[str],
    *,
    on_progress: OnProgress | None = None,
    on_error: OnError | None = None,
    **hints: Any,
) -> Corpus:
    """A corpus folder, one recording, a dataset in its official layout, "aistpp" once fetched, or "synthetic".

    `hints` are the keys of corpus.yaml, and win over that file's. `on_progress` is called with the files read and
    their total. A file that can't be read is an error, unless there is an `on_error` to tell: it is then left out.
    """
    if load_dataset := find_dataset(source, hints):
        return load_dataset(on_progress)
    path = Path(source).expanduser()
    require(path.exists(), f"{source}: no such file or folder.")
    return load_folder(path, hints, on_progress, on_error)


def find_dataset(source: str | PathLike[str], hints: Settings) -> LoadDataset | None:
    """What loads `source`, if it is a dataset's name or its folder, annotations or split file."""
    if (load_dataset := _dataset(source)) and hints:
        raise ActonError(f"{source}: this dataset is read in its own way, and takes no {next(iter(hints))}=.")
    return load_dataset


def _dataset(source: str | PathLike[str]) -> LoadDataset | None:
    folder = Path(source).expanduser()
    if source == GENERATED and not folder.exists():
        from acton.corpora.synthetic import generate_corpus

        return lambda _: generate_corpus()
    if source == AISTPP and not folder.exists():
        from acton.corpora.fetching import aistpp_folder

        if not (fetched := aistpp_folder()):
            raise ActonError("aistpp: it has not been downloaded; run `acton fetch aistpp`.")
        folder = fetched
    if folder.exists() and INDEX_CSV not in Lister({}).descriptions(folder):
        for find, load_dataset in OFFICIAL_LAYOUTS:
            if root := find(folder):
                return partial(load_dataset, root)
    return None
