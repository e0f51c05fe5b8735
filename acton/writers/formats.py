"""Motion, in the format that a file's suffix names."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from acton.errors import error_context
from acton.files import atomic_write, check_suffix
from acton.motion.recording import Recording
from acton.notices import notify
from acton.settings import require
from acton.writers.animation import find_ffmpeg, write_gif, write_mp4
from acton.writers.poses import write_csv, write_npy, write_npz

if TYPE_CHECKING:
    from acton.motion.rigs.rig import Animation

POSITIONS: dict[str, Callable[[Recording, Path], None]] = {".npy": write_npy, ".npz": write_npz, ".csv": write_csv}
RIGS = (".bvh", ".glb")
ANIMATIONS: dict[str, Callable[[Sequence[Recording], Path], None]] = {".gif": write_gif, ".mp4": write_mp4}
SUFFIXES = (*RIGS, *POSITIONS, *ANIMATIONS)
MOVED_METRES = 1e-3


def write_motion(recording: Recording, path: str | Path, beside: Sequence[Recording] = ()) -> None:
    """Only .npz and .csv hold more than the first person. An animation shows the recordings `beside` to its left."""
    check_format(path := Path(path))
    with atomic_write(path) as draft, error_context(path, UnicodeError):
        if (suffix := path.suffix.lower()) in ANIMATIONS:
            ANIMATIONS[suffix]([*beside, recording], draft)
        elif suffix in POSITIONS:
            POSITIONS[suffix](recording, draft)
        else:
            from acton.writers.bvh import write_bvh
            from acton.writers.glb import write_glb

            require(recording.dims == 3, f"{suffix[1:].upper()} holds 3D motion, and this is 2D; write .npy or .gif.")
            animation = recording.animation or _derived_animation(recording)
            if suffix == ".bvh":
                write_bvh(animation, recording.fps, draft)
            else:
                write_glb(animation, recording.fps, recording.name, draft)


def check_format(path: Path) -> None:
    check_suffix(path, SUFFIXES)
    if path.suffix.lower() == ".mp4":
        with error_context(path):
            find_ffmpeg()


def _derived_animation(recording: Recording) -> Animation:
    from acton.motion.rigs import derived

    lacking = ", ".join(recording.skeleton.lacking)
    require(not lacking, f"{recording.origin} lacks {lacking}; `acton retarget` puts part of a body on a rig.")
    if why := derived.why_not_own_skeleton([recording]):
        notify(recording.origin, f"it was written on the common body of 15 joints, since {why}")
    rig = derived.derive_rig([recording], common=bool(why))
    animation = derived.animate(rig, poses := derived.joints_for(rig, recording))
    if not derived.is_whole(poses).all():
        notify(recording.origin, "frames that lack part of the body were interpolated")
    if (moved := np.nanmax(np.abs(animation.joint_positions() - poses))) > MOVED_METRES:
        notify(
            recording.origin,
            f"its bones were given their median lengths, which moves joints by up to {100 * moved:.1f} cm",
        )
    return animation
