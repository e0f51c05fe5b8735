"""Drawing a recording's poses, to check by eye how it was understood."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from acton.errors import error_context
from acton.files import atomic_write, check_suffix
from acton.motion.geometry import facing_forward
from acton.motion.proportions import core_poses
from acton.motion.recording import Recording
from acton.motion.skeleton import Skeleton

MOMENTS = 6
MOST_ROWS = 24
REACH_METRES = 1.15
PICTURE_SUFFIXES = (".png", ".svg", ".pdf", ".jpg", ".jpeg")
COLOURS = {"left": "#0072b2", "right": "#d55e00"}


def draw_recordings(recordings: Sequence[Recording], target: Path) -> None:
    """A row per person: poses spread over the recording, each from the body's front and from its left."""
    check_suffix(target, PICTURE_SUFFIXES)
    rows = [(recording, person) for recording in recordings for person in range(recording.people)][:MOST_ROWS]
    figure = Figure(figsize=(12, 2.1 * len(rows)), layout="constrained")
    for axes, (recording, person) in zip(figure.subplots(len(rows), squeeze=False)[:, 0], rows, strict=True):
        _draw_row(axes, recording, person)
    with atomic_write(target) as draft, error_context(target):
        figure.savefig(draft, dpi=100)


def draw_pose(axes: Axes, pose: np.ndarray, skeleton: Skeleton) -> None:
    """(joints, 2): the file's own joints in grey, under the core body with its left blue and its right orange."""
    axes.plot(*pose.T, ".", color="0.6", markersize=2)
    for joint, parent in enumerate(skeleton.parents):
        if parent >= 0:
            axes.plot(*pose[[joint, parent]].T, color="0.8", linewidth=0.7)
    core = {name: point[0] for name, point in core_poses(pose[None], skeleton).items()}
    neck = (core["left_shoulder"] + core["right_shoulder"]) / 2
    for a, b in [
        (core["left_shoulder"], core["right_shoulder"]),
        (core["left_hip"], core["right_hip"]),
        (neck, core["head"]),
    ]:
        axes.plot(*np.stack([a, b]).T, color="0.2", linewidth=1.5)
    axes.plot(*core["head"], "o", color="0.2", markersize=5)
    for side, colour in COLOURS.items():
        chain = [core[f"{side}_{part}"] for part in ("wrist", "elbow", "shoulder", "hip", "knee", "ankle")]
        axes.plot(*np.stack(chain).T, ".-", color=colour, linewidth=1.5, markersize=4)


def _draw_row(axes: Axes, recording: Recording, person: int) -> None:
    track, skeleton = recording.positions[person], recording.skeleton
    seen = np.isfinite(track[:, [joint for point in skeleton.core for joint in point] or slice(None), 0]).sum(1)
    tracked = np.flatnonzero((seen == seen.max()) & (seen > 0))
    frames = np.unique(tracked[np.linspace(0, len(tracked) - 1, min(MOMENTS, len(tracked))).astype(int)])
    bottom = 0.0
    for place, frame in enumerate(frames):
        views = _views(track[frame], skeleton)
        for view, pose in enumerate(views):
            draw_pose(axes, pose + np.array([(2 * place + view + 0.5) * REACH_METRES, 0]), skeleton)
        label = f"frame {frame}" + ": front, side" * (len(views) > 1)
        axes.text((2 * place + len(views) / 2) * REACH_METRES, bottom - 0.15, label, ha="center", fontsize=7)
    axes.set(xlim=(-0.2, 2 * MOMENTS * REACH_METRES + 0.2), ylim=(bottom - 0.2, 2.0), aspect="equal")
    axes.set_title(f"{recording.name}, person {person}", fontsize=9, loc="left", parse_math=False)
    axes.set_axis_off()


def _views(pose: np.ndarray, skeleton: Skeleton) -> list[np.ndarray]:
    """Centred, and resting on zero."""
    core = core_poses(pose[None], skeleton)
    points = np.concatenate(list(core.values()))
    points = points if np.isfinite(points).any() else pose
    origin = np.nanmean(points, 0)
    origin[1] = np.nanmin(points[:, 1]) - 0.05
    pose = pose - origin
    if pose.shape[1] == 2:
        return [pose]
    left = np.nansum([core[f"left_{part}"][0] - core[f"right_{part}"][0] for part in ("hip", "shoulder")], 0)
    across, y, forward = facing_forward(pose, left).T
    return [np.stack([across, y], 1), np.stack([-forward, y], 1)]
