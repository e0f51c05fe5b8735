"""The part of a recording that is searched for, or aligned."""

import math
from dataclasses import dataclass, replace

from acton.corpora.ranges import frames_within
from acton.corpora.resolver import Motion, resolve
from acton.errors import ActonError
from acton.motion.body import Body, Stretch
from acton.motion.recording import Recording
from acton.settings import Settings, require

SHORTEST_SECONDS = 0.5


@dataclass(frozen=True, eq=False)
class Excerpt:
    """Frames `start` to `end` of the source file, end excluded, as in a table of hits or tokens."""

    recording: Recording
    start: int = 0
    end: int | None = None
    person: int | None = None
    """As the file numbers them. Needed only where several are tracked."""

    @classmethod
    def of(cls, motion: Motion | Excerpt, hints: Settings | None = None, fallback: Settings | None = None) -> Excerpt:
        """Of one recording, which may be named with a range, as in "take.bvh@2.5-4". Hints are as for `resolve`."""
        if isinstance(motion, Excerpt):
            return motion
        recording, part = resolve(motion, hints, fallback=fallback).recording_and_range()
        return cls(recording, *part.frames(recording.playback_fps)) if part else cls(recording)

    @classmethod
    def in_seconds(
        cls, recording: Recording, start: float = 0, end: float | None = None, person: int | None = None
    ) -> Excerpt:
        require(math.isfinite(start + (end or 0)), f"{recording.origin}: a time range needs finite numbers.")
        fps = recording.playback_fps
        return cls(recording, round(start * fps), None if end is None else round(end * fps), person)

    def cut(self) -> Recording:
        """Its frames alone, counted from 0."""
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
