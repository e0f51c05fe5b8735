"""The function that Ray Tune runs for each trial."""

import traceback
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import ray
import torch
from mlflow.exceptions import MlflowException
from ray import tune
from requests import RequestException

from acton.errors import ActonError, first_line
from acton.files import write_text
from acton.hardware import auto_precision_as
from acton.process import tune_process
from acton.sources import code_fingerprint
from acton_platform.startup import collect_as_usual
from acton_platform.sweep.config import look_for_methods_in
from acton_platform.sweep.devices import gpu_setback, trial_device
from acton_platform.sweep.search_space import SearchConfig
from acton_platform.sweep.trial import Trial
from acton_platform.sweep.trial_run import TrialRun
from acton_platform.tracking import tags
from acton_platform.tracking.corpora import corpus_on_this_node
from acton_platform.tracking.run_store import RunRecord, RunStore


@dataclass(frozen=True)
class Assignment:
    """All that a worker is told."""

    trial: Trial
    run_store: RunStore
    tags: dict[str, str]
    method_folders: list[str]
    checkpoint_seconds: float
    cpus: int
    gpus: float
    search: SearchConfig | None
    """If it may stop this trial early."""


def work(config: dict[str, Any]) -> None:
    """A trial's own failure is recorded and not raised. What is raised, Tune retries in a new process."""
    assignment: Assignment = config["assignment"]
    look_for_methods_in(assignment.method_folders)
    record = _own_run(assignment)
    collect_as_usual()
    tune_process()
    with TemporaryDirectory(prefix="acton-") as scratch:
        try:
            with auto_precision_as(assignment.trial.precision):
                _run(assignment, record, Path(scratch))
        except MlflowException, RequestException:
            raise
        except Exception as error:
            cause = (
                first_line(error) if isinstance(error, ActonError) else f"{type(error).__name__}: {first_line(error)}"
            )
            write_text(Path(scratch, "failure", "error.txt"), traceback.format_exc())
            record.upload(Path(scratch, "failure"))
            record.log({tags.ERROR: cause[:1000]})
            if setback := gpu_setback(error):
                tune.report({"setback": setback, "node": ray.get_runtime_context().get_node_id(), "cause": cause})
                raise RuntimeError(cause) from None
            record.end("FAILED")
        else:
            record.end("FINISHED")
    torch.cuda.empty_cache()  # for the card's other trials, while this process waits for its next


def _own_run(assignment: Assignment) -> RunRecord:
    trial, run_store = assignment.trial, assignment.run_store
    if not (earlier := run_store.find({tags.TRIAL: trial.key})):
        return run_store.create(trial.name, assignment.tags, trial.settings)
    record = earlier[0]
    record.reopen()
    if not record.run.data.params:
        record.log_settings(trial.settings)
    if tags.STOPPED_BY in record.tags:
        run_store.client.delete_tag(record.id, tags.STOPPED_BY)
    if tags.ERROR in record.tags:
        run_store.client.delete_tag(record.id, tags.ERROR)
        record.remove("error.txt")
    return record


def _run(assignment: Assignment, record: RunRecord, scratch: Path) -> None:
    trial = assignment.trial
    placement = {tags.NODE: ray.get_runtime_context().get_node_id(), tags.GPUS: ",".join(map(str, ray.get_gpu_ids()))}
    record.log(placement | {tags.DEVICE: "cuda" if assignment.gpus else "cpu"})
    device = trial_device(assignment.gpus)
    if any(code_fingerprint(*stage.modules) != stage.code for stage in trial.stages):
        raise ActonError("the worker's code is not the code that the sweep was planned with; run the sweep again.")
    torch.set_num_threads(assignment.cpus)
    trial_data = trial.data.trial_data(lambda fingerprint: corpus_on_this_node(fingerprint, assignment.run_store.uri))
    TrialRun(
        trial, record, trial_data, device, scratch, assignment.checkpoint_seconds, assignment.search, tune.report
    ).run()
