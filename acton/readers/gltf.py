"""glTF and GLB: the joints of a skin, in one of the file's animations."""

import struct
from collections.abc import Iterator, Mapping
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from acton.errors import ActonError
from acton.motion.geometry import norms, unit
from acton.motion.rigs.quaternions import IDENTITY, dot, nearest, product
from acton.motion.rigs.rig import Animation, Pose
from acton.readers.gltf_file import GltfFile
from acton.readers.raw import RawMotion, check_size
from acton.readers.rigged import as_raw
from acton.settings import require

RESAMPLED_FPS, EVEN_RATES = 30.0, (4.9, 1001)
AT_REST = {"translation": (0.0, 0.0, 0.0), "rotation": (0.0, 0.0, 0.0, 1.0), "scale": (1.0, 1.0, 1.0)}
DAMAGE = (LookupError, TypeError, ValueError, AttributeError, RecursionError, struct.error)
MOST_NAMED = 12


class Track(NamedTuple):
    times: np.ndarray
    values: np.ndarray
    interpolation: str


class Clip(NamedTuple):
    animation: Animation
    fps: float
    name: str
    notes: tuple[str, ...]

    def as_raw(self, format: str) -> RawMotion:
        return as_raw(self.animation, format, fps=self.fps, units="m", up="y", animation=self.name, notes=self.notes)


def read_gltf(path: Path, animation: str | None = None) -> RawMotion:
    return _clip(path, animation).as_raw("gltf")


def read_gltf_rig(path: Path, animation: str | None = None) -> Animation:
    return _clip(path, animation).animation


def choose_animation(seconds: Mapping[str, float], wanted: str | None) -> tuple[str, tuple[str, ...]]:
    """The longest unless one is `wanted`, and what to tell the user."""
    listed = ", ".join(list(seconds)[:MOST_NAMED]) + ", ..." * (len(seconds) > MOST_NAMED)
    if wanted is not None:
        # Blender adds the armature's name, before or after.
        near = [name for name in seconds if name == wanted] or [
            name for name in seconds if wanted.lower() in (name.lower(), *name.lower().split("|"))
        ]
        require(len(near) == 1, f"animation={wanted}, but it has {listed or 'none'}.")
        return near[0], ()
    if not seconds:
        return "", ()
    name = max(seconds, key=seconds.__getitem__)
    note = f"of its animations ({listed}) only the longest, {name}, was read; choose one with animation="
    return name, (note,) * (len(seconds) > 1)


def _clip(path: Path, wanted: str | None) -> Clip:
    try:
        file = GltfFile(path)
        nodes = file.document.get("nodes", [])
        parents = {child: index for index, node in enumerate(nodes) for child in node.get("children", ())}
        require(len(parents) == sum(len(node.get("children", ())) for node in nodes), "its nodes do not form a tree.")
        joints, notes = _joints(file.document)
        needed = {above for joint in joints for above in _upwards(joint, parents)}
        animations = _animations(file, needed)
        seconds = {name: max(track.times[-1] for track in tracks.values()) for name, tracks in animations.items()}
        name, told = choose_animation(seconds, wanted)
        times, fps = _timeline(tracks := animations.get(name, {}), len(joints))
        found = list(_in_the_world(nodes, sorted(needed - parents.keys()), needed, joints, tracks, times))
    except DAMAGE as error:
        raise ActonError("not a whole glTF file.") from error
    order = [node for node, _, _ in found]
    above = [next((order.index(up) for up in _upwards(node, parents)[1:] if up in joints), -1) for node in order]
    pose = Pose(np.stack([turns for _, turns, _ in found], 1), np.stack([places for _, _, places in found], 1))
    names = [str(nodes[node].get("name") or f"node{node}") for node in order]
    return Clip(Animation.from_world(names, above, pose), fps, name, notes + told)


def _joints(document: dict[str, Any]) -> tuple[set[int], tuple[str, ...]]:
    """Those of the largest skin, and of any that share joints with it."""
    skins = sorted((set(skin["joints"]) for skin in document.get("skins", ())), key=len, reverse=True)
    require(skins, "it has no skin, and so no skeleton; export it with its armature.")
    joints = set().union(*(skin for skin in skins if skin & skins[0]))
    check_size(0, len(joints))
    return joints, ("only the largest of its skeletons was read",) * any(skin - joints for skin in skins)


def _upwards(node: int, parents: Mapping[int, int]) -> list[int]:
    return [node, *_upwards(parents[node], parents)] if node in parents else [node]


