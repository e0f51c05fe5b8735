"""What released versions saved. Never regenerate these: add files for each new format version."""

import hashlib
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import acton
from acton.motion.lifting.poses import lift_poses
from acton.motion.lifting.stored import shipped_lifter, shipped_path

STORED = Path(__file__).with_name("stored")


@pytest.mark.parametrize("model", sorted(STORED.glob("v[134]/*/")), ids=lambda path: f"{path.parent.name}-{path.name}")
def test_a_stored_tokenizer_still_gives_its_tokens(model):
    recording = acton.load(STORED / "generated_dance.npy", fps=30, layout="coco17", units="m", up="y")
    found, expected = (
        np.repeat(table["acton"], table["end"] - table["start"]).to_numpy()
        for table in (acton.Tokenizer.load(model, "cpu").tokenize(recording), pd.read_csv(model.with_suffix(".csv")))
    )
    assert len(set(expected)) > 3
    assert (found == expected).mean() >= 0.98  # another processor may round a near tie the other way


def test_the_first_lifter_still_gives_its_poses():
    """The file's hash and its output both: the code that runs a lifter is part of its format."""
    stored = np.load(STORED / "lifter_1.npz")
    assert hashlib.sha256(shipped_path(1).read_bytes()).hexdigest() == stored["sha256"]
    np.testing.assert_allclose(lift_poses(shipped_lifter(1), stored["points"], 30).poses, stored["poses"], atol=1e-3)


@pytest.mark.parametrize("model", ["v1/raw", "v2/parts", "v3/invariant_statistics", "v4/invariant_statistics"])
def test_a_stored_tokenizer_keeps_the_first_lifter_when_there_is_a_later_one(model, monkeypatch):
    monkeypatch.setattr("acton.motion.body.LATEST_LIFTER", 2)
    monkeypatch.setattr("acton.motion.lifting.stored.LATEST_LIFTER", 2)
    tokenizer = acton.Tokenizer.load(STORED / model, "cpu")
    tokens = tokenizer.tokenize(np.load(STORED / "generated_dance.npy")[..., :2], fps=30, layout="coco17")
    assert tokenizer.method.body.lifter == 1 and tokens["acton"].nunique() > 1


def test_a_stored_search_index_gives_its_hits_and_takes_more_recordings():
    recording = acton.load(STORED / "generated_dance.npy", fps=30, layout="coco17", units="m", up="y")
    index = acton.SearchIndex.load(STORED / "index_v1.safetensors", acton.Tokenizer.load(STORED / "v2/parts", "cpu"))
    query = acton.load(recording.positions[:, 60:120], name="query", fps=30, layout="coco17", units="m", up="y")
    pd.testing.assert_frame_equal(index.search(query, 3), pd.read_csv(STORED / "index_v1.csv"), atol=2e-3)
    assert len(index.refreshed([recording, query]).search(acton.Excerpt(recording, 70, 110))) > 3


def test_a_stored_search_index_of_format_2_gives_its_hits():
    tokenizer = acton.Tokenizer.load(STORED / "v3/phased_statistics", "cpu")
    index = acton.SearchIndex.load(STORED / "index_v2.safetensors", tokenizer)
    poses = np.load(STORED / "generated_dance.npy")
    query = acton.load(poses[..., 60:90, :, :], name="query", fps=30, layout="coco17", units="m", up="y")
    pd.testing.assert_frame_equal(index.search(query, 3), pd.read_csv(STORED / "index_v2.csv"), atol=2e-3)


def test_a_stored_segmenter_of_format_3_finds_its_actions():
    recording = acton.load(STORED / "generated_dance.npy", fps=30, layout="coco17", units="m", up="y")
    found = acton.Segmenter.load(STORED / "segmenter_v3", "cpu").segment(recording)
    expected = pd.read_csv(STORED / "segmenter_v3.csv")
    assert list(found["label"]) == list(expected["label"]) and expected["label"].nunique() > 3
    np.testing.assert_allclose(found[["start", "end"]], expected[["start", "end"]], atol=1)
    np.testing.assert_allclose(found["score"], expected["score"], atol=0.01)
