"""Reading a command's DATA."""

from collections.abc import Callable, Sequence
from pathlib import Path

from acton.corpora.corpus import Corpus
from acton.corpora.inputs import Inputs
from acton.corpora.loading import load_corpus
from acton.errors import ActonError
from acton.motion.recording import Recording
from acton.settings import Settings
from acton_platform.cli.outputs import check_apart, files_of
from acton_platform.progress import ProgressDisplay


def read_corpus(source: str, hints: Settings, outputs: Sequence[Path | None]) -> Corpus:
    """None of `outputs` may be one of its files."""
    with ProgressDisplay("Reading") as progress:
        corpus = load_corpus(source, on_progress=progress.update, **hints)
    check_apart(outputs, files_of(take.recording for take in corpus))
    return corpus


def each_recording[Result](batch: Inputs, title: str, work: Callable[[Recording], Result]) -> tuple[list[Result], int]:
    """The results, and how many recordings failed. Each failure is reported, and stops no other."""
    results = []
    with ProgressDisplay(title) as progress:
        done, total = 0, len(batch)
        for done, recording in enumerate(batch, 1):
            try:
                if isinstance(recording, ActonError):
                    raise recording
                results.append(work(recording))
            except ActonError as error:
                progress.say(str(error))
            progress.update(done, total)
    return results, done - len(results)
