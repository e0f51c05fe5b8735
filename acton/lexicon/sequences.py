"""Segments as sequences of tokens with durations, which is the form that a language model reads."""

from typing import NotRequired, TypedDict

import numpy as np
import pandas as pd

from acton.spreadsheets import require_columns


class TokenSequence(TypedDict):
    """One person, tracked without a break."""

    name: str
    person: int
    start: int
    """The source file's frame at which the first token starts."""
    tokens: list[int]
    durations: list[int]
    """In frames of the source file."""
    seconds: list[float]
    k: NotRequired[int]
    acton_names: NotRequired[list[str]]


def token_sequences(segments: pd.DataFrame) -> list[TokenSequence]:
    """A gap starts a new sequence, so that no token seems to follow one that it did not."""
    token = "phrase" if "phrase" in segments else "acton"
    require_columns(segments, ["name"], ["start", "end", token, "start_seconds", "end_seconds", "person"])
    names, people, starts, ends, tokens = (
        segments[key].to_numpy() for key in ("name", "person", "start", "end", token)
    )
    seconds = (segments["end_seconds"] - segments["start_seconds"]).to_numpy(float).round(4)
    breaks = np.flatnonzero((names[1:] != names[:-1]) | (people[1:] != people[:-1]) | (starts[1:] != ends[:-1])) + 1
    sequences = []
    for rows in np.split(np.arange(len(segments)), breaks) if len(segments) else ():
        sequence = TokenSequence(
            name=str(names[rows[0]]),
            person=int(people[rows[0]]),
            start=int(starts[rows[0]]),
            tokens=tokens[rows].tolist(),
            durations=(ends[rows] - starts[rows]).tolist(),
            seconds=seconds[rows].tolist(),
        )
        if "k" in segments:
            sequence["k"] = int(segments["k"].iloc[rows[0]])
        if "acton_name" in segments:
            sequence["acton_names"] = segments["acton_name"].iloc[rows].fillna("").tolist()
        sequences.append(sequence)
    return sequences
