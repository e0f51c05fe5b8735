import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from acton import ActonError, Tokenizer

TINY = {"size": "tiny", "device": "cpu", "lexicon": {"sizes": [10, 25]}}


@pytest.mark.parametrize(
    "method",
    [
        "raw",
        "window_statistics",
        "invariant_statistics",
        "phased_statistics",
        "aligned_statistics",
        "tan",
        "tcn",
        "tcc",
    ],
)
@pytest.mark.parametrize("dims", [2, 3])
def test_a_saved_tokenizer_gives_the_same_tokens_for_any_length(corpus, method, dims, tmp_path):
    fitted = Tokenizer.fit(corpus, method=method, dims=dims, **TINY)
    fitted.save(tmp_path / "model")
    loaded, whole = Tokenizer.load(tmp_path / "model", "cpu"), corpus.takes[-1].recording
    for frames in (1, 2, 20, whole.frames):
        recording = replace(whole, positions=whole.positions[:, :frames])
        segments = loaded.tokenize(recording, k=10)
        pd.testing.assert_frame_equal(segments, fitted.tokenize(recording, k=10))
        assert [*segments["start"], frames] == [0, *segments["end"]]
        assert segments["acton"].between(0, 9).all() and segments["acton"].diff().ne(0).all()


def test_fitting_reads_neither_labels_nor_the_test_split(corpus, tokenizer):
    bare = tuple(replace(take, label="", group="", intervals=(), split="") for take in corpus if take.split == "train")
    refitted = Tokenizer.fit(replace(corpus, takes=bare), method="tan", **TINY)
    assert np.array_equal(refitted.lexicons[25].centroids, tokenizer.lexicons[25].centroids)


@pytest.mark.parametrize("method", ["invariant_statistics", "tan"])
def test_names_and_order_do_not_change_the_model(corpus, method):
    renamed = tuple(
        replace(take, recording=replace(take.recording, name=f"take {number}"), subject=take.subject[::-1])
        for number, take in enumerate(reversed(corpus.takes))
    )
    first, second = (Tokenizer.fit(one, method=method, **TINY) for one in (corpus, replace(corpus, takes=renamed)))
    assert np.array_equal(first.lexicons[25].centroids, second.lexicons[25].centroids)


def test_untracked_frames_get_no_acton(corpus, tokenizer):
    positions = corpus.takes[0].recording.positions.copy()
    positions[:, 100:150] = np.nan
    recording = replace(corpus.takes[0].recording, positions=positions)
    segments = tokenizer.tokenize(recording)
    assert (segments["end"] - segments["start"]).sum() == recording.frames - 50
    assert np.flatnonzero(np.isnan(tokenizer.features(recording)[0, :, 0])).tolist() == list(range(100, 150))


def test_a_large_corpus_is_sampled_down(corpus):
    sampled = Tokenizer.fit(corpus, "lexicon.most_frames=25", method="raw", **TINY)
    assert (
        sampled.tokenize(corpus)["distance"].mean()
        > Tokenizer.fit(corpus, method="raw", **TINY).tokenize(corpus)["distance"].mean()
    )


def test_saving_overwrites_only_a_tokenizer_and_only_when_asked(tokenizer, tmp_path):
    tokenizer.save(tmp_path / "model")
    with pytest.raises(ActonError, match="already there"):
        tokenizer.save(tmp_path / "model")
    tokenizer.save(tmp_path / "model", overwrite=True)
    assert [path.name for path in tmp_path.iterdir()] == ["model"]
    (tmp_path / "model" / "notes.txt").write_text("mine")
    with pytest.raises(ActonError, match=r"notes\.txt"):
        tokenizer.save(tmp_path / "model", overwrite=True)


@pytest.mark.parametrize("file", ["tokenizer.json", "encoder.safetensors", "lexicons.safetensors"])
def test_a_truncated_file_is_named(tokenizer, file, tmp_path):
    tokenizer.save(tmp_path)
    (tmp_path / file).write_bytes((tmp_path / file).read_bytes()[:-20])
    with pytest.raises(ActonError, match=file):
        Tokenizer.load(tmp_path)


def test_a_later_format_is_refused(tokenizer, tmp_path):
    tokenizer.save(tmp_path)
    described = json.loads((tmp_path / "tokenizer.json").read_text())
    (tmp_path / "tokenizer.json").write_text(json.dumps(described | {"format_version": 99}))
    with pytest.raises(ActonError, match="99 needs a newer release"):
        Tokenizer.load(tmp_path)


@pytest.mark.parametrize(
    ("word", "message"),
    [
        ("train.stepz=1", "train.stepz: .*Did you mean: 'steps'"),
        ("model.encoder.depth=1", "model.encoder.depth: "),
        ("train=3", "train: "),
        ("train.steps=1.5", "train.steps: "),
        ("train.steps=-1", "train.steps can't be negative"),
        ("lexicon.sizes=[50", r"lexicon.sizes=\[50: "),
        ("lexicon.sizes=[100000]", "100000 actons, but there are only"),
        ("method=tna", "method=tna: expected one of .*tan, tcc"),
        ("method=os:getcwd", "not a subclass"),
        ("method=${oc.env:HOME}", "not expanded"),
        ("size=huge", "size: "),
        ("steps", "key=value"),
    ],
)
def test_a_bad_setting_is_refused_in_one_line(corpus, word, message):
    with pytest.raises(ActonError, match=message) as caught:
        Tokenizer.fit(corpus, "method=tan", word)
    assert "\n" not in str(caught.value)


def test_a_gpu_that_is_not_there_and_a_k_that_is_not_there(corpus, tokenizer):
    with pytest.raises(ActonError, match="device=cuda:99"):
        Tokenizer.fit(corpus, device="cuda:99")
    with pytest.raises(ActonError, match="k=50: this tokenizer has lexicons of 10, 25"):
        tokenizer.tokenize(corpus, k=50)
