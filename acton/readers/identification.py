"""Which skeleton a file's joints make: by their names, their order or the user's mapping."""

from dataclasses import replace

import numpy as np

from acton.errors import ActonError
from acton.motion.layouts import ORDERS, known_order
from acton.motion.mapping import (
    MIXED,
    fitting_orders,
    joint_called,
    misshapen_limb,
    skeleton_by_names,
    skeleton_by_order,
    with_mapping,
)
from acton.motion.skeleton import CORE_JOINTS, Skeleton
from acton.readers.precedence import RankedHints
from acton.readers.raw import RawMotion

WHICH_LAYOUT = "say which with layout=."


def joint_names(raw: RawMotion, hints: RankedHints) -> tuple[str, ...] | None:
    if raw.joints or raw.layout or not hints.joints:
        return raw.joints
    # A folder's list of joints can't be about a file whose own row names a layout of another size.
    return tuple(hints.joints) if len(hints.joints) == raw.positions.shape[2] else None


def find_skeleton(raw: RawMotion, hints: RankedHints, poses: np.ndarray, notes: list[str]) -> tuple[Skeleton, str]:
    """With the name of its layout."""
    count, names = poses.shape[1], joint_names(raw, hints)
    asked = hints.layout and known_order(hints.layout)
    if names:
        parents = raw.parents if raw.joints else hints.parents
        if parents and (len(parents) != count or not all(-1 <= parent < count for parent in parents)):
            raise ActonError(f"parents needs, for each of the {count} joints, a joint's number from 0, or -1.")
        skeleton, layout = skeleton_by_names(names, parents, poses)
        # Names such as 0, 1, 2 say nothing, but their order may.
        if layout == "unknown" and not hints.mapping and (asked or raw.layout or len(fitting_orders(poses)) == 1):
            layout = _order(raw, hints, poses)
            skeleton = skeleton_by_order(layout, poses)
    elif hints.joints and not (raw.layout or asked) and (raw.format in ("npy", "npz") or not fitting_orders(poses)):
        raise ActonError(f"it has {count} joints, but {len(hints.joints)} are named.")
    elif hints.mapping and not (raw.layout or asked) and not fitting_orders(poses):
        skeleton, layout = Skeleton.named([str(joint) for joint in range(count)]), "unknown"
    else:
        layout = _order(raw, hints, poses)
        skeleton = skeleton_by_order(layout, poses)

    if hints.mapping and _is_for(hints.mapping, skeleton, "mapping" in hints.firm):
        return with_mapping(skeleton, hints.mapping), "mapping"
    if names and not set(CORE_JOINTS[1:]) <= set(names) and (odd := misshapen_limb(skeleton, poses)):
        if layout == MIXED:  # these joints were picked by a guess at what their names mean
            raise ActonError(f"{odd}; say which joints are with mapping.")
        notes.append(f"{odd}, but were taken for them by their names")
    return skeleton, layout


def _is_for(mapping: dict[str, object], skeleton: Skeleton, about_this_file: bool) -> bool:
    """In a folder of several skeletons, a mapping passes over whole bodies that have none of the joints it names."""
    named = [name for value in mapping.values() for name in (value if isinstance(value, list) else [value])]
    found = any(joint_called(str(name), skeleton.joints) is not None for name in named)
    return about_this_file or found or bool(skeleton.lacking)


def _order(raw: RawMotion, hints: RankedHints, poses: np.ndarray) -> str:
    if raw.layout:
        return known_order(raw.layout)
    fitting, asked = fitting_orders(poses), known_order(hints.layout) if hints.layout else None
    if asked and fitting and asked not in fitting:
        skeleton_by_order(asked, poses)  # a wrong count is the plainer cause
        raise ActonError(f"layout={asked}, but its joints are placed like those of {fitting[0]}.")
    if asked or len(fitting) == 1:
        return asked or fitting[0]
    if len(usual := [name for name in fitting if any(ORDERS[name].joints == r.rig.joints for r in hints.rigs)]) == 1:
        return usual[0]
    if fitting:
        raise ActonError(f"its joints could be {' or '.join(fitting)}; {WHICH_LAYOUT}")
    raise ActonError(f"its {poses.shape[1]} unnamed joints fit no known layout; give layout=, joints= or mapping.")


def without_spare_ends(skeleton: Skeleton, end_sites: int) -> tuple[Skeleton, list[int]]:
    kept = sorted({*range(len(skeleton.joints) - end_sites), *(joint for point in skeleton.core for joint in point)})
    return replace(
        skeleton,
        joints=tuple(skeleton.joints[joint] for joint in kept),
        parents=tuple(skeleton.parents[joint] for joint in kept),
        core=tuple(tuple(map(kept.index, point)) for point in skeleton.core),
    ), kept
