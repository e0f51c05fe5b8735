"""How well a generator puts held-out motions on bodies and views that it has not seen."""

from collections.abc import Mapping
from pathlib import Path
from typing import ClassVar

from acton.evaluation.retargeting import RetargetingConfig, score_retargeting
from acton.methods.lac_generator import LacGenerator
from acton.recipe import Recipe
from acton.settings import Settings, require
from acton_platform.sweep.tasks.base import Job, Task
from acton_platform.sweep.trial_data import TrialData
from acton_platform.tracking.scores import Scores, without_lexicon


class Retargeting(Task[RetargetingConfig]):
    name = "retargeting"
    schema = RetargetingConfig
    presets: ClassVar[Mapping[str, Settings]] = {"tiny": {"pairs": 32, "motions": 4, "bodies": 2}}
    modules = ("acton.evaluation.retargeting",)
    follows = "train"
    on_encoder_data = True
    headline = ("retarget_mse", "copy_mse")

    def check(self, recipe: Recipe, trial_data: TrialData) -> None:
        is_generator = issubclass(recipe.method_class, LacGenerator)
        require(is_generator, f"tasks: retargeting scores method=lac_generator, and this is {recipe.method}.")
        require(
            any(take.recording.dims == 3 for take in trial_data.held_out),
            f"{trial_data.encoder_corpus.name}: retargeting is scored on 3D motion, and its held-out takes are 2D;"
            " give this variant encoder_data=PATH of a 3D corpus.",
        )

    def run(self, job: Job, folder: Path) -> Scores:
        return without_lexicon(score_retargeting(job.method, job.trial_data.held_out, self.config, folder))
