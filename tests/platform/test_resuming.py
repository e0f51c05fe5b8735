"""Nothing lost and nothing done twice, on the embedded Ray."""

import os
import pty
import signal
import subprocess
from pathlib import Path

import psutil
import pytest

from acton_platform.tracking.connection import database_uri
from acton_platform.tracking.run_store import RunStore
from support import ACTON, kill_tree, wait_until

ON_LINUX = hasattr(os, "sched_getaffinity")


@pytest.fixture
def folder(tmp_path):
    """Its name means something else in an address."""
    (tmp_path / "50%20 why?").mkdir()
    return tmp_path / "50%20 why?"


@pytest.fixture
def start(folder):
    """On one allotted CPU, as under Slurm."""
    started, allotted = [], ["taskset", "--cpu-list", str(min(os.sched_getaffinity(0)))] if ON_LINUX else []

    def start(*words, terminal=None):
        command = [*allotted, *ACTON, "sweep", *map(str, words)]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        pipes |= {"stdout": terminal} if terminal else {}
        started.append(subprocess.Popen(command, cwd=folder, start_new_session=True, **pipes))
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


@pytest.mark.slow
def test_ctrl_c_a_closed_terminal_a_truncated_checkpoint_and_killing_the_driver_or_a_worker_lose_nothing(
    paced, start, folder, tmp_path
):
    run_store = RunStore.open(database_uri(folder / "mlflow.db"), "acton")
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

    artifacts = Path.from_uri(run_store.find({})[1].run.info.artifact_uri)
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
    assert not list(artifacts.glob("resume/*")) and (artifacts / "tokenizer").is_dir()
    assert artifacts.is_relative_to(folder) and list(tmp_path.glob("50*")) == [folder]
    assert (tmp_path / "cpus").read_text() == "1.0" or not ON_LINUX
