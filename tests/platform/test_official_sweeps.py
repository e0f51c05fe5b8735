"""LAC's sweeps on folders in the datasets' official layouts, one after another on one real Ray."""

import json
import os
import re
import subprocess
import sys
from collections import Counter
from types import SimpleNamespace

import pandas as pd
import pytest
from typer.testing import CliRunner

from acton.tasks.segmentation.segmenter import Segmenter
from acton_platform.cli.app import app
from acton_platform.tracking import tags
from acton_platform.tracking.run_store import RunStore
from official_layouts import write_charades_folder, write_ntu_folder, write_pku_mmd_folder, write_tsu_folder
from support import small_corpus

IN_ONE_SESSION = """
import json, sys
from contextlib import closing
import acton_platform
from acton_platform.sweep.config import load_sweep
from acton_platform.sweep.driver import run_in
from acton_platform.sweep.ray_session import RaySession
with closing(RaySession()) as session:
    sys.exit(any([run_in(session, load_sweep(*one)) for one in json.loads(sys.argv[1]).items()]))
"""
SWEEPS = {
    "tsu": (write_tsu_folder, ["only=[composition_10,composition_100,retargeting_100,random_100]"]),
    "charades": (write_charades_folder, ["only=[composition_100]", "rate=25"]),
    "lac_pku_mmd": (write_pku_mmd_folder, ["only=[composition_100]"]),
    "ntu": (write_ntu_folder, []),
}


@pytest.fixture(scope="module")
def swept(tmp_path_factory):
    folder, corpus = tmp_path_factory.mktemp("official"), small_corpus(moves_per_take=3)
    for name, (write, _) in SWEEPS.items():
        write(corpus, folder / name)
    words = {name: [f"data={name}", "size=tiny", "gpus=0", *own] for name, (_, own) in SWEEPS.items()}
    one_worker = os.environ | {"RAY_OVERRIDE_RESOURCES": '{"CPU": 1}'}  # each takes seconds to start
    command = [sys.executable, "-c", IN_ONE_SESSION, json.dumps(words)]
    done = subprocess.run(command, cwd=folder, env=one_worker, capture_output=True, text=True, timeout=400)
    assert done.returncode == 0, done.stderr
    run_store = RunStore.open(f"sqlite:///{folder}/mlflow.db", "acton")
    runs = {(run.tags[tags.DATA_NAME], run.tags.get(tags.VARIANT)): run for run in run_store.find({})}
    pages = {name: (folder / "results" / name / "tables.md").read_text() for name in SWEEPS}
    return SimpleNamespace(folder=folder, run_store=run_store, runs=runs, pages=pages)


@pytest.mark.parametrize(
    ("name", "column", "window"),
    [
        ("tsu", "frame_map ↑ 100%", "300"),
        ("charades", "charades_map ↑ 100%", "64"),
        ("lac_pku_mmd", "official_event_map_50 ↑ 100%", "300"),
        ("ntu", "recognition_accuracy", None),
    ],
)
def test_each_has_its_own_metric_and_window_and_nothing_of_tokens(swept, name, column, window):
    page, results = swept.pages[name], pd.read_csv(swept.folder / "results" / name / "results.csv")
    assert column in page and not re.search("over K|actons|FAILED", page)
    assert results.query("metric == @column.split()[0]")["value"].between(0, 1).tolist().count(True) >= 1
    assert ("Trained on the synthetic corpus" in page) == (name in ("tsu", "charades"))
    last = json.loads((swept.folder / "results" / name / "trials.json").read_text())[-1]
    assert swept.run_store.client.get_run(last["run"]).data.params.get("segmentation.window_frames") == window


def test_each_stage_is_trained_once_even_across_datasets(swept):
    runs = swept.run_store.find({})
    for begun, kind in ((tags.TRAINING, "train"), (tags.of_task(tags.TRAINING, "segmentation"), "segmentation")):
        trainings = Counter(run.tags[begun] for run in runs if begun in run.tags)
        assert trainings == Counter({run.tags[tags.done(kind)] for run in runs if tags.done(kind) in run.tags})
    generators = [run.tags[tags.DATA_NAME] for run in runs if run.tags.get(tags.VARIANT) == "generator"]
    assert generators == ["synthetic", "pku-mmd-cross-subject", "ntu60-cross-subject"]
    few, whole = (swept.runs["tsu-cross-subject", f"composition_{share}"] for share in (10, 100))
    assert few.tags[tags.done("train")] == whole.tags[tags.done("train")]


def test_a_fine_tuning_leaves_its_curve_its_segmenter_and_no_tokens(swept, tmp_path):
    run = swept.runs["tsu-cross-subject", "composition_100"]
    assert list(run.history("segmentation/loss")) == list(run.history("loss")) == [10]
    assert Segmenter.load(run.download("segmentation/segmenter", tmp_path), "cpu").overlapping
    stored = {item.path for item in swept.run_store.client.list_artifacts(run.id)}
    assert stored == {"checkpoint", "config.json", "encoder", "segmentation"}
    assert swept.runs["synthetic", "generator"].download("retargeting/latents.png", tmp_path)


def test_the_sweep_and_compare_give_the_same_differences_by_class(swept):
    by_class = pd.read_csv(swept.folder / "results/tsu/per_class.csv").pivot(index="label", columns="variant")["ap"]
    best = f"{(by_class['composition_100'] - by_class['random_100']).max():+.3f}"
    assert re.search(r"## LAC Table 2.*?\n\n.*?\n.*?\n(.*?)\n", swept.pages["tsu"])[1].split()[-2] == best
    two = [swept.runs["tsu-cross-subject", variant].id for variant in ("random_100", "composition_100")]
    compared = CliRunner().invoke(app, ["compare", *two, "--tracking-uri", swept.run_store.uri]).stdout
    assert re.search("AP by class.*\n.*\n(.*)", compared)[1].split()[-1] == best
