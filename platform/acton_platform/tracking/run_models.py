"""A saved model's folder, given as itself or as the MLflow run that holds it."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from acton.errors import ActonError


@contextmanager
def saved_folder(model: str, artifacts: Sequence[str], tracking_uri: str | None) -> Iterator[Path]:
    """`model` itself, or a passing copy of the first of `artifacts` that its run has."""
    folder = Path(model).expanduser()
    run = re.fullmatch(rf"(?:runs:/+)?([0-9a-f]{{32}})(?:/(?:{'|'.join(artifacts)}))?/?", model)
    if folder.exists() or not (run or model.startswith("runs:")):
        yield folder
        return
    if not run:
        raise ActonError(f"{model}: expected runs:/ID, with the run's whole id of 32 characters.")
    with TemporaryDirectory() as scratch:
        yield _download(run[1], artifacts, tracking_uri, Path(scratch))


def _download(run_id: str, artifacts: Sequence[str], tracking_uri: str | None, folder: Path) -> Path:
    # Only here, since MLflow takes seconds to import.
    from acton_platform.tracking import connection
    from acton_platform.tracking.run_store import RunRecord, RunStore

    uri = connection.resolve_uri(tracking_uri)
    with connection.existing_store(uri) as client:
        run = client.get_run(run_id)
        for artifact in artifacts:
            if downloaded := RunRecord(RunStore(uri, run.info.experiment_id), run).download(artifact, folder):
                return downloaded
        raise ActonError(f"run {run_id} has no {artifacts[0]} artifact; choose a finished trial, not its sweep.")
