"""Where Tune may put a trial, and where it goes after its GPU has let it down."""

import time
from collections.abc import Callable
from typing import Any

from ray import tune
from ray.tune.experiment import Trial as TuneTrial

from acton_platform.sweep.ray_session import RaySession, off_nodes, waiting_for

LOOK_SECONDS = 5.0


def resources(cpus: int, gpus: float, unusable: list[str]) -> tune.PlacementGroupFactory:
    selector = [off_nodes(unusable)] if gpus and unusable else None
    return tune.PlacementGroupFactory([{"CPU": cpus, "GPU": gpus}], bundle_label_selector=selector)


class Placement(tune.Callback):
    def __init__(self, session: RaySession, say: Callable[[str], None]) -> None:
        self.session, self.say = session, say
        self.crowded: set[str] = set()
        """The ids of trials that ran out of memory, and from then on get a whole card."""
        self.causes: dict[str, str] = {}
        self.awaited: set[tuple[int, float]] = set()
        self._look_at = 0.0

    def __getstate__(self) -> dict[str, Any]:
        return {}  # Tune snapshots its callbacks, but a sweep resumes from MLflow

    def on_trial_result(
        self, iteration: int, trials: list[TuneTrial], trial: TuneTrial, result: dict[str, Any], **info: Any
    ) -> None:
        if "setback" in result:
            self.causes[trial.trial_id] = result["cause"]
        match result.get("setback"):
            case "unusable" if self.session.in_job and result["node"] not in self.session.unusable:
                self.say(self.session.avoid(result["node"], result["cause"]))
            case "crowded":
                self.crowded.add(trial.trial_id)

    def on_trial_recover(self, iteration: int, trials: list[TuneTrial], trial: TuneTrial, **info: Any) -> None:
        assignment = trial.config["assignment"]
        gpus = 1 if assignment.gpus and trial.trial_id in self.crowded else assignment.gpus
        trial.update_resources(resources(assignment.cpus, gpus, sorted(self.session.unusable)))
        card = " on a whole card" if gpus > assignment.gpus else ""
        cause = self.causes.pop(trial.trial_id, "it lost its process, or the MLflow server.")
        self.say(f"{assignment.trial.name}: trying again{card} ({cause.rstrip('.')})")

    def on_step_end(self, iteration: int, trials: list[TuneTrial], **info: Any) -> None:
        """Tune waits in silence for a node that is not there. An autoscaler sees the request."""
        if not self.session.in_job or time.monotonic() < self._look_at:
            return
        self._look_at = time.monotonic() + LOOK_SECONDS
        pending = (trial.config["assignment"] for trial in trials if trial.status == TuneTrial.PENDING)
        requests = {(assignment.cpus, assignment.gpus) for assignment in pending}
        awaited = {request for request in requests if not self.session.has_node_with(*request)}
        for request in awaited - self.awaited:
            self.say(waiting_for(*request))
        self.awaited = awaited
