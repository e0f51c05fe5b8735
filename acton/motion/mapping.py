"""Finding the core body among a file's joints, from their names and their geometry."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import islice, product
from typing import Any

import numpy as np

from acton.errors import ActonError
from acton.motion.layouts import NAMINGS, ORDERS, SIDES, Naming, index_of, known_order, plain, terms
from acton.motion.proportions import adult_scale, length, misfit
from acton.motion.skeleton import CORE_JOINTS, Skeleton

LIMB_PARTS = (("shoulder", "elbow", "wrist"), ("hip", "knee", "ankle"))
USUAL_RATIO, POSSIBLE_RATIO, ABSURD_RATIO = 1.7, 3.0, 10.0
"""Of a limb's longer half to its shorter. Not even a cartoon has the last: two of its joints are at one place."""
MIXED, OF_MARKERS = "mixed", ("plug_in_gait", "landmarks", "markers")
WORST_MISFIT = {2: 0.35, 3: 0.25}
CLEARLY_BETTER = 1.4
LOWEST_HEAD_METRES = 0.09
"""Above the shoulders. A rig without a neck starts its head there."""

Point = tuple[int, ...]
"""The joints whose mean it is; empty if lacking."""


def skeleton_by_names(joints: Sequence[str], parents: Sequence[int] | None, poses: np.ndarray) -> tuple[Skeleton, str]:
    """The first known naming that gives a whole body, whatever its proportions; or else the one that comes closest."""
    bare = Skeleton(tuple(joints), tuple(parents or [-1] * len(joints)), ())
    coverage = np.isfinite(poses[..., 0]).mean(0)
    tried: list[tuple[int, float, int, Skeleton, str]] = []
    for name, naming in NAMINGS.items():
        # Markers that lie halfway along a limb have the names of a rig's bones, so only geometry tells the two apart.
        if any(not lacking for lacking, *_ in tried) and (parents or name not in OF_MARKERS):
            continue
        skeleton, ratio = _under_naming(bare, naming, poses, coverage, USUAL_RATIO if name == MIXED else ABSURD_RATIO)
        # Of a partial body too, a mixture has to find more joints than a known naming does.
        misshapen = np.inf if name == MIXED else max(ratio, USUAL_RATIO)
        tried.append((len(skeleton.lacking), misshapen, len(tried), skeleton, name))
        if not skeleton.lacking and ratio <= USUAL_RATIO:
            break
    lacking, _, _, skeleton, name = min(tried)
    same = (key for key, order in ORDERS.items() if {*map(plain, order.joints)} == {*map(plain, joints)})
    return skeleton, next(same, name if lacking < len(CORE_JOINTS) else "unknown")


def misshapen_limb(skeleton: Skeleton, poses: np.ndarray) -> str | None:
    """In words, the first limb that no person has."""
    for side, parts in product(SIDES, LIMB_PARTS):
        limb = [skeleton.core[CORE_JOINTS.index(f"{side}_{part}")] for part in parts]
        if poses.shape[-1] == 3 and (ratio := _ratio(limb, poses)) > POSSIBLE_RATIO:
            names = ", ".join("+".join(skeleton.joints[joint] for joint in point) for point in limb)
            return f"{names} are not shaped like a {side} {', '.join(parts)} (one bone is {ratio:.1f} times the other)"
    return None


def skeleton_by_order(layout: str, poses: np.ndarray) -> Skeleton:
    order = ORDERS[known_order(layout)]
    if len(order.joints) != poses.shape[1]:
        raise ActonError(f"it has {poses.shape[1]} joints, but {layout} has {len(order.joints)}.")
    coverage = np.isfinite(poses[..., 0]).mean(0)
    bare = Skeleton(order.joints, order.parents, ())
    # In a fixed order "hand" and "foot" never stand in for a wrist or an ankle that was not tracked.
    naming = {part: choices if part == "head" else [part] for part, choices in NAMINGS["joints"].items()}
    return _under_naming(bare, naming, poses, coverage)[0]


def fitting_orders(poses: np.ndarray) -> list[str]:
    """The fixed orders that make a person of these unnamed joints, with none clearly better."""
    fitting = [name for name, order in ORDERS.items() if len(order.joints) == poses.shape[1]]
    misfits = {name: misfit(poses, skeleton_by_order(name, poses)) for name in fitting}
    limit = min([WORST_MISFIT[poses.shape[-1]], *(CLEARLY_BETTER * value for value in misfits.values())])
    return sorted((name for name in fitting if misfits[name] <= limit), key=misfits.__getitem__)


