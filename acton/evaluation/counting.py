"""Counting as a sweep scores it: labelled takes are cut to random counts and joined, so no count can be guessed."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import NamedTuple

import numpy as np
import pandas as pd

from acton.corpora.corpus import Interval, Take
from acton.evaluation.lifting import USUAL, film
from acton.motion.recording import Recording
from acton.notices import silenced
from acton.settings import require
from acton.tasks.counting.counter import bouts_in

COLUMNS = ("draw", "name", "label", "repetitions", "counted")


@dataclass(kw_only=True)
class CountingConfig:
    repetitions: str | None = None
    """A table of name, start and end. By default it is the corpus's repetitions.csv, or else its segments.csv."""
    draws: int = 10
    """The number of times that the bouts are cut and joined at random."""
    most_repetitions: int = 10
    """A bout is cut to a random number of repetitions, from two to this."""
    joined: int = 3
    """How many of one performer's bouts make one recording."""
    camera: bool = True
    """Also films 3D motion with a made-up camera."""
    device_data: str | None = None
    """A corpus of the same takes under the same names, frame for frame, as another device recorded them."""
    medley_data: str | None = None
    """A corpus whose segments.csv names movements that do not repeat at once."""

    def __post_init__(self) -> None:
        require(min(self.draws, self.joined) >= 1, "counting.draws and counting.joined must be 1 or more.")
        require(self.most_repetitions >= 2, "counting.most_repetitions must be 2 or more.")


class TrueBout(NamedTuple):
    take: Take
    label: str
    spans: np.ndarray
    """(repetitions, 2), in frames with the end excluded."""


def true_bouts(takes: Iterable[Take], repetitions: Mapping[str, Sequence[Interval]]) -> list[TrueBout]:
    """Each run of two or more repetitions with one label."""
    return [
        TrueBout(take, label or take.label or take.name, spans)
        for take in takes
        for label, run in groupby(sorted(repetitions.get(take.name, ())), lambda interval: interval.label)
        if len(spans := np.array([interval[:2] for interval in run])) > 1
    ]


def joined_recordings(
    bouts: Sequence[TrueBout], config: CountingConfig, rng: np.random.Generator
) -> Iterator[tuple[Recording, list[TrueBout]]]:
    """One draw, which uses each bout once. A recording is one performer's, and has no movement twice."""
    groups = defaultdict[object, list[list[TrueBout]]](list)
    for bout in (bouts[number] for number in rng.permutation(len(bouts))):
        recording = bout.take.recording
        own = groups[bout.take.subject, recording.skeleton, recording.fps, recording.dims]
        fitting = (each for each in own if len(each) < config.joined and all(bout.label != one.label for one in each))
        if (group := next(fitting, None)) is None:
            own.append(group := [])
        group.append(bout)
    for group in (group for own in groups.values() for group in own):
        pieces, moved, frames = [], [], 0
        for bout in group:
            count = rng.integers(2, min(len(bout.spans), config.most_repetitions) + 1)
            spans = bout.spans[rng.integers(len(bout.spans) - count + 1) :][:count]
            pieces.append(bout.take.recording.positions[:1, spans[0, 0] : spans[-1, 1]])
            moved.append(bout._replace(spans=spans - spans[0, 0] + frames))
            frames += pieces[-1].shape[1]
        first = group[0].take.recording
        yield Recording(first.name, np.concatenate(pieces, 1), first.skeleton, first.fps), moved


def score_counting(
    bouts: Sequence[TrueBout], config: CountingConfig, seed: int, filmed: bool = False
) -> tuple[dict[str, float], pd.DataFrame]:
    """The scores, and a row for each bout of each draw.

    A true bout gets the count of the one found bout that overlaps it most, so merged and broken bouts are errors.
    """
    rng, cameras, rows, misses = np.random.default_rng([seed, 0]), np.random.default_rng([seed, 1]), [], []
    for draw in range(config.draws):
        for recording, truths in joined_recordings(bouts, config, rng):
            found = _found_spans(_filmed(recording, cameras) if filmed else recording)
            for truth in truths:
                spans = most_overlapping(found, truth.spans)
                rows.append((draw, truth.take.name, truth.label, len(truth.spans), len(spans)))
                misses += list(
                    np.abs(truth.spans[:, :1] - spans[:, 0]).min(1, initial=recording.frames) / recording.fps
                )
    table = pd.DataFrame(rows, columns=list(COLUMNS))
    errors = (table["counted"] - table["repetitions"]).abs()
    scores = {"exact": (errors == 0).mean(), "within_one": (errors <= 1).mean(), "start_error": np.median(misses)}
    return {metric: float(value) for metric, value in scores.items()}, table


def most_overlapping(found: Sequence[np.ndarray], truth: np.ndarray) -> np.ndarray:
    """The spans of that bout, or none."""
    overlaps = [min(spans[-1, 1], truth[-1, 1]) - max(spans[0, 0], truth[0, 0]) for spans in found]
    return found[int(np.argmax(overlaps))] if max(overlaps, default=0) > 0 else np.zeros((0, 2), int)


def share_in_bouts(takes: Iterable[Take]) -> float:
    """Of the takes' labelled movements: those whose middle lies in a bout."""
    inside = [
        any(spans[0, 0] <= (start + end) / 2 < spans[-1, 1] for spans in found)
        for take in takes
        for found in [_found_spans(take.recording)]
        for start, end, _ in take.intervals
    ]
    return float(np.mean(inside))


def _found_spans(recording: Recording) -> list[np.ndarray]:
    with silenced():
        return [np.c_[bout.columns["start"], bout.columns["end"]] for bout in bouts_in(recording)]


def _filmed(recording: Recording, rng: np.random.Generator) -> Recording:
    points = film(recording.positions[0], recording.skeleton, USUAL, rng)[0]
    return replace(recording, positions=points[None].astype(np.float32))
