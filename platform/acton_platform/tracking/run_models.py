"""A saved model's folder, given as itself or as the MLflow run that holds it."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from acton.errors import ActonError
from acton.settings import require
from acton_platform.tracking import tags

if TYPE_CHECKING:
    from acton_platform.tracking.run_store import RunRecord

MOST_LISTED = 5


@contextmanager
def saved_folder(model: str, artifacts: Sequence[str], tracking_uri: str | None) -> Iterator[Path]:
    """`model` itself, or a passing copy of the first of `artifacts` that its run has."""
    folder = Path.from_uri(model) if model.startswith("file:///") else Path(model).expanduser()
    if folder.name == "artifacts":  # of a run, or of a logged model
        inside = (folder / within / artifact for within in ("", "data") for artifact in artifacts)
        folder = next((one for one in inside if one.is_dir()), folder)
    if folder.is_dir() if model.startswith("file:") else folder.exists():
        yield folder
        return
    with TemporaryDirectory() as scratch:
        yield _download(model, artifacts, tracking_uri, Path(scratch)) or folder


def _download(name: str, artifacts: Sequence[str], tracking_uri: str | None, folder: Path) -> Path | None:
    """None where there are no runs at all, and the name may as well be a mistyped folder."""
    # Only here, since MLflow takes seconds to import.
    from acton_platform.tracking import connection
    from acton_platform.tracking.run_names import RunNames

    uri = connection.resolve_uri(tracking_uri)
    has_store = connection.is_server(uri) or connection.database_path(uri).exists()
    if not (has_store or tracking_uri or re.fullmatch(r"[0-9a-f]{8,32}|[a-z0-9-]{2,}:/.*|.* seed \d+", name)):
        return None
    with connection.existing_store(uri) as client:
        record = _only_trial(name, RunNames(client, uri).find(name))
        for artifact in artifacts:
            if downloaded := record.download(artifact, folder):
                return downloaded
        why = f"it failed: {record.tags[tags.ERROR]}" if tags.ERROR in record.tags else "choose a trial that made one."
        raise ActonError(f"run {record.short_id} has no {artifacts[0]} artifact; {why}")


def _only_trial(name: str, found: list[RunRecord]) -> RunRecord:
    require(found, f"{name}: no such folder, and no run has that name or id.")
    require(
        all(tags.SWEEP_NAME not in record.tags for record in found),
        f"{name} is a sweep; name one of its trials, as in 'VARIANT seed 0'.",
    )
    if len(found) > 1:
        listed = "; ".join(map(_told_apart, reversed(found[-MOST_LISTED:])))
        raise ActonError(f"{len(found)} runs are called {name!r}, so give an id. Newest first: {listed}.")
    return found[0]


def _told_apart(record: RunRecord) -> str:
    sweeps = record.run_store.with_ids([record.tags.get(tags.PARENT, "")])
    return record.short_id + (f", of {sweeps[0].name}" if sweeps else "")
