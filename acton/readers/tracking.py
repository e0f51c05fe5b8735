"""From the poses found in each frame, in any order, to people followed through a file."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from acton.errors import ActonError
from acton.motion.gaps import blank_codes
from acton.motion.runs import run_bounds
from acton.readers.raw import MOST_NUMBERS, RawMotion, check_size

NOBODY = "nobody is tracked in any frame."
LOWEST_CONFIDENCE = 0.1
MOST_POSES_IN_A_FRAME = 100
# Distances are in body lengths, so that they hold for pixels and metres alike.
LONGEST_STEP = 0.5
FARTHEST_RETURN = 1.5
FRAMES_REMEMBERED = 15
# Passers-by are measured against the main person.
LEAST_PRESENCE = 0.25
LEAST_STAY = 0.1
LEAST_SIZE = 0.33
MOTIONLESS = 0.02
BYSTANDERS_NUMBERS = 25_000_000
"""Each person takes an array as long as the recording, and a long one can have hundreds of passers-by."""
REJOINED = "someone who was lost and came back under another number is taken to be one person"
TOO_MANY = "there is no room for everyone who passes by, so those seen least can't be asked for with person="


def without_doubtful(positions: np.ndarray, confidence: np.ndarray) -> np.ndarray:
    """Sets joints of low confidence to NaN, in place."""
    positions[confidence < LOWEST_CONFIDENCE] = np.nan
    return positions


def scored(values: np.ndarray) -> np.ndarray:
    """Positions from (..., joints, coordinates and a confidence). Some models leave a joint's confidence at zero."""
    confidence = values[..., -1]
    is_given = (confidence > 0).any(tuple(range(confidence.ndim - 1)))
    return without_doubtful(values[..., :-1].astype(np.float32), np.where(is_given, confidence, 1))


def tracker_ids(ids: Sequence[object], frames: Sequence[int]) -> np.ndarray | None:
    """None where no tracker ran: an id is missing or -1, or is given twice in a frame."""
    if {None, -1} & set(ids) or len(set(zip(frames, ids, strict=True))) < len(ids):
        return None
    return np.array([str(each) for each in ids])


