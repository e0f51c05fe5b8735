import shutil
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from safetensors.numpy import load_file, save_file
from scipy.spatial.transform import Rotation
from typer.testing import CliRunner

from acton import ActonError, Tokenizer
from acton.corpora.synthetic.figure import SKELETON, Build, posed
from acton.corpora.synthetic.parts import ARMS, LEGS, curve_values
from acton.evaluation.pairs import PairsConfig, check_pairs, score_pairs
from acton.evaluation.protocols import split_corpus
from acton.lexicon.phrases import learn_phrases
from acton.methods.poses.isolation import isolated
from acton.motion.body import Body
from acton.motion.parts import BUILT_IN
from acton.motion.recording import Recording
from acton.motion.skeleton import CORE_JOINTS
from acton.recipe import Recipe
from acton_platform.cli.app import app
from acton_platform.sweep.config import load_sweep
from acton_platform.sweep.plan import Planner
from support import ROOT, small_corpus

STORED = ROOT / "tests" / "stored"
ANGLES = {
    "arms": [f"{side}_{angle}" for side in ("left", "right") for angle in ARMS.limb],
    "legs": [*(f"{side}_{angle}" for side in ("left", "right") for angle in LEGS.limb), "crouch", "stride", "turnout"],
    "trunk": [*ARMS.central, "lean", "swivel"],
}
SMALL = {"size": "tiny", "device": "cpu", "lexicon": {"sizes": [12]}}


@pytest.fixture(scope="module")
def dances():
    return small_corpus(unseen_pairs=True, arm_parts=4, leg_parts=4, shared_moves=2, own_moves=3, choreographies=1)


@pytest.fixture(scope="module")
def fitted(dances):
    return Tokenizer.fit(dances, parts=["arms", "legs", "trunk"], **SMALL)


def dance(changed=()):
    """The same dance each time, but for the `changed` joint angles."""

    def angles(seed):
        rng, phase = np.random.default_rng(seed), np.arange(240) / 40
        curves = [(region, region.random_curves(rng, 6).repeat(40, 0)) for region in (ARMS, LEGS)]
        return dict(item for region, own in curves for item in region.angles(curve_values(own, phase)).items())

    mixed = angles(0) | {name: angles(1)[name] for name in changed}
    return Recording("dance", posed(Build(), mixed, np.zeros(240))[None].astype(np.float32), SKELETON, 30.0)


def assert_only_its_tokens_change(tokenizer, part, changed):
    for channel in tokenizer.channels:
        before, after = (tokenizer.transcribe(one, [12], channel)[12].actons for one in (dance(), dance(changed)))
        assert len(np.unique(before)) > 1
        if channel in ("body", part):
            assert not np.allclose(*(tokenizer.features(one, channel) for one in (dance(), dance(changed))), atol=0.01)
        else:
            assert np.array_equal(before, after), channel


@pytest.mark.parametrize("part", ANGLES)
def test_a_parts_tokens_change_only_when_it_moves(fitted, part):
    assert_only_its_tokens_change(fitted, part, ANGLES[part])


@pytest.mark.parametrize(("method", "dims"), [("tan", 3), ("window_statistics", 2)])
def test_other_methods_have_channels_of_the_users_groups(dances, method, dims, tmp_path):
    parts = "parts=[Legs,left_arm,{wave: [right_wrist,right_elbow]}]"
    Tokenizer.fit(dances, parts, method=method, dims=dims, **SMALL).save(tmp_path)
    loaded = Tokenizer.load(tmp_path, "cpu")
    assert loaded.channels == ["body", "legs", "left_arm", "wave"]
    assert_only_its_tokens_change(loaded, "wave", ["right_raise", "right_elbow"])


@given(st.integers(0, 1000), st.sets(st.sampled_from(CORE_JOINTS[:1] + tuple(BUILT_IN["arms"] + BUILT_IN["legs"]))))
def test_isolation_forgets_size_place_and_heading(seed, joints):
    rng = np.random.default_rng(seed)
    motion = rng.normal(size=(5, 13, 3))
    moved = motion @ Rotation.from_euler("y", rng.uniform(-3, 3)).as_matrix() * rng.uniform(0.5, 2) + rng.normal(size=3)
    np.testing.assert_allclose(isolated(moved, joints), isolated(motion, joints), atol=1e-6)
    assert np.isfinite(isolated(np.zeros((2, 13, 3)), joints)).all()


def test_with_every_joint_moving_the_limbs_point_as_they_did():
    motion = Body.fitting([dance()], "core", None, None).stretches(dance())[0].motion
    ends = np.array([CORE_JOINTS.index(joint) for joint in BUILT_IN["arms"] + BUILT_IN["legs"]])
    before, after = (poses[:, ends] - poses[:, ends - 1] for poses in (motion, isolated(motion, CORE_JOINTS)))
    before, after = (bones / np.linalg.norm(bones, axis=-1, keepdims=True) for bones in (before, after))
    np.testing.assert_allclose(after, before, atol=1e-4)


