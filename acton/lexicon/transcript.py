"""A recording's actons frame by frame, and as a table of segments."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from acton.motion.runs import run_bounds

NO_ACTON = -1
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
    parts = []
    for transcript in transcripts:
        for person, (actons, squares) in enumerate(zip(transcript.actons, transcript.squared_distances, strict=True)):
            starts, ends = run_bounds(actons)
            distance = np.sqrt(np.add.reduceat(squares, starts, dtype=np.float64) / (ends - starts)).round(4)
            names, people = (
                np.full(len(starts), transcript.name, object),
                np.full(len(starts), transcript.first_person + person),
            )
            seconds = (starts / transcript.fps).round(4), (ends / transcript.fps).round(4)
            columns = [names, starts, ends, actons[starts], *seconds, people, distance]
            if transcript.unlikeness is not None:
                totals = np.add.reduceat(transcript.unlikeness[person], starts, dtype=np.float64)
                columns.append((totals / (ends - starts)).round(4))
            parts.append([column[actons[starts] != NO_ACTON] for column in columns])
    if not parts:
        return pd.DataFrame(columns=COLUMNS)
    return pd.DataFrame(dict(zip(COLUMNS, map(np.concatenate, zip(*parts, strict=True)), strict=False)))
