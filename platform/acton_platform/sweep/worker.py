"""The function that Ray Tune runs for each trial."""

import os
import sys
import traceback
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import ray
import torch
from ray import tune

from acton.corpora.packed import unpack
from acton.errors import ActonError, first_line
from acton.files import write_text
from acton_platform.sweep.plan import Trial
from acton_platform.sweep.sources import code_fingerprint
from acton_platform.sweep.trial_run import TrialRun
from acton_platform.tracking import tags
from acton_platform.tracking.ledger import Ledger, Record

_corpus_at = lru_cache(1)(unpack)


@dataclass(frozen=True)
class Assignment:
    """All that a worker is told."""

    trial: Trial
    ledger: Ledger
    tags: dict[str, str]
    packed_corpus: Path
    method_folders: list[str]
    checkpoint_seconds: float
    cpus: int
    gpus: float


def work(config: dict[str, Any]) -> None:
    """A trial's own failure is recorded and not raised, so that Tune retries only the loss of a process or a node."""
    assignment: Assignment = config["assignment"]
    sys.path += [folder for folder in map(os.path.abspath, assignment.method_folders) if folder not in sys.path]
    record = _own_run(assignment)
    with TemporaryDirectory(prefix="acton-") as scratch:
        try:
            _run(assignment, record, Path(scratch))
        except Exception as error:
            cause = (
                first_line(error) if isinstance(error, ActonError) else f"{type(error).__name__}: {first_line(error)}"
            )
            write_text(Path(scratch, "failure", "error.txt"), traceback.format_exc())
            record.upload(Path(scratch, "failure"))
            record.log({tags.ERROR: cause[:1000]})
            record.end("FAILED")
        else:
            record.end("FINISHED")


def _own_run(assignment: Assignment) -> Record:
    trial, ledger = assignment.trial, assignment.ledger
    if not (earlier := ledger.find({tags.TRIAL: trial.key})):
        return ledger.create(trial.name, assignment.tags, trial.settings)
    record = earlier[0]
    record.reopen()
    if tags.ERROR in record.tags:
        ledger.client.delete_tag(record.id, tags.ERROR)
        record.remove("error.txt")
    return record


def _run(assignment: Assignment, record: Record, scratch: Path) -> None:
    trial = assignment.trial
    # Ray hides no GPU from a trial that asked for none, so being able to see one is no licence to use it.
    device = torch.device("cuda" if ray.get_gpu_ids() else "cpu")
    record.log({tags.DEVICE: device.type})
    if device.type == "cuda" and not torch.cuda.is_available():
        raise ActonError("Ray gave this trial a GPU, but torch can't use one on that node; gpus=0 runs on CPUs.")
    if any(code_fingerprint(*stage.modules) != stage.code for stage in (trial.train, trial.lexicons, trial.scores)):
        raise ActonError("the worker's code is not the code that the sweep was planned with; run the sweep again.")
    torch.set_num_threads(assignment.cpus)
    corpus = _corpus_at(assignment.packed_corpus)
    TrialRun(trial, record, corpus, device, scratch, assignment.checkpoint_seconds, _report_progress).run()


def _report_progress(share: float) -> None:
    tune.report({"progress": share})
