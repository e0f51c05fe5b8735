"""Inputs and helpers that several test files share."""

import importlib.util
import os
import pickle
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
import psutil
import pytest
import torch

from acton.corpora.synthetic import SyntheticConfig, generate_corpus
from acton.motion.proportions import core_body
from acton_platform.cluster.local import is_listening
from benchmarks.takes import write_corpus_folder as write_corpus_folder

ROOT = Path(__file__).parents[1]
SHARED = (ROOT / os.environ.get("ACTON_SHARED", "../shared")).resolve()
ACTON = [sys.executable, "-m", "acton_platform"]
ONE_WORKER = {"RAY_OVERRIDE_RESOURCES": '{"CPU": 1}'}
"""Each further worker takes longer to start than a tiny trial does to run."""
DEVICES = ["cpu", pytest.param("cuda", marks=pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU"))]


def small_corpus(**settings):
    return generate_corpus(SyntheticConfig(**{"genres": 2, "choreographies": 2, "performers": 4} | settings))


def write_aistpp_folder(folder):
    """Generated dances under official names: per genre, two advanced ones, and two basic ones by each of 4 dancers."""
    (folder / "keypoints3d").mkdir(parents=True)
    for take in small_corpus(fps=60, choreographies=3, moves_per_take=3):
        genre = ["BR", "PO"][int(take.group[-1]) % 2]
        dancer, choreography = int(take.subject[-1]), int(take.label[-1]) % 3
        if choreography == 0 and dancer % 2:
            continue
        name = f"g{genre}_s{'BM' if choreography else 'FM'}_cAll_d{dancer:02}_m{genre}0_ch{choreography:02}"
        keypoints = take.recording.positions[0].astype(float) * 100
        stored = {"keypoints3d": keypoints, "keypoints3d_optim": keypoints}
        (folder / "keypoints3d" / f"{name}.pkl").write_bytes(pickle.dumps(stored))
    return folder


def run_acton(*words, cwd, **options):
    return subprocess.run([*ACTON, *map(str, words)], cwd=cwd, capture_output=True, text=True, timeout=400, **options)


def import_file(path):
    spec = importlib.util.spec_from_file_location(path.stem, path)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def assert_same_value_and_gradient(fast, naive, inputs, tolerance=1e-4):
    inputs = inputs.requires_grad_()
    fast_loss, naive_loss = fast(inputs), naive(inputs)
    torch.testing.assert_close(fast_loss, naive_loss, rtol=tolerance, atol=tolerance)
    (fast_gradient,), (naive_gradient,) = (torch.autograd.grad(loss, inputs) for loss in (fast_loss, naive_loss))
    assert naive_gradient.norm() > 0
    assert (fast_gradient - naive_gradient).norm() <= 10 * tolerance * naive_gradient.norm()


def limb_degrees(one, other):
    """(frames, 8) between two recordings' limbs: both arms' upper and lower halves, then both legs'."""
    cores = [core_body(each.positions[0].astype(float), each.skeleton) for each in (one, other)]
    a, b = (core[:, [2, 3, 5, 6, 8, 9, 11, 12]] - core[:, [1, 2, 4, 5, 7, 8, 10, 11]] for core in cores)
    return np.degrees(np.arctan2(np.linalg.norm(np.cross(a, b), axis=-1), (a * b).sum(-1)))


def require_program(name):
    """CI installs every program that the tests use, so there a missing one is a failure."""
    if not shutil.which(name):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {name}")
    return shutil.which(name)


def wait_until(condition, what, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"waited {seconds} s for {what}"
        time.sleep(0.2)
    return result


def kill_tree(process):
    with suppress(psutil.NoSuchProcess):
        for member in [*psutil.Process(process.pid).children(recursive=True), process]:
            with suppress(psutil.NoSuchProcess):
                member.kill()
    process.wait()


@contextmanager
def mlflow_ui(folder, port):
    """What `make ui` starts: it finds the database by its folder alone."""
    command = [Path(sys.executable).with_name("mlflow"), "ui", "--workers", "1", "--port", str(port)]
    environment = os.environ | {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"}
    server = subprocess.Popen(
        command, cwd=folder, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    try:
        wait_until(lambda: is_listening(port), "the MLflow server")
        yield f"http://127.0.0.1:{port}"
    finally:
        kill_tree(server)


@contextmanager
def browser_page():
    from playwright.sync_api import sync_playwright

    quiet = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=require_program("chromium"), args=quiet)
        yield browser.new_page(viewport={"width": 1500, "height": 1000})
        browser.close()
