"""The streaming tokenizer: frames in, segments out after a bounded delay, in constant memory."""

import math
from dataclasses import dataclass, replace
from os import PathLike
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from acton.arguments import checks_methods
from acton.corpora.corpus import Corpus, Take
from acton.corpora.resolver import Motion, as_array, resolve
from acton.errors import ActonError, error_context
from acton.lexicon import familiarity
from acton.lexicon.transcript import NO_ACTON
from acton.live.encoding import Reach
from acton.live.preprocessor import Calibration, StreamPreprocessor
from acton.live.stretch import LiveStretch
from acton.live.windows import LiveRepair
from acton.motion import axes
from acton.motion.gaps import longest_filled_gap
from acton.motion.layouts import known_order
from acton.motion.lifting.poses import reach_frames
from acton.motion.parts import WHOLE_BODY
from acton.motion.recording import Recording, Source
from acton.motion.runs import run_bounds
from acton.motion.skeleton import CORE_JOINTS, Skeleton
from acton.readers.precedence import RATES, RankedHints, checked, ranked
from acton.readers.raw import check_size
from acton.settings import require
from acton.tokenizer import Tokenizer

USUAL_LAG_SECONDS = 2.0
"""For a lexicon that offline is decoded over the whole recording."""
STREAM = "the stream"


@dataclass(frozen=True)
class Segment:
    """As a row of `Tokenizer.tokenize`. Frames count from the first one pushed, and `end` is excluded."""

    start: int
    end: int
    acton: int
    start_seconds: float
    end_seconds: float
    distance: float
    unlikeness: float | None = None
    """None for a body part, and from a tokenizer saved before format 3."""


