"""From whatever a user names to a Recording or a Corpus."""

from collections.abc import Sequence
from dataclasses import replace
from os import PathLike
from typing import Any

import pandas as pd

from acton.arguments import checks_arguments
from acton.corpora.corpus import Corpus
from acton.corpora.facts import Facts, facts_by_name, spans_by_name, with_facts
from acton.corpora.listing import is_recording, stem
from acton.corpora.ranges import expanded
from acton.corpora.reading import OnError, OnProgress
from acton.corpora.resolver import Motion, resolve
from acton.motion.recording import Recording
from acton.notices import gathered
from acton.settings import require, without_none


@checks_arguments
@gathered()
def load(
    source: Motion,
    *,
    name: str | None = None,
    fps: float | None = None,
    layout: str | None = None,
    joints: Sequence[str] | None = None,
    units: str | None = None,
    up: str | None = None,
    person: int | None = None,
    **hints: Any,
) -> Recording:
    """Reads one recording, and converts it to metres with Y up.

    Hints win over what the file states, and over its folder's corpus.yaml and index.csv. What they leave unsaid is
    inferred from the body.

    Args:
        source: A motion file, a folder of OpenPose frames, or an array or tensor of ([people,] frames, joints, 2 or 3).
        name: What to call it, if not by its file's name.
        fps: Frames per second, for arrays and for files that state none.
        layout: The order of their joints, such as "coco17".
        joints: The joints' names, instead of a layout.
        units: "m", "cm", "mm" or "px", among others.
        up: The axis that points up: "x", "y" or "z", with a minus sign if it points down.
        person: The only person to keep, counted from 0, main person first.
        **hints: The other keys of corpus.yaml: parents, mapping, mirrored and animation.

    Returns:
        The recording, with the frames that the source has.

    Raises:
        ActonError: It can't be read, is more than one recording, or needs a hint.

    Example:
        >>> acton.load(arrays[0][:90], name="wave", fps=30, layout="coco17")
        Recording('wave', 90 frames at 30 fps, 17 joints, 3D)
    """
    hints = without_none(dict(hints, fps=fps, layout=layout, joints=joints, units=units, up=up, person=person))
    if isinstance(source, Recording) and not (name or hints):
        return source
    if isinstance(source, str | PathLike) and (path := expanded(source)).is_dir():
        require(is_recording(path), f"{path}: this folder is not one recording; use load_corpus.")
    inputs = resolve(source, hints)
    entries = inputs.entries
    if (
        len(entries) > 1
        and isinstance(source, str | PathLike)
        and len(set(inputs.files)) == 1 == len({entry.hints.animation for entry in entries})
    ):
        # The index has a row for each of its people.
        entries = [replace(entries[0], name=stem(inputs.files[0]), hints=replace(entries[0].hints, person=None))]
    return replace(inputs, entries=[replace(entry, name=name or entry.name) for entry in entries]).recording()


@checks_arguments
@gathered()
def load_corpus(
    source: Motion,
    *,
    fps: float | None = None,
    layout: str | None = None,
    subjects: Facts | None = None,
    groups: Facts | None = None,
    labels: Facts | None = None,
    splits: Facts | None = None,
    segments: pd.DataFrame | None = None,
    on_progress: OnProgress | None = None,
    on_error: OnError | None = None,
    **hints: Any,
) -> Corpus:
    """Reads many recordings, with what is known about them.

    `subjects`, `groups`, `labels` and `splits` are each a list with a value for every recording, or a dict by name.
    They replace what a folder's index.csv says, and are kept as text.

    Args:
        source: Folders, files, arrays, tensors, recordings and datasets, alone, in a list, or in a dict by their names.
            A dataset is a folder in an official layout, "aistpp" once fetched, or "synthetic". Its split follows a
            colon: "PKU-MMD:cross-view".
        fps: Frames per second, for arrays and for files that state none.
        layout: The order of their joints, such as "coco17".
        subjects: Who performs each.
        groups: The group of each, for `compare_usage`.
        labels: The label of each as a whole.
        splits: "train" or "test" for each. Where there are splits, fitting sees "train" only.
        segments: Labelled actions, as a table of name, start, end and label, in frames with the end excluded.
        on_progress: Is called with the files read and their total.
        on_error: Is called with the error of each file that can't be read, which is then left out.
        **hints: The other hints of `acton.load`.

    Returns:
        The corpus. Arrays in a list are named array_0, array_1, and so on.

    Raises:
        ActonError: A recording can't be read and there is no `on_error`, or the facts don't match the recordings.

    Example:
        >>> acton.load_corpus(
        ...     arrays[:3], fps=30, layout="coco17", subjects=["a", "a", "b"], splits=["train", "train", "test"]
        ... )
        Corpus('recordings', 3 takes, ... s, 2 subjects, 2 train, 1 test)
    """
    hints = without_none(dict(hints, fps=fps, layout=layout))
    given = without_none({"subject": subjects, "group": groups, "label": labels, "split": splits})
    is_described = bool(given) or segments is not None
    if isinstance(source, Corpus):
        require(len(source), f"{source.name}: it has no recordings.")
        if not (hints or is_described):
            return source
    inputs = resolve(source, hints, on_progress=on_progress)
    if not is_described:
        return inputs.corpus(on_progress, on_error)
    if inputs.errors:  # the values of what could not be listed would go to other recordings
        raise inputs.errors[0]
    facts, spans = (
        facts_by_name(inputs.names, **given),
        {} if segments is None else spans_by_name(inputs.names, segments),
    )
    return with_facts(inputs.corpus(on_progress, on_error), facts, spans)
