"""`make test-hosts`: the installation that docs/clusters.md describes, on five hosts that share only a network."""

import json
import os
import re
import secrets
import shutil
import socket
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace

import boto3
import pytest
from mlflow.server.auth.client import AuthServiceClient

from acton import load_corpus
from acton_platform.network import NO_TELEMETRY
from acton_platform.sweep.stages import digest
from acton_platform.tracking import tags
from acton_platform.tracking.corpora import EXPERIMENT, store_corpus
from acton_platform.tracking.run_store import RunStore
from acton_platform.tracking.scores import read_scores
from hosts import Network
from support import require_program, small_corpus, wait_until

SERVER, STORE = "http://mlflow:5000", "http://mlflow:8333"
PASSWORDS = {user: secrets.token_hex(12) for user in ("admin", "first", "second", "nodes")}
KEYS = {"AWS_ACCESS_KEY_ID": "acton", "AWS_SECRET_ACCESS_KEY": secrets.token_hex(12), "AWS_DEFAULT_REGION": "us-east-1"}
EVERYWHERE = NO_TELEMETRY | {
    "AWS_EC2_METADATA_DISABLED": "true",
    "RAY_AUTH_MODE": "token",
    "RAY_AUTH_TOKEN": secrets.token_hex(32),
}
AUTHENTICATION = """[mlflow]
default_permission = READ
database_uri = postgresql+psycopg2://mlflow@127.0.0.1/users
admin_username = admin
auth_cache_ttl_seconds = 600
"""
NOT_ROOT = ["unshare", "--map-user=1", "--map-group=1"]  # PostgreSQL insists
PARTITION_SECONDS = 60


def as_user(user):
    return {"MLFLOW_TRACKING_USERNAME": user, "MLFLOW_TRACKING_PASSWORD": PASSWORDS[user]}


def listens(host, port):
    with suppress(OSError), socket.create_connection((host.address, port), 1):
        return True


@pytest.fixture(scope="module")
def network():
    for program in ("ip", "nsenter", "strace", "initdb", "weed"):
        require_program(program)
    folder = Path(tempfile.mkdtemp(prefix="hosts", dir="/tmp"))  # short, for Ray's sockets
    network = Network(folder, ["mlflow", "head", "worker1", "worker2", "laptop"], EVERYWHERE)
    with pytest.MonkeyPatch.context() as patch:
        # This process looks on from the switch, and knows the hosts by the same names.
        look_up = socket.getaddrinfo
        patch.setattr(socket, "getaddrinfo", lambda name, *a, **k: look_up(network.addresses.get(name, name), *a, **k))
        for name, value in (EVERYWHERE | KEYS | as_user("admin") | {"no_proxy": "*"}).items():
            patch.setenv(name, value)
        yield network
    network.close()
    if not os.environ.get("ACTON_KEEP_HOSTS"):
        shutil.rmtree(folder)


@pytest.fixture(scope="module")
def server(network):
    """The first user has made both experiments. The others may write to the sweeps' one, and delete nothing."""
    host = network.boot("mlflow")
    identity = {"name": "acton", "actions": ["Admin", "Read", "Write", "List"]}
    identity["credentials"] = [{"accessKey": KEYS["AWS_ACCESS_KEY_ID"], "secretKey": KEYS["AWS_SECRET_ACCESS_KEY"]}]
    (host.disk / "s3.json").write_text(json.dumps({"identities": [identity]}))
    (host.disk / "objects").mkdir()
    store = ["weed", "server", "-s3", "-s3.config=s3.json", "-dir=objects", f"-ip={host.address}", "-volume.max=40"]
    host.start("s3", *store, "-master.volumeSizeLimitMB=64", "-master.telemetry=false", "-volume.minFreeSpace=100MiB")

    host.run(*NOT_ROOT, "initdb", "--username=mlflow", "--no-sync", "database")
    postgres = host.start("postgres", *NOT_ROOT, "postgres", "-D", "database", "-k", "", "-h", "127.0.0.1")
    host.wait_for("postgres", postgres, "ready to accept connections")
    for database in ("runs", "users"):
        host.run("createdb", "--host=127.0.0.1", "--username=mlflow", database)
    (host.disk / "auth.ini").write_text(AUTHENTICATION)
    settings = KEYS | {
        "MLFLOW_S3_ENDPOINT_URL": STORE,
        "MLFLOW_AUTH_CONFIG_PATH": "auth.ini",
        "MLFLOW_AUTH_ADMIN_PASSWORD": PASSWORDS["admin"],
        "MLFLOW_FLASK_SERVER_SECRET_KEY": secrets.token_hex(16),
        "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false",
    }
    command = "mlflow server --app-name basic-auth --backend-store-uri postgresql+psycopg2://mlflow@127.0.0.1/runs"
    command += " --artifacts-destination s3://mlflow --host 0.0.0.0 --allowed-hosts mlflow:5000 --workers 1"
    host.wait_for("mlflow", host.start("mlflow", *command.split(), **settings), "Uvicorn running")
    wait_until(lambda: listens(host, 8333), "the S3 store")
    s3 = boto3.client("s3", endpoint_url=STORE)
    s3.create_bucket(Bucket="mlflow")

    users = AuthServiceClient(SERVER)
    for user in ("first", "second", "nodes"):
        users.create_user(user, PASSWORDS[user])
    with pytest.MonkeyPatch.context() as patch:
        for name, value in as_user("first").items():
            patch.setenv(name, value)
        run_store, corpus = RunStore.open(SERVER, "acton"), small_corpus(genres=1)
        store_corpus(corpus, corpus.fingerprint, run_store)
        for user in ("second", "nodes"):
            users.grant_user_permission(user, "experiment", run_store.experiment_id, "EDIT")
    return SimpleNamespace(host=host, run_store=run_store, s3=s3)


