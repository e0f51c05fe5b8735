"""`ray job submit` with everything that a sweep needs on nodes that share no disk with this one."""

import json
import os
import shutil
import subprocess
import sys
import uuid
from dataclasses import asdict, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from mlflow.exceptions import MlflowException
from omegaconf import OmegaConf
from requests import RequestException

import acton
import acton_platform
from acton.errors import ActonError
from acton.files import write_text
from acton.sources import source_files
from acton_platform.cluster.addresses import dashboard_address
from acton_platform.cluster.local import LocalCluster
from acton_platform.network import NO_TELEMETRY
from acton_platform.reporting.results_folder import check_results, replace_results
from acton_platform.sweep.config import Sweep
from acton_platform.sweep.invocation import INVOCATION_VARIABLE, Invocation
from acton_platform.sweep.plan import Planner
from acton_platform.sweep.ray_session import SUBMISSION_VARIABLE
from acton_platform.sweep.sources import CODE_VERSION_VARIABLE, code_version
from acton_platform.tracking import tags
from acton_platform.tracking.connection import explained, require_server
from acton_platform.tracking.corpora import STORED, open_data, store_corpus
from acton_platform.tracking.run_store import RunStore


def submit_sweep(sweep: Sweep, address: str | None, wait: bool) -> int:
    """The exit status. With no cluster named, the one that `acton cluster start` runs in this folder."""
    config, environment = sweep.config, dict(os.environ)
    # Ray would let these overrule the address that it is given.
    named = [environment.pop(name, None) for name in ("RAY_API_SERVER_ADDRESS", "RAY_ADDRESS")]
    address = next(filter(None, [address, *named]), None)
    tracking_uri = config.tracking_uri
    if (local := LocalCluster.find()) and address in (None, "auto", local.address, local.gcs_address):
        environment.pop("RAY_AUTH_TOKEN", None)
        address, tracking_uri = local.address, tracking_uri or local.tracking_uri
        environment |= local.client_environment
    if not address:
        raise ActonError("no cluster: give --address http://HEAD:8265, or start one here with `make cluster`.")
    tracking_uri = require_server(tracking_uri)
    address = dashboard_address(address, environment)
    check_results(sweep.results_folder)

    sweep = replace(sweep, config=replace(config, tracking_uri=tracking_uri))
    planner = Planner(sweep, open_data(config.data, tracking_uri), config.size or "small")
    methods = {trial.recipe.method_class.__module__ for trial in planner.trials()}
    run_store = RunStore.open(tracking_uri, config.experiment)
    run_store.check_reachable_from_nodes()
    try:
        for fingerprint, corpus in planner.corpora.items():
            store_corpus(corpus, fingerprint, run_store)
    except (MlflowException, RequestException) as error:
        raise explained(error, config.experiment) from error

    job = f"acton-{uuid.uuid4().hex[:12]}"
    variables = NO_TELEMETRY | {
        SUBMISSION_VARIABLE: job,
        INVOCATION_VARIABLE: Invocation.of(sweep, "submit").as_json(),
        CODE_VERSION_VARIABLE: code_version(),
        "PYTHONUNBUFFERED": "1",
    }
    stored = {name: f"{STORED}{fingerprint}" for name, fingerprint in planner.fingerprints.items()}
    on_cluster = {"data": stored[config.data], "stored_data": stored, "tracking_uri": tracking_uri, "out": None}
    with TemporaryDirectory(prefix="acton-job-") as folder:
        _copy_code(methods, Path(folder))
        file = f"./{sweep.name}.yaml"
        write_text(Path(folder, file), OmegaConf.to_yaml(asdict(config) | sweep.shared | on_cluster))
        # Unbuffered, or a pipe or a file would get the job's log only at its end.
        command = [sys.executable, "-u", "-m", "ray.scripts.scripts", "job", "submit", "--address", address]
        command += ["--submission-id", job, "--working-dir", folder, *([] if wait else ["--no-wait"])]
        command += ["--runtime-env-json", json.dumps({"env_vars": variables})]
        try:
            status = subprocess.call([*command, "--", "python", "-m", "acton_platform", "sweep", file], env=environment)
        except KeyboardInterrupt:
            raise ActonError(f"The job goes on; `ray job stop --address {address} {job}` ends it.") from None
    return _bring_back_results(run_store, job, sweep.results_folder) if wait else status


def _copy_code(methods: set[str], folder: Path) -> None:
    """The code that is running here, and the user's methods. No data, and nothing else from the working folder."""
    for package in (acton, acton_platform):
        shutil.copytree(package.__path__[0], folder / package.__name__, ignore=shutil.ignore_patterns("__pycache__"))
    for module, path in source_files(*methods).items():
        within = Path(*module.split("."))
        copy = folder / (within / path.name if path.name == "__init__.py" else within.with_suffix(".py"))
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, copy)


def _bring_back_results(run_store: RunStore, job: str, out: Path) -> int:
    """Judged by the record: `ray job submit` exits with 0 for a job that was stopped."""
    if not (parents := run_store.find({tags.SUBMISSION: job})):
        raise ActonError("The job ended before its sweep began: its log above says why.")
    for parent in parents:
        if parent.status in ("FINISHED", "FAILED"):
            with TemporaryDirectory() as folder:
                parent.download("", Path(folder))
                replace_results(Path(folder), out)
            print(f"Tables and plots: {out}")
        if parent.status == "FINISHED":
            return 0
    print("The sweep did not finish. Run the same command to go on from the last checkpoints.", file=sys.stderr)
    return 1
