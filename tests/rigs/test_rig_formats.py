import base64
import json
import pickle
import shutil
import struct
from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import acton
from acton import ActonError
from acton.motion.proportions import core_body
from acton.motion.rigs import quaternions
from acton.readers.gltf import read_gltf
from benchmarks.takes import write_bvh
from support import limb_degrees

DANCE = "gJS_sBM_cAll_d03_mJS2_ch07.pkl"


@pytest.fixture(scope="module")
def take(tmp_path_factory):
    return acton.load(write_bvh(tmp_path_factory.mktemp("take") / "take.bvh", 60, fingers=True))


def test_quaternions_agree_with_scipy():
    rng = np.random.default_rng(0)
    a, b, vectors = Rotation.random(50, rng=rng), Rotation.random(50, rng=rng), rng.normal(size=(50, 3))
    assert Rotation.from_quat(quaternions.product(a.as_quat(), b.as_quat())).approx_equal(a * b).all()
    np.testing.assert_allclose(quaternions.rotated(a.as_quat(), vectors), a.apply(vectors))
    assert Rotation.from_quat(quaternions.from_angles("zxy", a.as_euler("ZXY"))).approx_equal(a, 1e-6).all()
    assert Rotation.from_quat(quaternions.oriented(a.apply([0, 2, 0]), a.apply([1, 1, 0]))).approx_equal(a, 1e-6).all()
    np.testing.assert_allclose(quaternions.rotated(quaternions.arc(vectors, -vectors), vectors), -vectors, atol=1e-6)


def test_the_rig_is_read_when_asked_for_and_follows_cuts_but_not_edits(tmp_path, caplog):
    take = acton.load(write_bvh(tmp_path / "take.bvh", 60))
    early = take.between(10, 50).between(5, 9)
    assert "animation" not in vars(take)
    np.testing.assert_allclose(early.animation.joint_positions(), take.positions[0, 15:19], atol=1e-5)
    assert take.rig.names[:2] == ("Hips", "Spine") and len(take.between(3, 8).animation) == 5
    assert replace(take, positions=take.positions * 1.1).rig is None and "its rig was not used" in caplog.text
    assert acton.load(take.positions, fps=60, joints=take.skeleton.joints).rig is None


@pytest.mark.parametrize("hints", [{}, {"up": "z"}, {"mirrored": True}])
@pytest.mark.parametrize("suffixes", [["glb"], ["glb", "bvh"]])
def test_a_rig_reads_back_in_any_axes(take, tmp_path, hints, suffixes):
    back = source = acton.load(take.source.path, **hints)
    for suffix in suffixes:
        back = acton.load(*acton.export(back, tmp_path / f"again.{suffix}"), up="y", mirrored=False)
    joints = [back.skeleton.joints.index(name) for name in source.skeleton.joints]
    np.testing.assert_allclose(back.positions[:, :, joints], source.positions, atol=2e-5)
    assert back.fps == 60 and back.rig.parents[:5] == source.rig.parents[:5]


def test_amc_limbs_point_as_in_its_bvh(shared, tmp_path):
    folder = shared / "data/formats/asf_amc"
    amc, bvh = (acton.load(folder / f"01_01.{suffix}") for suffix in ("amc", "bvh"))
    assert amc.fps == 120 and amc.rig and limb_degrees(amc, bvh.between(1, bvh.frames)).max() < 0.01
    (tmp_path / "01_02.amc").write_text("\n".join((folder / "01_01.amc").read_text().splitlines()[:80]))
    with pytest.raises(ActonError, match=r"needs its skeleton, an \.asf file"):
        acton.load(tmp_path / "01_02.amc")
    shutil.copy(folder / "01.asf", tmp_path)
    with pytest.raises(ActonError, match="cut short"):
        acton.load(tmp_path / "01_02.amc")


def test_smpl_agrees_with_its_keypoints_however_it_is_saved(shared, tmp_path):
    file = shared / "data/formats/smpl" / DANCE
    smpl, official = acton.load(file), acton.load(shared / "data/aistpp_sample/keypoints3d" / DANCE)
    apart = core_body(smpl.positions[0], smpl.skeleton) - core_body(official.positions[0], official.skeleton)
    assert np.linalg.norm(apart[:, [2, 3, 5, 6, 8, 9, 11, 12]], axis=-1).max() < 0.04

    poses = pickle.loads(file.read_bytes())["smpl_poses"].reshape(-1, 24, 3).astype(float)
    upright, moved = poses.copy(), np.zeros((len(poses), 3))
    upright[:, 0] = (
        Rotation.from_matrix([[0, 0, 1], [1, 0, 0], [0, 1, 0]]) * Rotation.from_rotvec(poses[:, 0])
    ).as_rotvec()
    hands = np.pad(upright[:, :22], [(0, 0), (0, 30), (0, 0)]).reshape(-1, 156)
    np.savez(tmp_path / "amass.npz", poses=hands, trans=moved, mocap_framerate=60.0, gender="male", betas=np.zeros(16))
    matrices = Rotation.from_rotvec(poses).as_matrix()
    np.savez(tmp_path / "mesh.npz", global_orient=matrices[:, :1], body_pose=matrices[:, 1:], transl=moved, fps=60)
    for name in ("amass.npz", "mesh.npz"):
        other = acton.load(tmp_path / name)
        assert other.fps == 60 and limb_degrees(other, smpl).max() < 0.01
        np.testing.assert_allclose(other.rig.offsets[1], [0.059, -0.082, -0.018], atol=1e-6)


