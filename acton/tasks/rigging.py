"""Retargeting with no model: a recording on the user's own rig."""

from typing import Any

from acton.arguments import checks_arguments
from acton.corpora.ranges import frames_within
from acton.corpora.resolver import Motion, resolve
from acton.errors import ActonError, error_context
from acton.motion.recording import Recording
from acton.motion.rigs.character import Character
from acton.motion.rigs.retargeting import retargeted
from acton.notices import gathered, notify
from acton.readers.precedence import checked
from acton.settings import Settings


@checks_arguments
@gathered()
def retarget_to_rig(
    motion: Motion, rig: Motion, *, fps: float | None = None, layout: str | None = None, **hints: Any
) -> Recording:
    """Puts any motion on a rig, by rotations, with its travel scaled and its feet pinned. It needs no model.

    Args:
        motion: One recording in any form: on another rig, or markers, a sensor's joints or a video. Its first person
            is used.
        rig: A file with a rig (BVH, GLB, glTF, FBX, AMC or SMPL), or a `Recording` of one. Hints are not for it.
        fps: Frames per second of `motion`, for arrays and for files that state none.
        layout: The order of its joints, such as "coco17".
        **hints: The other hints of `acton.load`.

    Returns:
        A recording of the same frames on that rig, which `acton.export` writes.

    Raises:
        ActonError: One of them can't be read, `rig` has no rig of a whole body, or `motion` shows too little of one.

    Example:
        >>> acton.export(corpus[4].recording, "hero.bvh")[0].name
        'hero.bvh'
        >>> acton.retarget_to_rig(recording, "hero.bvh").rig.names == acton.load("hero.bvh").rig.names
        True
    """
    recording = cut_out(motion, dict(hints, fps=fps, layout=layout))
    target = character_of(rig)
    if recording.people > 1:
        notify(recording.origin, f"only the first of its {recording.people} people was used; choose one with person=")
    with error_context(recording.origin):
        return retargeted(recording, target).as_recording(recording.name, recording.fps)


def cut_out(motion: Motion, hints: Settings) -> Recording:
    """One recording, or the range of it that is named."""
    recording, part = resolve(motion, hints).recording_and_range()
    return recording.between(*frames_within(recording, *part.frames(recording.playback_fps))) if part else recording


def read_rig(rig: Motion, hints: Settings | None = None) -> Recording:
    """A rig's rate does not matter, and some formats state none."""
    return resolve(rig, hints, defaults=checked({"fps": 30})).recording()


def character_of(rig: Motion) -> Character:
    recording = read_rig(rig)
    with error_context(recording.origin):
        if not recording.animation:
            raise ActonError("it has no rig; name a BVH, GLB, glTF, FBX, AMC or SMPL file of one character.")
        return Character.of(recording.animation)