def _animations(file: GltfFile, nodes: set[int]) -> dict[str, dict[tuple[int, str], Track]]:
    """Those that move any of `nodes`, each with its tracks by node and property."""
    found: dict[str, dict[tuple[int, str], Track]] = {}
    for index, animation in enumerate(file.document.get("animations", ())):
        tracks = {}
        for channel in animation["channels"]:
            sampler, key = (
                animation["samplers"][channel["sampler"]],
                (channel["target"].get("node"), channel["target"]["path"]),
            )
            if key[0] in nodes and key[1] in AT_REST:
                times, values = file.array(sampler["input"])[:, 0], file.array(sampler["output"])
                require((np.diff(times) >= 0).all() and np.isfinite(times).all(), "its keyframes are out of order.")
                values = values.reshape(len(times), -1, len(AT_REST[key[1]]))
                tracks[key] = Track(times, values, sampler.get("interpolation", "LINEAR"))
        name = str(animation.get("name") or index)
        names = (name if number == 1 else f"{name}#{number}" for number in count(1))
        found |= {next(each for each in names if each not in found): tracks} if tracks else {}
    return found


def _timeline(tracks: Mapping[Any, Track], joints: int) -> tuple[np.ndarray, float]:
    """glTF has times, not frames. Keys that lie on an even grid keep it, and others are resampled."""
    keys = np.unique(np.concatenate([np.zeros(0 if tracks else 1), *(track.times for track in tracks.values())]))
    steps, seconds, fps = np.diff(keys), keys[-1] - keys[0], RESAMPLED_FPS
    if len(steps := steps[steps > 1e-4]):
        shortest = steps[steps < 1.3 * steps.min()].mean()
        multiples = steps / shortest
        rate = multiples.round().sum() / seconds
        if np.abs(multiples - multiples.round()).max() < 0.2 and EVEN_RATES[0] < rate < EVEN_RATES[1]:
            fps = round(rate) if abs(rate - round(rate)) < 1e-4 * rate else round(rate, 4)
    check_size(frames := round(seconds * fps) + 1, joints)
    return np.linspace(
        keys[0], keys[0] + seconds if fps != RESAMPLED_FPS else keys[0] + (frames - 1) / fps, frames
    ), float(fps)


def _in_the_world(
    nodes: list[Any],
    roots: list[int],
    needed: set[int],
    joints: set[int],
    tracks: Mapping[Any, Track],
    times: np.ndarray,
) -> Iterator[tuple[int, np.ndarray, np.ndarray]]:
    """Depth first, each joint's rotations and positions: at rest, then at `times`. Scales count in the positions."""
    frames = len(times) + 1
    waiting = [(root, IDENTITY, np.eye(3), np.zeros(3)) for root in reversed(roots)]
    while waiting:
        node, turns, matrices, places = waiting.pop()
        own = {key: value[None] for key, value in _at_rest(nodes[node]).items()}
        for key in own.keys() & {key for each, key in tracks if each == node}:
            own[key] = np.concatenate([own[key], _sampled(tracks[node, key], times, key == "rotation")])
        rotation = unit(own["rotation"], IDENTITY)
        places = places + (matrices @ own["translation"][..., None])[..., 0]
        turns, matrices = (
            product(turns, rotation),
            matrices @ (Rotation.from_quat(rotation).as_matrix() * own["scale"][:, None]),
        )
        if node in joints:
            yield node, np.broadcast_to(turns, (frames, 4)), np.broadcast_to(places, (frames, 3))
        waiting += [
            (child, turns, matrices, places) for child in reversed(nodes[node].get("children", ())) if child in needed
        ]


def _at_rest(node: dict[str, Any]) -> dict[str, np.ndarray]:
    if "matrix" not in node:
        return {key: np.array(node.get(key, usual), float).reshape(len(usual)) for key, usual in AT_REST.items()}
    matrix = np.array(node["matrix"], float).reshape(4, 4).T
    scale = norms(matrix[:3, :3].T) * np.sign(np.linalg.det(matrix[:3, :3]))
    rotation = Rotation.from_matrix(matrix[:3, :3] / scale).as_quat() if scale.all() else np.array(AT_REST["rotation"])
    return {"translation": matrix[:3, 3], "rotation": rotation, "scale": scale}


def _sampled(track: Track, times: np.ndarray, is_rotation: bool) -> np.ndarray:
    keys, last = track.times, len(track.times) - 1
    before = np.clip(np.searchsorted(keys, times + 1e-4, "right") - 1, 0, last)  # times are stored in single precision
    after = np.minimum(before + 1, last)
    span = (keys[after] - keys[before])[:, None]
    share = np.clip((times - keys[before])[:, None] / np.maximum(span, 1e-9), 0, 1)
    if track.interpolation == "CUBICSPLINE":
        (_, start, leaving), (coming, end, _) = track.values[before].swapaxes(0, 1), track.values[after].swapaxes(0, 1)
        slopes = span * share * (1 - share) * ((1 - share) * leaving - share * coming)
        return start + share**2 * (3 - 2 * share) * (end - start) + slopes
    start, end = track.values[before, 0], track.values[after, 0]
    if track.interpolation == "STEP":
        return start
    if not is_rotation:
        return start + share * (end - start)
    end = nearest(end, start)
    angle = np.maximum(np.arccos(np.minimum(dot(start, end), 1)), 1e-4)
    return (np.sin((1 - share) * angle) * start + np.sin(share * angle) * end) / np.sin(angle)
