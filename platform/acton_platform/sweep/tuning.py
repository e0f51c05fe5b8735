"""Running a schedule's trials on Ray Tune."""

import io
import logging
import os
import time
from collections.abc import Callable
from contextlib import redirect_stdout
from tempfile import TemporaryDirectory
from typing import Any

from ray import tune

from acton_platform.sweep.descriptions import describe_trial
from acton_platform.sweep.placement import Placement, resources
from acton_platform.sweep.ray_session import RaySession
from acton_platform.sweep.schedule import Schedule
from acton_platform.sweep.search_space import SearchConfig
from acton_platform.sweep.time_left import SweepProgress
from acton_platform.sweep.trial import Trial
from acton_platform.sweep.worker import Assignment, work
from acton_platform.tracking import tags

RETRIES = 3
"""Of a trial whose process, node or GPU was lost. It goes on from its last checkpoint."""
RECHECK_SECONDS = 1.0


def run_on_tune(
    session: RaySession,
    schedule: Schedule,
    assign: Callable[[Trial], Assignment],
    progress: SweepProgress,
    search: SearchConfig | None,
) -> None:
    # A sample that waits for a worker was drawn without the scores that came meanwhile.
    os.environ["TUNE_MAX_PENDING_TRIALS_PG"] = "1" if schedule.undrawn else "4"
    logging.getLogger("ray.tune").setLevel(logging.CRITICAL)
    # Tune prints a banner even at verbose=0.
    with TemporaryDirectory(prefix="acton-tune-") as storage, redirect_stdout(io.StringIO()):
        tune.Tuner(
            tune.with_resources(work, _resources),
            tune_config=tune.TuneConfig(
                search_alg=_Dispatcher(schedule, assign, progress, session.unusable),
                scheduler=_early_stopping(search),
                num_samples=-1,
                reuse_actors=True,  # importing torch and MLflow takes longer than a small trial
                trial_dirname_creator=lambda trial: str(trial.trial_id),
            ),
            run_config=tune.RunConfig(
                storage_path=storage,
                verbose=0,
                failure_config=tune.FailureConfig(max_failures=RETRIES),
                callbacks=[Placement(session, progress.display.say)],
            ),
        ).fit()


def _early_stopping(search: SearchConfig | None) -> tune.schedulers.ASHAScheduler | None:
    if not (search and search.asha):
        return None
    reduction = search.asha.reduction
    return tune.schedulers.ASHAScheduler("budget", "score", search.mode, reduction**search.asha.rungs, 1, reduction)


def _resources(config: dict[str, Any]) -> tune.PlacementGroupFactory:
    return resources(config["assignment"].cpus, config["assignment"].gpus, config["unusable"])


class _Dispatcher(tune.search.Searcher):
    """Hands Tune each trial as it becomes free to start, and follows it to its end."""

    def __init__(
        self, schedule: Schedule, assign: Callable[[Trial], Assignment], progress: SweepProgress, unusable: set[str]
    ) -> None:
        super().__init__()
        self.schedule, self.assign, self.progress, self.unusable = schedule, assign, progress, unusable
        self.running: dict[str, Trial] = {}
        self._recheck_at = 0.0

    def __getstate__(self) -> dict[str, Any]:
        return {}  # Tune snapshots its searcher, but a sweep resumes from MLflow

    def suggest(self, trial_id: str) -> Any:
        if time.monotonic() < self._recheck_at:
            return None
        if trial := self.schedule.claim_next():
            self.running[trial_id] = trial
            return {"assignment": self.assign(trial), "unusable": sorted(self.unusable)}
        self._recheck_at = time.monotonic() + RECHECK_SECONDS
        return None if self.schedule.waiting or self.schedule.undrawn else self.FINISHED

    def on_trial_result(self, trial_id: str, result: dict[str, Any]) -> None:
        if "progress" in result:
            self.progress.advance(self.running[trial_id], result["stage"], result["progress"])

    def on_trial_complete(self, trial_id: str, result: dict[str, Any] | None = None, error: bool = False) -> None:
        trial = self.running.pop(trial_id)
        if (record := self.schedule.outcome(trial).record) and record.status == "RUNNING":
            if trial.stopping_key and not error:
                record.log({tags.STOPPED_BY: trial.stopping_key})
                record.end("KILLED")
            else:
                lost = f"it lost its process, or the MLflow server, {RETRIES + 1} times."
                record.log({tags.ERROR: record.tags.get(tags.ERROR, lost)})
                record.end("FAILED")
        outcome = self.schedule.outcome(trial)
        describe_trial(trial, outcome)
        self.schedule.release(trial)
        self._recheck_at = 0.0
        said = (outcome.note or "finished") if outcome.settled else f"FAILED: {outcome.note}"
        self.progress.end(trial, outcome.state == "finished", said)
