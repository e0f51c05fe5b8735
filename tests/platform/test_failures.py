import os

import pytest
import torch

from acton import ActonError
from acton_platform.sweep.config import load_sweep
from acton_platform.sweep.driver import run_sweep
from benchmarks.takes import write_bvh
from support import run_acton


@pytest.mark.parametrize(
    ("word", "message"),
    [
        ("seedz=[1]", "sweep table3: seedz: .*Did you mean: 'seeds'"),
        ("train.stepz=1", "variant raw: train.stepz: "),
        ("model.widht=1", "model.widht: no method of this sweep"),
        ("variants.tan.model.temperature=0", "variant tan: model.temperature must be"),
        ("variants.tan.needs.teacher=tan", "tan waits for itself"),
        ("only=[tam]", "there is no variant tam"),
        ("data=nowhere", "nowhere: no such file or folder"),
        ("lexicon.sizes=[99999]", "99999 actons, but there are only"),
        ("cpus=9999", "cpus=9999: no node"),
        ("tracking_uri=http://127.0.0.1:1", "127.0.0.1:1: no MLflow server answers"),
        pytest.param(
            "gpus=1", "no node has a GPU", marks=pytest.mark.skipif(torch.cuda.is_available(), reason="needs no GPU")
        ),
    ],
)
def test_bad_input_is_refused_before_anything_starts(word, message, corpus_folder, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(ActonError, match=message):
        run_sweep(load_sweep("table3", [f"data={corpus_folder}", "size=tiny", word]))
    assert not (tmp_path / "mlflow.db").exists()


def test_a_job_without_a_tracking_server_is_refused(monkeypatch):
    monkeypatch.setenv("RAY_JOB_CONFIG_JSON_ENV_VAR", "{}")
    with pytest.raises(ActonError, match="a job's results would be lost"):
        run_sweep(load_sweep("table3", []))


def test_the_command_prints_one_line_and_fails(tmp_path):
    done = run_acton("inspect", "nowhere", cwd=tmp_path)
    assert (done.returncode, done.stdout, done.stderr) == (1, "", "nowhere: no such file or folder.\n")


def test_a_terminal_without_unicode_does_not_end_a_command(tmp_path):
    write_bvh(tmp_path / "plié.bvh", 30)
    done = run_acton("inspect", "plié.bvh", cwd=tmp_path, env=os.environ | {"PYTHONIOENCODING": "ascii"})
    assert done.returncode == 0 and r"pli\xe9" in done.stdout, done.stderr
