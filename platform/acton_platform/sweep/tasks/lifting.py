"""The error of lifting: by the network that a trial trained with method=lifter, or else by the shipped one."""

from pathlib import Path

from acton.evaluation.lifting import LiftingConfig, score_lifting
from acton.methods.lifter import Lifter
from acton.motion.lifting.stored import load_lifter, save_lifter, shipped_lifter
from acton.recipe import Recipe
from acton.settings import require
from acton_platform.sweep.tasks.base import Job, Task
from acton_platform.sweep.trial_data import TrialData
from acton_platform.tracking.scores import Scores, without_lexicon

FILE = "lifter.safetensors"


class Lifting(Task[LiftingConfig]):
    name = "lifting"
    schema = LiftingConfig
    modules = ("acton.evaluation.lifting", "acton.motion.lifting.stored")
    follows = "train"
    headline = ("lift_error", "flat_error")

    def check(self, recipe: Recipe, trial_data: TrialData) -> None:
        for recording in (take.recording for take in trial_data.scored_takes):
            is_truth = recording.dims == 3 and not recording.skeleton.lacking
            require(is_truth, f"{recording.origin}: lifting is scored on whole bodies in 3D, and this is not one.")

    def run(self, job: Job, folder: Path) -> Scores:
        if isinstance(job.method, Lifter):
            save_lifter(job.method.network, folder / FILE)
        network = load_lifter(folder / FILE) if isinstance(job.method, Lifter) else shipped_lifter()
        return without_lexicon(score_lifting(network, job.trial_data.scored_takes, self.config))
