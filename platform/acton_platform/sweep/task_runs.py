"""Running a trial's tasks and report. Each writes the artifact folder that is named after its stage."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from statistics import fmean, stdev

from acton.corpora.corpus import Corpus
from acton.errors import ActonError
from acton.evaluation.protocols import Fold
from acton.evaluation.scoring import NO_LEXICON
from acton.files import write_text
from acton.spreadsheets import to_csv
from acton.tasks.detection.experiment import score_detection
from acton.tasks.genre.experiment import skeleton_accuracies, token_accuracies
from acton.tokenizer import Tokenizer
from acton_platform.sweep.tasks import REPORT, TasksConfig
from acton_platform.tracking.scores import CURVE_FILE, DETECTION, GENRE, GENRE_SKELETONS, Scores

BEST_BY = ("transfer", "nmi")


@dataclass(frozen=True)
class TaskRunner:
    config: TasksConfig
    tokenizer: Tokenizer
    """With lexicons of the encoder's own training motion."""
    corpus: Corpus
    fold: Fold
    scores: Scores

    def run(self, kind: str, folder: Path) -> Scores:
        tasks = {GENRE: self._genre, GENRE_SKELETONS: self._skeletons, DETECTION: self._detection, REPORT: self._report}
        return tasks[kind](folder)

    def _genre(self, folder: Path) -> Scores:
        by_size = token_accuracies(self.tokenizer, self.fold, self.config.genre, self.tokenizer.recipe.seed)
        return _over_classifiers("genre", by_size, folder)

    def _skeletons(self, folder: Path) -> Scores:
        body, seed, device = self.tokenizer.method.body, self.tokenizer.recipe.seed, self.tokenizer.device
        accuracies = skeleton_accuracies(body, self.fold, self.config.genre, seed, device)
        return _over_classifiers("skeleton", {NO_LEXICON: accuracies}, folder)

    def _detection(self, folder: Path) -> Scores:
        results, curve = score_detection(self.tokenizer, self.fold, self.config.detection)
        write_text(folder / CURVE_FILE, to_csv(curve))
        scores: Scores = {}
        for kind, result in results.items():
            write_text(folder / f"{kind}.csv", to_csv(result.table))
            tuned = asdict(result.settings) | {"validation": result.validation}
            write_text(folder / f"{kind}_settings.json", json.dumps(tuned, indent=1))
            scores |= {f"{kind}_{metric}": {NO_LEXICON: value} for metric, value in result.scores.items()}
        return scores

    def _report(self, folder: Path) -> Scores:
        from acton.report.page import write_report

        by_size = next((self.scores[metric] for metric in BEST_BY if metric in self.scores), {})
        try:
            write_report(
                self.tokenizer, self.corpus, folder / "report.html", max(by_size, key=by_size.__getitem__, default=None)
            )
        except ActonError as refusal:  # such as a corpus beyond a page's limits, whose scores are no less good
            write_text(folder / "no_report.txt", f"{refusal}\n")
        return {}


def _over_classifiers(name: str, accuracies: Mapping[int, list[float]], folder: Path) -> Scores:
    write_text(folder / "accuracies.json", json.dumps(accuracies))
    scores = {f"{name}_accuracy": {size: fmean(each) for size, each in accuracies.items()}}
    deviations = {size: stdev(each) for size, each in accuracies.items() if len(each) > 1}
    return scores | ({f"{name}_deviation": deviations} if deviations else {})