def start_ray(host, *options):
    # Without this file, a head asks the clouds' metadata addresses where it runs.
    (host.disk / "ray_bootstrap_config.yaml").write_text("{}\n")
    command = ["ray", "start", "--block", "--num-gpus=0", "--object-store-memory=100000000", *options]
    host.wait_for("ray", host.start("ray", *command, PYTHONUNBUFFERED="1", **as_user("nodes")), "Ray runtime started")
    return host


@pytest.fixture(scope="module")
def head(network):
    return start_ray(network.boot("head"), "--head", "--dashboard-host=0.0.0.0", "--num-cpus=0")


@pytest.fixture(scope="module")
def laptop(network, corpus_folder):
    host = network.boot("laptop")
    shutil.copytree(corpus_folder, host.disk / "takes")
    return host


def test_a_host_has_no_route_out_and_sees_no_other_disk(server, laptop):
    assert "default" not in laptop.run("ip", "route", "show", "table", "all")
    assert not {"mlflow", "objects", "database"} & set(laptop.run("ls").split())


def test_auto_on_the_head_and_its_port_from_elsewhere_both_name_the_dashboard(head, laptop):
    code = "import os, sys; from acton_platform.cluster.addresses import dashboard_address as of\n"
    code += "print(*(of(address, os.environ) for address in sys.argv[1:]))"
    dashboard = f"http://{head.address}:8265"
    assert head.run("python", "-c", code, "auto").split() == [dashboard]
    assert laptop.run("python", "-c", code, "head:6379", "head:8265").split() == [dashboard, "http://head:8265"]


def test_a_client_reads_and_writes_s3_artifacts_itself(server, monkeypatch, tmp_path):
    monkeypatch.setenv("MLFLOW_S3_ENDPOINT_URL", STORE)
    server.run_store.client.create_experiment("direct", "s3://mlflow/direct")
    run_store = RunStore.open(SERVER, "direct")
    run_store.check_reachable_from_nodes()
    (tmp_path / "file").write_text("kept")
    record = run_store.create("run", {}, {})
    record.upload(tmp_path, "folder")
    assert record.download("folder/file", tmp_path / "back").read_text() == "kept"


