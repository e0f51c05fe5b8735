"""One stretch of unbroken tracking, from poses to actons, both at the source's rate."""

import numpy as np

from acton.lexicon.decoding import Decoder
from acton.lexicon.distances import squared_distances
from acton.lexicon.familiarity import Familiarity
from acton.lexicon.lexicon import Lexicon
from acton.live.encoding import LiveEncoder, Reach
from acton.live.windows import LiveUnlikeness
from acton.motion.body import nearest_frames, poses_at, resampled_length


class LiveStretch:
    def __init__(self, reach: Reach, lexicon: Lexicon, lag: int, step: float, known: Familiarity | None) -> None:
        """`step` is source frames per frame of the model's."""
        self.lexicon, self.lag, self.step = lexicon, lag, step
        self._encoder, self._decoder = LiveEncoder(reach), Decoder(len(lexicon.centroids), lexicon.penalty)
        self._judge = LiveUnlikeness(known, reach.body) if known else None
        self._received = self._given = 0  # source frames
        self._resampled = self._forgotten = 0  # the model's frames
        self._previous = np.zeros((0, len(reach.body.skeleton.joints), reach.body.dims))
        self._distances = np.zeros((0, len(lexicon.centroids)), np.float32)
        self._actons: np.ndarray = np.zeros(0, np.int32)
        self._squares: np.ndarray = np.zeros(0)
        self._unlikeness: np.ndarray = np.zeros(0)

    def push(self, poses: np.ndarray, last: bool) -> tuple[np.ndarray, ...]:
        """Of the next source frames that are decided: the actons, their squared distances and the unlikeness."""
        poses = self._resample(poses)
        judged = self._judge.push(poses, last) if self._judge else np.full(len(poses), np.nan)
        self._unlikeness = np.concatenate([self._unlikeness, judged])
        if pieces := self._encoder.push(poses, last):
            distances = squared_distances(np.concatenate(pieces), self.lexicon.centroids)
            self._decoder.push(distances)
            self._distances = np.concatenate([self._distances, distances])
        if len(self._distances):
            self._settle(last)
        return self._at_source_rate(last)

    def _resample(self, poses: np.ndarray) -> np.ndarray:
        self._received += len(poses)
        poses = np.concatenate([self._previous, poses])
        frames = np.arange(self._resampled, resampled_length(self._received, self.step))
        self._previous, self._resampled = poses[-1:].copy(), self._resampled + len(frames)
        return poses_at(poses, frames * self.step - (self._received - len(poses)))

    def _settle(self, last: bool) -> None:
        actons = self._decoder.settle(self.lag, last)
        self._actons = np.concatenate([self._actons, actons])
        self._squares = np.concatenate([self._squares, self._distances[np.arange(len(actons)), actons]])
        self._distances = self._distances[len(actons) :].copy()

    def _at_source_rate(self, last: bool) -> tuple[np.ndarray, ...]:
        ready = min(len(self._actons), len(self._unlikeness))
        rows = nearest_frames(np.arange(self._given, self._received), self.step) - self._forgotten
        rows = np.minimum(rows, ready - 1) if last else rows[rows < ready]
        columns = self._actons, self._squares, self._unlikeness
        if len(rows):
            self._given, self._forgotten = self._given + len(rows), self._forgotten + int(rows[-1])
            self._actons, self._squares, self._unlikeness = (column[rows[-1] :] for column in columns)
        return tuple(column[rows] for column in columns)
