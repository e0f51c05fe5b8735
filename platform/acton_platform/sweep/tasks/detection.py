"""Action detection from actons, with both detectors."""

import json
from dataclasses import asdict
from pathlib import Path

from acton.evaluation.detection import DetectionConfig, score_detection
from acton.evaluation.protocols import check_segments
from acton.files import write_text
from acton.recipe import Recipe
from acton.spreadsheets import to_csv
from acton_platform.reporting.task_summaries import TaskResults, TaskSummary, detection_summary
from acton_platform.sweep.tasks.base import Job, Task
from acton_platform.sweep.trial_data import TrialData
from acton_platform.tracking.scores import CURVE_FILE, Scores, without_lexicon


class Detection(Task[DetectionConfig]):
    name = "detection"
    schema = DetectionConfig
    modules = ("acton.evaluation.detection",)
    follows = "lexicons"

    def check(self, recipe: Recipe, trial_data: TrialData) -> None:
        check_segments(trial_data.corpus.name, trial_data.fold)

    def run(self, job: Job, folder: Path) -> Scores:
        results, curve = score_detection(job.tokenizer, job.trial_data.fold, self.config)
        write_text(folder / CURVE_FILE, to_csv(curve))
        scores: dict[str, float] = {}
        for kind, result in results.items():
            write_text(folder / f"{kind}.csv", to_csv(result.table))
            tuned = asdict(result.settings) | {"validation": result.validation}
            write_text(folder / f"{kind}_settings.json", json.dumps(tuned, indent=1))
            scores |= {f"{kind}_{metric}": value for metric, value in result.scores.items()}
        return without_lexicon(scores)

    @classmethod
    def summary(cls, results: TaskResults) -> TaskSummary:
        return detection_summary(results, f"{cls.name}/{CURVE_FILE}")