def gltf(path, tracks, **changes):
    """A hip, knee and ankle under an armature in centimetres with Z up. Tracks are by animation."""
    arrays = [np.array(each, "<f4") for track in tracks.values() for each in track[:2]]
    starts = np.cumsum([0, *(each.nbytes for each in arrays)]).tolist()
    content = base64.b64encode(b"".join(each.tobytes() for each in arrays)).decode()
    armature = {"scale": [0.01] * 3, "rotation": [-(0.5**0.5), 0, 0, 0.5**0.5], "children": [1]}
    knee = {"name": "knee", "matrix": [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, -50, 1], "children": [3]}
    document = {
        "asset": {"version": "2.0"},
        "nodes": [
            armature,
            {"name": "hip", "translation": [0, 0, 100], "children": [2]},
            knee,
            {"translation": [0, 0, -50]},
        ],
        "skins": [{"joints": [3, 1, 2]}],
        "buffers": [{"uri": f"data:application/octet-stream;base64,{content}"}],
        "bufferViews": [{"buffer": 0, "byteLength": starts[-1]}],
        "accessors": [
            {
                "bufferView": 0,
                "byteOffset": start,
                "componentType": 5126,
                "count": len(each),
                "type": "SCALAR" if each.ndim == 1 else f"VEC{each.shape[1]}",
            }
            for each, start in zip(arrays, starts, strict=False)
        ],
        "animations": [
            {
                "name": name,
                "channels": [{"sampler": 0, "target": {"node": 1, "path": key}}],
                "samplers": [{"input": 2 * at, "output": 2 * at + 1, "interpolation": interpolation}],
            }
            for at, (name, (_, _, key, interpolation)) in enumerate(tracks.items())
        ],
    }
    path.write_text(json.dumps(document | changes))
    return path


def test_gltf_animations_by_name_with_each_interpolation(tmp_path):
    quarter = [[0, 0, 0, 1], [0.5**0.5, 0, 0, 0.5**0.5]]
    spline = [[0, 0, 0], [0, 0, 100], [300, 0, 0], [0, 0, 0], [100, 0, 100], [0, 0, 0]]
    tracks = {"Kick": ([0, 2], quarter, "rotation", "LINEAR"), "Snap": ([0, 1], quarter, "rotation", "STEP")}
    file = gltf(tmp_path / "leg.gltf", tracks | {"Glide": ([0, 1], spline, "translation", "CUBICSPLINE")})
    kick, angles = read_gltf(file), np.linspace(0, np.pi / 2, 61)
    assert (kick.joints, kick.fps, kick.animation) == (("hip", "knee", "node3"), 30, "Kick") and "Snap" in kick.notes[0]
    np.testing.assert_allclose(
        kick.positions[0, :, 2], np.c_[0 * angles, 1 - np.cos(angles), -np.sin(angles)], atol=1e-5
    )
    np.testing.assert_allclose(read_gltf(file, "snap").positions[0, -2:, 2, 1], [0, 1], atol=1e-5)
    np.testing.assert_allclose(
        read_gltf(file, "Glide").positions[0, :, 0, 0], 1 - np.linspace(1, 0, 31) ** 3, atol=1e-5
    )
    with pytest.raises(ActonError, match="animation=Run, but it has Kick, Snap, Glide"):
        acton.load(file, animation="Run")
    (tmp_path / "index.csv").write_text("file,animation\nleg.gltf,Kick\nleg.gltf,Snap\n")
    assert [each.recording.frames for each in acton.load_corpus(tmp_path)] == [61, 31]


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"skins": []}, "no skin"),
        ({"buffers": [{"uri": "../other.bin"}]}, "only files in its own folder"),
        ({"buffers": [{"uri": "lost.bin"}]}, "lost.bin: No such file"),
        ({"bufferViews": [{"buffer": 0, "byteLength": 4}]}, "not a whole glTF"),
        ({"nodes": [{}, {"children": [2]}, {"children": [3]}, {"children": [1]}]}, "not a whole glTF"),
    ],
)
def test_a_bad_gltf_gets_its_cause(tmp_path, changes, cause):
    file = gltf(tmp_path / "bad.gltf", {"a": ([0, 1], [[0, 0, 0]] * 2, "translation", "LINEAR")}, **changes)
    with pytest.raises(ActonError, match=rf"bad\.gltf: .*{cause}"):
        acton.load(file)


def test_a_glb_that_is_cut_short_and_fbx_without_blender(take, tmp_path, monkeypatch):
    [file] = acton.export(take, tmp_path / "take.glb")
    content = file.read_bytes()
    assert struct.unpack_from("<I", content, 8) == (len(content),)
    file.write_bytes(content[:-100])
    with pytest.raises(ActonError, match="cut short"):
        acton.load(file)
    monkeypatch.setenv("PATH", str(tmp_path))
    (tmp_path / "take.fbx").write_bytes(b"Kaydara FBX Binary  ")
    with pytest.raises(ActonError, match="put `blender` on PATH"):
        acton.load(tmp_path / "take.fbx")
