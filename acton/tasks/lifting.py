"""3D poses from 2D ones, for a user who wants the poses themselves."""

from typing import Any

from acton.corpora.loading import load
from acton.corpora.resolver import Motion
from acton.motion.body import Body
from acton.motion.lifting.stored import LATEST_LIFTER
from acton.motion.recording import Recording
from acton.motion.skeleton import CORE
from acton.notices import gathered


@gathered()
def lift(motion: Motion, **hints: Any) -> Recording:
    """Estimates the depth of a 2D recording, with the latest lifter. Models do this by themselves.

    Args:
        motion: One recording: a file, a `Recording`, or an array of ([people,] frames, joints, 2).
        hints: As for `acton.load`, such as fps=30 and layout="coco17".

    Returns:
        The same people, frames and joints in 3D, and any core joint that was lacking. Each body is level, and in
        metres at a typical adult's size, with +Z towards the camera. A 3D recording is returned as it is.

    Raises:
        ActonError: The motion can't be read, or shows too little of a body.

    Example:
        >>> import acton
        >>> take = acton.load_corpus("synthetic").takes[0].recording
        >>> flat = take.positions[0, :, :, :2]
        >>> acton.lift(flat, fps=30, joints=list(take.skeleton.joints)).dims
        3
    """
    recording = load(motion, **hints)
    body = Body(CORE, recording.fps, 3, core=True, repair=True, lifter=LATEST_LIFTER)
    body.check(recording)
    return body.lifted(recording)
