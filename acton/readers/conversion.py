"""From what a file holds to a Recording: one body, in metres, Y up."""

from dataclasses import replace

import numpy as np

from acton.errors import ActonError
from acton.motion import axes
from acton.motion.gaps import blank_codes, blank_strays, blank_zeros, drop_opening_jump, fill_short_gaps
from acton.motion.layouts import ROOTS, index_of
from acton.motion.proportions import sampled
from acton.motion.recording import Recording
from acton.readers.identification import joint_names
from acton.readers.interpretation import interpret
from acton.readers.lookalikes import Lookalikes
from acton.readers.precedence import RankedHints, settled
from acton.readers.raw import RIG_READERS, RawMotion, check_size


def convert(
    raw: RawMotion, name: str, path: str, hints: RankedHints, lookalikes: Lookalikes | None = None
) -> Recording:
    said = settled(raw, hints)
    positions, notes = _tracked_positions(raw, hints), [*raw.notes, *said.notes]
    if raw.units or raw.up:  # what a reader makes of an array is not true of the arrays beside it
        lookalikes = None
    if not (meaning := lookalikes and lookalikes.find(positions)):
        meaning = interpret(raw, hints, said, sampled(positions))
        if lookalikes:
            lookalikes.add(positions, meaning)
    skeleton, source, fps = meaning.skeleton, meaning.source, said.fps
    notes += source.notes
    kept = positions if meaning.kept is None else positions[:, :, meaning.kept]
    positions = axes.standing(kept, source.up, meaning.metres, source.mirrored)
    blank_strays(positions, skeleton)
    if frames := drop_opening_jump(positions, skeleton, fps):
        notes.append(f"it jumps to frame {frames}, whose pose replaces what comes before")
    if np.isnan(positions.min()):
        lost = np.isnan(positions[..., 0])
        shots = [fill_short_gaps(shot, fps) for shot in np.split(positions, raw.cuts, 1)]
        positions = np.concatenate(shots, 1) if raw.cuts else shots[0]
        if filled := np.count_nonzero((lost & ~np.isnan(positions[..., 0])).any((0, 2))):
            notes.append(f"in {filled:,} of its frames a joint was missing or impossible, and was interpolated")
    source = replace(source, path=path, notes=tuple(notes), first_person=hints.person or 0)
    source = replace(
        source, metres=meaning.metres, playback_fps=raw.playback_fps, animation=raw.animation, opening=frames
    )
    return Recording(name, positions, skeleton, fps, source, raw.cuts)


def _tracked_positions(raw: RawMotion, hints: RankedHints) -> np.ndarray:
    """A float32 copy of the people wanted, with NaN for all that is missing."""
    people, frames, joints, _ = raw.positions.shape
    check_size(frames, joints, people)
    if not raw.positions.size:
        raise ActonError("it holds no tracked frame.")
    if hints.person is not None and not 0 <= hints.person < people:
        raise ActonError(f"person={hints.person}, but it has {people}, counted from 0.")
    wanted = raw.positions[: people - raw.bystanders] if hints.person is None else raw.positions[hints.person, None]
    with np.errstate(over="ignore", invalid="ignore"):
        positions = np.array(wanted, np.float32, order="C")
    blank_codes(positions)
    if raw.format not in RIG_READERS and not positions.all():
        index = index_of(joint_names(raw, hints) or ())
        blank_zeros(positions, [index["", root] for root in ROOTS if ("", root) in index])
    if np.isnan(positions[0, 0, 0, 0]) and np.isnan(positions[..., 0]).all():
        raise ActonError("it holds no tracked frame.")
    return positions
