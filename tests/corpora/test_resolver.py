import json
import os

import numpy as np
import pandas as pd
import pytest
import torch
from typer.testing import CliRunner

import acton
from acton import ActonError
from acton.corpora.resolver import resolve
from acton.notices import gathered, notify
from acton_platform.cli.app import app
from acton_platform.cli.excerpts import read_excerpts
from acton_platform.cli.generating import read_inputs
from acton_platform.cli.inputs import read_corpus
from benchmarks.takes import write_bvh
from support import run_acton


@pytest.fixture(scope="module")
def arrays(corpus):
    return [take.recording.positions[0, :150] for take in corpus.takes[:3]]


@pytest.fixture(scope="module")
def model(tokenizer, tmp_path_factory):
    tokenizer.save(folder := tmp_path_factory.mktemp("saved") / "model")
    return folder


def command(*words):
    with gathered():
        return CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False)


def names(motion, **hints):
    return [take.name for take in acton.load_corpus(motion, **hints)]


def rates_by_entry_point(source, other, hints, tokenizer, model, tmp_path):
    """The rate of the recording called take, by every way in that takes such a source."""
    words, out = [f"{key}={value}" for key, value in hints.items()], tmp_path / "tokens.csv"

    def of_table(table):
        last = table[table["name"] == "take"].iloc[-1]
        return round(last["end"] / last["end_seconds"])

    command("tokenize", model, source, other, *words, "--out", out)
    inspected = json.loads(command("inspect", source, *words, "--json").stdout)
    rates = {
        "load_corpus": acton.load_corpus(source, **hints).takes[0].recording.fps,
        "list": acton.load_corpus([source, other], **hints).takes[0].recording.fps,
        "dict": acton.load_corpus({"mine": source}, **hints).takes[0].recording.fps,
        "tokenize": of_table(tokenizer.tokenize([source, other], **hints)),
        "index": acton.SearchIndex.build(tokenizer, source, **hints).listings[0].fps,
        "acton tokenize": of_table(pd.read_csv(out)),
        "acton inspect": (inspected[0] if source.is_dir() else inspected)["fps"],
        "acton report": read_corpus(str(source), hints, []).takes[0].recording.fps,
    }
    if source.is_file():
        rates["load"] = acton.load(source, **hints).fps
        rates["acton align"] = read_excerpts([f"{source}@0-1", str(other)], dict(hints))[0].recording.fps
        rates["acton combine"] = read_inputs([str(source), str(other), *words], [2], "", tmp_path / "a.npy", False)[
            0
        ].fps
    return rates


@pytest.mark.parametrize(
    ("named", "given", "row", "stated", "described", "winner"),
    [
        ("file", 24, 50, 60, 25, 24),
        ("file", None, 50, 60, 25, 50),
        ("file", None, None, 60, 25, 60),
        ("file", None, None, None, 25, 25),
        ("folder", 24, 50, 60, 25, 50),
        ("folder", 24, None, 60, 25, 60),
        ("folder", 24, None, None, 25, 24),
    ],
)
def test_one_order_of_precedence(named, given, row, stated, described, winner, arrays, tokenizer, model, tmp_path):
    (folder := tmp_path / "takes").mkdir()
    np.savez(folder / "take.npz", positions=arrays[0], **{"fps": stated} if stated else {})
    (folder / "corpus.yaml").write_text(f"fps: {described}")
    (folder / "index.csv").write_text(f"file,fps\ntake.npz,{row or ''}")
    source, other = folder / "take.npz" if named == "file" else folder, write_bvh(tmp_path / "other.bvh", 120)
    rates = rates_by_entry_point(source, other, {"fps": given} if given else {}, tokenizer, model, tmp_path)
    assert rates == dict.fromkeys(rates, winner)


def test_a_hint_that_replaces_or_loses_is_told_in_one_line(tmp_path, caplog):
    files = [write_bvh(tmp_path / f"{rate}.bvh", 20, fps=rate) for rate in (30, 120)]
    assert [take.recording.fps for take in acton.load_corpus(files, fps=60)] == [60, 60]
    assert [take.recording.fps for take in acton.load_corpus(tmp_path, fps=60)] == [120, 30]
    assert caplog.messages == [
        f"{files[0]}: fps=60 replaces the 30 that it states. Likewise {files[1]}.",
        f"{files[1]}: fps=60 was not applied, since the file or its index row says 120. Likewise {files[0]}.",
    ]


