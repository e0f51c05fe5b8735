"""A method's features for motion that is still arriving, from a window that slides over it."""

from dataclasses import dataclass

import numpy as np

from acton.errors import ActonError
from acton.lexicon.channel import Channel
from acton.methods.encoder import Device
from acton.motion.body import Body

LONGEST_CHUNK_SECONDS = 10.0
TOLERANCE = 1e-3
"""Of a feature's length. Rounding stays well below it."""


@dataclass(frozen=True, eq=False)
class Reach:
    """What a frame's features depend on, in frames at the model's rate."""

    channel: Channel
    device: Device
    behind: int
    ahead: int
    chunked: bool
    """The method encodes in short chunks of a fixed length, which live must cut as offline does."""

    @classmethod
    def of(cls, channel: Channel, device: Device) -> Reach:
        method = channel.encoder
        if method.chunk_frames <= LONGEST_CHUNK_SECONDS * method.body.rate:
            return cls(channel, device, method.chunk_frames, method.chunk_frames, True)
        reach = cls(channel, device, method.context_frames, method.ahead_frames, False)
        reach._check()
        return reach

    @property
    def body(self) -> Body:
        return self.channel.body

    @property
    def memory(self) -> int:
        return self.behind + self.body.memory_frames

    def aligned(self, frame: int) -> int:
        """The latest frame, up to this one, at which a window may start."""
        return max(frame - frame % self.channel.encoder.stride_frames, 0)

    def features(self, poses: np.ndarray, first: int = 0) -> np.ndarray:
        """Of `poses[first:]`. The path starts anew in each window, so travel never piles up."""
        motion = self.body.sized(poses)[first:]
        return np.concatenate(list(self.channel.encode(motion, self.device, "its latest frames")))

    def _check(self) -> None:
        """Tries the stated reach on random motion, since a method may attend to all that it is given."""
        body, rng, now = self.body, np.random.default_rng(0), self.aligned(2 * self.memory) + self.behind
        shape = (now + 2 * self.ahead + self.memory, len(body.skeleton.joints), body.dims)
        poses = rng.normal(0, 0.2, shape[1:]) + rng.normal(0, 0.02, shape).cumsum(0)
        whole = self.features(poses)[now]
        windowed = self.features(poses[now - self.memory : now + self.ahead + 1], body.memory_frames)[self.behind]
        if not np.linalg.norm(windowed - whole) <= TOLERANCE * np.linalg.norm(whole):
            windows = " with model.windows=true, or" if hasattr(self.channel.encoder.config, "windows") else ""
            raise ActonError(
                "this model's features depend on the whole recording, so it can't run live;"
                f" fit one{windows} with the default method."
            )


class LiveEncoder:
    """For one stretch. Gives the features that `Channel.encode` would give for all of it."""

    def __init__(self, reach: Reach) -> None:
        self.reach, body = reach, reach.body
        self._poses = np.zeros((0, len(body.skeleton.joints), body.dims))
        self._frames = self._done = 0

    def push(self, poses: np.ndarray, last: bool) -> list[np.ndarray]:
        """Poses at the model's rate -> the next pieces of features."""
        reach, pieces = self.reach, []
        self._poses, self._frames = np.concatenate([self._poses, poses]), self._frames + len(poses)
        if reach.chunked:
            length, context = reach.channel.encoder.chunk_frames, reach.channel.encoder.context_frames
            while (start := max(self._done - context, 0)) + length < self._frames:
                pieces.append(self._encode(start, start + length, start + length - context))
            if last:
                pieces.append(self._encode(max(self._frames - length, 0), self._frames, self._frames))
        elif (until := self._frames - (0 if last else reach.ahead)) > self._done:
            pieces.append(self._encode(reach.aligned(self._done - reach.behind), self._frames, until))
        self._poses = self._poses[
            -(self._frames - self._done + reach.memory + reach.channel.encoder.stride_frames) :
        ].copy()
        return pieces

    def _encode(self, start: int, end: int, until: int) -> np.ndarray:
        """The features from the last one given to `until`, when frames `start` to `end` are encoded together."""
        forgotten = self._frames - len(self._poses)
        features = self.reach.features(self._poses[: end - forgotten], start - forgotten)
        piece, self._done = features[self._done - start : until - start], until
        return piece
