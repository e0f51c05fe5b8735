"""A table's frame and time columns, as frame indices and a rate."""

import re

import numpy as np
import pandas as pd

from acton.errors import ActonError
from acton.readers.delimited import TextTable

SECONDS = {
    "s|secs?|seconds?": 1.0,
    "ms|msecs?|millis|milliseconds?": 1e-3,
    "us|μs|microseconds?": 1e-6,
    "ns|nanoseconds?": 1e-9,
}
UNIT_OF_TIME = "|".join(SECONDS)
SLOWEST_FPS, FASTEST_FPS = 4, 2000
FASTEST_GUESSED_FPS = 240
"""Where the unit is not stated and is not seconds. Times that step by 2 are more often frames than milliseconds."""
SHORTEST_TIMED_STEP = 10
"""Of even, whole steps. Every fifth frame of a video, by its number, would look like 200 fps in milliseconds."""
LAST_FRAME = 10**15


def frame_numbers(table: TextTable, column: int, cells: np.ndarray, lines: np.ndarray) -> np.ndarray:
    """From 12, 12.0 or an image's name such as frame_0012.jpg."""
    named = re.compile(r"[^\W\d].*?(\d+)(\.[a-z]{3,4})?|(\d+)\.(png|jpe?g)", re.IGNORECASE)
    plain = [(name[1] or name[3]) if (name := named.fullmatch(cell)) else cell for cell in cells]
    numbers = _numbers(table, column, plain, lines)
    for row in np.flatnonzero((numbers != np.round(numbers)) | (np.abs(numbers) > LAST_FRAME))[:1]:
        raise ActonError(f"line {lines[row]}: {table.header[column]} is {cells[row][:40]!r}, not a frame number.")
    return numbers.astype(np.int64)


def times(table: TextTable, column: int, cells: np.ndarray, lines: np.ndarray) -> tuple[np.ndarray, float | None]:
    """The times since the earliest, and the seconds in one unit of them if the table says."""
    if ":" in cells[0]:
        return _clock_seconds(table.header[column], cells, lines), 1.0
    values = _numbers(table, column, list(cells), lines)
    return values - values.min(), seconds_in(table.columns[column])


def seconds_in(name: str) -> float | None:
    return next((s for unit, s in SECONDS.items() if re.search(rf"(^|[\W_]|time|stamp)({unit})\W*$", name)), None)


def frames_at(moments: np.ndarray) -> np.ndarray:
    """A frame for each of the rising `moments`, leaving room for the frames that were dropped."""
    steps = np.diff(moments)
    if not len(steps) or not (usual := np.median(steps)):
        return np.arange(len(moments))
    # Rounded or jittery times often give a step of twice the usual; a dropped frame is rare, or longer.
    long = steps > 1.5 * usual
    if long.mean() > 0.05 and steps.min() < 1.01 * usual:
        long = steps > 2.5 * usual
    skipped = np.minimum(np.round(steps / steps[~long].mean()), LAST_FRAME / len(steps))
    return np.r_[0, np.cumsum(np.where(long, skipped, 1))].astype(np.int64)


def frame_rate(frames: np.ndarray, moments: np.ndarray, seconds: float | None) -> float | None:
    """None if the times don't tell. Where their unit is not stated, at most one gives a rate that a camera has."""
    if not (np.ptp(frames) and np.ptp(moments)):
        return None
    counted = len(steps := np.unique(np.diff(np.unique(moments)))) == 1 and float(steps[0]).is_integer()
    frames, moments = frames - frames.mean(), moments - moments.mean()
    step = frames @ moments / (frames @ frames)
    if seconds is None and step > 0:
        seconds = _likely_seconds(step, counted)
    if seconds is None or step <= 0:
        return None
    fps = 1 / (step * seconds)
    doubt = fps * 2 * np.abs(moments - step * frames).max() / np.ptp(moments)
    return float(round(fps) if abs(fps - round(fps)) <= doubt and fps > 1 else f"{fps:.6g}")


def is_guessed(fps: float | None, frames: np.ndarray, moments: np.ndarray, seconds: float | None) -> bool:
    """Whether `frame_rate` took times with no stated unit to be in another than seconds."""
    return bool(fps and seconds is None and np.ptp(moments) * fps > 10 * np.ptp(frames))


def _likely_seconds(step: float, counted: bool) -> float | None:
    """In one unit of times that rise by `step`. If they are `counted`, every step is the same whole number."""
    if 1 / FASTEST_FPS <= step <= 1 / SLOWEST_FPS:
        return 1.0
    if counted and step < SHORTEST_TIMED_STEP:
        return None
    rates = {unit: 1 / (step * unit) for unit in SECONDS.values()}
    return next((unit for unit, fps in rates.items() if SLOWEST_FPS <= fps < FASTEST_GUESSED_FPS + 0.5), None)


def _numbers(table: TextTable, column: int, cells: list[str], lines: np.ndarray) -> np.ndarray:
    name = table.header[column]
    numbers = np.array([table.number(cell, line, name) for cell, line in zip(cells, lines.tolist(), strict=True)])
    for row in np.flatnonzero(~(np.abs(numbers) < 1e30))[:1]:
        raise ActonError(f"line {lines[row]} has no usable {name}.")
    return numbers


def _clock_seconds(name: str, cells: np.ndarray, lines: np.ndarray) -> np.ndarray:
    """From [[date] hours:]minutes:seconds. The date is passed over, since midnight shows in the times."""
    clock = r"(?:^|[ T])(?:(\d+):)?(\d+):(\d+(?:[.,]\d+)?)\s*(?:Z|[+-]\d\d:?\d\d)?$"
    parts = pd.Series(cells, dtype=object).str.extract(clock, flags=re.ASCII)
    for row in np.flatnonzero(parts[2].isna())[:1]:
        raise ActonError(f"line {lines[row]}: {name} is {cells[row][:40]!r}, not a time such as 00:01:02.5.")
    hours, minutes = (parts[at].astype(float).fillna(0).to_numpy() for at in (0, 1))
    seconds = 3600 * hours + 60 * minutes + parts[2].str.replace(",", ".").astype(float).to_numpy()
    seconds = np.unwrap(seconds, period=24 * 3600)
    return seconds - seconds.min()
