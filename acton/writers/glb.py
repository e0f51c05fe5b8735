"""GLB: a skeleton with one animation, in metres with Y up. Its skin is a spindle for each bone, so viewers show it."""

import json
import struct
from pathlib import Path
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from acton.motion.bones import children_of
from acton.motion.geometry import norms, unit
from acton.motion.rigs.quaternions import UP, arc, rotated, unbroken
from acton.motion.rigs.rig import Animation, Pose, Rig
from acton.settings import require

TYPES = {"<f4": 5126, "<u2": 5123}
KINDS = {1: "SCALAR", 3: "VEC3", 4: "VEC4", 16: "MAT4"}
SPINDLE = np.array([(0, 0, 0), (1, 0.2, 0), (0, 0.2, -1), (-1, 0.2, 0), (0, 0.2, 1), (0, 1, 0)])
FACES = [face for a, b in [(1, 2), (2, 3), (3, 4), (4, 1)] for face in [(0, b, a), (5, a, b)]]
WIDTH_SHARE, WIDEST_METRES = 0.12, 0.035
MATERIAL = {"pbrMetallicRoughness": {"baseColorFactor": [0.0, 0.17, 0.45, 1.0], "metallicFactor": 0.0}}


class _Buffer:
    def __init__(self) -> None:
        self.content = bytearray()
        self.views: list[dict[str, int]] = []
        self.accessors: list[dict[str, Any]] = []

    def add(self, values: np.ndarray, dtype: str = "<f4", bounded: bool = False) -> int:
        """The number of the accessor of these (count, width)."""
        stored = np.ascontiguousarray(values, dtype)
        self.views.append({"buffer": 0, "byteOffset": len(self.content), "byteLength": stored.nbytes})
        self.content += stored.tobytes() + b"\0" * (-stored.nbytes % 4)
        accessor = {"bufferView": len(self.accessors), "componentType": TYPES[dtype], "count": len(stored)}
        bounds = {"min": stored.min(0).tolist(), "max": stored.max(0).tolist()} if bounded else {}
        self.accessors.append({**accessor, "type": KINDS[stored.shape[1]], **bounds})
        return len(self.accessors) - 1


def write_glb(animation: Animation, fps: float, name: str, path: Path) -> None:
    rig, buffer, count = animation.rig, _Buffer(), len(animation.rig.names)
    nodes: list[dict[str, Any]] = [
        {"name": rig.names[node], "translation": rig.offsets[node].tolist(), "rotation": unit(rig.rest[node]).tolist()}
        | ({"children": children} if (children := children_of(rig.parents, node)) else {})
        for node in range(count)
    ]
    nodes += [{"name": "Armature", "children": children_of(rig.parents, -1)}, {"name": "Bones", "mesh": 0, "skin": 0}]
    times = buffer.add(np.arange(len(animation))[:, None] / fps, bounded=True)
    tracks = {
        (node, "rotation"): unbroken(unit(animation.rotations[:, node]))
        for node in range(count)
        if node not in rig.ends
    }
    tracks |= {(node, "translation"): animation.translations[:, at] for at, node in enumerate(animation.movers)}
    channels = [{"sampler": at, "target": {"node": node, "path": key}} for at, (node, key) in enumerate(tracks)]
    samplers = [{"input": times, "output": buffer.add(values)} for values in tracks.values()]
    resting = rig.at_rest().pose()
    document = {
        "asset": {"version": "2.0", "generator": "acton"},
        "scene": 0,
        "scenes": [{"nodes": [count, count + 1]}],
        "nodes": nodes,
        "skins": [{"joints": list(range(count)), "inverseBindMatrices": buffer.add(_inverse_matrices(resting))}],
        "meshes": [{"primitives": [{"attributes": _spindles(rig, resting, buffer), "material": 0}]}],
        "materials": [MATERIAL],
        "animations": [{"name": name, "channels": channels, "samplers": samplers}],
        "accessors": buffer.accessors,
        "bufferViews": buffer.views,
        "buffers": [{"byteLength": len(buffer.content)}],
    }
    text = json.dumps(document, separators=(",", ":")).encode()
    text += b" " * (-len(text) % 4)
    require((total := 28 + len(text) + len(buffer.content)) < 2**32, "a GLB file holds at most 4 GB; write a range.")
    with path.open("wb") as file:
        file.write(struct.pack("<4s3I4s", b"glTF", 2, total, len(text), b"JSON") + text)
        file.write(struct.pack("<I4s", len(buffer.content), b"BIN\0"))
        file.write(buffer.content)


def _inverse_matrices(resting: Pose) -> np.ndarray:
    """(nodes, 16), column by column."""
    turns = Rotation.from_quat(resting.rotations[0]).inv()
    matrices = np.tile(np.eye(4), (len(turns), 1, 1))
    matrices[:, :3, :3], matrices[:, :3, 3] = turns.as_matrix(), -turns.apply(resting.positions[0])
    return matrices.swapaxes(1, 2).reshape(-1, 16)


def _spindles(rig: Rig, resting: Pose, buffer: _Buffer) -> dict[str, int]:
    """None leads from a root at the origin up to the hips."""
    ends = [node for node, parent in enumerate(rig.parents) if parent >= 0 and node not in rig.trunk]
    starts, places = [rig.parents[node] for node in ends], resting.positions[0]
    lengths = norms(bones := places[ends] - places[starts])
    widths = np.minimum(WIDTH_SHARE * lengths, WIDEST_METRES)
    corners = SPINDLE[np.ravel(FACES)] * np.stack([widths, lengths, widths], 1)[:, None]
    points = (places[starts, None] + rotated(arc(UP, bones)[:, None], corners)).reshape(-1, 3)
    first = np.eye(4)[:1]
    return {
        "POSITION": buffer.add(points, bounded=True),
        "JOINTS_0": buffer.add(np.repeat(starts, corners.shape[1])[:, None] * first, "<u2"),
        "WEIGHTS_0": buffer.add(np.repeat(first, len(points), 0)),
    }
