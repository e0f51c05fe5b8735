"""Whether a trial's actons survive the faults of capture."""

from pathlib import Path

from acton.corpora.corpus import Corpus
from acton.evaluation.faults import FAULTS
from acton.evaluation.steadiness import SteadinessConfig, score_steadiness, twins
from acton.recipe import Recipe
from acton.settings import Settings, require
from acton_platform.sweep.tasks.base import Job, Task
from acton_platform.sweep.trial_data import TrialData
from acton_platform.tracking.scores import Scores


class Steadiness(Task[SteadinessConfig]):
    name = "steadiness"
    schema = SteadinessConfig
    modules = ("acton.evaluation.steadiness",)
    follows = "lexicons"
    headline = tuple(f"steady_{fault}" for fault in FAULTS)

    @property
    def corpus_names(self) -> list[str]:
        return [self.config.device_data] if self.config.device_data else []

    def keyed(self, recipe: Recipe) -> Settings:
        return {"faults": self.config.faults, "cameras": self.config.cameras}

    def check(self, recipe: Recipe, trial_data: TrialData) -> None:
        for recording in (take.recording for take in trial_data.scored_takes if self.config.cameras):
            require(recording.dims == 3, f"steadiness.cameras films 3D motion, and {recording.origin} is 2D.")
        if other := self._other_device(trial_data):
            twins(trial_data.scored_takes, other)

    def run(self, job: Job, folder: Path) -> Scores:
        trial_data = job.trial_data
        return score_steadiness(
            job.tokenizer,
            trial_data.scored_takes,
            self.config.faults,
            self._other_device(trial_data),
            self.config.cameras,
        )

    def _other_device(self, trial_data: TrialData) -> Corpus | None:
        return trial_data.task_corpora.get(self.config.device_data or "")
