"""A recording's actons frame by frame, and as a table of segments."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from acton.motion.runs import run_bounds

NO_ACTON = -1
BATCH_FRAMES = 100_000
COLUMNS = ("name", "start", "end", "acton", "start_seconds", "end_seconds", "person", "distance", "unlikeness")


@dataclass(frozen=True, eq=False)
class Transcript:
    name: str
    fps: float
    actons: np.ndarray
    """(people, source frames); NO_ACTON where the person was not tracked."""
    squared_distances: np.ndarray
    """(people, source frames), to the acton's centroid, as a mean over the segment."""
    first_person: int = 0
    unlikeness: np.ndarray | None = None
    """(people, source frames), from 0 to 1. None for a body part, and from a tokenizer saved before format 3."""


def segment_table(transcripts: Iterable[Transcript]) -> pd.DataFrame:
    """A row per acton instance. `distance` is the root mean square over its frames, and `unlikeness` the mean."""
    tables = [_columns(batch) for batch in _batches(transcripts)]
    if not tables:
        return pd.DataFrame(columns=COLUMNS)
    return pd.DataFrame(dict(zip(COLUMNS, map(np.concatenate, zip(*tables, strict=True)), strict=False)))


def _batches(transcripts: Iterable[Transcript]) -> Iterator[list[Transcript]]:
    batch, frames = [], 0
    for transcript in transcripts:
        batch.append(transcript)
        if (frames := frames + transcript.actons.size) > BATCH_FRAMES:
            yield batch
            batch, frames = [], 0
    if batch:
        yield batch


def _columns(transcripts: Sequence[Transcript]) -> list[np.ndarray]:
    """All people's frames go end to end, so that many short recordings cost as much as one long one."""
    tracks = [(one, person) for one in transcripts for person in range(len(one.actons))]
    offsets = np.cumsum([0, *(one.actons.shape[1] for one, _ in tracks)])
    actons = np.concatenate([one.actons.ravel() for one in transcripts])
    bounds = np.union1d(run_bounds(actons)[0], offsets)
    firsts, lengths = bounds[:-1], np.diff(bounds)
    track = np.searchsorted(offsets, firsts, "right") - 1
    starts = firsts - offsets[track]
    ends, fps = starts + lengths, np.array([one.fps for one, _ in tracks])[track]

    def means(values: Iterable[np.ndarray]) -> np.ndarray:
        return np.add.reduceat(np.concatenate([each.ravel() for each in values]), firsts, dtype=np.float64) / lengths

    names = np.array([one.name for one, _ in tracks], object)[track]
    people = np.array([one.first_person + person for one, person in tracks])[track]
    distance = np.sqrt(means(one.squared_distances for one in transcripts)).round(4)
    columns = [names, starts, ends, actons[firsts], (starts / fps).round(4), (ends / fps).round(4), people, distance]
    if unlikeness := [one.unlikeness for one in transcripts if one.unlikeness is not None]:
        columns.append(means(unlikeness).round(4))
    return [column[actons[firsts] != NO_ACTON] for column in columns]
