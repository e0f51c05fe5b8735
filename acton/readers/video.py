"""Video: the poses found in its frames, as tracked people on an even timeline."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from acton.errors import ActonError
from acton.motion.gaps import LONGEST_FILLED_GAP_SECONDS
from acton.readers.raw import RawMotion, check_size
from acton.readers.tracking import NOBODY, scored, track_people
from acton.video.extra import require_extra
from acton.video.facing import restore_facing

MARGIN = 0.01
"""Of the picture's size. A joint further outside it is only the network's guess."""
FEWEST_POSES = 5
"""Fewer are the detector's mistakes."""


def read_video(path: Path) -> RawMotion:
    require_extra()
    from acton.video.estimation import estimate_poses

    found = estimate_poses(path)
    timeline, points = found.timeline, found.landmarks[..., :2]
    if len(points) < min(FEWEST_POSES, len(found.frames)):
        raise ActonError(NOBODY)
    poses = scored(found.landmarks)
    poses[(np.abs(points / found.size - 0.5) > 0.5 + MARGIN).any(-1)] = np.nan
    tracked = track_people("video", poses, np.searchsorted(found.frames, found.pose_frames), len(found.frames))
    length = int(timeline.slots[-1]) + 1
    check_size(length, poses.shape[1], len(tracked.positions))
    places = found.frames if timeline.is_even else timeline.seconds[found.frames] * timeline.fps
    shots = np.searchsorted(found.cuts, found.frames, "right")
    tracks = (restore_facing(one, places / timeline.capture_fps, shots) for one in tracked.positions)
    longest = LONGEST_FILLED_GAP_SECONDS * timeline.capture_fps
    notes = {
        f"its frame rate varies, so frames are counted at an even {timeline.fps:g} fps": not timeline.is_even,
        f"it is slow motion, and is read at the {timeline.capture_fps:g} fps at which it was filmed": (
            timeline.capture_fps != timeline.fps
        ),
        f"{found.damaged:,} of its frames are damaged, and were left out": found.damaged,
    }
    return replace(
        tracked,
        positions=np.stack([_at_every_frame(one, places, shots, length, longest) for one in tracks]),
        fps=timeline.capture_fps,
        playback_fps=timeline.fps,
        cuts=tuple(timeline.slots[found.cuts].tolist()),
        units="px",
        up="-y",
        layout="mediapipe",
        notes=(*tracked.notes, *(note for note, applies in notes.items() if applies)),
    )


def _at_every_frame(
    track: np.ndarray, places: np.ndarray, shots: np.ndarray, length: int, longest: float
) -> np.ndarray:
    """From poses at the rising, fractional frames `places`. Before a cut or a long pause, the last pose is held."""
    frames = np.arange(length)
    before = np.maximum(np.searchsorted(places, frames + 1e-3, "right") - 1, 0)
    after = np.minimum(before + 1, len(places) - 1)
    step = places[after] - places[before]
    weight = np.clip((frames - places[before]) / np.maximum(step, 1e-9), 0, 1)
    weight *= (shots[before] == shots[after]) & (step <= longest)
    poses = track[before] + np.nan_to_num(track[after] - track[before]) * weight[:, None, None].astype(np.float32)
    poses[frames < places[0] - 0.5] = np.nan
    return poses
