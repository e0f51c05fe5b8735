"""The trials that `acton compare`'s arguments stand for."""

import json
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from acton.errors import ActonError
from acton.settings import require
from acton_platform.reporting.results_folder import TRIALS_FILE
from acton_platform.reporting.runs import RunResult, read_run, read_runs
from acton_platform.tracking import connection, tags
from acton_platform.tracking.run_names import RunNames
from acton_platform.tracking.run_store import RunRecord


def select_runs(names: Sequence[str], tracking_uri: str | None, experiment: str | None) -> list[RunResult]:
    """Without names, the trials of the latest sweep."""
    uri = connection.resolve_uri(tracking_uri)
    with connection.existing_store(uri) as client:
        known = RunNames(client, uri, experiment)
        sweeps = known.sweeps
        require(names or sweeps, "there is no sweep yet.")
        named = [record for name in names for record in _called(name, known)] or sweeps[-1:]
        parents = {one.id: one for one in (*sweeps, *named) if tags.SWEEP_NAME in one.tags}
        runs = _results_of({record.id: record for record in named}, parents)
        require(runs, "no trial of that sweep has started.")
        return runs


def _called(name: str, known: RunNames) -> list[RunRecord]:
    if found := known.find(name):
        return found
    latest = list(dict.fromkeys(repr(parent.tags[tags.SWEEP_NAME]) for parent in reversed(known.sweeps)))
    raise ActonError(f"no sweep or run is called {name!r}; the latest sweeps are: {', '.join(latest[:10]) or 'none'}.")


def _results_of(named: dict[str, RunRecord], sweeps: dict[str, RunRecord]) -> list[RunResult]:
    of_sweeps = {one.id: _trials_of(one) for one in named.values() if one.id in sweeps}
    in_sweeps, runs = {run.id for trials in of_sweeps.values() for run in trials}, []
    for one in named.values():
        if one.id in sweeps:
            runs += of_sweeps[one.id]
        elif one.id not in in_sweeps:
            require(tags.VARIANT in one.tags, f"run {one.id} is neither a sweep nor one of a sweep's trials.")
            runs.append(read_run(one.tags[tags.VARIANT], one, sweeps.get(one.tags.get(tags.PARENT, ""))))
    return runs


def _trials_of(parent: RunRecord) -> list[RunResult]:
    listed, children = _listed(parent), parent.run_store.find({tags.PARENT: parent.id})
    ids = {run for run, _, _ in listed}
    reused = parent.run_store.with_ids(ids - {child.id for child in children})
    records = {record.id: record for record in children + reused}
    members = [(variant, records[run]) for run, variant, _ in listed if run in records]
    members += [(one.tags[tags.VARIANT], one) for one in children if one.id not in ids and tags.VARIANT in one.tags]
    runs = [run for run in read_runs(members, parent) if run.id in ids or run.unscored or parent.status != "FINISHED"]
    return runs + [RunResult(*one, parent.id, parent.tags, "was deleted") for one in listed if one[0] not in records]


def _listed(parent: RunRecord) -> list[tuple[str, str, str]]:
    """The run, variant and seed of each trial in the parent's list."""
    with TemporaryDirectory() as folder:
        if (path := parent.download(TRIALS_FILE, Path(folder))) is None:
            # Its children alone would silently leave out the trials that it reused.
            require(parent.status != "FINISHED", f"sweep run {parent.id} has lost its {TRIALS_FILE}; run it again.")
            return []
        try:
            return [(str(one["run"]), str(one["variant"]), str(one["seed"])) for one in json.loads(path.read_bytes())]
        except (ValueError, KeyError, TypeError) as error:
            raise ActonError(f"sweep run {parent.id} has a damaged {TRIALS_FILE}; run it again.") from error
