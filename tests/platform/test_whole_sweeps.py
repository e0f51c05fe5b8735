"""Sweeps from start to end, one after another on one real Ray, which takes longer to start than they do to run."""

import io
import json
import os
import re
import shlex
import signal
import subprocess
import sys
from collections import Counter
from contextlib import chdir, closing, redirect_stderr, redirect_stdout
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch

import pandas as pd
import pytest
import yaml
from typer.testing import CliRunner

from acton.tasks.segmentation.segmenter import Segmenter
from acton_platform.cli.app import app
from acton_platform.sweep.config import load_sweep
from acton_platform.sweep.driver import run_in, run_sweep
from acton_platform.sweep.ray_session import RaySession
from acton_platform.tracking import tags
from acton_platform.tracking.run_store import RunStore
from official_layouts import write_charades_folder, write_tsu_folder
from support import ACTON, ONE_WORKER, small_corpus, write_aistpp_folder

TINY = "size=tiny", "gpus=0"
DATASETS = {
    "tsu": (write_tsu_folder, ["only=[composition_10,composition_100,retargeting_100,random_100]"]),
    "charades": (write_charades_folder, ["only=[composition_100]", "rate=25"]),
}


@pytest.fixture(scope="module")
def sweep():
    def run(folder, name, *words):
        with chdir(folder), redirect_stdout(io.StringIO()) as stdout, redirect_stderr(io.StringIO()) as stderr:
            status = run_in(session, load_sweep(name, [*TINY, *words]))
        return SimpleNamespace(returncode=status, stdout=stdout.getvalue(), stderr=stderr.getvalue())

    on_sigterm = signal.getsignal(signal.SIGTERM)
    methods = str(Path(__file__).parent)  # workers get their search path when Ray starts
    path = {"PYTHONPATH": os.pathsep.join(filter(None, [methods, os.environ.get("PYTHONPATH")]))}
    with (
        patch.dict(os.environ, ONE_WORKER | path),
        patch("sys.path", [*sys.path, methods]),
        closing(RaySession()) as session,
    ):
        yield run
    signal.signal(signal.SIGTERM, on_sigterm)


@pytest.fixture(scope="module")
def swept(sweep, tmp_path_factory):
    """LAC's sweeps, on folders in the datasets' official layouts."""
    folder, corpus = tmp_path_factory.mktemp("official"), small_corpus(moves_per_take=3)
    for name, (write, words) in DATASETS.items():
        write(corpus, folder / name)
        done = sweep(folder, name, f"data={name}", *words)
        assert done.returncode == 0, done.stderr
    run_store = RunStore.open(f"sqlite:///{folder}/mlflow.db", "acton")
    runs = {(run.tags[tags.DATA_NAME], run.tags.get(tags.VARIANT)): run for run in run_store.find({})}
    pages = {name: (folder / "results" / name / "tables.md").read_text() for name in DATASETS}
    return SimpleNamespace(folder=folder, run_store=run_store, runs=runs, pages=pages)


@pytest.mark.parametrize(
    ("name", "column", "window"), [("tsu", "frame_map ↑ 100%", "300"), ("charades", "charades_map ↑ 100%", "64")]
)
def test_a_2d_dataset_has_its_own_metric_and_window_and_nothing_of_tokens(swept, name, column, window):
    page, results = swept.pages[name], pd.read_csv(swept.folder / "results" / name / "results.csv")
    assert column in page and not re.search("over K|actons|FAILED", page)
    assert results.query("metric == @column.split()[0]")["value"].between(0, 1).tolist().count(True) >= 1
    assert "Trained on the synthetic corpus" in page
    last = json.loads((swept.folder / "results" / name / "trials.json").read_text())[-1]
    assert swept.run_store.client.get_run(last["run"]).data.params.get("segmentation.window_frames") == window


def test_each_stage_is_trained_once_even_across_datasets(swept):
    runs = swept.run_store.find({})
    for begun, kind in ((tags.TRAINING, "train"), (tags.of_task(tags.TRAINING, "segmentation"), "segmentation")):
        trainings = Counter(run.tags[begun] for run in runs if begun in run.tags)
        assert trainings == Counter({run.tags[tags.done(kind)] for run in runs if tags.done(kind) in run.tags})
    generators = [run.tags[tags.DATA_NAME] for run in runs if run.tags.get(tags.VARIANT) == "generator"]
    assert generators == ["synthetic"]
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


def test_the_papers_protocol_runs_and_one_failed_trial_spares_the_others(sweep, tmp_path):
    words = ["lexicon.sizes=[5,10]", "seeds=[0,1]", "variants.tan_all_frames.train.learning_rate=1e30"]
    done = sweep(tmp_path, "table2", f"data={write_aistpp_folder(tmp_path / 'aist')}", *words)
    assert done.returncode == 1 and "Traceback" not in done.stderr
    assert "All frames in the batch [train.learning_rate=1e30] (FAILED: seed 0, 1)" in done.stdout
    assert "tan_all_frames seed 1 FAILED: the loss diverged" in done.stdout
    assert re.search(r"Frames of other clips +(\| [\d.]+ ± [\d.]+ +){5}", done.stdout)
    assert "tau" in set(pd.read_csv(tmp_path / "results/table2/results.csv")["metric"])
    runs = {run.run.info.run_name: run for run in RunStore.open(f"sqlite:///{tmp_path}/mlflow.db", "acton").find({})}
    assert {name for name, run in runs.items() if run.status == "FINISHED"} == {"tan seed 0", "tan seed 1"}
    assert {run.status for run in runs.values()} == {"FINISHED", "FAILED"}
    assert "failed:** the loss diverged" in runs["tan_all_frames seed 1"].tags["mlflow.note.content"]
    assert runs["tan seed 0"].download("folds/PO_by_dancer/lexicons.safetensors", tmp_path)


