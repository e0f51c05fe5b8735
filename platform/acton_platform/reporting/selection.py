"""The runs that a user's names stand for. Names are matched here, and never put in a query."""

import json
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from acton.errors import ActonError
from acton.settings import require
from acton_platform.reporting.results_folder import TRIALS_FILE
from acton_platform.reporting.runs import RunResult, read_run, read_runs
from acton_platform.tracking import connection, tags
from acton_platform.tracking.run_store import RunRecord, RunStore

SHORTEST_PREFIX = 4


def select_runs(names: Sequence[str], tracking_uri: str | None, experiment: str) -> list[RunResult]:
    """Without names, the trials of the latest sweep."""
    uri = connection.resolve_uri(tracking_uri)
    with connection.existing_store(uri):
        if not (run_store := RunStore.existing(uri, experiment)):
            raise ActonError(f"there is no experiment {experiment!r}; choose one with --experiment.")
        sweeps = sorted(run_store.search(f"tags.`{tags.SWEEP_NAME}` LIKE '%'"), key=_last_active)
        require(names or sweeps, "the experiment has no sweep yet.")
        everything = cache(run_store.search)
        named = [record for name in names for record in _called(name, run_store, sweeps, everything)] or sweeps[-1:]
        runs = _results_of({record.id: record for record in named}, {sweep.id: sweep for sweep in sweeps})
        require(runs, "no trial of that sweep has started.")
        return runs


def _last_active(parent: RunRecord) -> int:
    """A sweep that is run again goes on in its old parent."""
    return int(max(parent.run.info.start_time or 0, parent.run.info.end_time or 0))


def _called(
    name: str, run_store: RunStore, sweeps: list[RunRecord], everything: Callable[[], list[RunRecord]]
) -> list[RunRecord]:
    of_name = [parent for parent in sweeps if parent.tags[tags.SWEEP_NAME] == name]
    latest = {(one.tags.get(tags.DATA), one.run.data.params.get("size")): one for one in of_name}
    found = [*latest.values()] or run_store.with_ids([name])
    if found := found or [record for record in everything() if record.run.info.run_name == name]:
        return found
    if len(name) >= SHORTEST_PREFIX:
        found = [record for record in everything() if record.id.startswith(name.lower())]
    require(len(found) < 2, f"{len(found)} run ids start with {name}; give more of the id.")
    known = list(dict.fromkeys(repr(parent.tags[tags.SWEEP_NAME]) for parent in reversed(sweeps)))
    require(found, f"no sweep or run is called {name!r}; the latest sweeps are: {', '.join(known[:10]) or 'none'}.")
    return found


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
