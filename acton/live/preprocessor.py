"""From a sensor's frames to the model's joints, in metres with Y up, with short gaps filled and with depth."""

import math
from dataclasses import dataclass

import numpy as np

from acton.errors import ActonError
from acton.live.windows import LiveLifting
from acton.motion import axes
from acton.motion.body import Body
from acton.motion.gaps import GapFiller, blank_codes, blank_strays, blank_zeros_except, centre_joint, drop_opening_jump
from acton.motion.layouts import ROOTS, index_of
from acton.motion.mapping import with_unseen_joints
from acton.motion.proportions import adult_scale, sampled
from acton.motion.recording import Source
from acton.motion.skeleton import Skeleton
from acton.notices import silenced
from acton.readers.arrays import as_given
from acton.readers.conversion import convert
from acton.readers.precedence import RankedHints

CALIBRATION_SECONDS = 2.0
OPENING_SECONDS = 0.5
"""Enough to tell a calibration pose from the motion after it."""
PATIENCE_SECONDS = 30.0
"""For a whole body, while parts of one are in view."""


@dataclass(frozen=True)
class Calibration:
    """What `acton.load` finds in some frames, kept for all later ones."""

    skeleton: Skeleton
    source: Source
    metres: float
    scored: bool
    """The third coordinate is a confidence."""
    genuine_zeros: list[int]
    lifted: bool
    """The frames are 2D, and the model is not."""

    @classmethod
    def of(cls, frames: np.ndarray, hints: RankedHints, body: Body, least_tracked: int = 1) -> Calibration:
        raw = as_given(frames)
        recording = convert(raw, "the body", "", hints)
        body.check(recording)
        with silenced():
            deep = body.lifted(recording)
        poses = body.own_joints(deep.positions[0], deep.skeleton)
        if body.tracked(body.repaired(poses, recording.fps).poses if body.repair else poses).sum() < least_tracked:
            raise ActonError("it holds too few frames in which enough of the body is tracked.")
        scored, index = raw.positions.shape[-1] < frames.shape[-1], index_of(hints.joints or ())
        positions = _sound(frames, scored)[None]
        zeros = [*(index["", root] for root in ROOTS if ("", root) in index), *centre_joint(positions)]
        blank_zeros_except(positions, zeros)
        _, metres = axes.find_units(recording.source.units, adult_scale(sampled(positions), recording.skeleton))
        skeleton = with_unseen_joints(recording.skeleton, recording.source.layout)
        return cls(skeleton, recording.source, metres, scored, zeros, body.lifts(recording))

    def standing(self, frames: np.ndarray) -> np.ndarray:
        positions = _sound(frames, self.scored)
        blank_zeros_except(positions, self.genuine_zeros)
        positions = axes.standing(positions, self.source.up, self.metres, self.source.mirrored)
        blank_strays(positions, self.skeleton)
        return positions


class StreamPreprocessor:
    """Works in float64, so that a body many kilometres from the origin keeps its shape."""

    def __init__(self, body: Body, hints: RankedHints, fps: float, calibration: Calibration | None) -> None:
        self.body, self.hints, self.fps, self.calibration = body, hints, fps, calibration
        self.opening_frames = max(math.ceil((OPENING_SECONDS if calibration else CALIBRATION_SECONDS) * fps), 8)
        """So many are held back at the start."""
        self._overlap = self.opening_frames * 3 // 4
        self._held: np.ndarray | None = None
        self._filler: GapFiller | None = None
        self._lifting: LiveLifting | None = None
        self._skipped = 0
        self._waited = 0

    def skip(self, frames: int) -> np.ndarray:
        """Untracked poses, for frames that come before any that can be read."""
        self._skipped += frames
        return np.full((frames, len(self.body.skeleton.joints), self.body.dims), np.nan)

    def push(self, frames: np.ndarray, last: bool) -> np.ndarray:
        """(frames, joints, 2 or 3) as the sensor gives them -> the next poses that are ready."""
        if self._held is not None:
            frames, self._held = np.concatenate([self._held, frames]), None
        if self._filler is None and len(frames) < self.opening_frames and not last:
            self._held = frames
            return self.skip(0)
        self.calibration = self.calibration or self._calibrated(frames, last)
        if self.calibration is None:
            self._held = frames[-self._overlap :]
            return self.skip(len(frames) - (0 if last else self._overlap))
        positions, skeleton = self.calibration.standing(frames), self.calibration.skeleton
        if self._filler is None:
            if not self._skipped:
                drop_opening_jump(positions[None], skeleton, self.fps)
            lost = min(self._skipped, math.ceil(self.fps) + 1)
            self._filler = GapFiller(self.fps, np.full((lost, *positions.shape[1:]), np.nan))
            if self.calibration.lifted:
                self._lifting = LiveLifting(self.body.lifter_network, skeleton, self.fps)
        positions = self._filler.push(positions, last)
        if self._lifting:
            positions, skeleton = self._lifting.push(positions, last), skeleton.with_whole_core()
        return self.body.own_joints(positions, skeleton)

    def _calibrated(self, frames: np.ndarray, last: bool) -> Calibration | None:
        """None if it is worth waiting for a better view."""
        seen = np.isfinite(_sound(frames, False)[..., 0]) & frames[..., :2].any(-1)
        least = 1 if last else self.opening_frames // 2
        if seen.any(1).sum() < least:
            return None
        try:
            return Calibration.of(frames, self.hints, self.body, least)
        except ActonError:
            self._waited += len(frames) - self._overlap
            # A last coordinate of 0 may be a confidence, which marks a lost joint.
            in_full_view = seen.all() and frames[..., -1].all()
            if last or in_full_view or self._waited > PATIENCE_SECONDS * self.fps:
                raise
            return None


def _sound(frames: np.ndarray, scored: bool) -> np.ndarray:
    """A copy, with NaN for every coordinate of a joint that is missing."""
    positions = np.where(frames[..., 2:] > 0, frames[..., :2], np.nan) if scored else frames.copy()
    blank_codes(positions)
    return positions