def test_an_optuna_search_with_early_stopping_and_a_needed_variant(sweep, corpus_folder, tmp_path):
    variants = {"student": {"method": "student_method:Student", "needs": {"teacher": "tan"}, "train.steps": 0}}
    search = {"sampler": "optuna", "samples": 7, "asha": {"rungs": 2, "reduction": 2}}
    settings = {"include": "table8", "train.steps": 20, "variants": variants, "search": search}
    (tmp_path / "search.yaml").write_text(yaml.safe_dump(settings))
    words = ["search.yaml", f"data={corpus_folder}", "lexicon.sizes=[10]"]
    done = sweep(tmp_path, *words)
    assert done.returncode == 0, done.stderr
    run_store = RunStore.open(f"sqlite:///{tmp_path}/mlflow.db", "acton")
    runs = {run.tags[tags.VARIANT]: run for run in run_store.find({})[1:]}
    assert runs.pop("student").run.data.metrics["nmi"] == runs.pop("tan").run.data.metrics["nmi"]

    stopped = [run for run in runs.values() if tags.STOPPED_BY in run.tags]
    assert len(runs) == 7 and 0 < len(stopped) < 7 and {run.status for run in stopped} == {"KILLED"}
    assert {max(run.history("loss")) for run in stopped} <= {5, 10}
    assert len(re.findall(r"stopped at step", done.stdout)) == len(stopped) and "Spearman" in done.stdout
    assert all(run.tags[tags.DESCRIPTION].startswith("This trial was stopped at step") for run in stopped)
    assert "validation performers" in done.stdout

    again = sweep(tmp_path, *words)
    assert "9 trials at size tiny, 0 to run" in again.stderr and again.stdout == done.stdout


def test_two_sweeps_at_once_share_their_work_and_later_ones_add_only_what_is_new(
    sweep, corpus_folder, tmp_path, monkeypatch, capsys
):
    words = [f"data={corpus_folder}", "lexicon.sizes=[10]"]
    command = [*ACTON, "sweep", "table3", "only=[tan,raw]", *TINY, *words]
    with subprocess.Popen(command, cwd=tmp_path, env=os.environ | ONE_WORKER, stderr=subprocess.PIPE) as other:
        assert other.stderr.readline().endswith(b"2 to run\n")
        assert "2 to run" in sweep(tmp_path, "table2", *words).stderr
        output = other.communicate(timeout=200)[1]
    assert other.returncode == 0, output
    run_store = RunStore.open(f"sqlite:///{tmp_path}/mlflow.db", "acton")
    before = {run.id: run for run in run_store.find({})}
    assert [run.status for run in before.values()] == ["FINISHED"] * (2 + 3)

    first_tables = (tmp_path / "results/table2/tables.md").read_text()
    words += ["only=[tan,tan_all_frames]", "seeds=[0,1]", "variants.tan_all_frames.lexicon.sizes=[12]"]
    monkeypatch.chdir(tmp_path)
    assert run_sweep(load_sweep("table2", [*TINY, *words]), dry_run=True) == 0
    plan = " ".join(capsys.readouterr().out.split())
    assert "tan seed 0 | done" in plan and "tan seed 1 | new: train 10 steps, score | 1 | 0" in plan
    assert "tan_all_frames seed 0 | new: score" in plan and plan.endswith("1 done, 3 to run.")
    assert len(run_store.find({})) == len(before)

    assert sweep(tmp_path, "table2", *words).returncode == 0
    second = next(run for run in run_store.find({tags.SWEEP_NAME: "table2"}) if run.id not in before)
    override = "variants.tan_all_frames.lexicon.sizes=[12]"
    assert second.name.endswith(override) and second.run.data.params["overrides"].endswith(override)
    assert shlex.split(second.tags[tags.COMMAND]) == ["acton", "sweep", "table2", *TINY, *words]
    tables = (tmp_path / "results/table2/tables.md").read_text()
    assert override in tables.partition("\n")[0] and f"Sweep {second.short_id}: acton sweep table2" in tables
    assert "All frames in the batch [lexicon.sizes=[12]]" in tables
    [earlier] = tmp_path.glob("results/table2/earlier/*/tables.md")
    assert earlier.read_text() == first_tables
    compared = CliRunner().invoke(app, ["compare", "table2"], catch_exceptions=False).stdout
    assert "tan_all_frames#1" in compared and "tan_all_frames#2" in compared
    new = {
        run.run.info.run_name: run.tags for run in run_store.find({}) if run.id not in before and tags.TRIAL in run.tags
    }
    assert {name: "acton.trained_in" in its_tags for name, its_tags in new.items()} == {
        "tan seed 1": False,
        "tan_all_frames seed 0": True,
        "tan_all_frames seed 1": False,
    }


def test_a_worker_that_a_cuda_error_has_ruined_is_replaced_and_costs_no_trial(sweep, corpus_folder, tmp_path):
    (tmp_path / "fault").touch()
    variants = {"a": {"method": "faulty_method:Faulty", "model.fault": str(tmp_path / "fault")}}
    (tmp_path / "faulty.yaml").write_text(yaml.safe_dump({"variants": variants}))
    done = sweep(tmp_path, "faulty.yaml", f"data={corpus_folder}", "seeds=[0,1]", "lexicon.sizes=[10]")
    assert done.returncode == 0, done.stderr
    assert done.stderr.count("trying again (AcceleratorError: CUDA error: an illegal memory access") == 1
    runs = RunStore.open(f"sqlite:///{tmp_path}/mlflow.db", "acton").find({tags.VARIANT: "a"})
    assert [(run.status, tags.ERROR in run.tags, run.has("error.txt")) for run in runs] == [
        ("FINISHED", False, False)
    ] * 2