@checks_methods()
class LiveTokenizer:
    """Tokenizes one person's frames as they arrive, after a bounded delay and in constant memory.

    Args:
        tokenizer: The model.
        k: The size of the lexicon. None takes the one nearest 100.
        channel: "body", or one of the parts that the tokenizer was fitted with.
        fps: The stream's frames per second. It must be given.
        layout: The order of a frame's joints, such as "coco17".
        every_seconds: How often the waiting frames are worked on.
        lag_seconds: How long to wait before deciding a frame, instead of the lexicon's own time.
        sample: Earlier frames from the same sensor, (frames, joints, 2 or 3). What the hints leave open is found in
            them, or else in the stream's first two seconds.
        **hints: The other hints of `acton.load`.

    Attributes:
        current: The segment in progress, or None.
        delay_seconds: The longest that a frame waits for its acton.

    Raises:
        ActonError: `fps` is missing, or a value is out of range.

    Example:
        >>> live = acton.LiveTokenizer(tokenizer, k=10, fps=30, layout="coco17")
        >>> segments = [segment for frame in arrays[0] for segment in live.push(frame)] + live.flush()
        >>> segments[-1].end == len(arrays[0])
        True
    """

    def __init__(
        self,
        tokenizer: Tokenizer,
        k: int | None = None,
        channel: str = WHOLE_BODY,
        *,
        fps: float | None = None,
        layout: str | None = None,
        every_seconds: float = 0.2,
        lag_seconds: float | None = None,
        sample: ArrayLike | None = None,
        **hints: Any,
    ) -> None:
        self._hints = checked(dict(hints, fps=fps, layout=layout))
        given = _checked_hints(self._hints)
        assert given.fps
        require(0 <= every_seconds <= 10, "every_seconds must be from 0 to 10.")
        require(lag_seconds is None or 0 <= lag_seconds <= 60, "lag_seconds must be from 0 to 60.")
        chosen = tokenizer.channel(channel)
        self._lexicon = chosen.lexicons[tokenizer.choose_size(k)]
        self._body, self._reach = chosen.body, Reach.of(chosen, tokenizer.place)
        lag = self._lexicon.lag
        if lag is None or lag_seconds is not None:
            lag = int((USUAL_LAG_SECONDS if lag_seconds is None else lag_seconds) * self._body.rate + 1e-6)
        # Without a penalty each frame takes its nearest centroid, which waiting would not change.
        self._lag = lag if self._lexicon.penalty else 0
        self._known = None if chosen.joints else tokenizer.familiarity

        self.fps = given.fps
        self.frames = 0
        """How many have been pushed."""
        self.decided = 0
        """How many have their final acton, or are known to have none."""
        self._every, self._person = max(round(every_seconds * self.fps), 1), given.person
        self._shape: tuple[int, ...] | None = None
        self._waiting: list[np.ndarray | None] = []
        self._stretch: LiveStretch | None = None
        self._acton, self._start, self._totals = NO_ACTON, 0, np.zeros(2)
        self._repair = LiveRepair(self._body, self.fps) if self._body.repair else None
        self._ended = False
        self._replayed: Skeleton | None = None
        given, calibration = replace(given, person=None), None
        if sample is not None:
            with error_context("sample"):
                calibration = Calibration.of(self._as_frames(sample), given, self._body)
        self._preprocessor = StreamPreprocessor(self._body, given, self.fps, calibration)

    @property
    def delay_frames(self) -> int:
        """At worst, frame i is decided, and a segment with `end` i returned, by the push of frame i + this.

        It includes lifting from when the stream is known to be 2D, which is when `source` is known.
        """
        judging = familiarity.reach(self._body)[1] if self._known else 0
        ahead = math.ceil((max(self._reach.ahead + self._lag, judging) + 0.5) * self.fps / self._body.rate)
        ahead += self._repair.always + self._repair.while_missing if self._repair else 0
        if (calibration := self._preprocessor.calibration) and calibration.lifted:
            ahead += reach_frames(self._body.lifter_network, self.fps)[1]
        return max(ahead + longest_filled_gap(self.fps), self._preprocessor.opening_frames) + self._every - 1

    @property
    def delay_seconds(self) -> float:
        return self.delay_frames / self.fps

    @property
    def current(self) -> Segment | None:
        """The segment in progress, up to the last decided frame. Only its end and measures can still change."""
        if self._acton == NO_ACTON:
            return None
        seconds = round(self._start / self.fps, 4), round(self.decided / self.fps, 4)
        square, unlikeness = (self._totals / (self.decided - self._start)).tolist()
        measures = round(math.sqrt(square), 4), round(unlikeness, 4) if self._known else None
        return Segment(self._start, self.decided, self._acton, *seconds, *measures)

    @property
    def source(self) -> Source | None:
        """The layout, units and up axis that the frames are taken to have, with any doubts; None until known."""
        return self._preprocessor.calibration.source if self._preprocessor.calibration else None

    def push(self, frames: ArrayLike | Motion | None) -> list[Segment]:
        """Adds frames to the stream. The segments don't depend on how the frames are divided into blocks.

        Args:
            frames: One frame (joints, 2 or 3), a block (frames, joints, 2 or 3), or None for a frame with nobody in it.
                A file or a `Recording` is replayed whole; such a stream takes no arrays.

        Returns:
            The segments that have now ended, each with start, end, acton, start_seconds, end_seconds, distance and
            unlikeness. Frames count from the first one pushed.

        Raises:
            ActonError: The frames have another shape than before, or the stream has ended.

        Example:
            >>> live = acton.LiveTokenizer(tokenizer, fps=30, layout="coco17")
            >>> live.push(arrays[0])[0].start
            0
        """
        require(not self._ended, f"{STREAM} has ended; make a new LiveTokenizer.")
        with error_context(STREAM):
            if isinstance(frames, str | PathLike | Recording | Take | Corpus):
                frames = self._replay(resolve(frames, fallback=self._hints).recording())
            else:
                require(frames is None or not self._replayed, "it began with a recording, so push no arrays.")
            block = [None] if frames is None else self._as_frames(frames)
        segments = []
        for frame in block:
            self._waiting.append(None if frame is None else frame.copy())
            self.frames += 1
            if len(self._waiting) == self._every:
                segments += self._work(last=False)
        return segments

    def flush(self) -> list[Segment]:
        """Ends the stream.

        Returns:
            The segments that remain.

        Raises:
            ActonError: The frames that were still waiting can't be made out as a body.

        Example:
            >>> live = acton.LiveTokenizer(tokenizer, fps=30)
            >>> segments = live.push(recording) + live.flush()
            >>> segments[-1].end == recording.frames
            True
        """
        return [] if self._ended else self._work(last=True)

    def __repr__(self) -> str:
        return f"LiveTokenizer(k={len(self._lexicon.centroids)}, fps={self.fps:g}, {self.frames} frames pushed)"

    def _replay(self, recording: Recording) -> np.ndarray:
        """Its frames. They have been converted already, so its own description takes the place of the hints."""
        origin, skeleton = recording.origin, recording.skeleton
        require(math.isclose(recording.fps, self.fps, rel_tol=1e-4), f"{origin} needs fps={recording.fps:g}.")
        require(self._shape is None or skeleton == self._replayed, f"{origin} is not of the kind that it began with.")
        if not self._replayed:
            require(not self.frames, f"{origin} can't follow frames that were pushed one by one.")
            points = zip(CORE_JOINTS, skeleton.core, strict=True)
            mapping = {name: [skeleton.joints[joint] for joint in point] for name, point in points if point}
            own = {"fps": self.fps, "units": "m", "up": "y", "mirrored": False}
            own |= {"joints": list(skeleton.joints), "parents": list(skeleton.parents), "mapping": mapping}
            self._preprocessor = StreamPreprocessor(self._body, ranked(own=own), self.fps, None)
            self._replayed = skeleton
        if self._person is not None:  # a file was read with `person=`, and then holds that person alone
            self._person = self._hints["person"] - recording.source.first_person
        return recording.positions

    def _as_frames(self, frames: object) -> np.ndarray:
        expected = "expected numbers of shape ([frames,] joints, 2 or 3)"
        try:
            array = as_array(frames, STREAM)
        except ActonError as error:
            raise ActonError(f"{expected}, not rows of unequal length.") from error
        if array.dtype.kind not in "fiu" or not 2 <= array.ndim <= 4 or array.shape[-1] not in (2, 3):
            raise ActonError(f"{expected}, not {array.dtype} of shape {array.shape}.")
        if array.ndim == 4:
            require(self._person is not None or len(array) == 1, f"it has {len(array)} people; choose with person=.")
            require(0 <= (self._person or 0) < len(array), f"person={self._person}, but it has {len(array)}.")
            array = array[self._person or 0]
        elif self._person:
            raise ActonError(f"person={self._person} needs blocks of shape (people, frames, joints, 2 or 3).")
        shape = array.shape[-2:]
        require(shape[0], "a frame has no joints; push None for a frame with nobody in it.")
        check_size(1, shape[0])
        require(self._shape in (None, shape), f"a frame has shape {shape}, but earlier ones had {self._shape}.")
        self._shape = shape
        return np.asarray(array, np.float64).reshape(-1, *shape)

    def _work(self, last: bool) -> list[Segment]:
        waiting, self._waiting = self._waiting, []
        self._ended = True  # and stays so after an error, when the stages no longer agree on the frame
        with error_context(STREAM):
            if self._shape is None:
                poses = self._preprocessor.skip(len(waiting))
            else:
                lost = np.full(self._shape, np.nan)
                frames = np.array([lost if frame is None else frame for frame in waiting])
                poses = self._preprocessor.push(frames.reshape(-1, *self._shape), last)
            poses = self._repair.push(poses, last) if self._repair else poses
            tracked, segments = self._body.tracked(poses), []
            for start, end in zip(*run_bounds(tracked), strict=True):
                if tracked[start]:
                    step = self.fps / self._body.rate
                    self._stretch = self._stretch or LiveStretch(
                        self._reach, self._lexicon, self._lag, step, self._known
                    )
                    segments += self._extend(*self._stretch.push(poses[start:end], last=False))
                else:
                    segments += self._end_stretch(poses[:0])
                    self.decided += int(end - start)
            if last:
                segments += self._end_stretch(poses[:0])
        self._ended = last
        return segments

    def _end_stretch(self, no_poses: np.ndarray) -> list[Segment]:
        stretch, self._stretch = self._stretch, None
        return self._extend(*stretch.push(no_poses, last=True)) + self._switch(NO_ACTON) if stretch else []

    def _extend(self, actons: np.ndarray, squares: np.ndarray, unlikeness: np.ndarray) -> list[Segment]:
        segments = []
        for start, end in zip(*run_bounds(actons), strict=True):
            if actons[start] != self._acton:
                segments += self._switch(int(actons[start]))
            self.decided += int(end - start)
            self._totals += squares[start:end].sum(), unlikeness[start:end].sum()
        return segments

    def _switch(self, acton: int) -> list[Segment]:
        ended = self.current
        self._acton, self._start, self._totals = acton, self.decided, np.zeros(2)
        return [ended] if ended else []


def _checked_hints(hints: dict[str, Any]) -> RankedHints:
    """What can be checked before any frame comes."""
    given = ranked(own=hints)
    require(
        given.fps is not None and RATES[0] <= given.fps <= RATES[1],
        f"a live tokenizer needs the stream's frame rate as fps=, from {RATES[0]} to {RATES[1]:,}.",
    )
    if given.up:
        axes.known_axis(given.up)
    if given.layout:
        known_order(given.layout)
    return given
