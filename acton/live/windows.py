"""Lifting, repair and unlikeness for frames that are still arriving. Each runs its offline code on a sliding window."""

import math

import numpy as np

from acton.lexicon import familiarity
from acton.lexicon.familiarity import Familiarity
from acton.motion.body import Body
from acton.motion.lifting.network import LifterNetwork
from acton.motion.lifting.poses import reach_frames
from acton.motion.lifting.recordings import lift_track
from acton.motion.repair.pipeline import BEHIND_SECONDS, ahead_frames
from acton.motion.skeleton import CORE_JOINTS, Skeleton


class LiveLifting:
    """At the source's rate: from the sensor's 2D joints to 3D ones, with the whole core body."""

    def __init__(self, network: LifterNetwork, skeleton: Skeleton, fps: float) -> None:
        self.network, self.skeleton, self.fps = network, skeleton, fps
        self.behind, self.ahead = reach_frames(network, fps)
        self._points, self._given = np.zeros((0, len(skeleton.joints), 2)), 0

    def push(self, points: np.ndarray, last: bool) -> np.ndarray:
        """The next poses that nothing later can change."""
        self._points = np.concatenate([self._points, points])
        end = len(self._points) - (0 if last else self.ahead)
        if end <= self._given:
            return np.zeros((0, len(self.skeleton.with_whole_core().joints), 3))
        ready = lift_track(self.network, self._points, self.skeleton, self.fps).poses[self._given : end]
        self._given = min(end, self.behind)
        self._points = self._points[end - self._given :].copy()
        return ready


class LiveRepair:
    """At the source's rate. It waits longer only for a joint that was seen lately, and may come back."""

    def __init__(self, body: Body, fps: float) -> None:
        self.body, self.fps, self.behind = body, fps, math.ceil(BEHIND_SECONDS * fps)
        self.always, self.while_missing = ahead_frames(fps)
        self._poses, self._given = np.zeros((0, len(body.skeleton.joints), body.dims)), 0
        self._watched = ~np.isin(CORE_JOINTS, body.ignored)

    def push(self, poses: np.ndarray, last: bool) -> np.ndarray:
        """The next poses that nothing later can change."""
        self._poses = np.concatenate([self._poses, poses])
        end = len(self._poses) - (0 if last else self.always)
        if end <= self._given:
            return self._poses[:0]
        result = self.body.repaired(self._poses, self.fps)
        if not last:
            missing = (result.missing[:end] & self._watched)[::-1][: self.while_missing]
            end = max(end - np.logical_and.accumulate(missing).sum(0).max(), self._given)
        ready, self._given = result.poses[self._given : end], min(end, self.behind)
        self._poses = self._poses[end - self._given :].copy()
        return ready


class LiveUnlikeness:
    """For one stretch, at the model's rate."""

    def __init__(self, known: Familiarity, body: Body) -> None:
        self.known, self.body = known, body
        self.behind, self.ahead, self.stride = familiarity.reach(body)
        self._poses, self._frames, self._done = np.zeros((0, len(body.skeleton.joints), body.dims)), 0, 0

    def push(self, poses: np.ndarray, last: bool) -> np.ndarray:
        self._poses, self._frames = np.concatenate([self._poses, poses]), self._frames + len(poses)
        until = self._frames if last else -((self.ahead - self._frames) // self.stride) * self.stride
        if until <= self._done:
            return np.zeros(0, np.float32)
        start = max(self._done - self.behind, 0)
        motion = self.body.sized(self._poses)[start - self._frames :]
        values, self._done = self.known.unlikeness(motion, self.body)[self._done - start : until - start], until
        self._poses = self._poses[until - self.behind - self.body.memory_frames - self._frames :].copy()
        return values
