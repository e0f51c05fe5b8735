"""From what a file holds to a Recording: one body, in metres, Y up."""

import math
from dataclasses import replace

import numpy as np

from acton.errors import ActonError
from acton.motion import axes
from acton.motion.gaps import blank_codes, blank_strays, blank_zeros, drop_opening_jump, fill_short_gaps
from acton.motion.layouts import ROOTS, index_of, known_order
from acton.motion.mapping import (
    check_limbs,
    fitting_orders,
    joint_called,
    skeleton_by_names,
    skeleton_by_order,
    with_mapping,
)
from acton.motion.proportions import adult_scale, sampled
from acton.motion.recording import Recording, Source
from acton.motion.skeleton import CORE_JOINTS, Skeleton
from acton.readers.raw import Hints, RawMotion, check_size

RATES = (0.5, 10_000)
OVERRULING_MARGIN, DOUBTFUL_MARGIN = 1.1, 0.25
"""Between two of `axes.up_scores`. Standing along an axis gives at most 1, so that alone never overrules a file."""


def known_rate(raw: RawMotion, hints: Hints) -> float | None:
    fps = hints.fps if raw.fps is None or (hints.fps_overrides and hints.fps is not None) else raw.fps
    if fps is not None and not (math.isfinite(fps) and RATES[0] <= fps <= RATES[1]):
        raise ActonError(
            f"a frame rate of {fps:g} is outside {RATES[0]} to {RATES[1]:,}; give the right one with fps=."
        )
    return fps


def convert(raw: RawMotion, name: str, path: str, hints: Hints) -> Recording:
    if (fps := known_rate(raw, hints)) is None:
        raise ActonError("it states no frame rate; give one with fps=, or in corpus.yaml or index.csv.")
    positions = _tracked_positions(raw, hints)
    poses = sampled(positions)
    skeleton, layout = _skeleton(raw, hints, poses)
    if raw.end_sites:
        skeleton, kept = _without_spare_ends(skeleton, raw.end_sites)
        positions, poses = positions[:, :, kept], poses[:, kept]

    notes = list(raw.notes)
    if hints.units and not axes.known_units(hints.units):
        raise ActonError(f"units={hints.units}: expected one of {', '.join([*axes.METRES, *axes.BY_BODY])}.")
    stated = axes.known_units(raw.units or "") or axes.known_units(hints.units or "")
    units, metres = axes.find_units(stated, adult_scale(poses, skeleton))
    if stated and units != stated:
        notes.append(f"no person has this size in {stated}, so the units were taken from the body")
    up = _up(raw, hints, axes.up_scores(poses * metres, skeleton), notes)
    mirrored = axes.is_mirrored(poses * metres, skeleton)
    positions = axes.standing(positions, up, metres, mirrored)
    blank_strays(positions, skeleton)
    if frames := drop_opening_jump(positions, skeleton, fps):
        notes.append(f"it jumps to frame {frames}, whose pose replaces what comes before")
    lost = np.isnan(positions[..., 0])
    positions = fill_short_gaps(positions, fps)
    if lost.any() and (filled := np.count_nonzero((lost & ~np.isnan(positions[..., 0])).any((0, 2)))):
        notes.append(f"in {filled:,} of its frames a joint was missing or impossible, and was interpolated")
    source = Source(path, raw.format, units, up, layout, mirrored, tuple(notes), hints.person or 0)
    return Recording(name, positions, skeleton, float(fps), source)


def _tracked_positions(raw: RawMotion, hints: Hints) -> np.ndarray:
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
    if raw.format != "bvh":
        index = index_of(_names(raw, hints) or ())
        blank_zeros(positions, [index["", root] for root in ROOTS if ("", root) in index])
    if np.isnan(positions[..., 0]).all():
        raise ActonError("it holds no tracked frame.")
    return positions


def _names(raw: RawMotion, hints: Hints) -> tuple[str, ...] | None:
    if raw.joints or raw.layout or not hints.joints:
        return raw.joints
    # A folder's list of joints can't be about a file whose own row names a layout of another size.
    return tuple(hints.joints) if len(hints.joints) == raw.positions.shape[2] else None


