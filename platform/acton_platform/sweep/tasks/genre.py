"""Genre classification from each lexicon's actons, and its baseline on raw skeletons."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import fmean, stdev

from acton.evaluation.genre.config import PRESETS, GenreConfig
from acton.evaluation.genre.experiment import genre_parts, skeleton_accuracies, token_accuracies
from acton.evaluation.scoring import NO_LEXICON
from acton.files import write_text
from acton.recipe import Recipe
from acton.settings import Settings, require
from acton_platform.reporting.task_summaries import TaskResults, TaskSummary, genre_summary
from acton_platform.sweep.tasks.base import Job, Task
from acton_platform.sweep.trial_data import TrialData
from acton_platform.tracking.scores import Scores


class Genre(Task[GenreConfig]):
    name = "genre"
    schema = GenreConfig
    modules = ("acton.evaluation.genre.experiment",)
    follows = "lexicons"
    takes_gpu = True
    own_metrics = ("genre_", "skeleton_")

    @classmethod
    def preset(cls, recipe: Recipe) -> Settings:
        preset, sizes = PRESETS[recipe.size], recipe.lexicon.asked_sizes
        return preset | {"sizes": [size for size in preset.get("sizes", []) if size in sizes] or list(sizes)}

    def check(self, recipe: Recipe, trial_data: TrialData) -> None:
        lacking = sorted(set(self.config.sizes or ()) - set(recipe.lexicon.asked_sizes))
        require(not lacking, f"genre.sizes: lexicon.sizes lacks {lacking}.")
        genre_parts(trial_data.corpus.name, trial_data.fold)

    def companions(self) -> Sequence[Task]:
        return [GenreSkeletons(self.config)] if self.config.skeletons else []

    def keyed(self, recipe: Recipe) -> Settings:
        sizes = sorted(set(self.config.sizes or recipe.lexicon.asked_sizes))
        return self.settings | {"sizes": sizes, "skeletons": None, "stride": None}

    def run(self, job: Job, folder: Path) -> Scores:
        by_size = token_accuracies(job.tokenizer, job.trial_data.fold, self.config, job.recipe.seed)
        return _over_classifiers("genre", dict(sorted(by_size.items())), folder)

    @classmethod
    def summary(cls, results: TaskResults) -> TaskSummary:
        return genre_summary(results)


class GenreSkeletons(Task[GenreConfig]):
    name = "genre_skeletons"
    modules = Genre.modules
    follows = None  # it reads no tokens, so variants share it
    takes_gpu = True

    def keyed(self, recipe: Recipe) -> Settings:
        seen = {"body": recipe.body, "rate": recipe.rate, "dims": recipe.dims, "seed": recipe.seed}
        return self.settings | seen | {"sizes": None}

    def run(self, job: Job, folder: Path) -> Scores:
        body = job.recipe.body_for([take.recording for take in job.trial_data.split.encoder_takes])
        accuracies = skeleton_accuracies(body, job.trial_data.fold, self.config, job.recipe.seed, job.device)
        return _over_classifiers("skeleton", {NO_LEXICON: accuracies}, folder)


def _over_classifiers(name: str, accuracies: Mapping[int, list[float]], folder: Path) -> Scores:
    write_text(folder / "accuracies.json", json.dumps(accuracies))
    scores = {f"{name}_accuracy": {size: fmean(each) for size, each in accuracies.items()}}
    deviations = {size: stdev(each) for size, each in accuracies.items() if len(each) > 1}
    return scores | ({f"{name}_deviation": deviations} if deviations else {})
