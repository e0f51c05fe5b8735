"""The runs that a name stands for, in every command and across experiments."""

import re
from functools import cached_property

from mlflow import MlflowClient
from mlflow.store.artifact.utils.models import get_model_name_and_version

from acton.errors import ActonError
from acton.settings import require
from acton_platform.tracking import tags
from acton_platform.tracking.connection import without_password
from acton_platform.tracking.run_store import RUN_ID, RunRecord, RunStore, experiments, search_runs

ID_START = re.compile("[0-9a-f]{4,31}")
ADDRESS = re.compile(r"[a-z][a-z0-9+.-]+:/")


class RunNames:
    """`experiment` narrows the search for a name or the start of an id. A whole id is found wherever it is."""

    def __init__(self, client: MlflowClient, uri: str, experiment: str | None = None) -> None:
        self.client, self.uri, self.experiment = client, uri, experiment

    @cached_property
    def sweeps(self) -> list[RunRecord]:
        """The one that was run last comes last."""
        return sorted(self._search(f"tags.`{tags.SWEEP_NAME}` LIKE '%'"), key=_last_active)

    def find(self, name: str) -> list[RunRecord]:
        """Empty if nothing is called so."""
        if in_runs := re.match("runs:/+([^/]*)", name):
            name = in_runs[1]
        elif ADDRESS.match(name):
            return [self.with_id(self._run_at(name))]
        if RUN_ID.fullmatch(name.lower()):
            return [self.with_id(name.lower())]
        return self._sweeps_called(name) or self._runs_called(name) or self._starting_with(name.lower())

    def with_id(self, run_id: str) -> RunRecord:
        run = self.client.get_run(run_id)
        require(run.info.lifecycle_stage == "active", f"run {run_id} was deleted; restore it in MLflow's UI.")
        return RunRecord(RunStore(self.uri, run.info.experiment_id), run)

    def _sweeps_called(self, name: str) -> list[RunRecord]:
        """The latest with each experiment, data, size and overrides."""
        latest = {
            (
                one.run_store,
                one.tags.get(tags.DATA),
                one.run.data.params.get("size"),
                one.tags.get(tags.OVERRIDES, ""),
            ): one
            for one in self.sweeps
            if one.tags[tags.SWEEP_NAME] == name
        }
        return list(latest.values())

    def _runs_called(self, name: str) -> list[RunRecord]:
        # Only letters and digits reach the query.
        alike = self._search(f"attributes.run_name LIKE '{re.sub('[^a-zA-Z0-9]+', '%', name)}'") if name else []
        return [record for record in alike if record.name == name]

    def _starting_with(self, start: str) -> list[RunRecord]:
        found = self._search(f"attributes.run_id LIKE '{start}%'") if ID_START.fullmatch(start) else []
        require(len(found) < 2, f"{len(found)} run ids start with {start}; give more of the id.")
        return found

    def _run_at(self, address: str) -> str:
        """From a page of the UI, the path of an artifact, or a model's URI. The address itself is never opened."""
        if ids := re.findall(f"/((?:m-)?{RUN_ID.pattern})(?=[/?]|$)", address):
            found = ids[-1]
        elif address.startswith("models:/"):
            version = self.client.get_model_version(*get_model_name_and_version(self.client, address))
            found = version.run_id or version.model_id or ""
        else:
            found = ""
        if found.startswith("m-"):
            found = self.client.get_logged_model(found).source_run_id
        require(found, f"{without_password(address)}: this address names no run.")
        return str(found)

    def _search(self, query: str) -> list[RunRecord]:
        return search_runs(self.uri, self._experiment_ids, query)

    @cached_property
    def _experiment_ids(self) -> list[str]:
        ids = [one.experiment_id for one in experiments(self.client) if self.experiment in (None, one.name)]
        if self.experiment is not None and not ids:
            raise ActonError(f"there is no experiment {self.experiment!r}; leave out --experiment to search them all.")
        return ids


def _last_active(parent: RunRecord) -> int:
    """A sweep that is run again goes on in its old parent."""
    return max(parent.run.info.start_time or 0, parent.run.info.end_time or 0, int(parent.tags.get(tags.LAST_RUN, 0)))
