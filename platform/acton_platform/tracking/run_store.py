"""The runs of one experiment, found by their tags."""

import re
import shutil
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, partial
from itertools import batched
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlsplit

from mlflow import MlflowClient
from mlflow.entities import Experiment, Metric, Param, Run, RunTag
from mlflow.store.artifact.artifact_repo import ArtifactRepository
from mlflow.store.artifact.artifact_repository_registry import get_artifact_repository
from mlflow.store.artifact.local_artifact_repo import LocalArtifactRepository
from mlflow.utils import get_results_from_paginated_fn

from acton.errors import ActonError
from acton.files import write_text
from acton.settings import Settings, flattened
from acton_platform.tracking.connection import (
    connect,
    find_experiment,
    if_permitted,
    is_server,
    open_experiment,
    resolve_uri,
    without_password,
)
from acton_platform.tracking.tags import IDLE

FORMAT_VERSION = "1"
RUN_ID = re.compile("[0-9a-f]{32}")
PAGE, IDS_PER_QUERY = 1000, 100
_client = cache(connect)


@dataclass(frozen=True)
class RunStore:
    uri: str
    experiment_id: str

    @classmethod
    def open(cls, uri: str | None, experiment: str) -> RunStore:
        resolved = resolve_uri(uri)
        return cls(resolved, open_experiment(resolved, experiment))

    @classmethod
    def existing(cls, uri: str | None, experiment: str) -> RunStore | None:
        resolved = resolve_uri(uri)
        found = find_experiment(resolved, experiment)
        return cls(resolved, found) if found else None

    def check_reachable_from_nodes(self) -> None:
        """With a local artifact path, each node would silently write to its own disk."""
        experiment = self.client.get_experiment(self.experiment_id)
        if urlsplit(experiment.artifact_location).scheme in ("", "file"):
            raise ActonError(
                f"the experiment {experiment.name} keeps its artifacts in a local folder, which nodes can't reach;"
                " choose a new one with experiment=NAME, on a server that serves artifacts."
            )

    @property
    def client(self) -> MlflowClient:
        return _client(self.uri)

    def find(self, tags: Mapping[str, str]) -> list[RunRecord]:
        """Oldest first. Values are keys and fingerprints, never a user's text."""
        return self.search(" AND ".join(f"tags.`{name}` = '{value}'" for name, value in tags.items()))

    def with_ids(self, ids: Iterable[str]) -> list[RunRecord]:
        """Those that exist. Text that is no id never reaches a query."""
        batches = batched((repr(run) for run in ids if RUN_ID.fullmatch(run)), IDS_PER_QUERY, strict=False)
        return [record for batch in batches for record in self.search(f"attributes.run_id IN ({', '.join(batch)})")]

    def search(self, query: str = "") -> list[RunRecord]:
        """Every page of the runs that match an MLflow filter, oldest first."""
        return search_runs(self.uri, [self.experiment_id], query)

    def create(self, name: str, tags: Mapping[str, str], settings: Settings) -> RunRecord:
        tags = {"acton.format_version": FORMAT_VERSION, **tags}
        record = RunRecord(self, self.client.create_run(self.experiment_id, tags=tags, run_name=name))
        record.log_settings(settings)
        return record


def experiments(client: MlflowClient) -> list[Experiment]:
    """All that this user may read."""
    return list(
        get_results_from_paginated_fn(
            lambda size, token: client.search_experiments(max_results=size, page_token=token), PAGE
        )
    )


def search_runs(uri: str, experiment_ids: Sequence[str], query: str) -> list[RunRecord]:
    page = partial(_client(uri).search_runs, list(experiment_ids), query, order_by=["start_time ASC"])
    runs = get_results_from_paginated_fn(lambda size, token: page(max_results=size, page_token=token), PAGE)
    return [RunRecord(RunStore(uri, run.info.experiment_id), run) for run in runs]


def _now() -> int:
    return int(time.time() * 1000)


