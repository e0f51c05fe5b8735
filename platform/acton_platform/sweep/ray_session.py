"""The Ray cluster that a sweep runs on."""

import logging
import os
import secrets
import signal
from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property

import joblib

from acton_platform.network import LOOPBACK_RAY, without_metadata_probe
from acton_platform.sweep.devices import Card, hide_faulty, local_cards
from acton_platform.sweep.reaper import reaping_new_processes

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
    id: str = ""
    name: str = ""


class RaySession:
    """Inside a Ray job, that job's cluster. Otherwise an embedded Ray on loopback, started only if there is work."""

    def __init__(self) -> None:
        self.in_job = "RAY_JOB_CONFIG_JSON_ENV_VAR" in os.environ
        os.environ.update(TUNE_ENVIRONMENT | ({} if self.in_job else LOOPBACK_RAY))
        self.unusable: set[str] = set()
        """The ids of nodes on whose GPU no kernel runs."""
        self._started = False
        self._exits = ExitStack()

    @cached_property
    def cards(self) -> list[Card]:
        """This machine's."""
        return local_cards()

    def nodes(self) -> list[Node]:
        if not self.in_job:
            # Ray's own counts ignore taskset and Slurm, and take in any GPU, Apple's too.
            return [Node(joblib.cpu_count(), sum(not card.fault for card in self.cards))]
        import ray

        self.start()
        return [
            Node(
                node["Resources"].get("CPU", 0),
                node["Resources"].get("GPU", 0),
                node["NodeID"],
                node["NodeManagerHostname"],
            )
            for node in ray.nodes()
            if node["Alive"]
        ]

    def has_node_with(self, cpus: float, gpus: float) -> bool:
        nodes = (node for node in self.nodes() if not (gpus and node.id in self.unusable))
        return any(node.cpus >= cpus and node.gpus >= gpus for node in nodes)

    def avoid(self, node_id: str, cause: str) -> str:
        """Keeps trials that take a GPU off a node, and gives a line that says so."""
        self.unusable.add(node_id)
        name = next((node.name for node in self.nodes() if node.id == node_id), node_id)
        return f"No GPU trials go to the node {name}: {cause}"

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
            hide_faulty(self.cards)
            [node] = self.nodes()
            with without_metadata_probe(), reaping_new_processes(self._exits):
                ray.init(
                    address="local",
                    num_cpus=int(node.cpus),
                    num_gpus=int(node.gpus),
                    include_dashboard=False,
                    log_to_driver=False,
                    logging_level=logging.CRITICAL,
                )
        # In place of Ray's handler, which aborts. `ray job stop` sends this signal.
        signal.signal(signal.SIGTERM, signal.default_int_handler)

    def close(self) -> None:
        if self._started:
            import ray

            ray.shutdown()
            self._exits.close()
            self._started = False


def off_nodes(ids: Iterable[str]) -> dict[str, str]:
    """A label selector."""
    listed = ",".join(sorted(ids))
    return {"ray.io/node-id": f"!in({listed})"} if listed else {}


def waiting_for(cpus: float, gpus: float) -> str:
    wanted = f"cpus={cpus:g}" + (" and a GPU that works" if gpus else "")
    return f"Waiting for a node with {wanted}. An autoscaler will add one; without one, start a node or stop the job."
