"""A sweep's device, size and precision. They are chosen once, so that the same command goes on with the same work."""

import sys
from dataclasses import dataclass

from acton.errors import ActonError
from acton.hardware import CPU, auto_precision
from acton.settings import require
from acton_platform.sweep.config import Sweep, SweepConfig
from acton_platform.sweep.devices import probe_this_worker
from acton_platform.sweep.ray_session import RaySession, off_nodes, waiting_for
from acton_platform.sweep.stages import digest
from acton_platform.tracking import tags
from acton_platform.tracking.run_store import RunStore


class NoGpu(ActonError):
    pass


@dataclass(frozen=True)
class Hardware:
    gpus: float
    """Per trial that takes one."""
    precision: str
    """What `auto` stands for."""
    tag: str

    @property
    def size(self) -> str:
        return "paper" if self.gpus else "small"

    @property
    def tags(self) -> dict[str, str]:
        """For the parent run, where the next attempt finds them."""
        return {self.tag: f"{'cuda' if self.gpus else 'cpu'} {self.precision}"}


def choose_hardware(session: RaySession, sweep: Sweep, data: str, dry_run: bool) -> Hardware:
    """`data` is the corpus's fingerprint."""
    config = sweep.config
    tag = tags.hardware(digest(sweep.name, data, None if config.gpus is None else bool(config.gpus)))
    if earlier := _earlier(config, tag):
        if not dry_run:
            _check_still_there(session, sweep, earlier)
        return earlier
    # A dry run may be a rehearsal for another machine, so it takes a stated request as it is.
    if dry_run and config.gpus is not None and not session.has_node_with(config.cpus, config.gpus):
        return Hardware(config.gpus, "bfloat16" if config.gpus else auto_precision(CPU), tag)
    if config.gpus is not None:
        try:
            return Hardware(config.gpus, _precision(session, config.cpus, config.gpus), tag)
        except NoGpu as error:
            raise ActonError(f"gpus={config.gpus:g}: {error}. gpus=0 runs on CPUs.") from error
    if session.has_node_with(0, 1) or (not session.in_job and session.cards):
        try:
            return Hardware(1, _precision(session, config.cpus, 1), tag)
        except NoGpu as error:
            _say(f"{sweep.name}: running on CPUs, since {error}.")
    elif session.in_job:
        _say(f"{sweep.name}: running on CPUs, since no node has a GPU. With gpus=1 it would wait for one.")
    return Hardware(0, _precision(session, config.cpus, 0), tag)


def _earlier(config: SweepConfig, tag: str) -> Hardware | None:
    run_store = RunStore.existing(config.tracking_uri, config.experiment)
    if not (run_store and (parents := run_store.search(f"tags.`{tag}` LIKE '%'"))):
        return None
    device, precision = parents[-1].tags[tag].split()
    return Hardware((config.gpus or 1) if device == "cuda" else 0, precision, tag)


def _check_still_there(session: RaySession, sweep: Sweep, earlier: Hardware) -> None:
    """A job's trials wait for their node instead."""
    if not session.in_job:
        try:
            _precision(session, sweep.config.cpus, earlier.gpus)
        except NoGpu as error:
            raise ActonError(f"{sweep.name} ran on a GPU before, but now {error}. gpus=0 runs it on CPUs.") from error
    if sweep.config.gpus is None and not earlier.gpus and session.has_node_with(0, 1):
        _say(f"{sweep.name}: running on CPUs, as it did before. gpus=1 runs it on GPUs.")


def _precision(session: RaySession, cpus: int, gpus: float) -> str:
    """The faster one where such a trial would run."""
    if session.in_job:
        return _precision_on_cluster(session, cpus, gpus)
    [node], usable = session.nodes(), [card.precision for card in session.cards if not card.fault]
    if gpus and not usable:
        raise NoGpu(f"the GPU can't be used: {session.cards[0].fault}" if session.cards else "no node has a GPU")
    require(cpus <= node.cpus, f"cpus={cpus}: no node has more than {node.cpus:g}.")
    if not gpus:
        return auto_precision(CPU)
    return "float32" if "float32" in usable else "bfloat16"


def _precision_on_cluster(session: RaySession, cpus: int, gpus: float) -> str:
    """The question asks for a trial's resources, so it also makes an autoscaler add a node."""
    import ray

    if not session.has_node_with(cpus, gpus):
        _say(waiting_for(cpus, gpus))
    while True:
        probe = ray.remote(num_cpus=cpus, num_gpus=gpus, label_selector=off_nodes(session.unusable if gpus else ()))
        node, card = ray.get(probe(probe_this_worker).remote(gpus))
        if not card.fault:
            return str(card.precision)
        _say(session.avoid(node, f"the GPU can't be used: {card.fault}."))
        if not session.has_node_with(cpus, gpus):
            raise NoGpu("no node has a GPU that works")


def _say(line: str) -> None:
    print(line, file=sys.stderr)
