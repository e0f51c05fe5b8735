"""Reading a command's DATA."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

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


def each_recording(
    batch: Inputs,
    title: str,
    work: Callable[[Recording], Any],
    each: Callable[..., Iterator[Any]] = map,
    then: Callable[[Any], Any] = lambda result: result,
) -> tuple[list[Any], int]:
    """The results, and how many recordings failed. Each failure is reported, and stops no other.

    `each` may run `work` on several threads. `then` is given its results in order, on this one.
    """

    def attempt(step: Callable[[Any], Any], given: Any) -> Any:
        try:
            return given if isinstance(given, ActonError) else step(given)
        except ActonError as error:
            return error

    results = []
    with ProgressDisplay(title) as progress:
        done, total = 0, len(batch)
        for done, outcome in enumerate(each(partial(attempt, work), batch), 1):
            if isinstance(outcome := attempt(then, outcome), ActonError):
                progress.say(str(outcome))
            else:
                results.append(outcome)
            progress.update(done, total)
    return results, done - len(results)
