import json
import re
import shlex
import shutil
import sqlite3
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import acton
from acton import ActonError
from acton_platform.cli.app import app
from benchmarks.takes import write_bvh
from support import ROOT


def run(command):
    return CliRunner().invoke(app, shlex.split(command), catch_exceptions=False)


@pytest.fixture(scope="module")
def fitted(corpus):
    return acton.Tokenizer.fit(corpus, method="raw", device="cpu", lexicon={"sizes": [25]})


@pytest.fixture(autouse=True)
def workplace(fitted, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for seed, name in enumerate(["my_takes/monday/take_1", "my_takes/tuesday/take_1", "new_take"]):
        write_bvh(Path(f"{name}.bvh"), 300, seed=seed)
    fitted.save("dances")


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(encoding="utf-8"), re.DOTALL)


def test_takes_of_one_name_are_told_apart_and_the_docs_tables_describe_them():
    assert run("tokenize dances my_takes --out 'elan/{name}.eaf'").exit_code == 0
    assert sorted(path.name for path in Path("elan").iterdir()) == ["monday_take_1.eaf", "tuesday_take_1.eaf"]
    for file, text in zip(("index.csv", "segments.csv"), blocks("your-data.md", "csv"), strict=True):
        Path("my_takes", file).write_text(text, encoding="utf-8")
    assert [(t.recording.fps, len(t.intervals)) for t in acton.load_corpus("my_takes")] == [(60, 2), (120, 0)]


def test_every_format_holds_what_the_api_gives(fitted):
    take = Path("new_take.bvh").rename("é <&>.bvh")
    expected = fitted.tokenize(acton.load(take))
    for suffix in ("csv", "JSON", "parquet", "eaf", "npy"):
        assert run(f"tokenize dances '{take}' --out out.{suffix}").exit_code == 0
    for table in (pd.read_csv("out.csv"), pd.read_json("out.JSON"), pd.read_parquet("out.parquet")):
        pd.testing.assert_frame_equal(table, expected, check_dtype=False)
    np.testing.assert_array_equal(np.load("out.npy"), fitted.features(acton.load(take)))
    document = ElementTree.parse("out.eaf")
    times = {slot.get("TIME_SLOT_ID"): int(slot.get("TIME_VALUE")) for slot in document.iter("TIME_SLOT")}
    spans = [
        [*(round(times[span.get(f"TIME_SLOT_REF{end}")] * 0.06) for end in (1, 2)), int(span[0].text)]
        for span in document.iter("ALIGNABLE_ANNOTATION")
    ]
    assert spans == expected[["start", "end", "acton"]].to_numpy().tolist()
    assert [tier.get("TIER_ID") for tier in document.iter("TIER")] == ["é <&> person 0"]


def test_an_array_needs_only_a_rate_and_a_layout(fitted, corpus):
    recording = corpus.takes[0].recording
    np.save("fps=high.npy", recording.positions[0])
    assert "frame rate" in run("tokenize dances fps=high.npy --out out.csv").stderr
    hints = f"fps={recording.fps} layout=coco17"
    assert run(f"tokenize dances fps=high.npy {hints} --out out.csv").exit_code == 0
    from_array = fitted.tokenize(acton.load(recording.positions[0], fps=recording.fps, layout="coco17"))
    assert pd.read_csv("out.csv")["acton"].tolist() == from_array["acton"].tolist()
    assert "on 1 recording," in run(f"fit fps=high.npy --out one {hints} method=raw lexicon.sizes=[5]").stdout


def test_a_rate_on_the_command_line_replaces_only_a_named_files():
    for inputs, seconds in [("new_take.bvh", 10), ("new_take.bvh my_takes new_take.bvh", 10), ("my_takes", 5)]:
        run(f"tokenize dances {inputs} fps=30 --out out.csv")
        tokens = pd.read_csv("out.csv")
        assert tokens["end_seconds"].max() == seconds and not tokens.duplicated().any()


