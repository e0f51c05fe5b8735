"""3D poses from 2D ones, for a user who wants the poses themselves."""

from typing import Any

from acton.arguments import checks_arguments
from acton.corpora.loading import load
from acton.corpora.resolver import Motion
from acton.motion.body import Body
from acton.motion.lifting.stored import LATEST_LIFTER
from acton.motion.recording import Recording
from acton.motion.skeleton import CORE
from acton.notices import gathered


@checks_arguments
@gathered()
def lift(motion: Motion, *, fps: float | None = None, layout: str | None = None, **hints: Any) -> Recording:
    """Estimates the depth of a 2D recording, with the latest lifter. Models do this by themselves.

    Args:
        motion: One recording: a video or another file, a `Recording`, or an array of ([people,] frames, joints, 2).
        fps: Frames per second, for arrays and for files that state none.
        layout: The order of their joints, such as "coco17".
        **hints: The other hints of `acton.load`.

    Returns:
        The same people, frames and joints in 3D, and any core joint that was lacking. Each body is level, and in
        metres at a typical adult's size, with +Z towards the camera. A 3D recording is returned as it is.

    Raises:
        ActonError: The motion can't be read, or shows too little of a body.

    Example:
        >>> acton.lift(arrays[0][..., :2], fps=30, layout="coco17").dims
        3
    """
    recording = load(motion, fps=fps, layout=layout, **hints)
    body = Body(CORE, recording.fps, 3, core=True, repair=True, lifter=LATEST_LIFTER)
    body.check(recording)
    return body.lifted(recording)
