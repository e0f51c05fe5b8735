"""FBX, which Blender reads for us in a child process."""

import json
import os
import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from acton.errors import ActonError
from acton.motion.rigs.rig import Animation, Pose
from acton.readers.gltf import Clip, choose_animation
from acton.readers.raw import MOST_NUMBERS, RawMotion
from acton.settings import require

SCRIPT = Path(__file__).with_name("fbx_in_blender.py")
BINARY = b"Kaydara FBX Binary"
Z_UP_TO_Y_UP = np.array([[1, 0, 0], [0, 0, 1], [0, -1, 0]], float)


def read_fbx(path: Path, animation: str | None = None) -> RawMotion:
    return _clip(path, animation).as_raw("fbx")


def read_fbx_rig(path: Path, animation: str | None = None) -> Animation:
    return _clip(path, animation).animation


def _clip(path: Path, wanted: str | None) -> Clip:
    with path.open("rb") as file:
        require(file.read(len(BINARY)) == BINARY, "only binary FBX is read; export it as that, or as GLB or BVH.")
    if not (blender := shutil.which("blender")):
        raise ActonError("FBX is read through Blender; install it and put `blender` on PATH, or export GLB or BVH.")
    options = [
        "--background",
        "--factory-startup",
        "--disable-autoexec",
        "-noaudio",
        "--python-exit-code",
        "1",
        "--python",
    ]
    # Blender's Python would take ours, or its packages, for its own.
    environment = {key: value for key, value in os.environ.items() if not key.startswith("PYTHON")} | {
        "PATH": os.defpath
    }
    with TemporaryDirectory() as scratch:
        command = [blender, *options, str(SCRIPT), "--", str(path.absolute()), scratch, str(MOST_NUMBERS)]
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, env=environment)
        if done.returncode or not Path(scratch, "rig.json").exists():
            errors = [
                line for line in (done.stdout + done.stderr).decode(errors="replace").splitlines() if "Error: " in line
            ]
            raise ActonError(
                f"Blender could not read it: {errors[-1].rpartition('Error: ')[2][:200] if errors else 'it crashed'}."
            )
        found = json.loads(Path(scratch, "rig.json").read_text(encoding="utf-8"))
        name, notes = choose_animation(found["frames"], wanted)
        files = [Path(scratch, "rest"), Path(scratch, str(list(found["frames"]).index(name)) if name else "rest")]
        rows = np.concatenate([np.fromfile(file, np.float32) for file in files]).reshape(-1, len(found["names"]), 7)
    animation = Animation.from_world(found["names"], found["parents"], Pose(rows[..., :4], rows[..., 4:]))
    notes += ("only the largest of its skeletons was read",) * (found["skeletons"] > 1)
    return Clip(animation.transformed(Z_UP_TO_Y_UP), round(found["fps"], 3), name, notes)
