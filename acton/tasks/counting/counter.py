"""Counting, as a user calls it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from acton.arguments import checks_arguments, checks_methods
from acton.corpora.resolver import Motion, resolve
from acton.motion.gaps import fill_gaps
from acton.motion.recording import Recording
from acton.notices import gathered, notify
from acton.settings import require, without_none
from acton.tasks.counting.bouts import find_bouts
from acton.tasks.counting.examples import Example
from acton.tasks.counting.loops import SHORTEST_FRAMES
from acton.tasks.counting.measures import Bout, measured
from acton.tasks.counting.trace import BODY, Trace
from acton.tasks.excerpts import Excerpt
from acton.tasks.plotting import check_plot, write_plot

LONGEST_GAP_SECONDS = 1.2
COLUMNS = (
    "name", "bout", "start", "end", "repetition", "start_seconds", "turn_seconds", "end_seconds",
    "duration", "amplitude", "departure", "joint", "side", "person",
)  # fmt: skip


@checks_methods(made_by="acton.count_repetitions")
@dataclass(frozen=True, eq=False)
class Repetitions:
    found: Sequence[Bout]

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row per repetition, with COLUMNS."""
        parts = [
            bout.columns | {key: np.full(len(bout.curves), value) for key, value in constant.items()}
            for (name, number), bout in self._numbered.items()
            for constant in [{"name": name, "bout": number, "person": bout.person}]
        ]
        return pd.DataFrame(
            {column: np.concatenate([part[column] for part in parts] or [np.zeros(0)]) for column in COLUMNS}
        )

    @cached_property
    def bouts(self) -> pd.DataFrame:
        """A row per bout. `duration` is the median of its repetitions', and `side` the commonest."""
        summary = self.table.groupby(["name", "bout"], sort=False).agg(
            start=("start", "first"),
            end=("end", "last"),
            repetitions=("start", "size"),
            start_seconds=("start_seconds", "first"),
            end_seconds=("end_seconds", "last"),
            duration=("duration", "median"),
            side=("side", lambda sides: Counter(sides).most_common(1)[0][0]),
            person=("person", "first"),
        )
        return summary.reset_index()

    def plot(self, path: str | PathLike[str]) -> None:
        """Draws each bout's repetitions over one another, by the joint that moves furthest. It draws up to 12 bouts.

        Args:
            path: A .png, .svg or .pdf.

        Raises:
            ActonError: The ending is another, or the file can't be written.

        Example:
            >>> acton.count_repetitions(recording).plot("repetitions.png")
        """
        from acton.tasks.counting.figure import repetitions_figure

        check_plot(Path(path))
        write_plot(repetitions_figure(self._numbered), Path(path))

    def __repr__(self) -> str:
        return f"Repetitions({len(self.table)} in {len(self.found)} bout{'s' * (len(self.found) != 1)})"

    @property
    def _numbered(self) -> dict[tuple[str, int], Bout]:
        counts, numbered = Counter[str](), {}
        for bout in self.found:
            counts[bout.name] += 1
            numbered[bout.name, counts[bout.name]] = bout
        return numbered


@checks_arguments
@gathered()
def count_repetitions(
    motion: Motion,
    like: Motion | Excerpt | None = None,
    *,
    mirror: bool = False,
    fps: float | None = None,
    layout: str | None = None,
    **hints: Any,
) -> Repetitions:
    """Finds each bout of a repeated movement, and measures its repetitions. It needs no model and no labels.

    A repetition is a whole cycle: where sides alternate, the left and the right together are one.

    Args:
        motion: One recording or many, in any form. They need not be trimmed.
        like: One repetition, as a recording or an `Excerpt` of up to 30 seconds. Only that movement is then counted,
            even where it occurs once. None counts whatever repeats.
        mirror: Whether the mirror image of `like` counts too.
        fps: Frames per second, for arrays and for files that state none.
        layout: The order of their joints, such as "coco17".
        **hints: The other hints of `acton.load`. They only fill in what `like` does not state.

    Returns:
        Repetitions, with the method `plot`. Their `table` has a row per repetition, which begins with name, bout, start
        and end, in frames of the source with the end excluded. Their `bouts` has a row per bout.

    Raises:
        ActonError: A recording can't be read or shows nobody, or `like` is too short, too long or still.

    Example:
        >>> import numpy as np
        >>> there_and_back = np.concatenate([arrays[0][:20], arrays[0][20:0:-1]])
        >>> found = acton.count_repetitions(np.tile(there_and_back, (5, 1, 1)), fps=30, layout="coco17")
        >>> found.bouts["repetitions"].tolist()
        [5]
    """
    hints |= {"fps": fps, "layout": layout}
    require(like is not None or not mirror, "mirror=True: it is the mirror image of `like`, so give that too.")
    example = None if like is None else Example.of(Excerpt.of(like, fallback=without_none(hints)), mirror)
    return Repetitions([bout for one in resolve(motion, hints).recordings() for bout in bouts_in(one, example)])


def bouts_in(recording: Recording, example: Example | None = None) -> list[Bout]:
    """By person, then by time."""
    stretches, bouts = BODY.stretches(_bridged(recording)), []
    require(stretches, f"{recording.origin}: no frame has a whole body.")
    breaks = (first.end for first, second in pairwise(stretches) if first.person == second.person)
    if set(breaks) - set(recording.cuts):
        notify(recording.origin, "where the body is lost, a bout ends and repetitions may be missed")
    for stretch in stretches:
        if len(stretch.motion) > SHORTEST_FRAMES:
            trace = Trace.of(stretch.motion)
            found = example.find_bouts(trace) if example else find_bouts(trace)
            bouts += [measured(recording, stretch, trace, spans) for spans in found]
    return bouts


def _bridged(recording: Recording) -> Recording:
    """With poses for the moments in which a whole body is lost, since a set goes on while a tracker looks away."""
    lost = ~recording.valid.any(2)
    if not lost.any():
        return recording
    positions, longest = recording.positions.copy(), round(LONGEST_GAP_SECONDS * recording.fps)
    for start, end in recording.shots:
        shot, gaps = positions[:, start:end], lost[:, start:end]
        shot[gaps] = fill_gaps(shot, longest)[gaps]
    if np.isfinite(positions[lost]).any():
        notify(recording.origin, f"where the body is lost for up to {LONGEST_GAP_SECONDS} s, it was interpolated")
    return replace(recording, positions=positions)
