"""Toyota Smarthome's trimmed clips (Das et al., 2019)."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path

from acton.datasets.clips import TrimmedClips, named_clips
from acton.datasets.splits import CROSS_SUBJECT, choose_split

FILE = re.compile(r"(?P<name>(?P<label>[A-Za-z.]+)_(?P<subject>p\d\d)_r\d+_v\d+_(?P<camera>c\d\d))(_\w+)?\.(?i:json)")
FPS = 20.0
"""That of the videos; the pose files state none."""
TRAINING_SUBJECTS = frozenset({3, 4, 6, 7, 9, 12, 13, 15, 17, 19, 25})
SCORED_CAMERAS = {2: "test", 5: "validation"}
CROSS_VIEW_CLASSES = frozenset({
    "Cutbread", "Drink.Frombottle", "Drink.Fromcan", "Drink.Fromcup", "Drink.Fromglass", "Eat.Attable", "Eat.Snack",
    "Enter", "Getup", "Leave", "Pour.Frombottle", "Pour.Fromcan", "Readbook", "Sitdown", "Takepills", "Uselaptop",
    "Usetablet", "Usetelephone", "Walk",
})  # fmt: skip


def find_smarthome(folder: Path, split: str = "") -> TrimmedClips | None:
    if not (names := named_clips(folder, FILE, alone=not split)):
        return None
    choices: dict[str, Callable[[re.Match[str]], str]] = {
        CROSS_SUBJECT: _by_subject,
        "cross-view-1": partial(_by_camera, {1}),
        "cross-view-2": partial(_by_camera, {1, 3, 4, 6, 7}),
    }
    split_of = choose_split(folder, "copy of Toyota Smarthome", choices, split)
    return TrimmedClips.of(f"smarthome-{split or CROSS_SUBJECT}", names, split_of, {"fps": FPS})


def _by_subject(parts: re.Match[str]) -> str:
    return "train" if int(parts["subject"][1:]) in TRAINING_SUBJECTS else "test"


def _by_camera(training: set[int], parts: re.Match[str]) -> str:
    if parts["label"] not in CROSS_VIEW_CLASSES:
        return ""
    camera = int(parts["camera"][1:])
    return "train" if camera in training else SCORED_CAMERAS.get(camera, "")
