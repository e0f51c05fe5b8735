"""Every pose in a video: its parts are shared among the cores, cached, and joined."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from pathlib import Path
from threading import Event, local

import numpy as np

from acton.errors import ActonError
from acton.parallel import usable_cores
from acton.progress import progress_of
from acton.video.blazepose import BlazePose
from acton.video.container import Timeline, read_timeline
from acton.video.parts import Part, PartPoses
from acton.video.pose_cache import PoseCache

RATE = 30
"""Of faster video, only every second, third, ... frame is looked at, since models see no more than this."""
SHORTEST_PART = 120
"""In frames that are wanted. Each part begins with a full search for people."""
MOST_THREADS = 16
MOST_DAMAGED = 0.1


@dataclass(frozen=True, eq=False)
class VideoPoses:
    timeline: Timeline
    frames: np.ndarray
    """Those that were looked at."""
    damaged: int
    """How many of the frames that were wanted could not be decoded."""
    cuts: np.ndarray
    pose_frames: np.ndarray
    landmarks: np.ndarray
    """(poses, 33, 3): x and y in pixels of the picture as it is shown, and the chance that the joint is visible."""
    size: np.ndarray


def timeline_of(path: Path) -> Timeline:
    return PoseCache(path).get("timeline", Timeline, partial(read_timeline, path))


def estimate_poses(path: Path) -> VideoPoses:
    """The result does not depend on the number of cores, or on interruptions."""
    timeline = timeline_of(path)
    wanted, optional = _schedule(timeline)
    with progress_of(f"Finding poses in {path.name}") as on_progress:
        parts = list(_parts_poses(path, timeline, wanted, optional, on_progress))
    frames, pose_frames, landmarks = (
        np.concatenate([getattr(part, name) for part in parts]) for name in ("frames", "pose_frames", "landmarks")
    )
    if (damaged := int(wanted.sum()) - sum(part.whole for part in parts)) > MOST_DAMAGED * wanted.sum():
        raise ActonError(f"this video is damaged: {damaged / wanted.sum():.0%} of its frames can't be decoded.")
    between = [part.frames[:1] for before, part in pairwise(parts) if part.cuts_from(before)]
    cuts = np.sort(np.concatenate([*between, *(part.cuts for part in parts)]))
    size = np.max([part.size for part in parts], 0)
    return VideoPoses(timeline, frames, damaged, cuts, pose_frames, landmarks, size)


def _schedule(timeline: Timeline) -> tuple[np.ndarray, np.ndarray]:
    """The frames that are wanted, and every second of those that have a close neighbour on both sides."""
    steps = timeline.slots // max(round(timeline.capture_fps / RATE - 0.1), 1)
    has_neighbours = np.isin(steps - 1, steps) & np.isin(steps + 1, steps)
    return np.diff(steps, prepend=-1) > 0, has_neighbours & (steps % 2 == 1) & (timeline.capture_fps > 0.75 * RATE)


def _parts_poses(
    path: Path,
    timeline: Timeline,
    wanted: np.ndarray,
    optional: np.ndarray,
    on_progress: Callable[[float, float], None],
) -> Iterator[PartPoses]:
    cache, stop, own = PoseCache(path), Event(), local()
    spans = list(pairwise(_bounds(timeline.keyframes, wanted)))
    threads = min(cores := min(usable_cores(), MOST_THREADS), len(spans))
    parts = [Part(path, timeline, start, end, wanted, optional, cores // threads, stop) for start, end in spans]
    done = {part: (part.end - part.start) * cache.has(str(part.start)) for part in parts}

    def model() -> BlazePose:
        own.model = getattr(own, "model", None) or BlazePose()
        return own.model

    def find(part: Part) -> PartPoses:
        def count(frame: int) -> None:
            done[part] = frame + 1 - part.start

        return cache.get(str(part.start), PartPoses, lambda: part.find_poses(model(), count))

    def complete(part: Part, found: PartPoses, before: PartPoses | None) -> PartPoses:
        if before is None or not (missed := found.missed(before)):
            return found
        return cache.get(f"{part.start} whole", PartPoses, lambda: part.with_people(model(), found, missed))

    # Decoding, cropping and the networks all release the GIL.
    pool, before = ThreadPoolExecutor(threads), None
    try:
        for part, future in [(part, pool.submit(find, part)) for part in parts]:
            is_ready = False
            while not is_ready:
                is_ready = bool(wait([future], 0.2).done)
                on_progress(sum(done.values()), len(wanted))
            yield (before := complete(part, future.result(), before))
    finally:
        stop.set()
        pool.shutdown(cancel_futures=True)


def _bounds(keyframes: np.ndarray, wanted: np.ndarray) -> list[int]:
    before, bounds = np.r_[0, np.cumsum(wanted)], [0]
    for frame in keyframes.tolist():
        if before[frame] - before[bounds[-1]] >= SHORTEST_PART and before[-1] - before[frame] >= SHORTEST_PART / 4:
            bounds.append(frame)
    return [*bounds, len(wanted)]