def test_bad_files_cost_only_themselves():
    Path("my_takes/cut.bvh").write_bytes(Path("new_take.bvh").read_bytes()[:9000])
    Path("my_takes/empty.c3d").touch()
    result = run("tokenize dances my_takes gone.bvh --out out.csv")
    assert result.exit_code == 1 and pd.read_csv("out.csv")["name"].nunique() == 2
    named = [line.split(":")[0] for line in result.stderr.splitlines()]
    assert named == ["gone.bvh", "my_takes/cut.bvh", "my_takes/empty.c3d"]
    before = Path("out.csv").read_bytes()
    assert run("tokenize dances gone.bvh --out out.csv").exit_code == 1 and Path("out.csv").read_bytes() == before
    arms = [f"{side}_{joint}" for side in ("left", "right") for joint in ("elbow", "wrist")]
    columns = [f"{joint}_{axis}" for joint in arms for axis in "xyz"]
    pd.DataFrame(np.random.default_rng(0).random((9, 12)), columns=columns).to_csv("my_takes/arms.csv", index=False)
    Path("my_takes/corpus.yaml").write_text("fps: 30")
    with pytest.raises(ActonError, match="3 of its files can't be used"):
        run("fit my_takes --out model method=raw lexicon.sizes=[5]")
    assert "on 2 recordings" in run("fit my_takes --out model method=raw lexicon.sizes=[5] --skip-bad").stdout


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("a.npy --out a.npy --overwrite", "this is an input"),
        ("a.npy --out link.npy", "this is an input"),
        ("a.npy --out '{name}.npy'", "this is an input"),
        ("my_takes --out 'my_takes/{name}.npy'", "later be read as part of the corpus"),
        ("my_takes --out my_takes/index.csv", "later be read as part of the corpus"),
        ("my_takes --out my_takes/segments.csv --overwrite", "a corpus's own files"),
        ("my_takes --out annotated.eaf", "add --overwrite"),
        ("my_takes --out dances/tokenizer.json --overwrite", "inside the model"),
        ("my_takes --out features.npy", "each of the 2 recordings needs a file"),
        ("my_takes --out tokens.xlsx", "must be one of .csv"),
        ("my_takes fsp=30 --out tokens.csv", "fsp"),
    ],
)
def test_what_would_do_harm_is_refused_before_anything_is_written(words, message):
    for file in ("a.npy", "annotated.eaf", "my_takes/segments.csv"):
        Path(file).write_text("name,start,end,label\n")
    Path("link.npy").symlink_to("a.npy")
    before = {path: path.read_bytes() for path in Path().rglob("*.*")}
    with pytest.raises(ActonError, match=message):
        run(f"tokenize dances {words}")
    assert {path: path.read_bytes() for path in Path().rglob("*.*")} == before


def test_an_mlflow_run_is_a_model():
    from acton_platform.tracking.run_store import RunStore

    with pytest.raises(ActonError, match="no such database"):
        run(f"tokenize {'0' * 32} new_take.bvh --out run.csv")
    assert not list(Path().glob("ml*"))
    sqlite3.connect("other.db").close()
    with pytest.raises(ActonError, match="not an MLflow database"):
        run(f"tokenize {'0' * 32} new_take.bvh --out run.csv --tracking-uri sqlite:///other.db")
    with pytest.raises(ActonError, match=r"^modle: "):
        run("tokenize modle new_take.bvh --out run.csv")
    sweep = RunStore.open("sqlite:///store/runs.db", "test").create("study (tiny)", {"acton.sweep_name": "study"}, {})
    record = sweep.run_store.create("it's_100%", {"mlflow.parentRunId": sweep.id}, {})

    def tokenize(model):
        words = ["tokenize", model, "new_take.bvh", "--out", "run.csv", "--tracking-uri", sweep.run_store.uri]
        Path("run.csv").unlink(missing_ok=True)
        CliRunner().invoke(app, words, catch_exceptions=False)
        return Path("run.csv").read_text()

    for model, message in {
        record.id: "has no tokenizer",
        "0" * 32: "not found",
        "modle": "no such folder, and no run",
        "study": "is a sweep",
        "s3://bucket/model": "names no run",
    }.items():
        with pytest.raises(ActonError, match=message):
            tokenize(model)
    run("tokenize dances new_take.bvh --out folder.csv")
    record.upload(Path("dances"), "tokenizer")
    shutil.rmtree("dances")
    artifacts = record.run.info.artifact_uri
    names = [record.id, record.id[:8], f"runs:/{record.id}", f"runs:/{record.id}/tokenizer", record.name, record.link]
    names += [artifacts, f"{artifacts}/tokenizer", f"mlflow-artifacts:/1/{record.id}/artifacts/tokenizer"]
    for model in names:
        assert tokenize(model) == Path("folder.csv").read_text()
    twin = RunStore.open(sweep.run_store.uri, "another").create(record.name, {}, {})
    with pytest.raises(ActonError, match=rf"2 runs are called .* {twin.id[:8]}; {record.id[:8]}, of study \(tiny\)"):
        tokenize(record.name)


def test_json_lines_have_a_sequence_for_each_recording(fitted):
    for _ in range(2):  # the second replaces the first
        assert run("tokenize dances my_takes --out tokens.jsonl").exit_code == 0
    lines = list(map(json.loads, Path("tokens.jsonl").read_text().splitlines()))
    assert lines == fitted.sequences("my_takes") and [sum(line["durations"]) for line in lines] == [300, 300]
