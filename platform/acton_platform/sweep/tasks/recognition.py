"""Action recognition on trimmed clips, by a linear classifier on a trial's frozen encoder."""

from pathlib import Path

from acton.evaluation.recognition import RecognitionConfig, check_labels, score_recognition
from acton.recipe import Recipe
from acton_platform.sweep.tasks.base import Job, Task
from acton_platform.sweep.trial_data import TrialData
from acton_platform.tracking.scores import Scores, without_lexicon


class Recognition(Task[RecognitionConfig]):
    name = "recognition"
    schema = RecognitionConfig
    modules = ("acton.evaluation.recognition",)
    follows = "train"
    takes_gpu = True
    headline = ("recognition_accuracy", "recognition_class_accuracy")

    def check(self, recipe: Recipe, trial_data: TrialData) -> None:
        check_labels(trial_data.corpus.name, trial_data.fold)

    def run(self, job: Job, folder: Path) -> Scores:
        fold = job.trial_data.fold
        return without_lexicon(score_recognition(job.method, fold, self.config, job.device, job.recipe.seed))
