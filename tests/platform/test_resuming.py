"""Nothing lost and nothing done twice, on the embedded Ray."""

import os
import pty
import shlex
import signal
import subprocess
from pathlib import Path
from urllib.parse import urlsplit

import psutil
import pytest
from typer.testing import CliRunner

from acton_platform.cli.app import app
from acton_platform.sweep.config import load_sweep
from acton_platform.sweep.driver import run_sweep
from acton_platform.tracking import tags
from acton_platform.tracking.run_store import RunStore
from support import ACTON, kill_tree, run_acton, wait_until


@pytest.fixture
def start(tmp_path, one_worker):
    started = []

    def start(*words, terminal=None):
        command = [*ACTON, "sweep", *map(str, words)]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        pipes |= {"stdout": terminal} if terminal else {}
        started.append(subprocess.Popen(command, cwd=tmp_path, start_new_session=True, **pipes))
        return started[-1]

    yield start
    for process in started:
        if process.poll() is None:
            kill_tree(process)


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_ctrl_c_a_closed_terminal_a_truncated_checkpoint_and_killing_the_driver_or_a_worker_lose_nothing(
    paced, start, tmp_path
):
    run_store = RunStore.open(f"sqlite:///{tmp_path}/mlflow.db", "acton")
    driver = start(paced.file)
    paced.wait_for_checkpoints(run_store)
    os.killpg(driver.pid, signal.SIGINT)
    output = driver.communicate(timeout=60)[0]
    assert driver.returncode == 130 and output.endswith("Run the same command to go on from the last checkpoints.\n")
    assert "Traceback" not in output and [run.status for run in run_store.find({})] == ["KILLED", "KILLED"]

    window, terminal = pty.openpty()
    driver = start(paced.file, terminal=terminal)
    os.close(terminal)
    paced.wait_for_checkpoints(run_store)
    os.close(window)
    os.killpg(driver.pid, signal.SIGHUP)  # as the window's shell does
    assert driver.wait(60) == 130 and [run.status for run in run_store.find({})] == ["KILLED", "KILLED"]

    artifacts = Path(urlsplit(run_store.find({})[1].run.info.artifact_uri).path)
    newest = max(artifacts.glob("resume/*"), key=lambda path: path.stat().st_mtime)
    os.truncate(newest, newest.stat().st_size // 2)
    driver = start(paced.file)
    worker = psutil.Process(paced.wait_for_checkpoints(run_store))
    assert int(run_store.find({})[1].tags["acton.resumed_from_step"]) > 0
    helpers = psutil.Process(driver.pid).children(recursive=True)
    driver.kill()
    wait_until(lambda: all(map(has_ended, [worker, *helpers])), "Ray's processes to follow their driver", 20)

    driver = start(paced.file)
    os.kill(paced.wait_for_checkpoints(run_store), signal.SIGKILL)
    paced.hurry()
    output = driver.communicate(timeout=120)[0]
    assert driver.returncode == 0, output
    paced.assert_ended_as_if_undisturbed(run_store)
    assert not list(artifacts.glob("resume/*"))


def test_two_sweeps_at_once_share_their_work_and_later_ones_add_only_what_is_new(
    start, corpus_folder, tmp_path, monkeypatch, capsys
):
    words = [f"data={corpus_folder}", "size=tiny", "gpus=0", "lexicon.sizes=[10]"]
    for driver in [start("table2", *words), start("table3", "only=[tan,raw]", *words)]:
        output = driver.communicate(timeout=200)[0]
        assert driver.returncode == 0, output
    run_store = RunStore.open(f"sqlite:///{tmp_path}/mlflow.db", "acton")
    before = {run.id: run for run in run_store.find({})}
    assert [run.status for run in before.values()] == ["FINISHED"] * (2 + 3)

    first_tables = (tmp_path / "results/table2/tables.md").read_text()
    words += ["only=[tan,tan_all_frames]", "seeds=[0,1]", "variants.tan_all_frames.lexicon.sizes=[12]"]
    monkeypatch.chdir(tmp_path)
    assert run_sweep(load_sweep("table2", words), dry_run=True) == 0
    plan = " ".join(capsys.readouterr().out.split())
    assert "tan seed 0 | done" in plan and "tan seed 1 | new: train 10 steps, score | 1 | 0" in plan
    assert "tan_all_frames seed 0 | new: score" in plan and plan.endswith("1 done, 3 to run.")
    assert len(run_store.find({})) == len(before)

    assert run_acton("sweep", "table2", *words, cwd=tmp_path).returncode == 0
    second = next(run for run in run_store.find({tags.SWEEP_NAME: "table2"}) if run.id not in before)
    override = "variants.tan_all_frames.lexicon.sizes=[12]"
    assert second.name.endswith(override) and second.run.data.params["overrides"].endswith(override)
    assert shlex.split(second.tags[tags.COMMAND]) == ["acton", "sweep", "table2", *words]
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
