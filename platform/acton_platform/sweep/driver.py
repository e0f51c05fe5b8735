"""A sweep from start to end: check, plan, run what is missing, and publish the tables."""

import signal
import sys
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from acton.corpora.loading import load_corpus
from acton.corpora.packed import pack
from acton.errors import blaming
from acton.files import cache_folder
from acton_platform.progress import ProgressDisplay
from acton_platform.results.publishing import publish
from acton_platform.sweep.config import Sweep
from acton_platform.sweep.plan import Planner, Trial
from acton_platform.sweep.ray_session import RaySession
from acton_platform.sweep.schedule import Schedule, unfinished
from acton_platform.sweep.sources import code_version
from acton_platform.sweep.stages import digest
from acton_platform.tracking import tags
from acton_platform.tracking.ledger import Ledger, Record

INTERRUPTED = 130


def run_sweep(sweep: Sweep) -> int:
    """The exit status."""
    config, session = sweep.config, RaySession()
    method_folders = [str(sweep.path.parent), "."]
    sys.path += [str(Path(folder).resolve()) for folder in method_folders]
    gpus = session.gpus_per_trial(config.cpus, config.gpus)
    planner = Planner(sweep, load_corpus(config.data), config.size or ("paper" if gpus else "small"))
    trials = planner.trials()
    out = Path(config.out or Path("results", sweep.name))
    with blaming(out):
        out.mkdir(parents=True, exist_ok=True)

    ledger = Ledger.open(config.tracking_uri, config.experiment)
    parent = _parent_run(ledger, planner, trials)
    schedule = Schedule(ledger, unfinished(ledger, trials))
    print(f"{sweep.name}: {len(trials)} trials at size {planner.size}, {len(schedule.waiting)} to run", file=sys.stderr)
    try:
        if schedule.waiting:
            _run(schedule, session, planner, parent, gpus, method_folders)
        complete = publish(planner, trials, parent, out)
    except BaseException as error:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        interrupted = isinstance(error, KeyboardInterrupt)
        _end_open_runs(schedule, parent, "KILLED" if interrupted else "FAILED")
        if not interrupted:
            raise
        print("Interrupted. Run the same command to go on from the last checkpoints.", file=sys.stderr)
        return INTERRUPTED
    finally:
        session.stop()
    parent.end("FINISHED" if complete else "FAILED")
    return 0 if complete else 1


def _run(
    schedule: Schedule, session: RaySession, planner: Planner, parent: Record, gpus: float, method_folders: list[str]
) -> None:
    from acton_platform.sweep.tuning import run_on_tune
    from acton_platform.sweep.worker import Assignment

    config, packed = planner.sweep.config, cache_folder("corpora") / planner.data
    if not packed.exists():
        pack(planner.corpus, packed)
    shared_tags = _provenance(planner) | {tags.PARENT: parent.id}

    def assign(trial: Trial) -> Assignment:
        split = planner.split(trial.validation_turn)
        own_tags = {tags.TRIAL: trial.key, tags.VARIANT: trial.variant}
        own_tags |= {tags.SPLIT: digest(split.names()), tags.SPLIT_NAME: split.description}
        return Assignment(
            trial,
            parent.ledger,
            shared_tags | own_tags,
            packed,
            method_folders,
            config.checkpoint_seconds,
            config.cpus,
            gpus if trial.learns else 0,
        )

    session.start()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # after Ray has set its own
    with ProgressDisplay(planner.sweep.name) as display:
        run_on_tune(schedule, assign, display)


def _provenance(planner: Planner) -> dict[str, str]:
    return {tags.DATA: planner.data, tags.DATA_NAME: planner.corpus.name, tags.CODE_VERSION: code_version()}


def _parent_run(ledger: Ledger, planner: Planner, trials: Sequence[Trial]) -> Record:
    """The same trials under the same name go on in the same parent."""
    sweep = planner.sweep
    key = digest(sweep.name, [(trial.variant, trial.key) for trial in trials])
    for earlier in ledger.find({tags.SWEEP: key})[:1]:
        earlier.reopen()
        return earlier
    settings = {name: asdict(sweep.config)[name] for name in ("seeds", "split")} | {"size": planner.size}
    name = f"{sweep.name} on {planner.corpus.name} ({planner.size})"
    return ledger.create(name, _provenance(planner) | {tags.SWEEP: key, "acton.sweep_name": sweep.name}, settings)


def _end_open_runs(schedule: Schedule, parent: Record, status: str) -> None:
    for trial in schedule.claimed:
        for record in parent.ledger.find({tags.TRIAL: trial.key}):
            if record.status == "RUNNING":
                record.end(status)
    parent.end(status)
