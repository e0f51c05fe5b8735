"""How far a trial has got, by its runs."""

from dataclasses import dataclass
from typing import Literal

from acton_platform.tracking import tags
from acton_platform.tracking.connection import if_permitted
from acton_platform.tracking.run_store import RunRecord, RunStore


@dataclass(frozen=True)
class Outcome:
    state: Literal["finished", "stopped", "failed", "unfinished"]
    record: RunRecord | None
    note: str = ""

    @property
    def settled(self) -> bool:
        """A failed trial is not: it is tried again by the next sweep that wants it."""
        return self.state in ("finished", "stopped")


def outcome_of(run_store: RunStore, trial_key: str, stopping_key: str | None) -> Outcome:
    """A trial that one search stopped early is merely unfinished to any other sweep."""
    records = run_store.find({tags.TRIAL: trial_key})
    if finished := next((record for record in records if record.status == "FINISHED"), None):
        for twin in records:  # a request that was retried can have made the run twice
            if twin.status == "RUNNING" and not twin.run.data.params:
                twin.end("KILLED")
                with if_permitted():
                    run_store.client.delete_run(twin.id)
        return Outcome("finished", finished)
    if not records:
        return Outcome("unfinished", None, "it did not start.")
    record = records[0]
    if stopping_key and record.status == "KILLED" and record.tags.get(tags.STOPPED_BY) == stopping_key:
        return Outcome("stopped", record, f"stopped at step {max(record.history('loss'), default=0)}")
    if record.status == "FAILED":
        return Outcome("failed", record, record.tags.get(tags.ERROR, "its sweep failed."))
    return Outcome("unfinished", record, "it did not finish.")
