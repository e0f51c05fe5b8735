"""Two performances, frame against frame."""

from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view

from acton.arguments import checks_arguments, checks_methods
from acton.corpora.resolver import Motion
from acton.errors import error_context
from acton.files import check_suffix
from acton.motion.body import Stretch
from acton.motion.recording import Recording
from acton.motion.skeleton import CORE_JOINTS
from acton.settings import require
from acton.tasks.excerpts import Excerpt
from acton.tasks.search.features import UNIT, core_poses, frame_codes
from acton.tasks.search.warping import best_apart, warping_path
from acton.tokenizer import Tokenizer

COLUMNS = ("first_frame", "second_frame", "difference", "joint")
LONGEST_SECONDS = 1800
REACH_SECONDS = 30
WAITING_PENALTY = 0.1
PASSAGE_SECONDS = 1.0


@checks_methods(made_by="acton.align")
@dataclass(frozen=True, eq=False)
class Alignment:
    first: Recording
    second: Recording
    """Each with the aligned person alone."""
    first_frames: np.ndarray
    """Of the source file, consecutive."""
    second_frames: np.ndarray
    """The one that goes with each."""
    gaps: np.ndarray
    """(frames, core joints): metres between the two bodies, at the standard size and without place or heading."""

    @property
    def frames(self) -> pd.DataFrame:
        """A row per frame of the first. `difference` is the root mean square of `gaps`, and `joint` has the widest."""
        values = self.first_frames, self.second_frames, *_summary(self.gaps**2)
        return pd.DataFrame(dict(zip(COLUMNS, values, strict=True)))

    def differences(self, top: int = 3) -> pd.DataFrame:
        """Finds the separate seconds in which the two performances differ most.

        Args:
            top: The most rows to give.

        Returns:
            A row for each, worst first: first_start, first_end, second_start and second_end in frames with the end
            excluded, the difference in metres, and the joint that differs most.

        Raises:
            ActonError: `top` is below 1.

        Example:
            >>> len(acton.align(tokenizer, corpus[0], corpus[4]).differences(top=2))
            2
        """
        require(top >= 1, f"top={top}: expected 1 or more.")
        length = min(max(round(PASSAGE_SECONDS * self.first.fps), 1), len(self.gaps))
        difference, joint = _summary(sliding_window_view(self.gaps**2, length, 0).mean(2))
        order = np.argsort(-difference, kind="stable") + length - 1
        lasts = best_apart(order, np.arange(len(self.gaps)) - length + 1, min(top, len(order)), 0.0)
        starts, columns = lasts - length + 1, dict[str, np.ndarray]()
        for side, frames in (("first", self.first_frames), ("second", self.second_frames)):
            columns |= {f"{side}_start": frames[starts], f"{side}_end": frames[lasts] + 1}
        return pd.DataFrame(columns | {"difference": difference[starts], "joint": joint[starts]})

    def animate(self, path: str | PathLike[str]) -> None:
        """Draws the first performance on the left, and the second keeping time with it.

        Args:
            path: A .gif, or an .mp4 if ffmpeg is installed.

        Raises:
            ActonError: The ending is another, or the file can't be written.

        Example:
            >>> acton.align(tokenizer, acton.Excerpt(corpus[0], end=30), corpus[4]).animate("both.gif")
        """
        from acton.writers.formats import write_motion

        check_animation(Path(path))
        left = replace(self.first, positions=self.first.positions[:, self.first_frames])
        right = replace(self.second, positions=self.second.positions[:, self.second_frames], fps=self.first.fps)
        write_motion(right, Path(path), beside=[left])

    def __repr__(self) -> str:
        return f"Alignment({self.first.name!r} with {self.second.name!r}, {len(self.first_frames)} frames)"


def check_animation(path: Path) -> None:
    from acton.writers.formats import ANIMATIONS, check_format

    check_suffix(path, ANIMATIONS)
    check_format(path)


@checks_arguments
def align(
    tokenizer: Tokenizer,
    first: Motion | Excerpt,
    second: Motion | Excerpt,
    *,
    fps: float | None = None,
    layout: str | None = None,
    **hints: Any,
) -> Alignment:
    """Pairs the frames of two performances of one movement, from both starts to both ends.

    Either may wait for the other, up to 30 s from an even tempo.

    Args:
        tokenizer: The model whose features are compared.
        first: One recording in any form, or an `Excerpt`, of up to 30 minutes.
        second: Likewise.
        fps: Frames per second, for arrays and for files that state none.
        layout: The order of their joints, such as "coco17".
        **hints: The other hints of `acton.load`.

    Returns:
        An alignment, with the table `frames`, and the methods `differences` and `animate`.

    Raises:
        ActonError: Either is too short or too long, has a gap, or shows several people.

    Example:
        >>> acton.align(tokenizer, corpus[0], corpus[4]).frames.columns.tolist()
        ['first_frame', 'second_frame', 'difference', 'joint']
    """
    hints |= {"fps": fps, "layout": layout}
    body, excerpts = tokenizer.encoder.body, (Excerpt.of(first, hints), Excerpt.of(second, hints))
    stretches = one, other = [excerpt.stretch(body, LONGEST_SECONDS) for excerpt in excerpts]
    codes, alone = [], []
    for excerpt, stretch in zip(excerpts, stretches, strict=True):
        with error_context(excerpt.recording.origin):
            codes.append(frame_codes(tokenizer, stretch.motion))
        alone.append(replace(excerpt.recording, positions=excerpt.recording.positions[stretch.person][None]))
    turn = 1 if len(codes[0]) >= len(codes[1]) else -1
    longer, shorter = codes[::turn]
    path = warping_path(longer, shorter, round(REACH_SECONDS * body.rate), WAITING_PENALTY * UNIT)[:, ::turn]
    partners = np.bincount(path[:, 0], path[:, 1]) / np.bincount(path[:, 0])
    apart = core_poses(body, one.motion) - core_poses(body, other.motion)[partners.round().astype(int)]
    gaps = one.at_source_rate(apart.norm(dim=-1).numpy())
    return Alignment(alone[0], alone[1], np.arange(one.start, one.end), _source_frames(one, other, partners), gaps)


def _source_frames(one: Stretch, other: Stretch, partners: np.ndarray) -> np.ndarray:
    times = np.interp(np.arange(one.end - one.start) / one.step, np.arange(len(partners)), partners)
    return np.minimum(other.start + np.round(times * other.step).astype(int), other.end - 1)


def _summary(squares: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return np.sqrt(squares.mean(1, dtype=float)).round(4), np.array(CORE_JOINTS)[squares.argmax(1)]
