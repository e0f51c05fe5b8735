"""Several performers in one capture, told apart by the prefix of their joints' names: Anna:LKNE, Ben:LKNE."""

import re
from collections import defaultdict
from dataclasses import replace

import numpy as np

from acton.readers.raw import RawMotion

FEWEST_JOINTS = 13
"""Shared with the fullest performer; or, of a smaller set, more than half."""
SUBJECT = re.compile(
    r"(.*):(.*)|((?:person|p|body|subject|player|individual|actor|skeleton)[\W_]*\d+)[\W_]+(.+)", re.IGNORECASE
)


def split_subjects(raw: RawMotion) -> RawMotion:
    """Props and stray markers, which share too few names with the fullest performer, are then left out."""
    subjects: dict[str, dict[str, int]] = defaultdict(dict)
    for joint, label in enumerate(raw.joints or ()):
        match = SUBJECT.fullmatch(label)
        subject, name = (part for part in match.groups() if part is not None) if match else ("", label)
        subjects[subject][name] = joint
    fullest = max(subjects.values(), key=len, default={})
    fewest = min(FEWEST_JOINTS, max(len(fullest) // 2 + 1, 3))
    people = [own for own in subjects.values() if len(own.keys() & fullest.keys()) >= fewest]
    if len(people) < 2 or len(raw.positions) > 1:
        return raw
    has_props = len(people) < len(subjects)
    # A file may have columns for more people than ever came.
    people = [own for own in people if not np.isnan(raw.positions[0][:, list(own.values()), 0]).all()] or people
    _, frames, _, dims = raw.positions.shape
    positions = np.full((len(people), frames, len(fullest), dims), np.nan, np.float32)
    for track, own in zip(positions, people, strict=True):
        places, joints = zip(*((place, own[name]) for place, name in enumerate(fullest) if name in own), strict=True)
        track[:, places] = raw.positions[0][:, joints]
    places_of = {joint: place for place, joint in enumerate(fullest.values())}
    parents = tuple(places_of.get(raw.parents[joint], -1) for joint in places_of) if raw.parents else None
    end_sites = sum(joint >= raw.positions.shape[2] - raw.end_sites for joint in places_of)
    notes = raw.notes + ("points that belong to no performer, such as props, are left out",) * has_props
    return replace(raw, positions=positions, joints=tuple(fullest), parents=parents, end_sites=end_sites, notes=notes)
