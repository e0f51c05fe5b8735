"""A corpus's acton instances, on one body at one rate, ready to be chained."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from acton.corpora.corpus import Corpus
from acton.lexicon.summary import transition_counts
from acton.motion.body import resampled, resampled_length
from acton.motion.geometry import heading, hip_centre, norms, turned
from acton.motion.rigs.contacts import LEVEL, arch_of, find_contacts
from acton.motion.rigs.legs import Legs
from acton.motion.rigs.rig import Animation, Pose
from acton.parallel import in_threads
from acton.settings import require
from acton.tasks.composition.dancer import Dancer

SPEED_QUANTILE = 0.999
LEAST_LIMIT_SHARE = 0.05
"""Of the limit for all joints. A joint that the corpus pins in place must still be able to cross a join."""
SHORTEST_SECONDS = 0.2
MOST_INSTANCES = 200
"""Of one acton, so that a step of the chain costs no more in a larger corpus."""
ENOUGH_FRAMES, ENOUGH_INSTANCES = 60_000, 24
"""Putting motion on the dancer is slow. Past so many frames, a recording is used only for an acton that has fewer."""


@dataclass(frozen=True, eq=False)
class ClipLibrary:
    fps: float
    motion: Animation
    """Every track, end to end."""
    legs: Legs | None
    planted: np.ndarray
    """(frames, side)"""
    floor: float
    arch: float
    instances: pd.DataFrame
    """Segments, with their frames `first` to `stop` in `motion`, and whether they are `clean`: calm and not brief."""
    speed_limits: np.ndarray
    """Metres a second, for each joint."""
    transitions: np.ndarray
    """(K, K): how often the column's acton directly follows the row's."""

    @classmethod
    def of(
        cls, corpus: Corpus, segments: pd.DataFrame, size: int, dancer: Dancer, fps: float, rng: np.random.Generator
    ) -> ClipLibrary:
        recordings = {take.name: take.recording for take in corpus}
        tracks, lost, speeds, own_speeds, tables, offset = [], [], [], [], [], 0
        groups = list(_enough(segments, size, rng).groupby(["name", "person"], sort=False))
        people = [(recordings[name], person - recordings[name].source.first_person) for (name, person), _ in groups]
        danced = in_threads(lambda person: dancer.track(*person), people)
        for (_, rows), (recording, _), (animation, seen) in zip(groups, people, danced, strict=True):
            step = recording.fps / fps
            poses = resampled(seen, step)
            first, stop = (np.ceil(rows[edge] / step - 1e-6).clip(0, len(poses)) for edge in ("start", "end"))
            tables.append(rows.assign(first=first.astype(int) + offset, stop=stop.astype(int) + offset))
            tracks.append(animation.between_frames(np.arange(resampled_length(len(seen), step)) * step))
            lost.append(np.isnan(poses[:, 0, 0]))
            speeds.append(joint_speeds(poses, fps))
            own_speeds.append(speeds[-1] if step == 1 else joint_speeds(seen, recording.fps))
            offset += len(poses)
        motion, instances = Animation.joined(tracks), pd.concat(tables, ignore_index=True)
        instances = instances[(instances["stop"] - instances["first"] >= 2)]
        instances = instances[_none(np.concatenate(lost), instances["first"], instances["stop"])]
        require(len(instances), f"no acton instance has every joint for two frames at {fps:g} fps.")
        overall, limits = _speed_limits(np.concatenate(speeds), np.concatenate(own_speeds))

        legs, too_fast, feet = Legs.of(motion), [], []
        for track, seen_speeds in zip(tracks, speeds, strict=True):
            pose = track.pose()
            fastest = np.fmax(joint_speeds(pose.positions[:, track.rig.joints], fps), seen_speeds)
            too_fast.append(np.r_[fastest.max(1) > overall, False])
            feet.append(legs.feet(pose) if legs else np.zeros((len(track), 2, 2, 3)))
        planted = np.concatenate([find_contacts(each, fps).planted for each in feet])
        lasting = instances["stop"] - instances["first"] >= SHORTEST_SECONDS * fps
        calm = _none(np.concatenate(too_fast), instances["first"], instances["stop"] - 1)
        instances = instances.assign(clean=lasting & calm)
        instances = instances.sample(frac=1, random_state=rng).sort_values("clean", ascending=False, kind="stable")
        instances = instances.groupby("acton").head(MOST_INSTANCES).sort_index()
        motion, arch = motion.with_movers([legs.carrier if legs else 0]), arch_of(np.concatenate(feet))
        return cls(fps, motion, legs, planted, dancer.floor, arch, instances, limits, transition_counts(segments, size))

    @property
    def carrier(self) -> int:
        return self.legs.carrier if self.legs else 0

    def hips(self, pose: Pose) -> np.ndarray:
        rig = self.motion.rig
        return hip_centre(pose.positions[:, rig.joints], rig.skeleton).astype(float)

    def poses_at(self, frames: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Their headings, and the poses without place or heading, flat and scaled so that distance is RMS metres."""
        rig, poses = self.motion.rig, self.motion.at(frames.ravel()).joint_positions()
        poses = poses - (hip_centre(poses, rig.skeleton) * LEVEL[: rig.dims])[:, None]
        headings = heading(poses, rig.skeleton)
        flat = turned(poses, -headings).reshape(*frames.shape, -1) / np.sqrt(len(rig.joints))
        return headings.reshape(frames.shape), flat


def _enough(segments: pd.DataFrame, size: int, rng: np.random.Generator) -> pd.DataFrame:
    """Those of recordings that are drawn at random, until there is enough motion and enough of every acton."""
    actons, lengths = segments["acton"].to_numpy(), (segments["end"] - segments["start"]).to_numpy()
    if lengths.sum() <= ENOUGH_FRAMES:
        return segments
    recordings, frames = list(segments.groupby("name", sort=False).indices.values()), 0
    counts, is_used = np.zeros(size, int), np.zeros(len(segments), bool)
    for rows in map(recordings.__getitem__, rng.permutation(len(recordings))):
        if frames < ENOUGH_FRAMES or counts[actons[rows]].min() < ENOUGH_INSTANCES:
            is_used[rows], frames = True, frames + lengths[rows].sum()
            counts += np.bincount(actons[rows], minlength=size)
    return segments[is_used]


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
