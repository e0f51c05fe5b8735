"""The part of a recording that is searched for, or aligned."""

import math
from dataclasses import dataclass, replace

from acton.errors import ActonError
from acton.motion.body import Body, Stretch
from acton.motion.recording import Recording
from acton.settings import require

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
    def of(cls, motion: Recording | Excerpt) -> Excerpt:
        return motion if isinstance(motion, Excerpt) else cls(motion)

    @classmethod
    def in_seconds(
        cls, recording: Recording, start: float = 0, end: float | None = None, person: int | None = None
    ) -> Excerpt:
        require(math.isfinite(start + (end or 0)), f"{recording.origin}: a time range needs finite numbers.")
        return cls(recording, round(start * recording.fps), None if end is None else round(end * recording.fps), person)

    def stretch(self, body: Body, longest_seconds: float) -> Stretch:
        """Cut out before anything is measured, so it is what the same frames would give as a file of their own."""
        recording, first = self.recording, self.recording.source.first_person
        start, end = self._bounds(longest_seconds)
        cut = body.stretches(replace(recording, positions=recording.positions[:, start:end]))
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
        origin, frames, fps = self.recording.origin, self.recording.frames, self.recording.fps
        start, end = int(self.start), frames if self.end is None else int(self.end)
        require(frames, f"{origin}: it is empty.")
        require(
            0 <= start < frames and end <= frames + math.ceil(fps / 10),  # a duration as people round it
            f"{origin}: the range lies outside its {frames} frames ({frames / fps:.2f} s).",
        )
        require(start < end, f"{origin}: the range from frame {start} to {end} is empty.")
        end = min(end, frames)
        lasting = f"{origin}: frames {start} to {end} last {(end - start) / fps:.2f} s"
        require(self._is_long_enough(end - start), f"{lasting}, which is too short; {SHORTEST_SECONDS} s is the least.")
        require(end - start <= longest_seconds * fps, f"{lasting}; choose a range of at most {longest_seconds:g} s.")
        return start, end

    def _is_long_enough(self, frames: int) -> bool:
        return frames >= max(int(SHORTEST_SECONDS * self.recording.fps), 2)
