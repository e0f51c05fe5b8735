"""Several performers in one capture, told apart by the prefix of their joints' names: Anna:LKNE, Ben:LKNE."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from acton.readers.raw import RawMotion

FEWEST_JOINTS = 13


def split_subjects(raw: RawMotion) -> RawMotion:
    """Props and stray markers, which share too few names with the fullest performer, are then left out."""
    subjects: dict[str, dict[str, int]] = defaultdict(dict)
    for joint, label in enumerate(raw.joints or ()):
        subject, _, name = label.rpartition(":")
        subjects[subject][name] = joint
    fullest = max(subjects.values(), key=len, default={})
    people = [own for own in subjects.values() if len(own.keys() & fullest.keys()) >= FEWEST_JOINTS]
    if len(people) < 2:
        return raw
    positions = np.full((len(people), raw.positions.shape[1], len(fullest), 3), np.nan, np.float32)
    for track, own in zip(positions, people, strict=True):
        places, joints = zip(*((place, own[name]) for place, name in enumerate(fullest) if name in own), strict=True)
        track[:, places] = raw.positions[0][:, joints]
    places_of = {joint: place for place, joint in enumerate(fullest.values())}
    parents = tuple(places_of.get(raw.parents[joint], -1) for joint in places_of) if raw.parents else None
    end_sites = sum(joint >= raw.positions.shape[2] - raw.end_sites for joint in places_of)
    return replace(raw, positions=positions, joints=tuple(fullest), parents=parents, end_sites=end_sites)
