"""Which trial may start next."""

from collections.abc import Iterable, Sequence

from filelock import FileLock, Timeout

from acton.files import cache_folder
from acton_platform.sweep.plan import Trial
from acton_platform.sweep.stages import digest
from acton_platform.tracking import tags
from acton_platform.tracking.ledger import Ledger, Record


def finished_run(ledger: Ledger, trial: Trial) -> Record | None:
    return next((record for record in ledger.find({tags.TRIAL: trial.key}) if record.status == "FINISHED"), None)


def unfinished(ledger: Ledger, trials: Iterable[Trial]) -> list[Trial]:
    """One trial for each key: two variants may be the same work under two names."""
    by_key: dict[str, Trial] = {}
    for trial in trials:
        by_key.setdefault(trial.key, trial)
    return [trial for trial in by_key.values() if not finished_run(ledger, trial)]


class Schedule:
    """A trial is claimed with file locks, on itself and on the stages that it has yet to run.

    That orders trials which share a stage, in this sweep or in another one on this machine. The kernel frees the
    locks of a driver that was killed.
    """

    def __init__(self, ledger: Ledger, trials: Sequence[Trial]) -> None:
        self.ledger = ledger
        self.waiting = sorted(trials, key=lambda trial: not trial.learns)  # the long ones first
        self.claimed: dict[Trial, list[FileLock]] = {}
        self._lock_folder = cache_folder("locks", digest(ledger.uri, ledger.experiment_id))

    def claim_next(self) -> Trial | None:
        """None if every waiting trial is held up, or none is left."""
        unsettled = {trial.key for trial in (*self.waiting, *self.claimed)}
        for trial in list(self.waiting):
            if any(needed.key in unsettled for needed in trial.needs.values()) or not self._claim(trial):
                continue
            self.waiting.remove(trial)
            if not finished_run(self.ledger, trial):
                return trial
            self.release(trial)  # another sweep did it meanwhile
        return None

    def release(self, trial: Trial) -> None:
        for lock in self.claimed.pop(trial, []):
            lock.release()

    def _claim(self, trial: Trial) -> bool:
        self.claimed[trial] = []
        for stage in (trial.train, trial.lexicons, trial.scores):
            lock = FileLock(self._lock_folder / stage.key)
            try:
                lock.acquire(blocking=False)
            except Timeout:
                self.release(trial)
                return False
            if stage is not trial.scores and self.ledger.find({tags.done(stage.kind): stage.key}):
                lock.release()
            else:
                self.claimed[trial].append(lock)
        return True
