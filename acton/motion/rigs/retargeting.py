"""Any recording on a character's rig."""

from contextlib import suppress
from dataclasses import replace

import numpy as np
from scipy.ndimage import grey_opening

from acton.errors import ActonError
from acton.motion.bones import without_gaps
from acton.motion.geometry import unit
from acton.motion.proportions import core_body
from acton.motion.recording import Recording
from acton.motion.rigs.character import Character
from acton.motion.rigs.contacts import find_contacts, pinned
from acton.motion.rigs.derived import is_whole
from acton.motion.rigs.moves import Moves, moves_from_positions, moves_from_rotations, telling_points
from acton.motion.rigs.quaternions import UP, across, arc, blended, dot, product, rotated
from acton.motion.rigs.rig import Animation
from acton.notices import notify
from acton.settings import require

ADULT_LEG_METRES, LONGEST_JUMP_SECONDS = 0.82, 0.8


def retargeted(recording: Recording, target: Character, person: int = 0) -> Animation:
    """Frame for frame; gaps are interpolated. A take that is on that very rig stays as it is."""
    own = recording.animation
    if own and not own.rig.skeleton.lacking and own.rig.is_same(target.rig):
        return replace(own.with_movers(n for n in own.rig.trunk if _differs(own, target, n)), rig=target.rig)
    moves = None
    if own and not own.rig.is_derived:
        with suppress(ActonError):  # its joints' positions still serve
            moves = moves_from_rotations(own, Character.of(own))
    moves = moves or _from_positions(recording, person)
    contacts = find_contacts(moves.feet * ADULT_LEG_METRES / moves.leg_length, recording.fps)
    return pinned(posed(moves, target), target.legs, contacts, target.floor, recording.fps)


def posed(moves: Moves, target: Character) -> Animation:
    """With each part turned as in `moves`, and the travel scaled by the length of the legs."""
    rig, frames, pelvis, chest = target.rig, len(moves.hips), moves.parts["pelvis"], moves.parts["chest"]
    turns = {node: moves.parts[part] for part, node in target.parts.items() if part in moves.parts}
    turns |= _spread(target.spine, {0: pelvis, **moves.spine, 1: chest})
    turns |= _spread(target.neck, {0: chest, **moves.neck, 1: moves.parts["head"]})
    turns[rig.trunk[-1]] = turns[target.parts["pelvis"]] = pelvis
    offsets = target.reference.with_movers(range(len(rig.names))).translations[0]
    world = np.empty((len(rig.names), frames, 4), np.float32)

    def turn(nodes: list[int] | range) -> None:
        for node in nodes:
            if node in turns:
                world[node] = product(turns[node], target.neutral[node])
            else:
                own, parent = target.reference.rotations[0, node], rig.parents[node]
                world[node] = own if parent < 0 else product(world[parent], own)

    def place(*nodes: int) -> np.ndarray:
        """Their mean, from the last node of the trunk."""
        steps = [rotated(world[rig.parents[n]], offsets[n]) for node in nodes for n in rig.path(node)[len(rig.trunk) :]]
        return sum(steps, np.zeros((frames, 3))) / len(nodes)

    shoulders = [target.parts["left_shoulder"], target.parts["right_shoulder"]]
    turn(sorted({above for node in (*shoulders, *target.legs.thighs) for above in rig.path(node)}))
    hips = place(*target.legs.thighs)
    if (back := [*target.spine, target.parts["chest"]])[-1] not in (rig.trunk[-1], target.parts["pelvis"]):
        # Spines have few bones or many. Whichever it is, the shoulders must end up in the same direction.
        base, direction = place(back[0]) - hips, unit(moves.torso + rotated(chest, target.lean - UP))
        spine, aside = place(*shoulders) - hips - base, across(base, direction)
        swing = arc(spine, np.sqrt(np.maximum(dot(spine, spine) - dot(aside, aside), 0)) * direction - aside)
        collars = [node for part, node in target.parts.items() if part.endswith("_collar") and node in turns]
        turns |= {node: product(swing, turns[node]) for node in (*back, *collars)}
    turn(range(len(rig.names)))
    reference = target.reference
    standing = reference.changed(rig.to_local(world.swapaxes(0, 1)), np.repeat(reference.translations, frames, 0))
    hips += reference.pose().positions[0, rig.trunk[-1]]
    return standing.moved(target.legs.carrier, moves.hips * target.leg_length / moves.leg_length - hips)


def _differs(own: Animation, target: Character, node: int) -> bool:
    return not np.allclose(own.rig.offsets[node], target.rig.offsets[node])


def _spread(nodes: dict[int, float], known: dict[float, np.ndarray]) -> dict[int, np.ndarray]:
    places, turns = list(known), list(known.values())
    between = {node: min(np.interp(at, places, range(len(places))), len(places) - 1.001) for node, at in nodes.items()}
    return {node: blended(turns[int(at)], turns[int(at) + 1], float(at % 1)) for node, at in between.items()}


def _from_positions(recording: Recording, person: int) -> Moves:
    from acton.motion.repair.pipeline import GLITCHES, repair

    track = recording.positions[person]
    extras = telling_points(track, recording.skeleton) if recording.dims == 3 else {}
    core = core_body(track, recording.skeleton)
    if recording.dims == 2:
        from acton.motion.lifting.poses import lift_poses
        from acton.motion.lifting.stored import LATEST_LIFTER, shipped_lifter

        notify(recording.origin, "it is 2D, so its depth was estimated")
        mended = lift_poses(shipped_lifter(LATEST_LIFTER), core, recording.fps)
    else:
        mended = repair(core, recording.fps)
    require((whole := is_whole(mended.poses)).any(), "no frame has enough of a body.")
    if mended.exchanged.any() or mended.thrown.any():
        notify(recording.origin, GLITCHES)
    if mended.hidden.any():
        notify(recording.origin, "joints that are hidden at times were given a likely place")
    core = without_gaps(np.where(whole[:, None, None], mended.poses, np.nan))
    if recording.dims == 2:  # height in a picture is also distance, or the camera's own movement
        ground = grey_opening(core[..., 1].min(1), max(round(LONGEST_JUMP_SECONDS * recording.fps), 1), mode="nearest")
        core = core - ground[:, None, None] * UP
    moves = moves_from_positions(core, extras, recording.fps)
    require(moves.leg_length > 0, "its legs have no length.")
    return moves
