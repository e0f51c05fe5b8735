"""Tasks and the report as stages of a sweep."""

import re
from dataclasses import replace

import pandas as pd
import pytest

import acton
from acton.errors import ActonError
from acton.sources import source_files
from acton_platform.sweep.config import load_sweep
from acton_platform.sweep.plan import Planner
from acton_platform.sweep.publishing import publish
from acton_platform.tracking import tags
from acton_platform.tracking.run_store import RunStore
from acton_platform.tracking.scores import read_scores
from official_layouts import write_pku_mmd_folder
from support import write_aistpp_folder, write_corpus_folder

EVERYTHING = ("tasks=[genre,detection]", "genre.skeletons=true", "report=true")


def planner(corpus, *words, sweep="table3", size="tiny"):
    return Planner(load_sweep(sweep, ["only=[tan]", *words]), corpus, size)


def keys(corpus, *words, **options):
    return {stage.kind: stage.key for stage in planner(corpus, *words, **options).trials()[0].stages}


@pytest.fixture(scope="module")
def run_store(tmp_path_factory):
    return RunStore.open(f"sqlite:///{tmp_path_factory.mktemp('tasks')}/mlflow.db", "acton")


@pytest.mark.parametrize(
    ("word", "changed"),
    [
        ("genre.epochs=3", {"genre", "genre_skeletons"}),
        ("genre.stride=2", {"genre_skeletons"}),
        ("detection.draws=1", {"detection"}),
        ("score.matched=true", {"scores", "report"}),
        ("model.windows=true", {"lexicons", "scores", "genre", "detection", "report"}),
    ],
)
def test_a_setting_changes_only_the_stages_that_depend_on_it(corpus, word, changed):
    before, after = keys(corpus, *EVERYTHING), keys(corpus, *EVERYTHING, word)
    assert {kind for kind in before if before[kind] != after[kind]} == changed


def test_counting_is_keyed_by_its_labels_and_refuses_its_own_output(corpus, tmp_path):
    write_corpus_folder(corpus, tmp_path / "data")
    folder, table = acton.load_corpus(tmp_path / "data"), tmp_path / "data/repetitions.csv"

    def key(end, header="name,start,end"):
        rows = "".join(f"{name},0,30\n{name},30,{end}\n" for name in folder.names)
        table.write_text(f"{header}\n{rows}")
        return Planner(load_sweep("counting", []), folder, "tiny").trials()[0].key

    assert key(60) == key(60) != key(70)
    with pytest.raises(ActonError, match="no truth"):
        key(60, "name,start,end,departure")


def test_tasks_leave_the_earlier_stages_and_their_code_alone(corpus):
    assert keys(corpus).items() < keys(corpus, *EVERYTHING).items()
    assert "report" not in keys(corpus) and "report" in keys(corpus, size="small")
    of_tasks = "acton.tasks.", "acton.report.", "acton.evaluation.genre"
    for stage in planner(corpus, *EVERYTHING).trials()[0].stages:
        ours = [name for name in source_files(*stage.modules) if name.startswith(of_tasks)]
        ours = set(ours) - {"acton.tasks.labels"}  # no task: the protocols share it
        assert bool(ours) == (stage.kind not in ("train", "lexicons", "scores"))


@pytest.mark.parametrize(
    ("words", "advice"),
    [
        (["tasks=[detection]"], r"add a segments\.csv"),
        (["tasks=[genre]"], "group column"),
        (["tasks=[genres]"], "expected any of genre, detection"),
        (["tasks=[genre]", "genre.sizes=[7]"], "lexicon.sizes lacks"),
        (["tasks=3"], "tasks"),
    ],
)
def test_a_task_that_cannot_be_done_is_refused_before_anything_runs(corpus, words, advice):
    bare = replace(corpus, takes=tuple(replace(take, group="", intervals=()) for take in corpus))
    with pytest.raises(ActonError, match=advice):
        planner(bare, *words).trials()


def test_other_tasks_go_on_from_a_checkpoint_and_reuse_what_is_finished(corpus, run_store, run_here, tmp_path):
    def interrupt(report):
        if report["progress"]:
            raise KeyboardInterrupt

    def trial(*words):
        return planner(corpus, "train.steps=20", "lexicon.sizes=[10,20]", *words).trials()[0]

    with pytest.raises(KeyboardInterrupt):
        run_here(trial(), run_store, corpus, report=interrupt)
    first = run_here(trial("tasks=[genre]"), run_store, corpus).record
    assert first.tags["acton.resumed_from_step"] == "10" and list(first.history("loss")) == [10, 20]

    (tmp_path / "planted" / "genre").mkdir(parents=True)
    (tmp_path / "planted" / "genre" / "scores.json").write_text('{"genre_accuracy": {"10": 0.123}}')
    first.upload(tmp_path / "planted")
    second = run_here(trial("tasks=[genre]", "report=true"), run_store, corpus).record
    assert second.tags["acton.trained_in"] == first.id and read_scores(second) == read_scores(first)
    assert second.run.data.metrics["genre_accuracy"] == 0.123
    assert second.download("report/report.html", tmp_path) and second.download("tokens/k010.csv", tmp_path)


