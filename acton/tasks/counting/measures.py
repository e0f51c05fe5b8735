"""What is said of each repetition of a bout."""

from dataclasses import dataclass

import numpy as np

from acton.motion.body import Stretch, poses_at
from acton.motion.geometry import hip_centre, norms, squared_length
from acton.motion.limbs import CORE_BONES
from acton.motion.recording import Recording
from acton.motion.runs import true_runs
from acton.motion.skeleton import CORE, CORE_JOINTS
from acton.tasks.counting.trace import RATE, Trace

COMPARED_POSES = 20
FAR_SHARE = 0.75
LEADING_RATIO = 1.3
"""A side leads if it moves so many times as far as the other."""
SIDES = {side: [bone.startswith(side) for bone in CORE_BONES] for side in ("left", "right")}


@dataclass(frozen=True, eq=False)
class Bout:
    name: str
    person: int
    columns: dict[str, np.ndarray]
    """Each has a value for every repetition."""
    joint: str
    """The one that moves furthest."""
    curves: list[np.ndarray]
    """For each repetition, (2, frames): the seconds since it began, and that joint's metres from where it began."""


def measured(recording: Recording, stretch: Stretch, trace: Trace, spans: np.ndarray) -> Bout:
    reaches = [trace.distances(start, end, start) for start, end in spans]
    turns, amplitudes = (
        spans[:, 0] + [_turn(reach) for reach in reaches],
        np.array([reach.max() for reach in reaches]),
    )
    poses = np.array([_at_even_progress(trace, start, end) for start, end in spans])
    joint = int(np.median(norms(poses - poses[:, :1]).max(1), 0).argmax())
    poses -= hip_centre(poses, CORE)[..., None, :]
    squares = squared_length(poses - np.median(poses, 0)).mean(1)

    start, end, turn = (stretch.start + np.round(frames * stretch.step).astype(int) for frames in (*spans.T, turns))
    end, fps = np.where(spans[:, 1] == len(trace.points) - 1, stretch.end, end), recording.playback_fps
    turn = np.minimum(turn, end - 1)
    columns = {
        "start": start,
        "end": end,
        "repetition": np.arange(1, len(spans) + 1),
        "start_seconds": (start / fps).round(3),
        "turn_seconds": (turn / fps).round(3),
        "end_seconds": (end / fps).round(3),
        "duration": ((end - start) / fps).round(3),
        "amplitude": (amplitudes / np.median(amplitudes)).astype(float).round(3),
        "departure": np.sqrt(squares.mean(1, dtype=float)).round(4),
        "joint": np.where(squares.any(1), np.array(CORE_JOINTS)[squares.argmax(1)], ""),
        "side": np.array([_leading_side(trace, *span) for span in spans]),
    }
    paths, tick = [trace.poses[first : last + 1, joint] for first, last in spans], recording.fps / fps / RATE
    curves = [np.stack([np.arange(len(path)) * tick, norms(path - path[0])]) for path in paths]
    return Bout(recording.name, recording.source.first_person + stretch.person, columns, CORE_JOINTS[joint], curves)


def _turn(reach: np.ndarray) -> int:
    """The middle of the first stay near the furthest pose. The very furthest frame would wander about a hold."""
    excess = reach - FAR_SHARE * reach.max()
    start, end = next(iter(true_runs(excess >= 0)))
    return round(np.average(np.arange(start, end), weights=excess[start:end] + 1e-9))


def _at_even_progress(trace: Trace, start: int, end: int) -> np.ndarray:
    frames = np.arange(end + 1 - start)
    progress = trace.progress[start : end + 1] + 1e-9 * frames
    times = np.interp(np.linspace(progress[0], progress[-1], COMPARED_POSES), progress, frames)
    return poses_at(trace.poses[start : end + 1], times)


def _leading_side(trace: Trace, start: int, end: int) -> str:
    """The one whose limbs get further from their first pose, in the first half of the path."""
    half = start + int(np.searchsorted(trace.progress[start:end], trace.progress[[start, end]].mean()))
    moves = squared_length(
        (trace.points[start : half + 1, :-1] - trace.points[start, :-1]).reshape(-1, len(CORE_BONES), 3)
    )
    left, right = (np.sqrt(moves[:, bones].sum(1).max()) for bones in SIDES.values())
    return "left" if left > LEADING_RATIO * right else "right" if right > LEADING_RATIO * left else "both"