def test_a_second_users_sweep_outlasts_the_loss_of_a_worker_and_a_partition_from_mlflow(
    network, server, head, laptop, paced, scores_of_seed
):
    for file in (paced.file, paced.file.with_name("paced_method.py")):
        shutil.copy(file, laptop.disk)
    words = ["paced.yaml", "data=takes", "seeds=[0,1]", f"variants.paced.model.brake={laptop.home}/brake"]
    settings = as_user("second") | {"RAY_ADDRESS": "head:6379", "MLFLOW_TRACKING_URI": SERVER}
    submitter = laptop.start("submit", "python", "-m", "acton_platform", "submit", *words, **settings)

    laptop.wait_for("submit", submitter, "Waiting for a node with cpus=1")
    survivor, lost = network.boot("worker1"), network.boot("worker2")
    for worker in (survivor, lost):
        (worker.disk / "brake").write_text("hold")
        start_ray(worker, "--address=head:6379", "--num-cpus=1")

    def trials():
        assert submitter.poll() is None, laptop.log("submit")
        return server.run_store.find({tags.VARIANT: "paced"})

    wait_until(lambda: sum(len(run.history("loss")) >= 3 for run in trials()) == 2, "both workers to train", 300)
    nodes = {run.id: run.tags[tags.NODE] for run in trials()}
    assert len(set(nodes.values())) == 2
    lost.unplug()
    lost.power_off()
    server.host.unplug()
    (survivor.disk / "brake").unlink()  # so that it has steps to log while the server is away
    time.sleep(PARTITION_SECONDS)
    server.host.plug_in()
    assert submitter.wait(400) == 0, laptop.log("submit")

    runs = server.run_store.find({tags.VARIANT: "paced"})
    [moved] = [run for run in runs if run.tags[tags.NODE] != nodes[run.id]]
    assert [run.status for run in runs] == ["FINISHED"] * 2 and int(moved.tags[tags.RESUMED_FROM]) > 0
    for run in runs:
        assert read_scores(run) == scores_of_seed(int(run.run.data.params["seed"]))
        steps = [point.step for point in server.run_store.client.get_metric_history(run.id, "loss")]
        assert sorted(set(steps)) == list(range(10, 401, 10))
    [parent] = server.run_store.find({tags.SWEEP_NAME: "paced"})
    assert parent.status == "FINISHED" and re.search(r"\| paced", (laptop.disk / "results/paced/tables.md").read_text())

    # The second user may not write to the first one's experiment of corpora, and the nodes may delete nothing.
    assert not RunStore.open(SERVER, EXPERIMENT).find({tags.CORPUS: parent.tags[tags.DATA]})
    assert server.run_store.find({tags.CORPUS: parent.tags[tags.DATA]})
    sizes = {item["Key"]: item["Size"] for item in server.s3.list_objects_v2(Bucket="mlflow")["Contents"]}
    assert {size for key, size in sizes.items() if "/resume/" in key} == {0}
    assert len([size for key, size in sizes.items() if size and key.endswith("checkpoint/weights.safetensors")]) == 2
    for host in (head, survivor, lost):
        assert list(host.disk.rglob(f"{parent.tags[tags.DATA]}/positions.f32"))


def test_a_sweep_that_ran_on_gpus_waits_for_them_to_come_back(server, head, laptop, corpus_folder):
    """No host has a GPU, so the earlier attempt is only its record."""
    request = digest("table2", load_corpus(corpus_folder).fingerprint, None)
    server.run_store.create("earlier", {tags.hardware(request): "cuda bfloat16"}, {})
    words = ["table2", "data=takes", f"tracking_uri={SERVER}", "--address", "http://head:8265"]
    submitter = laptop.start("again", "python", "-m", "acton_platform", "submit", *words, **as_user("second"))
    laptop.wait_for("again", submitter, "Waiting for a node with cpus=1 and a GPU")
    assert "2 trials at size paper" in laptop.log("again") and not server.run_store.find({tags.VARIANT: "tan"})
    [parent] = server.run_store.find({tags.SWEEP_NAME: "table2"})
    laptop.run("ray", "job", "stop", "--address", "http://head:8265", parent.tags[tags.SUBMISSION])
    assert submitter.wait(120) == 1


def test_a_user_who_may_only_read_is_told_what_to_ask_for(server, head, laptop):
    RunStore.open(SERVER, "private")
    (laptop.disk / "raw.yaml").write_text("variants: {raw: {method: raw}}")
    words = ["raw.yaml", "data=takes", "size=tiny", "experiment=private", f"tracking_uri={SERVER}"]
    command = ["python", "-m", "acton_platform", "submit", *words, "--address", "http://head:8265"]
    assert laptop.start("refused", *command, **as_user("second")).wait(120) == 1
    assert laptop.log("refused").startswith("MLflow does not let this user write to the experiment private; ask")


def test_nothing_tried_a_metadata_address_or_any_other_stranger(network, server, head, laptop):
    assert not network.strangers()
    laptop.start("probe", "getent", "hosts", "stranger.test").wait()
    assert network.strangers() == {"stranger.test"}  # so one would have been seen
