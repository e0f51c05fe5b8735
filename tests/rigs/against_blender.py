"""`make test-blender`: Blender finds our joints where we put them, and we find its joints where it put them."""

import json
import os
import subprocess
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import acton
from support import require_program

FRAMES, MILLIMETRE = 40, 1e-3
TAKES = {
    "martial": "bvh_martial_arts/04.bvh",
    "six_channels": "bvh/dataset-1_dance-short_normal_001.bvh",
    "mixed_orders": "bvh/bvh_test1.bvh",
    "amc": "asf_amc/01_01.amc",
    "smpl": "smpl/gJS_sBM_cAll_d03_mJS2_ch07.pkl",
}
FILES = [f"{name}.{suffix}" for name in (*TAKES, "retargeted", "composed", "derived") for suffix in ("bvh", "glb")]


@pytest.fixture(scope="module")
def folder(shared, corpus, tmp_path_factory):
    folder, formats = tmp_path_factory.mktemp("blender"), shared / "data" / "formats"
    takes = {name: acton.load(formats / file) for name, file in TAKES.items()}
    takes["retargeted"] = acton.retarget_to_rig(takes["smpl"], takes["six_channels"])
    tokenizer = acton.Tokenizer.fit(takes["martial"], method="raw", sizes=[30])
    takes["composed"] = acton.compose(tokenizer, takes["martial"], 3, fps=30).recording
    takes["derived"] = acton.compose(tokenizer, corpus[:2], 3).recording
    jobs = []
    for name in FILES:
        take = takes[Path(name).stem]
        [file] = acton.export(take.between(20, 20 + FRAMES), folder / name)
        jobs.append(
            {"file": str(file), "fps": round(take.fps), "frames": FRAMES, "metres": acton.load(file).source.metres}
        )
    (folder / "jobs.json").write_text(json.dumps(jobs))
    script = Path(__file__).with_name("in_blender.py")
    command = [require_program("blender"), "-b", "--factory-startup", "--python-exit-code", "1", "-P", script]
    done = subprocess.run(
        [*command, "--", folder / "jobs.json"], capture_output=True, text=True, env={"PATH": os.defpath}
    )
    assert not done.returncode, done.stdout[-2000:] + done.stderr[-2000:]
    return folder


def largest_error(recording, file):
    """Blender has Z up. It takes every BVH file to have Y up, and exports one with Z up."""
    poses = json.loads(Path(f"{file}.json").read_text())
    names = [name for name in recording.skeleton.joints if name in poses[0]]
    theirs = np.array([[pose[name] for name in names] for pose in poses])[..., [0, 2, 1]] * [1, 1, -1]
    ours = recording.positions[0][:, [recording.skeleton.joints.index(name) for name in names]]
    assert len(names) >= 17 and ours.shape == theirs.shape
    print(f"{recording.source.path}: {1000 * (error := np.linalg.norm(ours - theirs, axis=-1).max()):.4f} mm")
    return error


@pytest.mark.parametrize("name", FILES)
def test_blender_imports_what_we_write(folder, name):
    assert largest_error(acton.load(folder / name, up="y"), folder / name) < MILLIMETRE


@pytest.mark.parametrize(
    ("name", "suffix"),
    [(name, suffix) for name in FILES for suffix in (["bvh"] if name.endswith("bvh") else ["glb", "gltf"])]
    + [(name, "fbx") for name in ("martial.bvh", "six_channels.bvh", "composed.glb", "amc.glb")],
)
def test_we_read_what_blender_exports(folder, name, suffix):
    file = folder / f"{name}.again.{suffix}"
    recording = acton.load(file, up="z" if suffix == "bvh" else "y", units="m")
    if suffix == "bvh":  # our axes for Z up are a quarter turn from Blender's
        recording = replace(recording, positions=recording.positions[..., [2, 1, 0]] * [1, 1, -1])
    else:
        assert recording.rig and recording.fps == acton.load(folder / name).fps
    assert largest_error(recording, folder / name) < MILLIMETRE