def test_a_rate_from_times_without_a_unit_is_told_and_yields_to_any_hint(arrays, tmp_path, caplog):
    table = pd.DataFrame(arrays[0].reshape(150, -1), columns=[f"{axis}{at}" for at in range(17) for axis in "xyz"])
    table.assign(time=np.arange(150) * 40).to_csv(tmp_path / "take.csv", index=False)
    assert acton.load_corpus(tmp_path, fps=30).takes[0].recording.fps == 30 and not caplog.messages
    assert acton.load(tmp_path / "take.csv").fps == 25 and "its times have no unit" in caplog.text


def test_a_role_has_its_own_hints_and_a_query_is_only_filled_in(tmp_path):
    take = str(write_bvh(tmp_path / "take.bvh", 120))
    first, second = read_excerpts([take, take], {"fps": 30, "second": {"fps": 50}})
    assert (first.recording.fps, second.recording.fps) == (30, 50)
    assert acton.Excerpt.of(take, fallback={"fps": 30}).recording.fps == 60


def test_a_corpus_yaml_reaches_only_its_own_corpus(tmp_path, arrays, caplog):
    (tmp_path / "corpus.yaml").write_text("fps: 10")
    (far := tmp_path / "other" / "project").mkdir(parents=True)
    for folder in (far, far.parent):
        np.save(folder / "take.npy", arrays[0])
    for source in (far, far / "take.npy"):
        with pytest.raises(ActonError, match="no frame rate"):
            acton.load_corpus(source)
    assert [take.recording.fps for take in acton.load_corpus(tmp_path)] == [10, 10] and not caplog.messages
    assert acton.load(far.parent / "take.npy").fps == 10 and "from the folder above" in caplog.text
    assert acton.load(far / "take.npy", fps=30).fps == 30 and "too far above" in caplog.text
    (tmp_path / "index.csv").write_text("file\nother/project/take.npy")
    assert acton.load(far / "take.npy").fps == 10


def test_every_kind_of_input_gives_the_same_tokens(arrays, tokenizer, tmp_path):
    recording = acton.load(arrays[0], fps=30)
    np.save(tmp_path / "take.npy", arrays[0])
    tensor, expected = torch.tensor(arrays[0], requires_grad=True), tokenizer.tokenize(recording).drop(columns="name")
    singles = [arrays[0], tensor, arrays[0].tolist(), list(arrays[0]), tmp_path / "take.npy", recording]
    several = [[tensor], {"take": arrays[0]}, str(tmp_path), acton.load_corpus(recording), iter([recording])]
    for motion in singles + several:
        pd.testing.assert_frame_equal(tokenizer.tokenize(motion, fps=30).drop(columns="name"), expected)
    for motion in singles:
        np.testing.assert_array_equal(tokenizer.features(motion, fps=30), tokenizer.features(recording))
    features = tokenizer.features({"a": arrays[1], "b": recording}, fps=30)
    assert list(features) == ["a", "b"] and np.array_equal(features["b"], tokenizer.features(recording))


def test_a_tokenizer_is_fitted_on_arrays_or_a_folder(arrays, tmp_path):
    for number, array in enumerate(arrays):
        np.save(tmp_path / f"{number}.npy", array)
    settings = {"method": "raw", "lexicon": {"sizes": [4]}, "device": "cpu"}
    first = acton.Tokenizer.fit(arrays, fps=30, layout="coco17", **settings)
    second = acton.Tokenizer.fit(tmp_path, "fps=30", **settings)
    np.testing.assert_array_equal(first.lexicons[4].centroids, second.lexicons[4].centroids)


def test_names_are_distinct(arrays, tmp_path):
    files, recording = (
        [write_bvh(tmp_path / day / "a.bvh", 20) for day in ("mon", "tue")],
        acton.load(arrays[0], fps=30),
    )
    assert names(arrays, fps=30) == ["array_0", "array_1", "array_2"]
    assert names([recording, recording]) == ["array#1", "array#2"]
    assert names([*files, files[0], recording]) == ["mon/a", "tue/a", "array"]
    assert names({"x": files[0], 7: arrays[:2], "z": recording}, fps=30) == ["x", "7/array_0", "7/array_1", "z"]


