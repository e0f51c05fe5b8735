"""A sweep from start to end: check, plan, run what is missing, and publish the tables."""

import signal
import sys
from contextlib import closing
from pathlib import Path

from mlflow.exceptions import MlflowException
from requests import RequestException

from acton.errors import ActonError, error_context
from acton_platform.progress import ProgressDisplay
from acton_platform.reporting.results_folder import check_results
from acton_platform.sweep.adaptive import AdaptiveSearch
from acton_platform.sweep.config import Sweep
from acton_platform.sweep.dry_run import describe_plan
from acton_platform.sweep.hangup import hangup_blocked, hangup_interrupts
from acton_platform.sweep.hardware_choice import choose_hardware
from acton_platform.sweep.parent_run import about_data, about_source, parent_run
from acton_platform.sweep.plan import Planner
from acton_platform.sweep.publishing import publish
from acton_platform.sweep.ray_session import RaySession
from acton_platform.sweep.schedule import Schedule
from acton_platform.sweep.sources import code_version
from acton_platform.sweep.stages import digest
from acton_platform.sweep.time_left import SweepProgress
from acton_platform.sweep.trial import Trial
from acton_platform.tracking import tags
from acton_platform.tracking.connection import explained, require_server
from acton_platform.tracking.corpora import keep_on_this_node, open_data, store_corpus
from acton_platform.tracking.run_store import RunRecord, RunStore

INTERRUPTED = 130


def run_sweep(sweep: Sweep, dry_run: bool = False) -> int:
    """The exit status."""
    try:
        with hangup_interrupts(), closing(RaySession()) as session:
            return run_in(session, sweep, dry_run)
    except KeyboardInterrupt:
        print("Interrupted. Run the same command to go on from the last checkpoints.", file=sys.stderr)
        return INTERRUPTED
    except (MlflowException, RequestException) as error:
        raise explained(error, sweep.config.experiment) from error


def run_in(session: RaySession, sweep: Sweep, dry_run: bool = False) -> int:
    """The exit status. Several sweeps may use one session in turn."""
    config = sweep.config
    if session.in_job:
        require_server(config.tracking_uri)
    out = _results_folder(sweep, session.in_job)
    if out:
        check_results(out)
    corpus = open_data(config.data, config.tracking_uri)
    hardware = choose_hardware(session, sweep, corpus.fingerprint, dry_run)
    planner, gpus = Planner(sweep, corpus, config.size or hardware.size, hardware.precision), hardware.gpus
    trials = planner.trials()
    if dry_run:
        print(describe_plan(planner, trials, gpus))
        return 0

    if out:
        with error_context(out):
            out.mkdir(parents=True, exist_ok=True)
    run_store = RunStore.open(config.tracking_uri, config.experiment)
    if session.in_job:
        run_store.check_reachable_from_nodes()
    parent, schedule = parent_run(run_store, planner, trials), None
    is_open = parent.status == "RUNNING"
    try:
        parent.log(hardware.tags)
        adaptive = config.search and config.search.sampler == "optuna"
        search = AdaptiveSearch(planner, config.search, parent) if config.search and adaptive else None
        schedule = Schedule(run_store, trials, search)
        later = schedule.undrawn * len(config.seeds)
        total, to_run = len(schedule.trials) + later, len(schedule.waiting) + later
        print(f"{sweep.name}: {total} trials at size {planner.size}, {to_run} to run", file=sys.stderr)
        if to_run or parent.status != "FINISHED":  # otherwise its status and duration stay as they are
            is_open = True
            parent.reopen()
        if to_run:
            print(f"{sweep.name}: its id is {parent.short_id}", file=sys.stderr)
            _run_trials(schedule, session, planner, parent, gpus)
        complete = publish(planner, {trial: schedule.outcome(trial) for trial in schedule.trials}, parent, out)
    except BaseException as error:
        if not is_open:
            raise
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # a second Ctrl-C must not leave runs open
        status = "KILLED" if isinstance(error, KeyboardInterrupt) else "FAILED"
        # Twice: `ray job stop` may not wait for Ray to close, and until it has, a worker may still open a run.
        _end_open_runs(schedule, parent, status)
        session.close()
        _end_open_runs(schedule, parent, status)
        raise
    if is_open:
        parent.end("FINISHED" if complete else "FAILED")
    return 0 if complete else 1


def _results_folder(sweep: Sweep, in_job: bool) -> Path | None:
    """A job's working folder is temporary, so by default its tables go to MLflow alone."""
    out = sweep.results_folder
    if not in_job:
        return out
    if sweep.config.out and out.resolve().is_relative_to(Path.cwd().resolve()):
        raise ActonError(f"out={out} is in the job's temporary folder; give an absolute path, or leave it out.")
    return out if sweep.config.out else None


def _run_trials(schedule: Schedule, session: RaySession, planner: Planner, parent: RunRecord, gpus: float) -> None:
    from acton_platform.sweep.tuning import run_on_tune
    from acton_platform.sweep.worker import Assignment

    config = planner.sweep.config
    for fingerprint, corpus in planner.corpora.items():
        keep_on_this_node(corpus, fingerprint)
        if session.in_job:
            store_corpus(corpus, fingerprint, parent.run_store)
    version = code_version()

    def assign(trial: Trial) -> Assignment:
        data, split = planner.scored_on(trial)
        own_tags = {tags.PARENT: parent.id, tags.TRIAL: trial.key, tags.VARIANT: trial.variant}
        own_tags |= {tags.CODE: trial.code, tags.CODE_VERSION: version, tags.ENCODER_DATA: trial.data.encoder_corpus}
        own_tags |= {tags.SPLIT: digest(split.names()), tags.SPLIT_NAME: split.description}
        return Assignment(
            trial,
            parent.run_store,
            about_data(planner, data) | about_source(planner) | own_tags,
            planner.sweep.method_folders,
            config.checkpoint_seconds,
            config.cpus,
            gpus if trial.takes_gpu else 0,
            config.search if trial.stopping_key else None,
        )

    with hangup_blocked():
        session.start()
    with ProgressDisplay(planner.sweep.name) as display:
        progress = SweepProgress(schedule, display, bool(gpus), len(config.seeds))
        run_on_tune(session, schedule, assign, progress, config.search)


def _end_open_runs(schedule: Schedule | None, parent: RunRecord, status: str) -> None:
    for trial in schedule.claimed if schedule else ():
        for record in parent.run_store.find({tags.TRIAL: trial.key}):
            if record.status == "RUNNING":
                record.end(status)
    parent.end(status)
