"""The one body that dances, and any recording on it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from acton.errors import ActonError, error_context
from acton.motion.bones import FLOOR_QUANTILE
from acton.motion.geometry import body_size
from acton.motion.proportions import core_body
from acton.motion.recording import Recording
from acton.motion.rigs import derived
from acton.motion.rigs.character import Character
from acton.motion.rigs.contacts import find_contacts, floor_level, grounded, pinned, shared_floor
from acton.motion.rigs.legs import Legs
from acton.motion.rigs.quaternions import UP
from acton.motion.rigs.retargeting import retargeted
from acton.motion.rigs.rig import Animation, Rig
from acton.motion.skeleton import CORE
from acton.notices import notify


class Track(NamedTuple):
    animation: Animation
    seen: np.ndarray
    """(frames, joints, dims) of the dancer's joints, as fast as they were recorded; NaN where they were not."""


@dataclass(frozen=True, eq=False)
class Dancer:
    rig: Rig
    character: Character | None = None
    """None where the rig is derived from positions."""
    floor: float = 0.0

    @classmethod
    def of(cls, recordings: Sequence[Recording], title: str, core: bool, character: Character | None) -> Dancer:
        """`character` if one is given; else the recordings' own rig or skeleton if they share one."""
        if character:
            return cls(character.rig, character, character.floor)
        derived.require_whole_bodies(recordings)
        why = None if core else derived.why_not_own_skeleton(recordings)
        is_shared = all(each.skeleton.joints == recordings[0].skeleton.joints for each in recordings)
        first = recordings[0].animation if is_shared and not core else None
        if first and all(each.rig and each.rig.has_hierarchy_of(first.rig) for each in recordings):
            try:
                character = Character.of(first)
            except ActonError as error:
                notify(title, f"it was danced without its rig: {str(error).rstrip('.')}")
            else:
                same = [
                    each.animation for each in recordings if each.animation and each.animation.rig.is_same(first.rig)
                ]
                floor = shared_floor(floor_level(character.legs.feet(each.pose())) for each in same)
                return cls(character.rig, character, floor)
        if why:
            notify(title, f"it was danced on the common body of 15 joints, since {why}; --rig names a rig for it")
        with error_context(title):
            return cls(derived.derive_rig(recordings, common=core or bool(why)))

    def track(self, recording: Recording, person: int) -> Track:
        """Frame for frame, standing on the dancer's floor."""
        if self.character:
            with error_context(recording.origin):
                animation = grounded(retargeted(recording, self.character, person), self.character.legs, self.floor)
            core = core_body(recording.positions[person], recording.skeleton)[
                :, [bool(p) for p in recording.skeleton.core]
            ]
            return Track(
                animation, np.where(derived.is_whole(core)[:, None, None], animation.joint_positions(), np.nan)
            )
        seen = derived.joints_for(self.rig, recording, person)
        has_size = body_size(core_body(seen, self.rig.skeleton), CORE) > 0
        seen = np.where((derived.is_whole(seen) & has_size)[:, None, None], seen, np.nan)
        if not has_size.any() or not derived.is_whole(seen).any():
            return Track(self.rig.at_rest().at(np.zeros(len(seen), int)), seen)
        animation = derived.animate(self.rig, seen)
        if legs := Legs.of(animation):
            contacts = find_contacts(legs.feet(animation.pose()), recording.fps)
            return Track(pinned(animation, legs, contacts, self.floor, recording.fps), seen)
        lowest = np.quantile(animation.joint_positions()[..., 1].min(1), FLOOR_QUANTILE)
        return Track(animation.moved(0, -lowest * UP), seen)