def test_on_aistpp_genre_has_its_own_encoder_and_shares_the_row(run_store, run_here, tmp_path):
    corpus = acton.load_corpus(write_aistpp_folder(tmp_path / "aist"))
    plan = planner(corpus, "only=[raw]", "lexicon.sizes=[100]", sweep="genre")
    usual, apart = plan.trials()
    assert usual.train.key != apart.train.key and not usual.tasks
    outcomes = {trial: run_here(trial, run_store, corpus) for trial in (usual, apart)}
    assert publish(plan, outcomes, run_store.create("genre", {}, {}), tmp_path / "out")
    results = pd.read_csv(tmp_path / "out" / "results.csv").set_index("metric")["value"]
    assert results.index.is_unique and {"nmi", "genre_accuracy", "skeleton_accuracy"} <= set(results.index)
    page = (tmp_path / "out" / "tables.md").read_text()
    assert "n/a" not in page and "Skeletons, no tokens" in page
    assert (tmp_path / "out" / "genre_accuracy_against_k.png").exists()


def test_the_pku_mmd_sweep_runs_on_the_official_layout(corpus, run_store, sweep_here, tmp_path):
    write_pku_mmd_folder(corpus, tmp_path / "pku")
    words = ["only=[tan,invariant_statistics]", "lexicon.sizes=[20,40]", "detection.labelled=[2]"]
    done = sweep_here(run_store, "pku_mmd", tmp_path / "pku", *words)
    assert "## Table 3: methods on PKU-MMD" in done.page and "## Table 4" in done.page and "n/a" not in done.page
    results = done.results.set_index(["variant", "metric"])["value"]
    assert results.sort_index()["invariant_statistics", "soft_map_a_50"].item() > 0.5
    assert done.parent.download("soft_against_labelled.png", tmp_path)
    assert set(pd.read_csv(done.parent.download("by_labelled.csv", tmp_path))["labelled"]) == {2, 12}


def test_the_steadiness_sweep_scores_each_fault_and_a_second_device(corpus_folder, run_store, sweep_here):
    words = [f"steadiness.device_data={corpus_folder}", "seeds=[0]", "only=[default,unrepaired]"]
    words += ["steadiness.cameras=true"]
    done = sweep_here(run_store, "steadiness", corpus_folder, *words)
    assert "The default without repair" in done.page and "n/a" not in done.page
    kappa = done.results.groupby(["metric", "variant"])["value"].mean()
    assert (kappa["steady_device"] == 1).all()  # the second device's files are the first's
    assert kappa["steady_glitches", "default"] > kappa["steady_glitches", "unrepaired"] + 0.05


def test_the_tagging_sweep_takes_its_examples_from_a_second_corpus(corpus_folder, run_store, sweep_here):
    words = [f"tagging.example_data={corpus_folder}", "tagging.draws=2", "seeds=[0]", "lexicon.sizes=[10]"]
    done = sweep_here(run_store, "tagging", corpus_folder, *words)
    scores = done.results.set_index("metric")["value"]
    assert "n/a" not in done.page and scores["tag_accuracy"] == scores["tag_found"] == 1


def test_a_sweep_on_the_papers_data_prints_its_figures_and_a_synthetic_one_how_to_get_there(
    corpus, run_store, run_here, tmp_path, capsys
):
    for data, official in [(corpus, False), (acton.load_corpus(write_aistpp_folder(tmp_path / "aist")), True)]:
        plan = planner(data, "only=[raw,window_statistics]", "lexicon.sizes=[10]")
        outcomes = {trial: run_here(trial, run_store, data) for trial in plan.trials()}
        about = {tags.PROTOCOL: data.protocol, tags.RECORDINGS: "1362", tags.SPLIT_NAME: "test"}
        assert publish(plan, outcomes, run_store.create("table3", about, {}), None)
        printed = capsys.readouterr().out
        quoted = re.findall(r"\| Raw coordinates .*\n\| the paper's \(raw.*?\) +\| 0\.44 +\| 0\.48 +\| 1\.84", printed)
        assert len(quoted) == printed.count("| the paper's") == printed.count("not measured here") == official
        assert printed.endswith("acton fetch aistpp && acton sweep table3 data=aistpp\n") != official
