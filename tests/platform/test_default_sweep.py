"""One real default sweep at the tiny size, from an installed wheel, watched by strace, and what it leaves behind."""

import ipaddress
import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import venv
from contextlib import chdir
from itertools import pairwise
from pathlib import Path
from types import SimpleNamespace

import mlflow
import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import acton
from acton_platform.cli.app import app
from acton_platform.cli.models import load_model
from acton_platform.cluster.local import free_port
from acton_platform.network import NO_TELEMETRY
from acton_platform.sweep.config import load_sweep
from acton_platform.tracking import tags
from acton_platform.tracking.run_store import RunStore
from benchmarks.takes import write_bvh
from support import ONE_WORKER, ROOT, browser_page, mlflow_ui, require_program

# With no network but loopback, a broken guard shows in the trace and still sends nothing.
OWN_NETWORK = ["unshare", "--map-root-user", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
STRACE = [
    "strace",
    "-f",
    "-qq",
    "--seccomp-bpf",
    "-e",
    "trace=connect,bind,sendto,sendmsg,sendmmsg",
    "-s0",
    "-o",
    "trace",
]
VARIANTS = len(load_sweep("default", []).config.variants) - 1  # at this size tan_one_pass is tan, and they share a run


@pytest.fixture(scope="module", autouse=True)
def no_checkout_on_the_path():
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("PYTHONPATH", raising=False)
        yield


def can_watch(folder):
    return shutil.which("unshare") and subprocess.run([*OWN_NETWORK, *STRACE, "true"], cwd=folder).returncode == 0


def require_watching(watched):
    if not watched:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs strace, ip, and a network namespace")


def users_environment():
    """As a user's shell has it: MLflow turns its own telemetry off under CI and pytest."""
    return {k: v for k, v in os.environ.items() if k not in NO_TELEMETRY and not re.match("CI$|PYTEST|GITHUB_", k)}


def traced_calls(folder):
    return re.findall(r'(\w+)\(\d+, .*?sin6?_port=htons\((\d+)\).*?"([^"]+)"', (folder / "trace").read_text())


def beyond_loopback(calls):
    return {
        (call, address, port)
        for call, port, address in calls
        if port == "53" or not ipaddress.ip_address(address.removeprefix("::ffff:")).is_loopback
    }


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The programs of a new environment that has the wheel. It borrows our libraries, but can't see the checkout."""
    folder, pip = tmp_path_factory.mktemp("installed"), [sys.executable, "-m", "pip", "--quiet"]
    offline = ["--no-deps", "--no-index", "--disable-pip-version-check"]
    subprocess.run([*pip, "wheel", *offline, "--no-build-isolation", "--wheel-dir", folder, ROOT], check=True)
    venv.create(folder, symlinks=True)
    python = folder / "bin" / "python"
    subprocess.run([*pip, "--python", python, "install", *offline, *folder.glob("*.whl")], check=True)
    next(folder.glob("lib/*/site-packages")).joinpath("libraries.pth").write_text(sysconfig.get_path("purelib"))
    homes = "import acton, acton_platform; print(acton.__file__, acton_platform.__file__, sep='\\n')"
    for home in subprocess.check_output([python, "-c", homes], cwd=folder, text=True).splitlines():
        assert Path(home).is_relative_to(folder)
    return folder / "bin"


@pytest.fixture(scope="module")
def sweep(tmp_path_factory, corpus_folder, installed):
    folder = tmp_path_factory.mktemp("default")
    watched, plain = can_watch(folder), users_environment()
    words = ["sweep", "default", "size=tiny", "gpus=0", f"data={corpus_folder}"]
    command = [*(OWN_NETWORK + STRACE if watched else []), installed / "acton", *words]
    done = subprocess.run(command, cwd=folder, env=plain | ONE_WORKER, capture_output=True, text=True, timeout=400)
    assert done.returncode == 0, done.stderr
    run_store = RunStore.open(f"sqlite:///{folder}/mlflow.db", "acton")
    parent, *children = run_store.find({})
    runs = {record.tags[tags.VARIANT]: record for record in children}
    return SimpleNamespace(folder=folder, words=words, done=done, parent=parent, runs=runs, watched=watched)


def test_it_neither_calls_nor_listens_beyond_loopback(sweep):
    require_watching(sweep.watched)
    calls = traced_calls(sweep.folder)
    assert {"bind", "connect"} <= {call for call, _, _ in calls}
    assert not beyond_loopback(calls)


def test_video_works_from_the_wheel_and_stays_on_loopback(installed, clips, pose_model, tmp_path):
    require_watching(can_watch(tmp_path))
    plain = users_environment() | {"ACTON_CACHE": str(tmp_path / "cache")}
    video = clips / "two_squats.mp4"
    for words in (["fetch", "pose-model", "--from", pose_model], ["report", video, "--out", "report.html"]):
        command = [*OWN_NETWORK, *STRACE, installed / "acton", *words]
        done = subprocess.run(command, cwd=tmp_path, env=plain, capture_output=True, text=True, timeout=400)
        assert done.returncode == 0, done.stderr
        assert not beyond_loopback(traced_calls(tmp_path))
    assert re.match(r"report.html: \d+ segments", done.stdout)
    assert all(line.startswith(f"{video}: ") for line in done.stderr.splitlines())  # nothing of LiteRT's or FFmpeg's


def test_the_terminal_has_tables_and_a_link_and_nothing_of_rays(sweep):
    assert (sweep.folder / "results/default/tables.md").read_text() in sweep.done.stdout
    assert re.findall(r"## Table (\d)", sweep.done.stdout) == ["1", "2", "3"]
    assert (
        sweep.done.stdout.startswith("\n# default") and f"/#/experiments/1/runs/{sweep.parent.id}?" in sweep.done.stdout
    )
    assert f"its id is {sweep.parent.short_id}" in sweep.done.stderr
    assert all(re.match(r"default: |\w+ seed 0: finished$", line) for line in sweep.done.stderr.splitlines())


def test_every_trial_is_a_whole_child_run(sweep, corpus_folder, tmp_path):
    assert len(sweep.runs) == VARIANTS and sweep.parent.status == "FINISHED"
    assert {(run.status, run.tags[tags.PARENT]) for run in sweep.runs.values()} == {("FINISHED", sweep.parent.id)}
    run = sweep.runs["tan_no_speed"]
    assert run.run.info.run_name == "tan_no_speed seed 0" and run.run.data.params["model.augment.speed"] == "1.0"
    assert run.tags[tags.DATA] and run.tags[tags.CODE_VERSION] and list(run.history("loss")) == [10]
    [used] = run.run.inputs.dataset_inputs
    assert (used.dataset.digest, mlflow.data.get_source(used).uri) == (run.tags[tags.DATA], str(corpus_folder))
    curve = run.history("by_k/nmi")
    assert list(curve) == list(range(10, 141, 10))  # no more actons than there are seconds of training motion
    assert run.run.data.metrics["nmi"] == pytest.approx(sum(curve.values()) / 14)
    assert run.download("checkpoint/weights.safetensors", tmp_path)
    assert len(list(run.download("tokens", tmp_path).iterdir())) == 14
    for name in ("tables.md", "tables.csv", "results.csv", "nmi_against_k.png"):
        assert (
            sweep.parent.download(name, tmp_path).read_bytes() == (sweep.folder / "results/default" / name).read_bytes()
        )
    results = pd.read_csv(tmp_path / "results.csv")
    assert list(results) == ["variant", "seed", "k", "metric", "value"]
    assert results.query("variant == 'tan_no_speed' and metric == 'nmi'")["value"].tolist() == pytest.approx(
        [*curve.values()]
    )


def test_the_shared_tan_is_trained_once(sweep):
    assert sweep.runs["tan_windows"].tags["acton.trained_in"] == sweep.runs["tan"].id
    assert len({run.tags[tags.done("train")] for run in sweep.runs.values()}) == VARIANTS - 1


def test_a_runs_tokenizer_gives_the_tokens_it_was_scored_on(sweep, corpus_folder, tmp_path):
    model = sweep.runs["tan"].download("tokenizer", tmp_path)
    words = ["tokenize", model, corpus_folder, "--k", 70, "--out", tmp_path / "again.csv"]
    assert CliRunner().invoke(app, list(map(str, words))).exit_code == 0
    scored, again = (
        pd.read_csv(path).set_index(["name", "start"]).sort_index()[["end", "acton"]]
        for path in (sweep.runs["tan"].download("tokens/k070.csv", tmp_path), tmp_path / "again.csv")
    )
    pd.testing.assert_frame_equal(scored, again)


def test_a_trials_model_loads_and_registers_without_a_pickle(sweep, corpus_folder, tmp_path, monkeypatch):
    monkeypatch.chdir(sweep.folder)
    monkeypatch.setenv("MLFLOW_TRACKING_URI", sweep.parent.run_store.uri)
    run, corpus = sweep.runs["tan_windows"], acton.load_corpus(corpus_folder)
    tokenizer, recording = acton.Tokenizer.load(run.download("tokenizer", tmp_path)), corpus.takes[0].recording
    [output] = run.refreshed().run.outputs.model_outputs
    folder = Path.from_uri(mlflow.get_logged_model(output.model_id).artifact_location)
    assert {path.suffix for path in folder.rglob("*.*")} == {".json", ".safetensors", ".txt", ".yaml"}
    assert re.findall(r"^acton.*", (folder / "requirements.txt").read_text(), re.M)[0].startswith("acton @ file:")

    shown = re.search(r'load_model\("(.*)"\)', run.tags[tags.DESCRIPTION])[1]
    mlflow.register_model(shown, "dances")
    for uri in (shown, "models:/dances/1"):
        model = mlflow.pyfunc.load_model(uri)
        pd.testing.assert_frame_equal(model.predict(recording), tokenizer.tokenize(recording))
    array = np.asarray(recording.positions[0])
    hints = {"k": 20, "fps": recording.fps, "layout": "coco17"}
    pd.testing.assert_frame_equal(model.predict(array, hints), tokenizer.tokenize(array, **hints))
    with pytest.raises(acton.ActonError, match=r"acton\.load reads a file"):
        model.predict({"take": str(corpus_folder)})

    assert f"    acton tokenize {run.short_id} my_take.bvh --out tokens.csv\n" in run.tags[tags.DESCRIPTION]
    for name in (run.short_id, "tan_windows seed 0", "models:/dances/1", f"models:/{output.model_id}", folder.as_uri()):
        assert load_model(name, None, "cpu").recipe == tokenizer.recipe


def test_the_wheel_fits_tokenizes_and_reports_on_a_bvh_file(installed, tmp_path):
    write_bvh(tmp_path / "take.bvh", 1200)
    commands = [
        "fit take.bvh lexicon.sizes=[8] --out model",
        "tokenize model take.bvh --out tokens.csv",
        "report model take.bvh --out report.html",
    ]
    for command in commands:
        subprocess.run([installed / "acton", *command.split()], cwd=tmp_path, check=True)
    assert pd.read_csv(tmp_path / "tokens.csv")["end"].max() == 1200
    assert "<script" in (tmp_path / "report.html").read_text()


def assert_cells_stand_apart(page, heading):
    """MLflow's Overview gives cells no padding, so the gaps are measured between the visible characters."""
    cells = page.locator("tr", has_text=heading).last.locator("td")
    cells.first.wait_for()
    edges = cells.evaluate_all("""cells => cells.map(cell => {
        const range = new Range();
        range.setStart(cell.firstChild, 0);
        range.setEnd(cell.firstChild, cell.firstChild.data.trimEnd().length);
        return range.getBoundingClientRect().toJSON();
    })""")
    assert len(edges) > 4 and all(after["left"] - before["right"] > 8 for before, after in pairwise(edges))


@pytest.fixture(scope="module")
def reusing(sweep):
    """A second sweep, all of whose trials the first one made."""
    with chdir(sweep.folder):
        done = CliRunner().invoke(app, ["sweep", "table2", *sweep.words[2:]])
    return SimpleNamespace(done=done, parent=sweep.parent.run_store.find({tags.SWEEP_NAME: "table2"})[0])


def test_the_browser_leads_from_the_readme_and_the_printed_link_to_runs_and_models(sweep, reusing, corpus_folder):
    require_program("chromium")
    with mlflow_ui(sweep.folder, free_port()) as address, browser_page() as page:

        def follow(text):
            page.goto("about:blank")
            page.goto(address + re.search(r"http://127\.0\.0\.1:5000(\S*)", text)[1])

        follow((ROOT / "README.md").read_text())
        for text in (
            sweep.parent.name,
            "acton sweep default",
            f"{corpus_folder.name} ({sweep.parent.tags[tags.DATA]})",
        ):
            page.get_by_text(text).first.wait_for()
        follow(reusing.done.stdout)
        page.get_by_text("Show more").click()
        with page.expect_popup() as opened:
            page.get_by_role("link", name="tan_all_frames seed 0").click()
        opened.value.get_by_text(f"acton tokenize {sweep.runs['tan_all_frames'].short_id}").wait_for()
        opened.value.get_by_role("link", name="tokenizer").first.click()
        opened.value.get_by_role("button", name="Register model").wait_for()

        ids = json.dumps([sweep.runs[name].id for name in ("tan", "tan_all_frames")])
        page.goto(f'{address}/#/compare-runs?runs={ids}&experiments=["1"]&workflowType=machine_learning')
        for text in (
            "tan_all_frames seed 0",
            "other_clips",
            f"{sweep.runs['tan'].run.data.metrics['nmi']:.3f}".rstrip("0"),
        ):
            page.get_by_text(text).first.wait_for(state="attached")
        page.goto(f"{address}/#/experiments/1/runs/{sweep.parent.id}/artifacts/tables.md?workflowType=machine_learning")
        page.get_by_text("Without rotation").first.wait_for()
        page.goto(f"{address}/#/experiments/1/runs/{sweep.parent.id}?workflowType=machine_learning")
        page.reload()  # so that no table of the last page is measured
        assert_cells_stand_apart(page, "Without rotation")


def test_another_table_reuses_the_runs(sweep, reusing):
    assert "2 trials at size tiny, 0 to run" in reusing.done.stderr
    table = re.search(r"## Table 2.*?\n\n.*?\n\n", reusing.done.stdout, re.S)[0]
    assert table in sweep.done.stdout
    listed = json.loads((sweep.folder / "results/table2/trials.json").read_text())
    assert {one["name"]: one["link"] for one in listed}["tan seed 0"] == sweep.runs["tan"].link


def test_running_again_keeps_the_notes_the_duration_and_the_folder(sweep, reusing, monkeypatch):
    monkeypatch.chdir(sweep.folder)
    tables = sweep.parent.tags[tags.DESCRIPTION]
    sweep.parent.log({tags.DESCRIPTION: f"{tables}\n\nRotation matters most."})
    assert CliRunner().invoke(app, sweep.words).stdout == sweep.done.stdout
    again = sweep.parent.refreshed()
    assert again.tags[tags.DESCRIPTION] == f"Rotation matters most.\n\n{tables}"
    assert (again.status, again.run.info.end_time) == ("FINISHED", sweep.parent.run.info.end_time)
    assert "tan_no_speed" in CliRunner().invoke(app, ["compare"]).stdout  # it is the latest again
