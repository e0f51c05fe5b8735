"""From whatever a user names to a Recording or a Corpus."""

from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from acton.corpora.corpus import Corpus
from acton.corpora.listing import is_recording, stem
from acton.corpora.reading import OnError, OnProgress
from acton.corpora.resolver import Motion, resolve
from acton.motion.recording import Recording
from acton.notices import gathered
from acton.settings import require


@gathered()
def load(source: Motion, *, name: str | None = None, **hints: Any) -> Recording:
    """One recording: a motion file, a folder of OpenPose frames, or an array of ([people,] frames, joints, 2 or 3).

    `hints` are the keys of corpus.yaml, such as fps=30 and layout="coco17". They win over what the file states, and
    over its folder's corpus.yaml and index.csv.
    """
    if isinstance(source, Recording) and not (name or hints):
        return source
    if isinstance(source, str | PathLike) and (path := Path(source).expanduser()).is_dir():
        require(is_recording(path), f"{path}: this folder is not one recording; use load_corpus.")
    inputs = resolve(source, hints)
    entries = inputs.entries
    if len(entries) > 1 and isinstance(source, str | PathLike) and len(set(inputs.files)) == 1:
        # The index has a row for each of its people.
        entries = [replace(entries[0], name=stem(inputs.files[0]), hints=replace(entries[0].hints, person=None))]
    return replace(inputs, entries=[replace(entry, name=name or entry.name) for entry in entries]).recording()


@gathered()
def load_corpus(
    source: Motion, *, on_progress: OnProgress | None = None, on_error: OnError | None = None, **hints: Any
) -> Corpus:
    """Folders, files, arrays, tensors, recordings and datasets, alone or in a list, or in a dict by their names.

    A dataset is a folder in an official layout, "aistpp" once fetched, or "synthetic". Its split follows a colon:
    "PKU-MMD:cross-view". `hints` are the keys of corpus.yaml. `on_progress` is called with the files read and their
    total. A file that can't be read is an error, unless there is an `on_error` to tell: it is then left out.
    """
    if isinstance(source, Corpus) and not hints:
        return source
    return resolve(source, hints, on_progress=on_progress).corpus(on_progress, on_error)