def _skeleton(raw: RawMotion, hints: Hints, poses: np.ndarray) -> tuple[Skeleton, str]:
    count, names = poses.shape[1], _names(raw, hints)
    asked = known_order(hints.layout) if hints.layout else None
    if names:
        parents = raw.parents if raw.joints else hints.parents
        if parents and (len(parents) != count or not all(-1 <= parent < count for parent in parents)):
            raise ActonError(f"parents needs, for each of the {count} joints, a joint's number from 0, or -1.")
        skeleton, layout = skeleton_by_names(names, parents, poses)
        # Names such as 0, 1, 2 say nothing, but their order may.
        if layout == "unknown" and not hints.mapping and (asked or raw.layout or len(fitting_orders(poses)) == 1):
            layout = _order(raw, asked, poses)
            skeleton = skeleton_by_order(layout, poses)
    elif hints.joints and not (raw.layout or asked) and (raw.format in ("npy", "npz") or not fitting_orders(poses)):
        raise ActonError(f"it has {count} joints, but {len(hints.joints)} are named.")
    elif hints.mapping and not (raw.layout or asked) and not fitting_orders(poses):
        skeleton, layout = Skeleton.named([str(joint) for joint in range(count)]), "unknown"
    else:
        layout = _order(raw, asked, poses)
        skeleton = skeleton_by_order(layout, poses)

    if hints.mapping and _is_for(hints.mapping, skeleton, hints.single_file):
        return with_mapping(skeleton, hints.mapping), "mapping"
    if names and not set(CORE_JOINTS[1:]) <= set(names):
        check_limbs(skeleton, poses)
    return skeleton, layout


def _is_for(mapping: dict[str, object], skeleton: Skeleton, about_this_file: bool) -> bool:
    """In a folder of several skeletons, a mapping passes over whole bodies that have none of the joints it names."""
    named = [name for value in mapping.values() for name in (value if isinstance(value, list) else [value])]
    found = any(joint_called(str(name), skeleton.joints) is not None for name in named)
    return about_this_file or found or bool(skeleton.lacking)


def _order(raw: RawMotion, asked: str | None, poses: np.ndarray) -> str:
    if raw.layout:
        return known_order(raw.layout)
    fitting = fitting_orders(poses)
    if asked and fitting and asked not in fitting:
        skeleton_by_order(asked, poses)  # a wrong count is the plainer cause
        raise ActonError(f"layout={asked}, but its joints are placed like those of {fitting[0]}.")
    if asked or len(fitting) == 1:
        return asked or fitting[0]
    if fitting:
        raise ActonError(f"its joints could be {' or '.join(fitting)}; say which with layout=.")
    raise ActonError(f"its {poses.shape[1]} unnamed joints fit no known layout; give layout=, joints= or mapping.")


def _without_spare_ends(skeleton: Skeleton, end_sites: int) -> tuple[Skeleton, list[int]]:
    kept = sorted({*range(len(skeleton.joints) - end_sites), *(joint for point in skeleton.core for joint in point)})
    return replace(
        skeleton,
        joints=tuple(skeleton.joints[joint] for joint in kept),
        parents=tuple(skeleton.parents[joint] for joint in kept),
        core=tuple(tuple(map(kept.index, point)) for point in skeleton.core),
    ), kept


def _up(raw: RawMotion, hints: Hints, scores: dict[str, float], notes: list[str]) -> str:
    best, second, *_ = scores
    asked = axes.known_axis(hints.up) if hints.up else None
    if not (stated := axes.known_axis(raw.up) if raw.up else asked):
        if scores[best] - scores[second] < DOUBTFUL_MARGIN:
            notes.append(f"up may be {second} rather than {best}; say which with up=")
        return best
    if asked and hints.single_file:
        stated = asked
    if scores[best] - scores.get(stated, math.inf) < OVERRULING_MARGIN:
        return stated
    if stated == asked or raw.positions.shape[-1] == 2:
        notes.append(f"up is given as {stated}, but the body suggests {best}")
        return stated
    notes.append(f"its format has {stated} up, but the body has {best}")
    return best
