"""Two moves at once, named by body-part channels and by one whole-body lexicon of the same total size."""

from pathlib import Path

from acton.evaluation.pairs import PairsConfig, check_pairs, score_pairs
from acton.recipe import Recipe
from acton_platform.sweep.tasks.base import Job, Task
from acton_platform.sweep.trial_data import TrialData
from acton_platform.tracking.scores import Scores


class Pairs(Task[PairsConfig]):
    name = "pairs"
    schema = PairsConfig
    modules = ("acton.evaluation.pairs",)
    follows = "lexicons"
    headline = ("parts_both", "whole_both")

    def check(self, recipe: Recipe, trial_data: TrialData) -> None:
        check_pairs(trial_data.corpus.name, recipe, trial_data.fold, self.config)

    def run(self, job: Job, folder: Path) -> Scores:
        return score_pairs(job.tokenizer, job.trial_data.fold, self.config)
