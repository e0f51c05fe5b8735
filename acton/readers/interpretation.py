"""What a file's numbers mean: its skeleton, units, up axis and handedness, and what is in doubt about them."""

from dataclasses import dataclass

import numpy as np

from acton.motion import axes
from acton.motion.proportions import adult_scale, misfit
from acton.motion.recording import Source
from acton.motion.skeleton import Skeleton
from acton.motion.vertical import Verdict, judge_up, rest_axis, weigh_axes
from acton.readers.consensus import Consensus, RigKey
from acton.readers.identification import find_skeleton, without_spare_ends
from acton.readers.precedence import RankedHints, Settled
from acton.readers.raw import RawMotion

ADULT_MISFIT = 0.25


@dataclass(frozen=True)
class Interpretation:
    skeleton: Skeleton
    kept: list[int] | None
    """The file's joints that are in `skeleton`, unless all are."""
    metres: float
    """In one of the file's units."""
    source: Source
    """Without its path and person."""
    is_usual: bool
    """It agrees with the other files of its rig."""


def interpret(raw: RawMotion, hints: RankedHints, said: Settled, poses: np.ndarray) -> Interpretation:
    notes: list[str] = []
    (skeleton, layout), kept = find_skeleton(raw, hints, poses, notes), None
    at_rest = None if raw.rest is None else rest_axis(raw.rest, skeleton)
    if raw.end_sites:
        skeleton, kept = without_spare_ends(skeleton, raw.end_sites)
        poses = poses[:, kept]
    key = RigKey(raw.format, skeleton.joints, poses.shape[-1])
    rig = next((each for each in hints.rigs if each.rig == key), Consensus(key, None, False, None, None))

    units, metres = _units(poses, skeleton, said.units, rig, notes)
    stated = None if said.up_is_hint else said.up
    verdict = judge_up(weigh_axes(poses * metres, skeleton), stated or at_rest)
    if said.up and said.up_is_hint:
        up, in_doubt, possible = said.up, False, tuple[str, ...]()
        if up != verdict.possible[0] and (verdict.sure or up not in verdict.possible):
            notes.append(f"up is given as {up}, but the body suggests {verdict.possible[0]}")
    else:
        (up, in_doubt), possible = _up(verdict, stated or at_rest, rig, notes), verdict.possible
    twist = None if hints.mirrored is not None else axes.twist(poses * metres, skeleton)
    mirrored = poses.shape[-1] == 3 and (bool(hints.mirrored) if twist is None else _is_mirrored(twist, rig, notes))
    source = Source(
        "", raw.format, units, up, layout, mirrored, tuple(notes), 0, possible, in_doubt, not said.units, twist
    )
    return Interpretation(skeleton, kept, metres, source, not rig.differs_from(source))


def _units(
    poses: np.ndarray, skeleton: Skeleton, stated: str | None, rig: Consensus, notes: list[str]
) -> tuple[str, float]:
    scale = adult_scale(poses, skeleton)
    units, metres = axes.find_units(stated or rig.units, scale)
    if units == "in" != (stated or rig.units):
        units, metres = axes.find_units(None, scale, misfit(poses, skeleton) < ADULT_MISFIT)
    if stated and units != stated:
        notes.append(f"no person has this size in {stated}, so the units were taken from the body")
    elif units == "in" and not stated:
        notes.append("it was read in inches, though a small child in cm has the same size; say which with units=")
    return units, metres


def _up(verdict: Verdict, said: str | None, rig: Consensus, notes: list[str]) -> tuple[str, bool]:
    """The axis, and whether it is in doubt."""
    own = verdict.possible[0]
    up = rig.up if rig.up and rig.up in verdict.possible else own
    sure = (verdict.sure and up == own) or (rig.up_is_sure and up == rig.up)
    if not sure:
        rival = next((axis for axis in verdict.possible if axis != up), "y")
        notes.append(f"up was taken to be {up}, but the poses can't rule out {rival}; say which with up=")
    elif up != own:
        notes.append(f"up is {up}, as in the other files of its rig, though its poses alone suggest {own}")
    elif said and up != said:
        notes.append(
            f"its header or rest pose has {said} up, but it stands on a floor with {up} up; up= overrules this"
        )
    elif rig.up and up != rig.up:
        notes.append(f"its poses show that {up} is up, though the other files of its rig have {rig.up}")
    return up, not sure


def _is_mirrored(twist: float, rig: Consensus, notes: list[str]) -> bool:
    is_plain = rig.mirrored is None or abs(twist) > 2 * axes.CLEAR_TWIST
    if mirrored := twist < -axes.CLEAR_TWIST if is_plain else bool(rig.mirrored):
        notes.append("its axes look left-handed, so its depth was reversed; mirrored=false leaves it as it is")
    return mirrored
