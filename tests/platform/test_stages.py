"""What a change makes a sweep do again."""

import os
import shutil
import subprocess
import sys
from dataclasses import replace

import pytest

from acton_platform.sweep.config import load_sweep
from acton_platform.sweep.plan import Planner
from support import ROOT

STAGES = ("train", "lexicons", "scores")


def plan(corpus, *words):
    return Planner(load_sweep("table3", ["only=[tan]", *words]), corpus, "tiny").trials()[0]


def changed(before, after):
    return [stage for stage in STAGES if getattr(before, stage).key != getattr(after, stage).key]


@pytest.mark.parametrize(
    ("word", "first"),
    [
        ("train.steps=11", 0),
        ("seeds=[1]", 0),
        ("model.temperature=0.2", 0),
        ("split=validation", 0),
        ("model.windows=true", 1),
        ("lexicon.sizes=[7]", 1),
        ("score.entropy_orders=[3]", 2),
        ("cpus=2", 3),
        ("out=elsewhere", 3),
        ("model.augment.speed=2", 3),
    ],
)
def test_a_setting_changes_its_stage_and_those_after_it(corpus, word, first):
    assert changed(plan(corpus), plan(corpus, word)) == list(STAGES[first:])


def test_labels_and_test_motion_change_only_scores_and_training_motion_everything(corpus):
    def edited(split, edit):
        chosen = next(take for take in corpus if take.split == split)
        return plan(replace(corpus, takes=tuple(edit(take) if take is chosen else take for take in corpus)))

    def moved(take):
        return replace(take, recording=replace(take.recording, positions=take.recording.positions * 1.001))

    assert changed(plan(corpus), edited("train", lambda take: replace(take, label="other"))) == ["scores"]
    assert changed(plan(corpus), edited("test", moved)) == ["scores"]
    assert changed(plan(corpus), edited("train", moved)) == list(STAGES)


def test_editing_code_changes_only_the_stages_that_run_it(corpus, tmp_path):
    shutil.copytree(ROOT / "acton", tmp_path / "acton", ignore=shutil.ignore_patterns("__pycache__"))
    tan, tcn = plan(corpus), plan(corpus, "only=[tcn]")
    stages = {"tan": tan.train, "tcn": tcn.train, "lexicons": tan.lexicons, "scores": tan.scores}
    code = "from acton.sources import code_fingerprint as of\n" + "".join(
        f"if of(*{stage.modules}) != {stage.code!r}: print({name!r})\n" for name, stage in stages.items()
    )

    def after_appending(file, line):
        path = tmp_path / "acton" / file
        original = path.read_text()
        path.write_text(original + line)
        environment = os.environ | {"PYTHONPATH": str(tmp_path)}
        printed = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, env=environment, text=True)
        path.write_text(original)
        return printed.split()

    assert after_appending("methods/tan.py", '# a comment\n"""A docstring."""\n') == []
    assert after_appending("errors.py", "x = 1\n") == []
    assert after_appending("methods/tan.py", "x = 1\n") == ["tan"]
    assert after_appending("networks/packing.py", "x = 1\n")[:2] == ["tan", "tcn"]
    assert after_appending("lexicon/kmeans.py", "x = 1\n") == ["lexicons", "scores"]
    assert after_appending("metrics/transfer.py", "x = 1\n") == ["scores"]
