"""The Ray cluster that a sweep runs on."""

import logging
import os
import secrets
import signal
from dataclasses import dataclass

import torch

from acton.errors import ActonError
from acton_platform.network import LOOPBACK_RAY, without_metadata_probe

SUBMISSION_VARIABLE = "ACTON_SUBMISSION"
TUNE_ENVIRONMENT = {
    "TUNE_DISABLE_AUTO_CALLBACK_LOGGERS": "1",  # MLflow is the record
    "TUNE_DISABLE_SIGINT_HANDLER": "1",  # it would turn Ctrl-C into a normal return
    "TUNE_GLOBAL_CHECKPOINT_S": "1000000",  # sweeps resume from MLflow, not from Tune's snapshots
    "TUNE_DISABLE_STRICT_METRIC_CHECKING": "1",  # most reports carry progress alone
    "RAY_CHDIR_TO_TRIAL_DIR": "0",
    "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",
    "RAY_ACCEL_ENV_VAR_OVERRIDE_ON_ZERO": "0",
}


@dataclass(frozen=True)
class Node:
    cpus: float
    gpus: float


class RaySession:
    """Inside a Ray job, that job's cluster. Otherwise an embedded Ray on loopback, started only if there is work."""

    def __init__(self) -> None:
        self.in_job = "RAY_JOB_CONFIG_JSON_ENV_VAR" in os.environ
        os.environ.update(TUNE_ENVIRONMENT | ({} if self.in_job else LOOPBACK_RAY))
        self._started = False

    def nodes(self) -> list[Node]:
        if not (self.in_job or self._started):
            cpus = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
            return [Node(cpus or 1, torch.cuda.device_count())]
        import ray

        self.start()
        resources = [node["Resources"] for node in ray.nodes() if node["Alive"]]
        return [Node(node.get("CPU", 0), node.get("GPU", 0)) for node in resources]

    def gpus_per_trial(self, cpus: int, gpus: float | None) -> float:
        """Tune would wait for ever for what no node has."""
        nodes = self.nodes()
        gpus = float(any(node.gpus for node in nodes)) if gpus is None else gpus
        if gpus and not any(node.gpus for node in nodes):
            raise ActonError(f"gpus={gpus:g}: no node has a GPU; leave it out to run on CPUs.")
        if cpus > (most := max(node.cpus for node in nodes if node.gpus >= gpus)):
            raise ActonError(f"cpus={cpus}: no node{' with a GPU' if gpus else ''} has more than {most:g}.")
        return gpus

    def start(self) -> None:
        import ray

        if self._started:
            return
        self._started = True
        if self.in_job:
            ray.init(log_to_driver=False, logging_level=logging.CRITICAL)
        else:
            # A token for this run alone keeps the machine's other users out, and leaves nothing in ~/.ray.
            os.environ.update(RAY_AUTH_MODE="token", RAY_AUTH_TOKEN=secrets.token_hex(32))
            with without_metadata_probe():
                ray.init(address="local", include_dashboard=False, log_to_driver=False, logging_level=logging.CRITICAL)
        # In place of Ray's handler, which aborts. `ray job stop` sends this signal.
        signal.signal(signal.SIGTERM, signal.default_int_handler)

    def close(self) -> None:
        if self._started:
            import ray

            ray.shutdown()
            self._started = False
