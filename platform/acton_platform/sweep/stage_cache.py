"""Running a stage only if no run holds its result."""

import shutil
from collections.abc import Callable
from pathlib import Path

from acton.errors import ActonError
from acton_platform.sweep.stages import Stage
from acton_platform.tracking import tags
from acton_platform.tracking.run_store import RunRecord, RunStore


def fetch_stage[Result](
    run_store: RunStore, stage: Stage, artifacts: list[str], folder: Path, read: Callable[[Path], Result]
) -> tuple[Result, RunRecord] | None:
    """From the first run whose copy can be read. `artifacts` are downloaded into `folder`, which `read` is given."""
    for holder in run_store.find({tags.done(stage.kind): stage.key}):
        try:
            if all(holder.download(artifact, folder) for artifact in artifacts):
                return read(folder), holder
        except ActonError:
            pass  # a damaged copy is as good as none
        shutil.rmtree(folder)
    return None


def store_stage(record: RunRecord, stage: Stage, folder: Path) -> None:
    """The tag comes last, so a run that was cut off in an upload never claims the stage."""
    record.upload(folder)
    record.log({tags.done(stage.kind): stage.key})
