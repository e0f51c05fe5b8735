"""The part of a recording that is searched for, aligned or counted."""

import math
from dataclasses import dataclass, replace
from typing import Any

from acton.arguments import checks_methods
from acton.corpora.loading import load
from acton.corpora.ranges import frames_within
from acton.corpora.resolver import Motion, resolve
from acton.errors import ActonError
from acton.motion.body import Body, Stretch
from acton.motion.recording import Recording
from acton.settings import Settings, require

SHORTEST_SECONDS = 0.5


@checks_methods()
@dataclass(frozen=True, eq=False, init=False)
class Excerpt:
    """A range of one recording, to search for or to align. Its frames count as in a table of hits or tokens.

    Args:
        recording: One recording, in any form.
        start: Its first frame in the source, from 0.
        end: The frame after its last. None is the end of the recording.
        person: As the file numbers them. Needed only where several are tracked.
        fps: Frames per second, for arrays and for files that state none.
        layout: The order of their joints, such as "coco17".
        **hints: The other hints of `acton.load`.

    Raises:
        ActonError: The recording can't be read. The range is checked where it is used.

    Example:
        >>> excerpt = acton.Excerpt(recording, start=30, end=90)
        >>> len(index.search(excerpt, top=3))
        3
    """

    recording: Recording
    start: int
    end: int | None
    person: int | None

    def __init__(
        self,
        recording: Motion,
        start: int = 0,
        end: int | None = None,
        person: int | None = None,
        *,
        fps: float | None = None,
        layout: str | None = None,
        **hints: Any,
    ) -> None:
        vars(self).update(
            recording=load(recording, fps=fps, layout=layout, **hints), start=start, end=end, person=person
        )

    @classmethod
    def of(cls, motion: Motion | Excerpt, hints: Settings | None = None, fallback: Settings | None = None) -> Excerpt:
        """Of one recording, which may be named with a range, as in "take.bvh@2.5-4". Hints are as for `resolve`."""
        if isinstance(motion, Excerpt):
            return motion
        recording, part = resolve(motion, hints, fallback=fallback).recording_and_range()
        return cls(recording, *part.frames(recording.playback_fps)) if part else cls(recording)

    @classmethod
    def in_seconds(
        cls,
        recording: Motion,
        start: float = 0,
        end: float | None = None,
        person: int | None = None,
        *,
        fps: float | None = None,
        layout: str | None = None,
        **hints: Any,
    ) -> Excerpt:
        """Makes an excerpt from times rather than frames.

        Args:
            recording: One recording, in any form.
            start: In seconds.
            end: In seconds. None is the end of the recording.
            person: As the file numbers them. Needed only where several are tracked.
            fps: Frames per second, for arrays and for files that state none.
            layout: The order of their joints, such as "coco17".
            **hints: The other hints of `acton.load`.

        Returns:
            The excerpt, with the nearest frames.

        Raises:
            ActonError: The recording can't be read, or a time is not finite.

        Example:
            >>> acton.Excerpt.in_seconds(recording, 1, 2.5).end
            75
        """
        recording = load(recording, fps=fps, layout=layout, **hints)
        rate = recording.playback_fps
        require(math.isfinite((start + (end or 0)) * rate), f"{recording.origin}: a time range needs finite numbers.")
        return cls(recording, round(start * rate), None if end is None else round(end * rate), person)

    def cut(self) -> Recording:
        """Cuts the excerpt out.

        Returns:
            A recording of its frames alone, counted from 0.

        Raises:
            ActonError: The range is empty, or lies outside the recording.

        Example:
            >>> acton.Excerpt(recording, 30, 90).cut().frames
            60
        """
        start, end = frames_within(self.recording, self.start, self.end)
        return self.recording.between(start, end)

    def stretch(self, body: Body, longest_seconds: float) -> Stretch:
        """Cut out before anything is measured, so it is what the same frames would give as a file of their own."""
        recording, first = self.recording, self.recording.source.first_person
        start, end = self._bounds(longest_seconds)
        cut = body.stretches(recording.between(start, end))
        found = [
            replace(stretch, start=start + stretch.start, end=start + stretch.end)
            for stretch in cut
            if self.person in (None, first + stretch.person) and self._is_long_enough(stretch.end - stretch.start)
        ]
        who = "no whole body is" if self.person is None else f"person {self.person} is not"
        require(found, f"{recording.origin}: {who} tracked for {SHORTEST_SECONDS} s in frames {start} to {end}.")
        if len(people := sorted({first + stretch.person for stretch in found})) > 1:
            raise ActonError(f"{recording.origin}: it shows {len(people)} people; choose one, as person={people[0]}.")
        longest = max(found, key=lambda stretch: stretch.end - stretch.start)
        require(
            len(found) == 1,
            f"{recording.origin}: the body is lost between frames {found[0].end} and {found[-1].start};"
            f" choose a range without a gap, such as frames {longest.start} to {longest.end}.",
        )
        return longest

    def _bounds(self, longest_seconds: float) -> tuple[int, int]:
        origin, fps = self.recording.origin, self.recording.fps
        start, end = frames_within(self.recording, self.start, self.end)
        lasting = f"{origin}: frames {start} to {end} last {(end - start) / fps:.2f} s"
        require(self._is_long_enough(end - start), f"{lasting}, which is too short; {SHORTEST_SECONDS} s is the least.")
        require(end - start <= longest_seconds * fps, f"{lasting}; choose a range of at most {longest_seconds:g} s.")
        return start, end

    def _is_long_enough(self, frames: int) -> bool:
        return frames >= max(int(SHORTEST_SECONDS * self.recording.fps), 2)
