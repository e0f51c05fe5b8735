"""Getting the pose model, from servers and files of the tests' own."""

import os
import subprocess
import sys
import threading
import zipfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from typer.testing import CliRunner

import acton
from acton.video import weights
from acton_platform.cli.app import app
from benchmarks.videos import make_video

WHEEL = "mediapipe-0.10.21-cp312-cp312-manylinux_2_28_x86_64.whl"


@pytest.fixture
def index(pose_model, tmp_path, monkeypatch):
    """A package index with a wheel that holds the two models."""
    (project := tmp_path / "served" / "mediapipe").mkdir(parents=True)
    with zipfile.ZipFile(project / WHEEL, "w") as wheel:
        for name in weights.SHA256:
            wheel.write(pose_model / name, f"mediapipe/modules/{name}")
        wheel.writestr(
            "mediapipe-0.10.21.dist-info/METADATA", "Metadata-Version: 2.1\nName: mediapipe\nVersion: 0.10.21"
        )
        wheel.writestr("mediapipe-0.10.21.dist-info/WHEEL", "Wheel-Version: 1.0")
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=project.parent)) as server:
        server.url, server.wheel = f"http://127.0.0.1:{server.server_port}", project / WHEEL
        for name in [name for name in os.environ if name.startswith("PIP_")]:
            monkeypatch.delenv(name)
        own = {"PIP_CONFIG_FILE": os.devnull, "PIP_INDEX_URL": server.url, "PIP_NO_CACHE_DIR": "1"}
        for name, value in (own | {"ACTON_CACHE": str(tmp_path / "cache"), "no_proxy": "127.0.0.1"}).items():
            monkeypatch.setenv(name, value)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def fetch(*words):
    return CliRunner().invoke(app, ["fetch", "pose-model", *map(str, words)])


def test_it_comes_once_from_the_index_that_pip_is_set_to(index):
    assert "BlazePose" in fetch().stdout and weights.has_pose_model()
    index.wheel.unlink()
    assert fetch().exit_code == 0
    assert "pip could not download it" in str(fetch("--again").exception) and weights.has_pose_model()


def test_it_comes_from_an_address_a_wheel_or_a_folder(index, pose_model):
    for source in (f"{index.url}/mediapipe/{WHEEL}", index.wheel, pose_model):
        assert fetch("--from", source).exit_code == 0 and weights.has_pose_model()
        (weights.model_folder() / weights.DETECTOR).write_bytes(b"damaged")
        assert not weights.has_pose_model()


def test_other_weights_are_refused(index, tmp_path):
    (tmp_path / weights.DETECTOR).write_bytes(b"other")
    causes = {
        tmp_path: "SHA-256 differs",
        tmp_path / "served": "it has no pose_detection",
        tmp_path / weights.DETECTOR: "not a whole wheel",
        tmp_path / "absent": "No such file",
        f"{index.url}/absent": "404",
    }
    for source, cause in causes.items():
        error = fetch("--from", source).exception
        assert isinstance(error, acton.ActonError) and str(error).startswith(str(source)) and cause in str(error)
    assert not weights.model_folder().exists()


def test_a_missing_model_gets_the_command(index, tmp_path):
    from acton.video.networks import _model

    _model.cache_clear()  # an earlier test of this process may have loaded it
    with pytest.raises(acton.ActonError, match=r"a\.mp4: .* acton fetch pose-model$"):
        acton.load(make_video(tmp_path / "a.mp4", "-f lavfi -i testsrc2=d=0.2"))


def test_a_missing_extra_gets_the_command(tmp_path):
    (tmp_path / "a.mp4").write_text("video")
    code = "import sys; sys.modules['av'] = None; from acton_platform.cli.app import main; main()"
    done = subprocess.run(
        [sys.executable, "-c", code, "inspect", "a.mp4"], cwd=tmp_path, capture_output=True, text=True
    )
    assert (
        done.stderr
        == "a.mp4: video needs libraries that are not installed; run: pip install ai-edge-litert av flatbuffers\n"
    )
