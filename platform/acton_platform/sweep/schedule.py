"""Which trial may start next."""

from collections.abc import Iterable
from itertools import chain

from filelock import FileLock, Timeout

from acton.files import cache_folder
from acton_platform.sweep.adaptive import AdaptiveSearch
from acton_platform.sweep.stages import Stage, digest
from acton_platform.sweep.trial import Trial
from acton_platform.tracking import tags
from acton_platform.tracking.outcomes import Outcome, outcome_of
from acton_platform.tracking.run_store import RunStore


class Schedule:
    """A trial is claimed with file locks, on itself and on the stages that it has yet to run.

    That orders trials which share a stage, in this sweep or in another one on this machine, until the stage is stored:
    from then on nobody asks for its lock. The kernel frees the locks of a driver that was killed.
    """

    def __init__(self, run_store: RunStore, trials: Iterable[Trial], search: AdaptiveSearch | None) -> None:
        self.run_store, self.search = run_store, search
        self.trials: list[Trial] = []
        self.waiting: list[Trial] = []
        self.claimed: dict[Trial, list[FileLock]] = {}
        self._finished: dict[str, Outcome] = {}
        self._stored: dict[str, bool] = {}
        self._lock_folder = cache_folder("locks", digest(run_store.uri, run_store.experiment_id))
        self._add([*trials, *(search.trials if search else [])])

    @property
    def undrawn(self) -> int:
        """Samples that the search has yet to choose."""
        return self.search.remaining if self.search else 0

    def outcome(self, trial: Trial) -> Outcome:
        outcome = self._finished.get(trial.key) or outcome_of(self.run_store, trial.key, trial.stopping_key)
        if outcome.state == "finished":
            self._finished[trial.key] = outcome
        return outcome

    def claim_next(self) -> Trial | None:
        """None if every waiting trial is held up, or none is left."""
        while self.search and self.undrawn and not self.waiting:
            self._add(self.search.draw())
        self._stored = {key: True for key, stored in self._stored.items() if stored}  # the others may be by now
        coming = {trial.train.key for trial in (*self.waiting, *self.claimed)}
        for trial in list(self.waiting):
            needed = [other.train for other in trial.needs.values() if other.train.key in coming]
            if not (all(map(self.is_stored, needed)) and self._claim(trial)):
                continue
            self.waiting.remove(trial)
            if not self.outcome(trial).settled:
                return trial
            self.release(trial)  # another sweep did it meanwhile
        return None

    def release(self, trial: Trial) -> None:
        for lock in self.claimed.pop(trial, []):
            lock.release()

    def _add(self, trials: list[Trial]) -> None:
        known = {trial.key for trial in self.trials}
        for trial in trials:
            # Two variants may be the same work under two names.
            if trial.key not in known and not self.outcome(trial).settled:
                self.waiting.append(trial)
            known.add(trial.key)
        self.trials += trials
        needed = {other.train.key for trial in self.waiting for other in trial.needs.values()}
        openers = {trial.train.key: trial for trial in reversed(self.waiting) if trial.learns}
        # First what others wait for, then the long ones.
        self.waiting.sort(
            key=lambda one: (one.train.key not in needed, one is not openers.get(one.train.key), not one.takes_gpu)
        )

    def is_stored(self, stage: Stage) -> bool:
        if stage.key not in self._stored:
            self._stored[stage.key] = bool(self.run_store.find({tags.done(stage.kind): stage.key}))
        return self._stored[stage.key]

    def _claim(self, trial: Trial) -> bool:
        self.claimed[trial] = []
        # Lazily, so that a trial which is held up at its first stage costs no query about the others.
        to_run = (stage.key for stage in trial.stages if stage.key != trial.key and not self.is_stored(stage))
        for key in chain(to_run, [trial.key]):
            lock = FileLock(self._lock_folder / key)
            try:
                lock.acquire(blocking=False)
            except Timeout:
                self.release(trial)
                return False
            self.claimed[trial].append(lock)
        return True