def with_unseen_joints(skeleton: Skeleton, layout: str) -> Skeleton:
    """For a stream, in which a core joint that is named but has not been tracked yet may still come into view."""
    naming = NAMINGS.get(layout, NAMINGS["joints"])
    count = len(skeleton.joints)
    named = _under_naming(skeleton, naming, np.full((1, count, 2), np.nan), np.ones(count))[0]
    return replace(skeleton, core=tuple(own or other for own, other in zip(skeleton.core, named.core, strict=True)))


def with_mapping(skeleton: Skeleton, mapping: Mapping[str, Any]) -> Skeleton:
    """The user's choice for some or all of the core joints."""
    core, places = list(skeleton.core), {plain(name): place for place, name in enumerate(CORE_JOINTS)}
    for name, sources in mapping.items():
        if plain(name) not in places:
            raise ActonError(f"mapping: {name} is not a core joint; they are {', '.join(CORE_JOINTS)}.")
        listed = sources if isinstance(sources, list | tuple) else [sources]
        point = tuple(joint_called(str(source), skeleton.joints) for source in listed)
        if None in point:
            raise ActonError(f"mapping: {name} is {listed[point.index(None)]}, but it has no one joint of that name.")
        core[places[plain(name)]] = tuple(joint for joint in point if joint is not None)
    return replace(skeleton, core=tuple(core))


def joint_called(name: str, joints: Sequence[str]) -> int | None:
    """By its exact name, its name in any spelling and without a prefix, or its number from 0."""
    if name in joints:
        return joints.index(name)
    alike = [i for i, joint in enumerate(joints) if plain(name) in (plain(joint), plain(joint.rpartition(":")[2]))]
    if len(alike) == 1:
        return alike[0]
    return int(name) if name.isdecimal() and int(name) < len(joints) else None


def _under_naming(
    bare: Skeleton, naming: Naming, poses: np.ndarray, coverage: np.ndarray, believed: float = ABSURD_RATIO
) -> tuple[Skeleton, float]:
    """With the ratio of its worst limb. Each limb is the first choice whose ratio is no more than `believed`."""
    index = index_of(bare.joints)

    def points(part: str, side: str) -> list[Point]:
        """Those that the file has, best first, leaving out any that is lost more often than another."""
        named = [terms(choice, side) for choice in naming[part]]
        found = [tuple(index[term] for term in each) for each in named if all(term in index for term in each)]
        seen = [coverage[list(point)].min() for point in found]
        return [point for point, share in zip(found, seen, strict=True) if share > 0.95 * max(seen)]

    core: dict[str, Point] = {"head": ()}
    worst = 1.0
    for side, parts in product(SIDES, LIMB_PARTS):
        best: tuple[float, Sequence[Point]] | None = None
        for limb in islice(product(*(points(part, side) or [()] for part in parts)), 64):
            ratio = max(_ratio(limb, poses), USUAL_RATIO)
            best = (ratio, limb) if best is None or ratio < best[0] else best
            # Foreshortening says nothing about what a name means.
            if ratio <= believed or poses.shape[-1] == 2:
                break
        assert best
        worst = max(worst, best[0]) if poses.shape[-1] == 3 else worst
        core |= {f"{side}_{part}": point for part, point in zip(parts, best[1], strict=True)}

    skeleton = replace(bare, core=tuple(core[name] for name in CORE_JOINTS))
    heads, shoulders = points("head", ""), core["left_shoulder"] + core["right_shoulder"]
    if len(heads) > 1 and shoulders and poses.shape[-1] == 3 and (scale := adult_scale(poses, skeleton)):
        base, lowest = poses[:, shoulders].mean(1), LOWEST_HEAD_METRES * scale
        heads = [head for head in heads if length(poses[:, head].mean(1), base) > lowest] or heads
    return replace(skeleton, core=(heads[0] if heads else (), *skeleton.core[1:])), worst


def _ratio(limb: Sequence[Point], poses: np.ndarray) -> float:
    """Of the longer bone to the shorter; 1 where that can't be told."""
    if not all(limb):
        return 1.0
    top, middle, end = (poses[:, point].mean(1) for point in limb)
    shorter, longer = np.sort([length(top, middle), length(middle, end)])
    return float(longer / max(shorter, longer / 1000)) if longer > 0 else 1.0