def test_parts_leave_the_whole_body_alone_and_each_body_is_prepared_once(dances, fitted, monkeypatch, tmp_path):
    prepared, stretches = [], Body.stretches
    monkeypatch.setattr(Body, "stretches", lambda body, one: prepared.append(one.name) or stretches(body, one))
    plain = Tokenizer.fit(dances, **SMALL)
    assert sorted(prepared) == sorted(take.name for take in dances.training_takes())
    pd.testing.assert_frame_equal(plain.tokenize(dances), fitted.tokenize(dances))
    for tokenizer in (fitted, plain):
        tokenizer.save(tmp_path, overwrite=True)
        for tokens in [{"level": "phrases"}, *({"channel": name} for name in tokenizer.channels)]:
            loaded = Tokenizer.load(tmp_path, "cpu").tokenize(dance(), **tokens)
            pd.testing.assert_frame_equal(loaded, tokenizer.tokenize(dance(), **tokens))


def test_phrases_are_those_of_the_training_actons(dances, fitted):
    sentences = [fitted.transcribe(take.recording, [12])[12].actons[0] for take in dances.training_takes()]
    assert len(fitted.phrases()) > 12 and fitted.phrases().spellings == learn_phrases(sentences, 12).spellings


def test_channels_name_unseen_pairs_that_the_whole_body_cannot(dances, fitted):
    fold = split_corpus(dances).folds[0]
    scores = {name: by_size[12] for name, by_size in score_pairs(fitted, fold, PairsConfig()).items()}
    assert scores["parts_both"] > scores["whole_both"] + 0.1
    assert scores["parts_both"] <= min(scores["parts_first"], scores["parts_second"])
    assert score_pairs(fitted, replace(fold, test=fold.train), PairsConfig())["whole_both"][12] > 0.6
    unpaired = replace(fold, test=tuple(replace(take, intervals=()) for take in fold.test))
    with pytest.raises(ActonError, match="no scored recording has a label of two moves"):
        check_pairs("dances", fitted.recipe, unpaired, PairsConfig())


def test_parts_are_a_matter_of_the_lexicon_stage(dances):
    first, other = (
        Planner(load_sweep("parts", ["seeds=[0]", *words]), dances, "tiny").trials()[0]
        for words in ([], ["parts=[arms,legs,trunk]"])
    )
    assert first.train.key == other.train.key and first.lexicons.key != other.lexicons.key
    with pytest.raises(ActonError, match=r"pairs needs parts=\[arms,legs\]"):
        Planner(load_sweep("parts", ["parts=[arms]"]), dances, "tiny").trials()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"parts": ["arm"]}, "'arm' is neither a part"),
        ({"parts.wave": ["right_hand"]}, "'right_hand' is neither"),
        ({"parts.wave": []}, "wave has no joints"),
        ({"parts.body": ["head"]}, "whole body's channel"),
        ({"parts": {"a/b": ["head"]}}, "can't be a name"),
        ({"parts": ["arms", {"arms": "head"}]}, "two groups named arms"),
        ({"parts": "arms", "method": "tan", "size": "paper"}, "add body=core"),
    ],
)
def test_bad_parts_are_refused(settings, message):
    with pytest.raises(ActonError, match=message):
        Recipe.resolve(settings)


def test_a_part_that_never_moves_is_refused(dances):
    with pytest.raises(ActonError, match="the part pelvis: it never moves"):  # a picture does not show the hips turn
        Tokenizer.fit(dances, "parts.pelvis=[left_hip]", dims=2, **SMALL)


def test_the_command_gives_a_stored_tokenizers_channels_and_phrases(tmp_path):
    def tokenize(model, out, *options):
        words = [model, STORED / "generated_dance.npy", "fps=30", "layout=coco17", "units=m", "up=y", "--out", out]
        CliRunner().invoke(app, ["tokenize", *map(str, words), *options], catch_exceptions=False)

    model, out = STORED / "v2" / "parts", tmp_path / "tokens.csv"
    for option, value in [("--level", "phrases"), ("--channel", "body"), ("--channel", "arms"), ("--channel", "kick")]:
        tokenize(model, out, option, value)  # each replaces the last, unasked
        found, expected = pd.read_csv(out), pd.read_csv(STORED / "v2" / f"{value}.csv")
        pd.testing.assert_frame_equal(found.drop(columns="k"), expected, atol=1e-3)
    tokenize(model, tmp_path / "tokens.eaf", "--level", "phrases")
    written = [int(value.text) for value in ElementTree.parse(tmp_path / "tokens.eaf").iter("ANNOTATION_VALUE")]
    assert written == pd.read_csv(STORED / "v2" / "phrases.csv")["phrase"].tolist()
    for folder, options, message in [
        (model, ["--channel", "legs"], "channel=legs: this tokenizer has body, arms, kick"),
        (model, ["--channel", "arms", "--level", "phrases"], "phrases are of the whole body"),
        (model, ["--level", "words"], "expected actons or phrases"),
        (STORED / "v1" / "raw", ["--level", "phrases"], "saved without phrases"),
    ]:
        with pytest.raises(ActonError, match=message):
            tokenize(folder, out, *options)


def test_a_folder_that_lost_a_part_is_named(tmp_path):
    folder = shutil.copytree(STORED / "v2" / "parts", tmp_path / "model")
    (folder / "parts.safetensors").unlink()
    with pytest.raises(ActonError, match=r"parts\.safetensors"):
        Tokenizer.load(folder)
    (STORED / "v2" / "parts" / "parts.safetensors").copy_into(folder)
    tensors = load_file(folder / "lexicons.safetensors")
    save_file({name: one for name, one in tensors.items() if "kick" not in name}, folder / "lexicons.safetensors")
    with pytest.raises(ActonError, match=r"lexicons\.safetensors: 'kick/"):
        Tokenizer.load(folder)