@dataclass(frozen=True)
class RunRecord:
    """One run. Its tags and status are those at the time it was found."""

    run_store: RunStore
    run: Run

    @property
    def id(self) -> str:
        return str(self.run.info.run_id)

    @property
    def short_id(self) -> str:
        return self.id[:8]

    @property
    def name(self) -> str:
        return str(self.run.info.run_name)

    @property
    def route(self) -> str:
        """Its page within the UI, which would otherwise open in its GenAI mode."""
        return f"#/experiments/{self.run_store.experiment_id}/runs/{self.id}?workflowType=machine_learning"

    @property
    def link(self) -> str:
        """For a database, where a bare `mlflow ui` would show it."""
        uri = self.run_store.uri
        return f"{without_password(uri) if is_server(uri) else 'http://127.0.0.1:5000'}/{self.route}"

    @property
    def status(self) -> str:
        return str(self.run.info.status)

    @property
    def tags(self) -> Mapping[str, str]:
        return dict(self.run.data.tags)

    @cached_property
    def _artifacts(self) -> ArtifactRepository:
        return get_artifact_repository(self.run.info.artifact_uri, tracking_uri=self.run_store.uri)

    def refreshed(self) -> RunRecord:
        return RunRecord(self.run_store, self.run_store.client.get_run(self.id))

    def log(self, tags: Mapping[str, str] | None = None, metrics: Iterable[tuple[str, int, float]] = ()) -> None:
        """`metrics` are (name, step, value)."""
        now = _now()
        self.run_store.client.log_batch(
            self.id,
            metrics=[Metric(name, value, now, step) for name, step, value in metrics],
            tags=[RunTag(name, value) for name, value in (tags or {}).items()],
        )

    def log_settings(self, settings: Settings) -> None:
        params = [Param(key, str(value)) for key, value in flattened(settings).items()]
        self.run_store.client.log_batch(self.id, params=params)

    def history(self, metric: str) -> dict[int, float]:
        return {point.step: point.value for point in self.run_store.client.get_metric_history(self.id, metric)}

    def reopen(self) -> None:
        info = self.run.info
        if self.status != "RUNNING" and info.end_time:
            self.log({IDLE: str(max(_now() - info.end_time, 0))})  # the end was already set back by earlier pauses
        self.run_store.client.update_run(self.id, status="RUNNING")

    def end(self, status: str) -> None:
        """MLflow's Duration is the end minus the start, so the end is set back by the pauses between attempts."""
        self.run_store.client.set_terminated(self.id, status, _now() - int(self.refreshed().tags.get(IDLE, 0)))

    def upload(self, folder: Path, to: str | None = None) -> None:
        """The folder's contents."""
        self._artifacts.log_artifacts(str(folder), to)

    def download(self, artifact: str, folder: Path) -> Path | None:
        """To `folder`/`artifact`; None if the run has no such file or folder."""
        folder.mkdir(parents=True, exist_ok=True)
        if artifact and not self.has(artifact):
            return None
        self._artifacts.download_artifacts(artifact, str(folder))
        return folder / artifact

    def remove(self, artifact: str) -> None:
        """Deleting takes MLflow's MANAGE permission. A user who may only write leaves empty files."""
        if not self.has(artifact):
            return
        if isinstance(self._artifacts, LocalArtifactRepository):  # its own deletion misreads %20 in a folder's name
            path = Path(self._artifacts.artifact_dir, artifact)
            return shutil.rmtree(path) if path.is_dir() else path.unlink()
        with if_permitted():
            self._artifacts.delete_artifacts(artifact)
            return
        with TemporaryDirectory() as folder:
            for file in [item.path for item in self._artifacts.list_artifacts(artifact)] or [artifact]:
                write_text(Path(folder, file), "")
            self.upload(Path(folder))

    def has(self, artifact: str) -> bool:
        """By listing, so that a server which is away can't pass for a missing file."""
        listed = self._artifacts.list_artifacts(artifact.rpartition("/")[0] or None)
        return artifact in {item.path for item in listed}
