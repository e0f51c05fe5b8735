"""A corpus's acton instances, on one body at one rate, ready to be chained."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from acton.corpora.corpus import Corpus
from acton.lexicon.summary import transition_counts
from acton.motion.body import resampled
from acton.motion.geometry import heading, norms, turned
from acton.settings import require
from acton.tasks.rig import Motion, Rig, level

SPEED_QUANTILE = 0.999
LEAST_LIMIT_SHARE = 0.05
"""Of the limit for all joints. A joint that the corpus pins in place must still be able to cross a join."""
SHORTEST_SECONDS = 0.2
MOST_INSTANCES = 200
"""Of one acton, so that a step of the chain costs no more in a larger corpus."""


@dataclass(frozen=True, eq=False)
class ClipLibrary:
    rig: Rig
    fps: float
    motion: Motion
    """Every track, end to end."""
    instances: pd.DataFrame
    """Segments, with their frames `first` to `stop` in `motion`, and whether they are `clean`: calm and not brief."""
    headings: np.ndarray
    """(instances, 2), at the first and the last frame."""
    ends: np.ndarray
    """(instances, 2, joints x dims): those poses without place or heading, scaled so that distance is RMS metres."""
    speed_limits: np.ndarray
    """Metres a second, for each joint."""
    transitions: np.ndarray
    """(K, K): how often the column's acton directly follows the row's."""

    @classmethod
    def of(
        cls, corpus: Corpus, segments: pd.DataFrame, size: int, rig: Rig, fps: float, rng: np.random.Generator
    ) -> ClipLibrary:
        recordings = {take.name: take.recording for take in corpus}
        tracks, speeds, own_speeds, tables, offset = [], [], [], [], 0
        for (name, person), rows in segments.groupby(["name", "person"], sort=False):
            recording = recordings[name]
            step = recording.fps / fps
            track = rig.joints_of(recording, person - recording.source.first_person)
            poses = resampled(track, step)
            first, stop = (np.ceil(rows[edge] / step - 1e-6).clip(0, len(poses)) for edge in ("start", "end"))
            tables.append(rows.assign(first=first.astype(int) + offset, stop=stop.astype(int) + offset))
            tracks.append(rig.retargeted(poses))
            speeds.append(joint_speeds(poses, fps))
            own_speeds.append(speeds[-1] if step == 1 else joint_speeds(track, recording.fps))
            offset += len(poses)
        motion, instances = Motion.of(tracks), pd.concat(tables, ignore_index=True)
        instances = instances[(instances["stop"] - instances["first"] >= 2)]
        instances = instances[_none(np.isnan(motion.root[:, 0]), instances["first"], instances["stop"])]
        require(len(instances), f"no acton instance has every joint for two frames at {fps:g} fps.")
        overall, limits = _speed_limits(np.concatenate(speeds), np.concatenate(own_speeds))

        danced = (
            np.fmax(joint_speeds(rig.poses(track), fps), seen) for track, seen in zip(tracks, speeds, strict=True)
        )
        too_fast = np.concatenate([np.r_[each.max(1) > overall, False] for each in danced])
        lasting = instances["stop"] - instances["first"] >= SHORTEST_SECONDS * fps
        instances = instances.assign(clean=lasting & _none(too_fast, instances["first"], instances["stop"] - 1))
        instances = instances[instances["clean"] | ~instances.groupby("acton")["clean"].transform("any")]
        instances = instances.sample(frac=1, random_state=rng).groupby("acton").head(MOST_INSTANCES).sort_index()

        edges = motion.at(np.c_[instances["first"], instances["stop"] - 1].ravel())
        poses = rig.poses(edges) - level(edges.root)[:, None]
        headings = heading(poses, rig.skeleton)
        ends = turned(poses, -headings).reshape(len(instances), 2, -1) / np.sqrt(len(rig.lengths))
        return cls(
            rig, fps, motion, instances, headings.reshape(-1, 2), ends, limits, transition_counts(segments, size)
        )


def joint_speeds(poses: np.ndarray, fps: float) -> np.ndarray:
    return norms(np.diff(poses, axis=0)) * fps


def _speed_limits(*measurements: np.ndarray) -> tuple[float, np.ndarray]:
    """The percentile of all joints together, and for each joint the lower of that and its own.

    Resampling shifts a percentile either way, so the lowest of several measurements counts.
    """
    overall = min(float(np.nanquantile(speeds, SPEED_QUANTILE)) for speeds in measurements)
    own = np.min([np.nanquantile(speeds, SPEED_QUANTILE, axis=0) for speeds in measurements], 0)
    require(overall > 0, "nothing in it moves.")
    return overall, own.clip(LEAST_LIMIT_SHARE * overall, overall)


def _none(flags: np.ndarray, starts: pd.Series, stops: pd.Series) -> np.ndarray:
    before = np.r_[0, np.cumsum(flags)]
    return before[stops] == before[starts]