def test_labels_and_splits_survive_beside_other_inputs(corpus, corpus_folder, arrays):
    mixed = acton.load_corpus({"old": corpus_folder, "new": arrays[0]}, fps=30)
    facts = [(take.name, take.subject, take.split, take.intervals) for take in mixed]
    expected = [(f"old/{t.name}", t.subject, t.split, t.intervals) for t in acton.load_corpus(corpus_folder)]
    assert facts == [*expected, ("new", "", "train", ())] and any(take.intervals for take in mixed)
    assert acton.load_corpus([corpus]).fingerprint == corpus.fingerprint


@pytest.mark.parametrize(
    ("motion", "message"),
    [
        (None, "expected a path, an array .* not NoneType"),
        (b"take.bvh", "not bytes"),
        ([], "no motion in it"),
        ({"a": []}, "no recording could be read"),
        ("", "a path is empty"),
        ("absent.bvh", "absent.bvh: no such file"),
        (np.zeros((5, 7)), "array: expected numbers of shape"),
        ([[[1, 2], [3]]], "array: .*inhomogeneous"),
        (pd.DataFrame({"a": ["x"]}), "array: expected numbers"),
    ],
)
def test_anything_else_is_refused(motion, message):
    with pytest.raises(ActonError, match=message):
        acton.load_corpus(motion, fps=30)


def test_a_range_keeps_the_frame_numbers_of_its_file(tokenizer, tmp_path):
    take = write_bvh(tmp_path / "take.bvh", 300)
    table = tokenizer.tokenize([f"{take}@1-2", f"{take}@200f-"]).groupby("name").agg({"start": "min", "end": "max"})
    assert table.to_records().tolist() == [("take@1-2", 60, 120), ("take@200f-", 200, 300)]
    assert read_inputs([f"{take}@1-2"], [1], "", tmp_path / "out.npy", False)[0].frames == 60
    with pytest.raises(ActonError, match="outside its 300 frames"):
        acton.load(f"{take}@9-10")


def test_a_file_name_need_not_be_utf8(model, tmp_path):
    take = write_bvh(tmp_path / "takes" / "take.bvh", 90)
    try:
        (take.parent / os.fsdecode(b"caf\xe9.bvh")).write_bytes(take.read_bytes())
    except OSError:
        pytest.skip("this file system takes only UTF-8 names")
    assert command("tokenize", model, take.parent, "--out", tmp_path / "tokens.parquet").exit_code == 0
    assert set(pd.read_parquet(tmp_path / "tokens.parquet")["name"]) == {"caf%E9", "take"}
    assert command("search", model, take, take.parent, "--out", tmp_path / "hits.csv").exit_code == 0
    assert command("inspect", take.parent, "--write-index").exit_code == 0
    assert resolve(take.parent).names == ["caf%E9", "take"]


def test_a_command_names_what_it_cannot_read_and_tells_each_kind_once(model, tmp_path):
    for seed in range(5):
        write_bvh(tmp_path / "takes" / f"{seed}.bvh", 90, seed=seed)
    (tmp_path / "takes" / "rig.dae").write_bytes(b"<COLLADA/>")
    done = run_acton("tokenize", model, "takes", "up=z", "--out", "tokens.csv", cwd=tmp_path)
    assert done.returncode == 1 and "of 5 recordings; 1 left out" in done.stdout
    assert done.stderr.startswith("takes/rig.dae: Collada is not read")
    told = [line for line in done.stderr.splitlines() if "up is given" in line]
    assert told == ["takes/0.bvh, takes/1.bvh, takes/2.bvh and 2 more: up is given as z, but the body suggests y."]


def test_notices_of_one_kind_share_a_line(caplog):
    with gathered():
        for name, count in zip("abcd", ["1", "1", "2", "1,200"], strict=True):
            notify(name, f"{count} more seen only briefly")
        notify("a", "up may be -z")
    assert caplog.messages == ["a, b: 1 more seen only briefly. Likewise c, d.", "a: up may be -z."]


def test_motion_that_never_moves_is_not_learnt_and_is_one_segment(arrays, tokenizer):
    still = arrays[0][:1] + np.random.default_rng(0).normal(0, 1e-5, (600, 17, 3))
    with pytest.raises(ActonError, match="nothing moves"):
        acton.Tokenizer.fit(still, fps=30, lexicon={"sizes": [4]})
    assert len(tokenizer.tokenize(still, fps=30)) == 1


def test_a_line_without_end_is_refused_unread(tmp_path):
    take = write_bvh(tmp_path / "take.bvh", 2)
    os.truncate(take, 2**31)
    with pytest.raises(ActonError, match=r"take\.bvh: .*line"):
        acton.load(take)
