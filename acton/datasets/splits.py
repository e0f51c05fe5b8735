"""Choosing among a dataset's splits: PATH:cross-view."""

from collections.abc import Callable, Mapping, Sequence
from os import PathLike
from pathlib import Path

from acton.errors import ActonError

CROSS_SUBJECT, CROSS_VIEW = "cross-subject", "cross-view"
ABBREVIATIONS = {"cs": CROSS_SUBJECT, "cv": CROSS_VIEW, "cv1": "cross-view-1", "cv2": "cross-view-2"}


def named_split(source: str | PathLike[str]) -> tuple[str | PathLike[str], str]:
    """What comes before the last colon, and the split after it; but a path that exists is never taken apart."""
    before, _, after = str(source).rpartition(":")
    split = after.strip().lower().replace("_", "-")
    if not (before and split.replace("-", "").isalnum()) or Path(source).expanduser().exists():
        return source, ""
    return before, ABBREVIATIONS.get(split, split)


def choose_split[Choice](path: Path, dataset: str, choices: Mapping[str, Choice], split: str) -> Choice:
    """The first of `choices` where no split is named."""
    if split and split not in choices:
        raise ActonError(f"{path}: this {dataset} has no split {split}; it has {', '.join(choices)}.")
    return choices[split or next(iter(choices))]


def choose_split_file(
    path: Path, dataset: str, files: Sequence[Path], split_of: Callable[[Path], str], split: str
) -> Path | None:
    """For a dataset that has a file for each split. `path` is its folder or one of those files."""
    choices: dict[str, Path] = {}
    for file in files:
        choices.setdefault(split_of(file), file)
    return choose_split(path, f"{'copy' if path.is_dir() else 'file'} of {dataset}", choices, split) if files else None
