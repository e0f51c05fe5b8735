"""Datasets of trimmed clips, whose file names say who does what before which camera."""

import os
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from acton.corpora.entries import Entry
from acton.errors import ActonError
from acton.readers.formats import find_pose_files
from acton.readers.precedence import ranked
from acton.settings import Settings

Names = dict[Path, re.Match[str]]


class TrimmedClip(NamedTuple):
    path: Path
    subject: str
    camera: str
    label: str
    split: str


@dataclass(frozen=True, eq=False)
class TrimmedClips:
    """One split of a dataset, listed but not yet read."""

    name: str
    by_name: Mapping[str, TrimmedClip]
    defaults: Settings
    """Hints for what its files don't state."""

    @classmethod
    def of(cls, name: str, names: Names, split_of: Callable[[re.Match[str]], str], defaults: Settings) -> TrimmedClips:
        """`names` have the groups name, subject, camera and label. A clip for which `split_of` is empty is not used."""
        clips: dict[str, TrimmedClip] = {}
        for path, parts in names.items():
            if split := split_of(parts):
                clip = TrimmedClip(path, parts["subject"], parts["camera"], parts["label"], split)
                if (other := clips.setdefault(parts["name"], clip)) is not clip:
                    raise ActonError(f"{path}: {other.path} holds the same clip; give a folder that has one of them.")
        return cls(name, dict(sorted(clips.items())), defaults)

    @property
    def lacking(self) -> list[str]:
        """The sides of the split that have no clip."""
        return sorted({"train", "test"} - {clip.split for clip in self.by_name.values()})

    def entries(self, hints: Settings) -> list[Entry]:
        shared = ranked(shared=hints, defaults=self.defaults)
        return [
            Entry(
                clip.path,
                name,
                shared,
                {"subject": clip.subject, "group": clip.camera, "label": clip.label, "split": clip.split},
                folder=self.name,
                may_be_empty=True,
            )
            for name, clip in self.by_name.items()
        ]


def named_clips(folder: Path, pattern: re.Pattern[str], alone: bool) -> Names:
    """The motion files under `folder` that have such a name; with `alone`, none if there is other motion too."""
    # Finding motion opens files, which a folder without any such name is spared.
    if alone and not any(pattern.fullmatch(name) for _, _, names in os.walk(folder) for name in names):
        return {}
    paths = find_pose_files(folder)
    names = {path: parts for path in paths if (parts := pattern.fullmatch(path.name))}
    return {} if alone and len(names) < len(paths) else names
