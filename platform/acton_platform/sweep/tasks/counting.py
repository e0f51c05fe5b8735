"""Counting repetitions, which uses nothing of a trial's method."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import pandas as pd

from acton.corpora.corpus import Corpus, Interval, Take
from acton.corpora.sheets import is_segments_header, read_segments
from acton.errors import error_context
from acton.evaluation.counting import CountingConfig, TrueBout, score_counting, share_in_bouts, true_bouts
from acton.evaluation.protocols import split_corpus
from acton.evaluation.steadiness import twins
from acton.files import write_text
from acton.readers.delimited import read_table
from acton.recipe import Recipe
from acton.settings import Settings, require
from acton.spreadsheets import to_csv
from acton_platform.sweep.stages import digest
from acton_platform.sweep.tasks.base import Job, Task
from acton_platform.sweep.trial_data import TrialData
from acton_platform.tracking.scores import Scores, without_lexicon

FILE = "repetitions.csv"


@dataclass(eq=False)
class Counting(Task[CountingConfig]):
    repetitions: Mapping[str, Sequence[Interval]] = field(default_factory=dict)
    """By recording. `check` reads them, and they travel with the task, since a worker may not see the file."""

    name = "counting"
    schema = CountingConfig
    modules = ("acton.evaluation.counting",)
    follows = "train"
    headline = ("count_exact", "count_within_one", "count_start_error")

    @property
    def corpus_names(self) -> list[str]:
        return list(filter(None, [self.config.device_data, self.config.medley_data]))

    def keyed(self, recipe: Recipe) -> Settings:
        labels = {"repetitions": digest(sorted(self.repetitions.items())), "seed": recipe.seed}
        return self.settings | labels | {key: bool(self.settings[key]) for key in ("device_data", "medley_data")}

    def check(self, recipe: Recipe, trial_data: TrialData) -> None:
        self.repetitions = _read_repetitions(trial_data.corpus, self.config.repetitions)
        require(
            self._bouts(trial_data)["count"],
            f"{trial_data.corpus.name}: counting is scored on held-out recordings with two or more labelled repetitions"
            f" in a row, and there are none; list each one's name, start and end in the folder's {FILE}.",
        )
        self._medleys(trial_data)

    def run(self, job: Job, folder: Path) -> Scores:
        sets = {prefix: (bouts, False) for prefix, bouts in self._bouts(job.trial_data).items()}
        if self.config.camera and (solid := [bout for bout in sets["count"][0] if bout.take.recording.dims == 3]):
            sets["count_camera"] = solid, True
        scores, tables = dict[str, float](), []
        for prefix, (bouts, filmed) in sets.items():
            found, table = score_counting(bouts, self.config, job.recipe.seed, filmed)
            scores |= {f"{prefix}_{metric}": value for metric, value in found.items()}
            tables.append(table.assign(scored_as=prefix))
        if medleys := self._medleys(job.trial_data):
            scores["count_medley_share"] = share_in_bouts(medleys)
        write_text(folder / "bouts.csv", to_csv(pd.concat(tables)))
        return without_lexicon(scores)

    def _bouts(self, trial_data: TrialData) -> dict[str, list[TrueBout]]:
        """By how their metrics start."""
        takes = trial_data.scored_takes
        bouts = {"count": true_bouts(takes, self.repetitions)}
        if other := trial_data.task_corpora.get(self.config.device_data or ""):
            pairs = zip(takes, twins(takes, other, "counting"), strict=True)
            bouts["count_device"] = true_bouts((replace(take, recording=its) for take, its in pairs), self.repetitions)
        return bouts

    def _medleys(self, trial_data: TrialData) -> list[Take]:
        if not (corpus := trial_data.task_corpora.get(self.config.medley_data or "")):
            return []
        takes = [
            take for take in split_corpus(corpus, trial_data.choice.validation_turn).folds[0].test if take.intervals
        ]
        require(takes, f"counting.medley_data: no held-out recording of {corpus.name} has rows in a segments.csv.")
        return takes


def _read_repetitions(corpus: Corpus, named: str | None) -> Mapping[str, Sequence[Interval]]:
    if named:
        path = Path(named).expanduser()
        require(path.is_file(), f"counting.repetitions: there is no file {path}.")
    else:
        first = corpus[0].recording.source.path
        beside = [folder / FILE for folder in Path(first).parents[:2] if first and (folder / FILE).is_file()]
        if not beside:
            return {take.name: take.intervals for take in corpus}
        path = beside[0]
        with error_context(path):
            require(
                "departure" not in read_table(path, is_segments_header, "name, start and end").columns,
                "`acton count` wrote this, so it is no truth; if you have checked it, name it as counting.repetitions.",
            )
    frames = {take.name: take.recording.frames for take in corpus}
    return read_segments(path, {name: name for name in frames}, frames, needs_labels=False)
