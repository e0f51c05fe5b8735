"""What a sweep would do, without doing or recording anything."""

from collections.abc import Sequence

from acton_platform.reporting.tables import Table
from acton_platform.sweep.adaptive import AdaptiveSearch
from acton_platform.sweep.plan import Planner
from acton_platform.sweep.trial import Trial
from acton_platform.tracking import tags
from acton_platform.tracking.outcomes import outcome_of
from acton_platform.tracking.run_store import RunStore


def describe_plan(planner: Planner, trials: Sequence[Trial], gpus: float) -> str:
    config, later = planner.sweep.config, ""
    run_store = RunStore.existing(config.tracking_uri, config.experiment)
    if config.search and config.search.sampler == "optuna":
        parents = run_store.find({tags.SWEEP: planner.sweep_key(trials)}) if run_store else []
        search = AdaptiveSearch(planner, config.search, parents[0] if parents else None)
        trials, later = [*trials, *search.trials], f" Optuna will draw {search.remaining} more samples."
    rows, trained, to_run = [], set(), 0
    for trial in trials:
        outcome = outcome_of(run_store, trial.key, trial.stopping_key) if run_store else None
        if outcome and outcome.settled:
            rows.append([trial.name, outcome.note or "done", "", ""])
            continue
        has_encoder = trial.train.key in trained or (
            run_store and run_store.find({tags.done("train"): trial.train.key})
        )
        steps = [] if has_encoder or not trial.learns else [f"train {trial.recipe.train.steps} steps"]
        steps += [*(["score"] if trial.scores else []), *(task.name for task in trial.tasks)]
        work = ", ".join(steps) or "store its encoder"
        start = "resume" if outcome and outcome.record else "new"
        rows.append([trial.name, f"{start}: {work}", str(config.cpus), f"{gpus if trial.takes_gpu else 0:g}"])
        trained.add(trial.train.key)
        to_run += 1
    table = Table(planner.title, ["trial", "state", "cpus", "gpus"], rows)
    return f"{table.markdown()}\n{len(trials) - to_run} done, {to_run} to run.{later}"
