"""Jobs on a real head with a second node, each with a working folder and a cache of its own."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace

import numpy as np
import psutil
import pytest
import requests

from acton import ActonError
from acton.model_folder import LEXICONS, read_lexicons
from acton_platform.cluster.addresses import dashboard_address
from acton_platform.cluster.local import FOLDER, LocalCluster, free_port
from acton_platform.tracking import tags
from acton_platform.tracking.corpora import EXPERIMENT
from acton_platform.tracking.run_store import RunStore
from support import ACTON, ROOT, kill_tree, run_acton, wait_until

# `ray start --address` refuses to join a cluster that is held to loopback; this is what it would run.
SECOND_NODE = """
import sys, time
from ray._private.node import Node
from ray._private.parameter import RayParams
ports = dict(dashboard_agent_listen_port=0, min_worker_port=0, max_worker_port=0)
params = RayParams(gcs_address=sys.argv[1], node_ip_address="127.0.0.1", num_cpus=2, num_gpus=1, **ports)
params.update(temp_dir=sys.argv[2])
print(Node(params, head=False).node_id, flush=True)
time.sleep(900)
"""
HOLD_THE_HEADS_CPU = """
import sys, time, ray
ray.init(sys.argv[1])
print(ray.get(ray.util.placement_group([{"CPU": 1, "node:__internal_head__": 0.01}]).ready()), flush=True)
time.sleep(300)
"""
RAY = [sys.executable, "-m", "ray.scripts.scripts"]
pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    folder, head_cache, node_folder = (tmp_path_factory.mktemp(name) for name in ("submitter", "head", "node"))
    options = ["--cpus", 1, "--gpus", 1, "--dashboard-port", free_port(), "--mlflow-port", free_port()]
    on_head = {"ACTON_CACHE": str(head_cache), "CUDA_VISIBLE_DEVICES": "98"}  # each node's GPU is only declared
    started = run_acton("cluster", "start", *options, cwd=folder, env=os.environ | on_head)
    assert started.returncode == 0, started.stderr
    local = LocalCluster.find(folder / FOLDER)
    environment = os.environ | local.client_environment
    node_temp = TemporaryDirectory(ignore_cleanup_errors=True)  # short, for its sockets
    node = subprocess.Popen(
        [sys.executable, "-c", SECOND_NODE, f"127.0.0.1:{local.gcs_port}", node_temp.name],
        cwd=node_folder,
        env=environment | {"ACTON_CACHE": str(node_folder), "CUDA_VISIBLE_DEVICES": "99", "PRETEND_GPU": "1"},
        stdout=subprocess.PIPE,
        text=True,
    )
    try:
        node_id = node.stdout.readline().strip()
        assert node_id
        yield SimpleNamespace(folder=folder, local=local, environment=environment, node=node, node_id=node_id)
    finally:
        kill_tree(node)
        node_temp.cleanup()
        ours = [process for name in local.leaders for process in local.processes(name)]
        stopped = run_acton("cluster", "stop", cwd=folder)
    assert stopped.returncode == 0 and len(ours) > 4
    assert not [process for process in psutil.wait_procs(ours, 5)[1] if process.status() != psutil.STATUS_ZOMBIE]


def submit(cluster, *words):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    buffered = os.environ | {"PYTHONUNBUFFERED": ""}
    return subprocess.Popen([*ACTON, "submit", *words], cwd=cluster.folder, env=buffered, **pipes)


def test_it_listens_on_loopback_alone_and_wants_its_token(cluster):
    processes = [process for name in ("ray", "mlflow") for process in cluster.local.processes(name)]
    sockets = [one for process in processes for one in process.net_connections() if one.status == "LISTEN"]
    assert {one.laddr.ip.removeprefix("::ffff:") for one in sockets} == {"127.0.0.1"}
    assert requests.get(f"{cluster.local.address}/api/jobs/", timeout=10).status_code == 401
    assert Path(cluster.local.folder, "token").stat().st_mode & 0o077 == 0


def test_a_large_corpus_and_a_users_method_reach_both_nodes(cluster, corpus_folder, documented_method, paced, tmp_path):
    large = shutil.copytree(corpus_folder, tmp_path / "large")
    motion = np.load(next(large.glob("motion/*.npy")))
    with (large / "index.csv").open("a") as index:
        for number in range(5):
            np.save(large / f"long{number}.npy", np.resize(motion, (105_000, *motion.shape[1:])))
            index.write(f"long{number},long{number}.npy,,,,unused\n")
    (tmp_path / "both.yaml").write_text("include: [paced, research/mine]")
    shutil.copy(documented_method.with_name("my_method.py"), tmp_path)
    words = [f"data={large}", "seeds=[0,1,2]", "only=[paced,forecast]", "checkpoint_seconds=60", "experiment=large"]
    words += ["variants.paced.train.steps=40"]
    paced.hold()
    shutil.copytree(corpus_folder, cluster.folder / "other.v2")  # where no node would look
    words += ["variants.forecast.encoder_data=other.v2", "variants.forecast.train.steps=10"]
    (cluster.folder / "other.v2" / "segments.csv").unlink()
    run_store = RunStore.open(cluster.local.tracking_uri, "large")
    submitter = submit(cluster, tmp_path / "both.yaml", *words)
    # Three trials that are held fill all three CPUs.
    wait_until(
        lambda: len({run.tags.get(tags.NODE) for run in run_store.find({})} - {None}) == 2, "trials on both nodes"
    )
    paced.hurry()
    output = submitter.communicate(timeout=200)[0]
    assert submitter.returncode == 0, output

    parent, *runs = run_store.find({})
    assert [run.status for run in runs] == ["FINISHED"] * 6
    for run in runs:
        assert run.download("checkpoint/weights.safetensors", tmp_path / run.id)
        assert list(read_lexicons(run.download("tokenizer", tmp_path / run.id) / LEXICONS)) == [10]
    tables = parent.download("tables.md", tmp_path).read_text()
    assert parent.tags[tags.COMMAND].startswith("acton submit ") and "variants.forecast.train.steps=10" in parent.name
    assert (
        "Trained on other.v2: forecast." in tables and tables == (cluster.folder / "results/both/tables.md").read_text()
    )

    [stored] = RunStore.open(cluster.local.tracking_uri, EXPERIMENT).find({tags.CORPUS: parent.tags[tags.DATA]})
    assert max(item.file_size for item in stored.run_store.client.list_artifacts(stored.id, "corpus")) > 100 << 20
    log = Path(cluster.local.folder, "mlflow.log").read_text()
    assert sorted(re.findall(rf'"(PUT|GET) \S+{stored.id}/\S+/positions\.f32', log)) == ["GET", "GET", "PUT"]


def test_the_heads_own_port_names_its_dashboard(cluster):
    assert dashboard_address(cluster.local.gcs_address, cluster.environment) == cluster.local.address


def test_plain_job_submit_places_trials_on_gpus_that_work_and_have_room(cluster, corpus_folder):
    def submit_plainly(*words, **settings):
        settings["env_vars"] = {"PYTHONPATH": f"platform{os.pathsep}tests/platform"}
        command = [*RAY, "job", "submit", "--address", cluster.local.address, "--working-dir", ROOT]
        command += ["--runtime-env-json", json.dumps(settings), "--", "python", "-m"]
        command += ["acton_platform", "sweep", "table3", f"data={corpus_folder}", "size=tiny", *words]
        return subprocess.run(command, env=cluster.environment, capture_output=True, text=True, timeout=300)

    words = [f"tracking_uri={cluster.local.tracking_uri}", "experiment=gpus", "lexicon.sizes=[10]", "gpus=0.6"]
    words += ["only=[tan,faulty,raw]", "variants.faulty.method=faulty_method:Faulty"]
    refused = submit_plainly(*words)
    assert refused.returncode == 1 and "gpus=0.6: no node has a GPU that works" in refused.stdout
    assert refused.stdout.partition("gpus=0.6: no node")[0].count("No GPU trials go to the node") == 2

    # Two such trials don't fit on one card, so one of them tries the head's.
    done = submit_plainly(*words, worker_process_setup_hook="pretend_gpu.install")
    assert done.returncode == 0 and done.stdout.count("No GPU trials go to the node") == 1, done.stdout
    assert "faulty seed 0: trying again on a whole card (OutOfMemoryError" in done.stdout
    runs = {run.tags[tags.VARIANT]: run for run in RunStore.open(cluster.local.tracking_uri, "gpus").find({})[1:]}
    for learner in (runs["tan"], runs["faulty"]):
        assert [learner.tags[tag] for tag in (tags.NODE, tags.GPUS, tags.DEVICE)] == [cluster.node_id, "99", "cuda"]
    assert (runs["raw"].tags[tags.GPUS], runs["raw"].tags[tags.DEVICE], runs["raw"].status) == ("", "cpu", "FINISHED")


def test_an_experiment_with_local_artifacts_is_refused(cluster, tmp_path):
    client = RunStore.open(cluster.local.tracking_uri, "large").client
    client.create_experiment("local", str(tmp_path))
    with pytest.raises(ActonError, match="keeps its artifacts in a local folder"):
        RunStore.open(cluster.local.tracking_uri, "local").check_reachable_from_nodes()


def test_job_stop_the_loss_of_a_node_and_a_restart_of_the_server_lose_nothing(cluster, paced):
    local, run_store = cluster.local, RunStore.open(cluster.local.tracking_uri, "paced")

    submitter = submit(cluster, paced.file, "experiment=paced")
    paced.wait_for_checkpoints(run_store)
    assert any("its id is" in line for line in submitter.stdout)  # the log comes while the job runs
    job = run_store.find({})[0].tags[tags.SUBMISSION]
    subprocess.run([*RAY, "job", "stop", "--address", local.address, job], env=cluster.environment, check=True)
    assert "Run the same command" in submitter.communicate(timeout=60)[0] and submitter.returncode == 1
    assert [run.status for run in run_store.find({})] == ["KILLED", "KILLED"]

    holder = subprocess.Popen(
        [sys.executable, "-c", HOLD_THE_HEADS_CPU, f"127.0.0.1:{local.gcs_port}"],
        env=cluster.environment,
        stdout=subprocess.PIPE,
    )
    holder.stdout.readline()
    submitter = submit(cluster, paced.file, "experiment=paced")
    paced.wait_for_checkpoints(run_store)
    assert run_store.find({})[1].tags[tags.NODE] == cluster.node_id
    holder.kill()
    kill_tree(cluster.node)
    paced.wait_for_checkpoints(run_store)
    assert run_store.find({})[1].tags[tags.NODE] != cluster.node_id

    for process in local.processes("mlflow"):
        process.kill()
    local.start_mlflow()
    paced.hurry()
    output = submitter.communicate(timeout=200)[0]
    assert submitter.returncode == 0, output
    paced.assert_ended_as_if_undisturbed(run_store)
