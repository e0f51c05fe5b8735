"""The tables that a sweep's `tables` section asks for."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from acton.settings import flattened
from acton_platform.results.per_class import class_differences, class_table
from acton_platform.results.published import Published
from acton_platform.results.tables import ALWAYS_SHOWN, Table, score_cell
from acton_platform.sweep.config import TableConfig
from acton_platform.sweep.search_space import described
from acton_platform.sweep.trial import Trial

TOKEN_METRICS = ("tau", "nmi", "f2")
SHARES = ("segmentation.labelled",)
"""Settings that a heading gives in percent."""
ClassScores = dict[str, dict[int, dict[str, float]]]
"""variant -> seed -> label -> AP"""


@dataclass(frozen=True)
class SweepTables:
    trials: Mapping[str, Trial]
    """One of each variant."""
    summary: pd.DataFrame
    failed: Mapping[str, list[int]]
    """Each variant's failed seeds."""
    class_scores: ClassScores
    published: Mapping[str, Published]
    """By variant."""

    def asked_for(self, title: str, config: TableConfig, rows: Mapping[str, str]) -> Iterator[Table]:
        """`rows` are headings by the sweep file's variants. A table whose variants were not run is left out."""
        headings = {
            variant: heading + _grid_settings(trial, config.columns)
            for base, heading in rows.items()
            for variant, trial in self.trials.items()
            if trial.base == base and trial.sample is None and (trial.scores or trial.tasks or variant in self.failed)
        }
        if config.per_class:
            if any(self.trials[variant].base == next(iter(rows)) for variant in headings):
                yield from self._per_class(title, headings)
        elif headings:
            yield self.of_metrics(title, headings, config.metrics, config.columns)

    def of_metrics(
        self, title: str, headings: Mapping[str, str], metrics: Sequence[str] | None, setting: str | None = None
    ) -> Table:
        """With a `setting`, variants of one heading share a row, and each of its values gets columns."""
        trials = [self.trials[variant] for variant in headings]
        has_tokens = any(trial.scores for trial in trials)
        if metrics is None:
            of_tasks = [metric for trial in trials for task in trial.tasks for metric in task.headline]
            metrics = [*(TOKEN_METRICS if has_tokens else ()), *of_tasks]
        metrics = list(dict.fromkeys([*metrics, *(ALWAYS_SHOWN if has_tokens else ())]))
        lines: list[tuple[str, dict[str, str]]] = []
        for trial in trials:
            heading, value = headings[trial.variant], _value_in_words(trial, setting)
            free = (cells for other, cells in lines if other == heading and value not in cells)
            if (cells := next(free, None)) is None:
                lines.append((heading, cells := {}))
            cells[value] = trial.variant
        if all(isinstance(_value(trial, setting), int | float) for trial in trials):
            trials.sort(key=lambda trial: _value(trial, setting))
        values = dict.fromkeys(_value_in_words(trial, setting) for trial in trials)
        columns = [(metric, value) for metric in metrics for value in values]
        rows = []
        for heading, cells in lines:
            ours = (score_cell(self.summary, cells.get(value), metric) for metric, value in columns)
            rows.append([heading + self._failures(list(cells.values())), *ours])
            quoted = {value: self.published[variant] for value, variant in cells.items() if variant in self.published}
            theirs = [quoted[value].as_printed(metric) if value in quoted else "" for metric, value in columns]
            if any(theirs):
                rows.append([next(iter(quoted.values())).heading, *theirs])
        return Table(title, ["", *(f"{metric} {value}".strip() for metric, value in columns)], rows)

    def _failures(self, variants: Sequence[str]) -> str:
        seeds = sorted({seed for variant in variants for seed in self.failed.get(variant, ())})
        return f" (FAILED: seed {', '.join(map(str, seeds))})" if seeds else ""

    def _per_class(self, title: str, headings: Mapping[str, str]) -> Iterator[Table]:
        scores = defaultdict(dict, self.class_scores)
        first, *others = headings
        for other in others:
            if len(differences := class_differences(scores[first], scores[other])):
                yield class_table(title, headings[first], headings[other], differences)


def _grid_settings(trial: Trial, in_columns: str | None) -> str:
    changes = {key: value for key, value in trial.changes.items() if key != in_columns}
    return f" [{described(changes)}]" if changes else ""


def _value(trial: Trial, setting: str | None) -> Any:
    return flattened(trial.settings).get(setting) if setting else None


def _value_in_words(trial: Trial, setting: str | None) -> str:
    if not setting or (value := _value(trial, setting)) is None:
        return ""
    return f"{100 * value:g}%" if setting in SHARES else described({setting.rpartition(".")[2]: value})
