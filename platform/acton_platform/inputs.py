"""Reading a command's DATA."""

from collections.abc import Sequence
from pathlib import Path

from acton.corpora.batch import Batch
from acton.corpora.corpus import Corpus
from acton.corpora.loading import load_corpus
from acton.settings import Settings
from acton_platform.outputs import plan_outputs
from acton_platform.progress import ProgressDisplay


def read_corpus(source: str, hints: Settings) -> Corpus:
    with ProgressDisplay("Reading") as progress:
        return load_corpus(source, on_progress=progress.update, **hints)


def check_apart(outputs: Sequence[Path], corpus: Corpus, model: str) -> None:
    """No output may be one of the corpus's files, or lie inside the model."""
    for output in outputs:
        plan_outputs(output, Batch([], [take.recording for take in corpus], [], []), Path(model), overwrite=True)
