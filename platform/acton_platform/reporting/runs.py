"""What a trial's run holds: its settings, and its scores or the reason that it has none."""

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from math import isfinite

from acton_platform.tracking import tags
from acton_platform.tracking.connection import is_server
from acton_platform.tracking.run_store import RunRecord
from acton_platform.tracking.scores import Scores, read_class_scores, read_scores, tasks_done

DOWNLOADS_AT_ONCE = 8


@dataclass(eq=False)
class RunResult:
    id: str
    variant: str
    """What its sweep calls it: a later sweep may reuse a run under another name."""
    seed: str
    sweep: str
    """The id of the parent run through which it was found."""
    tags: Mapping[str, str]
    """With its sweep's."""
    unscored: str
    """Why, if it has no scores."""
    settings: Mapping[str, str] = field(default_factory=dict)
    scores: Scores = field(default_factory=dict)
    class_scores: Mapping[str, float] = field(default_factory=dict)

    @property
    def data(self) -> str:
        return self.tags.get(tags.DATA, self.sweep)

    @property
    def split(self) -> str:
        return self.tags.get(tags.SPLIT, self.sweep)


def read_runs(members: Sequence[tuple[str, RunRecord]], parent: RunRecord) -> list[RunResult]:
    """From each trial's variant and run."""
    with ThreadPoolExecutor(DOWNLOADS_AT_ONCE if is_server(parent.run_store.uri) else 1) as pool:
        return list(pool.map(lambda member: read_run(member[0], member[1], parent), members))


def read_run(variant: str, record: RunRecord, parent: RunRecord | None) -> RunResult:
    settings = dict(record.run.data.params)
    seed = settings.pop("seed", "")  # a run that was killed as it began has no settings
    all_tags = {**(parent.tags if parent else {}), **record.tags}
    sweep = parent.id if parent else all_tags.get(tags.PARENT, record.id)
    run = RunResult(record.id, variant, seed, sweep, all_tags, _why_unscored(record), settings)
    if not run.unscored:
        run.class_scores = read_class_scores(record)
        for metric, by_size in read_scores(record).items():
            if finite := {k: value for k, value in by_size.items() if isfinite(value)}:
                run.scores[metric] = finite
    return run


def _why_unscored(record: RunRecord) -> str:
    if record.status == "FAILED":
        return f"failed: {record.tags[tags.ERROR]}" if tags.ERROR in record.tags else "failed"
    has_none = record.status == "FINISHED" and tags.done("scores") not in record.tags and not tasks_done(record)
    if has_none and record.run.data.params.get("tokens") == "False":
        return "has no tokens and no task: it only trains an encoder"
    if has_none or tags.STOPPED_BY in record.tags:
        return "was stopped early"
    return {"FINISHED": "", "KILLED": "was stopped before it finished"}.get(record.status, "has not finished")
