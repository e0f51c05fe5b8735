"""What a reader finds in a file, and what a user says about it."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from acton.errors import ActonError

MOST_NUMBERS = 500_000_000
"""In one recording: 2 GB of coordinates, which is 11 hours of 70 joints at 60 fps."""
MOST_JOINTS = 2_000
RIG_READERS = {
    "bvh": "bvh_rig.read_bvh_rig",
    "amc": "amc.read_amc_rig",
    "smpl": "smpl.read_smpl_rig",
    "gltf": "gltf.read_gltf_rig",
    "fbx": "fbx.read_fbx_rig",
}
"""By format, what reads a rig and its rotations."""


@dataclass(frozen=True, eq=False)
class RawMotion:
    """None stands for what the file does not state."""

    positions: np.ndarray
    """(people, frames, joints, 2 or 3), in the file's own units and axes, NaN where missing; main person first."""
    format: str
    joints: tuple[str, ...] | None = None
    parents: tuple[int, ...] | None = None
    fps: float | None = None
    units: str | None = None
    """m, cm, mm, ..., or px."""
    up: str | None = None
    """x, y or z, with a minus sign where the axis points down, as in images."""
    layout: str | None = None
    """The name of a known layout, for a format whose joints have a fixed order."""
    fps_is_guessed: bool = False
    """It comes from times whose unit is not stated, and is not seconds."""
    usual_fps: float | None = None
    """Of its format, for a file that states no rate and is given none."""
    animation: str = ""
    """The name of the one that was read, in a format that holds several."""
    rest: np.ndarray | None = None
    """(joints, 3): a rig's pose with every angle at zero."""
    end_sites: int = 0
    """So many of the last joints only mark where a rig's bones end, and are kept if the core body needs them."""
    bystanders: int = 0
    """So many of the last people are left out, unless `person=` asks for one of them."""
    playback_fps: float | None = None
    """Of a video: the rate at which a player shows it."""
    cuts: tuple[int, ...] = ()
    """The frames at which a new shot begins."""
    notes: tuple[str, ...] = ()
    """What the reader guessed or left out, each in words that suit one file and many."""


@dataclass(kw_only=True)
class Hints:
    """For files that don't carry these facts: the keys of corpus.yaml."""

    fps: float | None = None
    units: str | None = None
    up: str | None = None
    mirrored: bool | None = None
    """Its axes are left-handed, so that the depth has to be reversed."""
    layout: str | None = None
    joints: list[str] | None = None
    parents: list[int] | None = None
    mapping: dict[str, Any] | None = None
    """From a core joint to the name of a joint, or to a list of names whose mean it is."""
    person: int | None = None
    """The only person to keep, counted from 0, main person first."""
    animation: str | None = None
    """The name of the one to read from a glTF or FBX file."""


def check_size(frames: int, joints: int, people: int = 1) -> None:
    """For a reader to call before it allocates anything."""
    if joints > MOST_JOINTS:
        raise ActonError(f"it has {joints:,} joints, and the limit is {MOST_JOINTS:,}.")
    if (numbers := people * frames * joints * 3) > MOST_NUMBERS:
        raise ActonError(f"it has {numbers:,} coordinates, and the limit is {MOST_NUMBERS:,}; split it.")
