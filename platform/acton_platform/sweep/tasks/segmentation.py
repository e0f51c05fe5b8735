"""Frame-wise action segmentation, by fine-tuning a trial's encoder or probing it."""

from pathlib import Path

from acton.evaluation.protocols import check_segments
from acton.evaluation.segmentation import score_segmenter
from acton.files import write_text
from acton.recipe import Recipe
from acton.spreadsheets import to_csv
from acton.tasks.segmentation.config import PRESETS, SegmentationConfig
from acton.tasks.segmentation.segmenter import begin_segmenter
from acton_platform.sweep.tasks.base import Job, Task
from acton_platform.sweep.trial_data import TrialData
from acton_platform.tracking.scores import Scores, without_lexicon, write_class_scores


class Segmentation(Task[SegmentationConfig]):
    name = "segmentation"
    schema = SegmentationConfig
    presets = PRESETS
    modules = ("acton.tasks.segmentation.segmenter", "acton.evaluation.segmentation")
    follows = "train"
    takes_gpu = trains = True
    headline = ("frame_accuracy", "frame_map", "event_map_50")

    def check(self, recipe: Recipe, trial_data: TrialData) -> None:
        check_segments(trial_data.corpus.name, trial_data.fold)

    def run(self, job: Job, folder: Path) -> Scores:
        fold = job.trial_data.fold
        segmenter, trainer = begin_segmenter(job.recipe, job.method, fold.train, self.config, job.device)
        job.train(trainer)
        segmenter.save(folder / "segmenter")
        scores, per_class = score_segmenter(segmenter, fold.test)
        write_text(folder / "per_class.csv", to_csv(per_class))
        write_class_scores(folder, dict(zip(per_class["label"], per_class["ap"], strict=True)))
        return without_lexicon(scores)
