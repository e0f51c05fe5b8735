import shutil
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import pandas as pd
import pytest
import torch
import yaml
from ray import cloudpickle

import acton
from acton.evaluation.protocols import split_corpus
from acton.evaluation.scoring import ScoreConfig, score_fold
from acton_platform.sweep.config import load_sweep
from acton_platform.sweep.plan import Planner
from acton_platform.sweep.publishing import publish
from acton_platform.sweep.trial_run import TrialRun
from acton_platform.tracking import tags
from acton_platform.tracking.outcomes import outcome_of
from acton_platform.tracking.scores import read_scores
from support import wait_until
from tutorials import saved_files

SETTINGS = {"size": "tiny", "train": {"steps": 400}, "lexicon": {"sizes": [10]}}


@pytest.fixture(scope="session")
def scores_of_seed(corpus_folder):
    """Those of the paced trial, if nothing disturbs it."""

    @cache
    def scores_of(seed):
        threads, corpus = torch.get_num_threads(), acton.load_corpus(corpus_folder)
        torch.set_num_threads(1)  # as in a trial
        tokenizer = acton.Tokenizer.fit(corpus, method="tan", device="cpu", seed=seed, **SETTINGS)
        scores = score_fold(tokenizer, split_corpus(corpus).folds[0], ScoreConfig())[0]
        torch.set_num_threads(threads)
        return scores

    return scores_of


@pytest.fixture
def run_here(tmp_path):
    """Runs a trial in a new run, as a worker does but without Ray, and gives its outcome."""

    def run(trial, run_store, *corpora, report=lambda _: None):
        record = run_store.create(trial.name, {tags.TRIAL: trial.key, tags.VARIANT: trial.variant}, trial.settings)
        trial_data = trial.data.trial_data({corpus.fingerprint: corpus for corpus in corpora}.__getitem__)
        TrialRun(trial, record, trial_data, torch.device("cpu"), tmp_path / record.id, 0, None, report).run()
        record.end("FINISHED")
        return outcome_of(run_store, trial.key, None)

    return run


@pytest.fixture
def sweep_here(run_here, tmp_path):
    """Runs a tiny sweep's trials one by one without Ray, and publishes them. Each is pickled, as for a worker."""

    def sweep(run_store, name, data, *words):
        plan = Planner(load_sweep(name, [f"data={data}", *words]), acton.load_corpus(data), "tiny")
        outcomes = {
            trial: run_here(cloudpickle.loads(cloudpickle.dumps(trial)), run_store, *plan.corpora.values())
            for trial in plan.trials()
        }
        parent, out = run_store.create(name, {}, {}), tmp_path / "results"
        assert publish(plan, outcomes, parent, out)
        page, results = (out / "tables.md").read_text(), pd.read_csv(out / "results.csv")
        return SimpleNamespace(parent=parent, page=page, results=results, outcomes=outcomes)

    return sweep


@pytest.fixture
def paced(tmp_path, corpus_folder, scores_of_seed):
    """A sweep of one slow trial that checkpoints often."""
    brake = tmp_path / "brake"
    brake.touch()
    shutil.copy(Path(__file__).with_name("paced_method.py"), tmp_path)
    variants = {"paced": {"method": "paced_method:Paced", "model.brake": str(brake)}}
    sweep = SETTINGS | {"data": str(corpus_folder), "gpus": 0, "checkpoint_seconds": 0, "variants": variants}
    (tmp_path / "paced.yaml").write_text(yaml.safe_dump(sweep))

    def step(run_store):
        return max((step for run in run_store.find({tags.VARIANT: "paced"}) for step in run.history("loss")), default=0)

    def wait_for_checkpoints(run_store):
        """Returns the training process's id once it has stored two more."""
        goal = step(run_store) + 30
        wait_until(lambda: step(run_store) >= goal, "training to go on")
        return int(wait_until((tmp_path / "pid").read_text, "the worker's id"))

    def assert_ended_as_if_undisturbed(run_store):
        parent, run = run_store.find({})
        assert (parent.status, run.status) == ("FINISHED", "FINISHED")
        assert int(run.tags["acton.resumed_from_step"]) > 0
        assert [point.step for point in run_store.client.get_metric_history(run.id, "loss")] == list(range(10, 401, 10))
        assert read_scores(run) == scores_of_seed(0)

    return SimpleNamespace(
        file=tmp_path / "paced.yaml",
        hold=lambda: brake.write_text("hold"),
        hurry=brake.unlink,
        wait_for_checkpoints=wait_for_checkpoints,
        assert_ended_as_if_undisturbed=assert_ended_as_if_undisturbed,
    )


@pytest.fixture
def documented_method(tmp_path):
    """The example in the docs, as files; the sweep's path."""
    blocks = saved_files("experiments.md")
    assert sum(len(text.splitlines()) for text in blocks.values()) < 50
    (tmp_path / "research").mkdir()
    for name, text in blocks.items():
        (tmp_path / "research" / name).write_text(text)
    return tmp_path / "research" / "mine.yaml"
