"""Tagging held-out takes from a few examples, with a trial's tokenizer."""

from pathlib import Path

from acton.corpora.corpus import Take
from acton.evaluation.tagging import TaggingConfig, score_tagging, taggable_takes
from acton.files import write_text
from acton.recipe import Recipe
from acton.settings import Settings
from acton.spreadsheets import to_csv
from acton_platform.sweep.tasks.base import Job, Task
from acton_platform.sweep.trial_data import TrialData
from acton_platform.tracking.scores import Scores, without_lexicon


class Tagging(Task[TaggingConfig]):
    name = "tagging"
    schema = TaggingConfig
    modules = ("acton.evaluation.tagging",)
    follows = "lexicons"
    headline = ("tag_accuracy", "tag_baseline_accuracy", "tag_found")

    @property
    def corpus_names(self) -> list[str]:
        return [self.config.example_data] if self.config.example_data else []

    def keyed(self, recipe: Recipe) -> Settings:
        return {"examples": self.config.examples, "draws": self.config.draws}

    def check(self, recipe: Recipe, trial_data: TrialData) -> None:
        self._takes(trial_data)

    def run(self, job: Job, folder: Path) -> Scores:
        scores, tags = score_tagging(job.tokenizer, *self._takes(job.trial_data), self.config)
        write_text(folder / "tags.csv", to_csv(tags.round(3)))
        return without_lexicon(scores)

    def _takes(self, trial_data: TrialData) -> tuple[list[Take], list[Take]]:
        folds = [fold for fold in trial_data.split.folds if not fold.only]
        offered, held_out = ([take for fold in folds for take in getattr(fold, part)] for part in ("train", "test"))
        if other := trial_data.task_corpora.get(self.config.example_data or ""):
            unseen = {take.subject for take in held_out} - {""}
            offered = [take for take in other.training_takes() if take.subject not in unseen]
        return taggable_takes(trial_data.corpus.name, offered, held_out)
