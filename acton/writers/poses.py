"""Joints' positions. The readers take .npz and .csv back without hints.

Those two hold every person: in pixels with Y down if they came from images, and otherwise in metres with Y up.
"""

from pathlib import Path

import numpy as np
import pandas as pd

from acton.motion.recording import Recording
from acton.spreadsheets import to_csv

ROWS_AT_ONCE = 10_000


def write_npy(recording: Recording, path: Path) -> None:
    with path.open("wb") as file:
        np.save(file, recording.positions[0])


def _coordinates(recording: Recording) -> tuple[np.ndarray, str, str]:
    """With their units and their up axis."""
    return (recording.pixels(), "px", "-y") if recording.is_from_images else (recording.positions, "m", "y")


def write_npz(recording: Recording, path: Path) -> None:
    (positions, units, up), skeleton = _coordinates(recording), recording.skeleton
    with path.open("wb") as file:
        np.savez(
            file,
            positions=positions,
            fps=recording.fps,
            joint_names=skeleton.joints,
            parents=skeleton.parents,
            units=units,
            up=up,
            cuts=np.array(recording.cuts, int),
        )


def write_csv(recording: Recording, path: Path) -> None:
    """A row per frame and person, with empty cells for what was not tracked."""
    positions, units, _ = _coordinates(recording)
    columns = [f"{joint}_{axis} ({units})" for joint in recording.skeleton.joints for axis in "xyz"[: recording.dims]]
    with path.open("w", encoding="utf-8", newline="") as file:
        for start in range(0, recording.frames, ROWS_AT_ONCE):
            poses = positions[:, start : start + ROWS_AT_ONCE].swapaxes(0, 1).astype(float)
            frames, people = np.divmod(np.arange(len(poses) * recording.people), recording.people)
            keys = {"frame": start + frames, "time (s)": ((start + frames) / recording.fps).round(6), "person": people}
            if recording.cuts:
                keys["video_shot"] = np.searchsorted(recording.cuts, start + frames, "right")
            values = poses.reshape(len(frames), -1).round(2 if units == "px" else 5)
            text = to_csv(pd.concat([pd.DataFrame(keys), pd.DataFrame(values, columns=columns)], axis=1))
            file.write(text.partition("\n")[2] if start else text)