def in_frames(poses: np.ndarray, frames: np.ndarray, length: int, people: Sequence[np.ndarray]) -> np.ndarray:
    """(people, length, joints, dims), from each person's rows of (n, joints, dims). Other frames are NaN."""
    _check_span(poses, length, len(people))
    tracked = np.full((len(people), length, *poses.shape[1:]), np.nan, np.float32)
    for person, rows in zip(tracked, people, strict=True):
        for part in np.array_split(rows, len(rows) // 10_000 + 1):
            person[frames[part]] = poses[part]
    return tracked


def track_people(
    format: str, poses: np.ndarray, frames: np.ndarray, length: int, ids: np.ndarray | None = None, rejoin: bool = True
) -> RawMotion:
    """From (n, joints, dims) poses and their frames: the main person first, and passers-by last.

    `ids` are the file's own, and whoever has one is kept. With `rejoin`, someone who comes back under a new id is
    one person.
    """
    _check_span(poses, length)
    blank_codes(poses)
    sizes, joints_seen = _measure(poses)
    found = np.flatnonzero(sizes > 0)
    if not len(found):
        raise ActonError(NOBODY)
    found = found[np.argsort(frames[found], kind="stable")]
    if (crowd := np.bincount(frames[found]).max()) > MOST_POSES_IN_A_FRAME:
        raise ActonError(f"a frame has {crowd:,} people, and the limit is {MOST_POSES_IN_A_FRAME}.")
    if crowd == 1 and (ids is None or rejoin):
        renumbered = ids is not None and bool((ids[found] != ids[found[0]]).any())
        return RawMotion(in_frames(poses, frames, length, [found]), format, notes=(REJOINED,) * renumbered)
    scene = _Scene(poses, frames, sizes, joints_seen)
    visits = scene.visits(found, scene.link(found) if ids is None else ids[found])
    people, others = scene.main_people(scene.rejoined(visits) if rejoin else [[visit] for visit in visits])
    renumbered = ids is not None and len(people) + len(others) < len(visits)
    numbers = length * poses.shape[1] * 3
    room = max(MOST_NUMBERS // numbers - len(people), 0)
    if ids is not None and len(others) <= room:
        people, others = people + others, []
    bystanders = others[: min(max(BYSTANDERS_NUMBERS // numbers, 1), room)]
    notes = (REJOINED,) * renumbered + (TOO_MANY,) * (len(bystanders) < len(others))
    tracked = in_frames(poses, frames, length, people + bystanders)
    return RawMotion(tracked, format, bystanders=len(bystanders), notes=notes)


def _check_span(poses: np.ndarray, length: int, people: int = 1) -> None:
    check_size(length, poses.shape[1], people)
    if length > max(100_000, 1000 * len(poses)):
        raise ActonError(f"its frame numbers span {length:,} frames for {len(poses):,} poses; one must be wrong.")


def _measure(poses: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each pose's length (the diagonal of its box) and its number of tracked joints."""
    extents = np.fmax.reduce(poses, axis=1).astype(float) - np.fmin.reduce(poses, axis=1)
    return np.nan_to_num(np.linalg.norm(extents, axis=1)), np.isfinite(poses[..., 0]).sum(1)


@dataclass(frozen=True, eq=False)
class _Scene:
    """A visit is the rows of one unbroken track, in order of time; a person is a list of visits."""

    poses: np.ndarray
    frames: np.ndarray
    sizes: np.ndarray
    joints_seen: np.ndarray

    def link(self, rows: np.ndarray) -> np.ndarray:
        """A track number for each row: every frame's poses are matched with where the recent tracks should be."""
        from scipy.optimize import linear_sum_assignment

        tracks = np.arange(len(self.poses))
        velocity = np.zeros((len(self.poses), self.poses.shape[2]))
        latest = rows[:0]
        for now in np.split(rows, np.flatnonzero(np.diff(self.frames[rows])) + 1):
            latest = latest[self.frames[now[0]] - self.frames[latest] <= FRAMES_REMEMBERED]
            waited = (self.frames[now[0]] - self.frames[latest])[:, None]
            expected = self.poses[latest] + (velocity[latest] * waited)[:, None]
            offsets = self.poses[now][None] - expected[:, None]
            shared = np.isfinite(offsets).all(-1)
            offsets[~shared] = 0
            counts = np.maximum(shared.sum(-1), 1)
            scale = np.maximum(self.sizes[latest, None], self.sizes[now])
            steps = np.linalg.norm(offsets, axis=-1).sum(-1) / counts / scale
            # A track seen a moment ago beats a stale one, or a duplicate detection would steal the person.
            costs = np.where(shared.any(-1) & (steps < LONGEST_STEP), steps + 0.01 * waited, np.inf)
            old, new = linear_sum_assignment(np.minimum(costs, 2 * LONGEST_STEP))
            old, new = (side[np.isfinite(costs[old, new])] for side in (old, new))
            tracks[now[new]] = tracks[latest[old]]
            surprise = offsets[old, new].sum(1) / counts[old, new, None] / waited[old]
            velocity[now[new]] = velocity[latest[old]] + 0.3 * surprise
            latest = np.concatenate([now, np.delete(latest, old)])[: 2 * MOST_POSES_IN_A_FRAME]
        return tracks[rows]

    def visits(self, rows: np.ndarray, tracks: np.ndarray) -> list[np.ndarray]:
        """Each track's rows, the tracks in order of first appearance."""
        order = np.argsort(tracks, kind="stable")
        groups = np.split(order, run_bounds(tracks[order])[0][1:]) if len(order) else []
        return [rows[at] for at in sorted(groups, key=lambda at: at[0])]

    def rejoined(self, visits: list[np.ndarray]) -> list[list[np.ndarray]]:
        """A visit continues whoever was lost nearest to its start; failing that, whoever also had the scene alone."""
        present = np.bincount(self.frames[np.concatenate(visits)])
        people: list[list[np.ndarray]] = []
        recent: list[list[np.ndarray]] = []
        last_alone: list[np.ndarray] | None = None
        for visit in visits:
            gone = [person for person in recent if self.frames[person[-1][-1]] < self.frames[visit[0]]]
            distances = [self._distance(person[-1][-1], visit[0]) for person in gone]
            is_alone = np.mean(present[self.frames[visit]] == 1) > 0.5
            if gone and min(distances) < FARTHEST_RETURN:
                person = gone[int(np.argmin(distances))]
            elif is_alone and last_alone and self.frames[last_alone[-1][-1]] < self.frames[visit[0]]:
                person = last_alone
            else:
                people.append(person := [])
                recent.append(person)
            person.append(visit)
            last_alone = person if is_alone else last_alone
            if len(recent) > 2 * MOST_POSES_IN_A_FRAME:
                recent = sorted(recent, key=lambda person: self.frames[person[-1][-1]])[-MOST_POSES_IN_A_FRAME:]
        return people

    def main_people(self, people: list[list[np.ndarray]]) -> tuple[list[np.ndarray], list[np.ndarray]]:
        """The rows of those who matter and of the others, the best seen first."""
        rows = [np.concatenate(person) for person in people]
        presence = np.array([len(own) for own in rows])
        stay = np.array([max(map(len, person)) for person in people])
        size = np.array([np.median(self.sizes[own]) for own in rows])
        weight = np.array([self.joints_seen[own].sum() for own in rows], float)
        if self.poses.shape[2] == 2:
            weight *= size  # in an image, larger is nearer
        kept = presence >= LEAST_PRESENCE * presence[weight.argmax()]
        moves = np.array([keep and self._movement(own) > MOTIONLESS for keep, own in zip(kept, rows, strict=True)])
        # A poster, a chair or an onlooker is there all the time, but is not who was being recorded.
        kept = moves if moves.any() else kept
        main = np.argmax(weight * kept)
        kept &= (stay >= LEAST_STAY * stay[main]) & (size >= LEAST_SIZE * size[main])
        order = np.argsort(-weight, kind="stable")
        return [rows[person] for person in order[kept[order]]], [rows[person] for person in order[~kept[order]]]

    def _distance(self, one: int, other: int) -> float:
        centres = [pose[np.isfinite(pose).all(-1)].astype(float) for pose in self.poses[[one, other]]]
        small, large = sorted(self.sizes[[one, other]])
        if small < large / 2 or not all(map(len, centres)):
            return np.inf
        return float(np.linalg.norm(centres[0].mean(0) - centres[1].mean(0)) / large)

    def _movement(self, rows: np.ndarray) -> float:
        """How far the livelier joints go from their usual places, glitches aside."""
        some = rows[:: len(rows) // 500 + 1]
        poses = np.ma.masked_invalid(self.poses[some].astype(float))
        away = np.ma.abs(poses - np.ma.median(poses, axis=0)).sum(-1).filled(0)
        return float(np.quantile(np.quantile(away, 0.75, axis=1), 0.9) / np.median(self.sizes[some]))
