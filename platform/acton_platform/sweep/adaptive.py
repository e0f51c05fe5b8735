"""An Optuna search, whose samples are drawn as the sweep goes and kept in its parent run."""

import json
from statistics import fmean

from acton.errors import ActonError
from acton.settings import Settings
from acton_platform.sweep.plan import Planner
from acton_platform.sweep.search_space import SearchConfig
from acton_platform.sweep.trial import Trial
from acton_platform.tracking import tags
from acton_platform.tracking.outcomes import outcome_of
from acton_platform.tracking.run_store import RunRecord


class AdaptiveSearch:
    def __init__(self, planner: Planner, config: SearchConfig, parent: RunRecord | None) -> None:
        self.planner, self.config, self.parent = planner, config, parent
        self.samples: list[tuple[Settings, list[Trial]]] = []
        self._scores: dict[int, float] = {}
        stored = parent.tags if parent else {}
        while self.remaining and (settings := stored.get(tags.sample(len(self.samples)))):
            self._add(json.loads(settings))

    @property
    def remaining(self) -> int:
        return self.config.samples - len(self.samples)

    @property
    def trials(self) -> list[Trial]:
        return [trial for _, trials in self.samples for trial in trials]

    def draw(self) -> list[Trial]:
        """Stored before it is run, so that a resumed search goes on with the same samples."""
        assert self.parent
        history = []
        for number, (settings, trials) in enumerate(self.samples):
            if number not in self._scores:
                outcomes = [outcome_of(self.parent.run_store, trial.key, trial.stopping_key) for trial in trials]
                if any(outcome.state == "unfinished" for outcome in outcomes):
                    continue
                finished = [one.record.run.data.metrics for one in outcomes if one.record and one.state == "finished"]
                if any(self.config.metric not in metrics for metrics in finished):
                    raise ActonError(f"search.metric={self.config.metric}: this corpus gives no such metric.")
                if len(finished) == len(trials):
                    self._scores[number] = fmean(metrics[self.config.metric] for metrics in finished)
            history.append((settings, self._scores.get(number)))
        settings = self.config.draw(len(self.samples), history)
        self.parent.log({tags.sample(len(self.samples)): json.dumps(settings)})
        return self._add(settings)

    def _add(self, settings: Settings) -> list[Trial]:
        self.samples.append((settings, self.planner.sample_trials(len(self.samples), settings)))
        return self.samples[-1][1]
