"""From a name or a folder to a Corpus."""

from os import PathLike
from pathlib import Path

from acton.corpora.aistpp import find_aistpp, load_aistpp
from acton.corpora.corpus import Corpus
from acton.corpora.folder import load_folder
from acton.errors import ActonError

GENERATED = "synthetic"


def load_corpus(source: str | PathLike[str]) -> Corpus:
    """A corpus folder, a dataset in its official layout, or "synthetic" for the generated corpus."""
    folder = Path(source).expanduser()
    if source == GENERATED and not folder.exists():
        from acton.corpora.synthetic import generate_corpus

        return generate_corpus()
    if not folder.is_dir():
        raise ActonError(f"{source}: no such folder.")
    if root := find_aistpp(folder):
        return load_aistpp(root)
    return load_folder(folder)
