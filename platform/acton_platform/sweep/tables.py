"""A sweep's preset of a comparison: the tables that its file asks for, and notes on how it was scored."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from acton.settings import flattened
from acton_platform.reporting.comparison import Comparison
from acton_platform.reporting.layout import Line, class_table, correlation_table, score_notes, score_table
from acton_platform.reporting.metrics import TOKEN_METRICS, columns_for
from acton_platform.reporting.tables import Page, Table
from acton_platform.reporting.task_summaries import TaskSummary
from acton_platform.sweep.config import TableConfig
from acton_platform.sweep.invocation import Invocation, with_changes
from acton_platform.sweep.plan import Planner, display_name
from acton_platform.sweep.search_space import SearchConfig, described
from acton_platform.sweep.trial import Trial
from acton_platform.tracking.outcomes import Outcome

SHARES = ("segmentation.labelled",)
"""Settings that a heading gives in percent."""


class SweepTables:
    def __init__(self, planner: Planner, outcomes: Mapping[Trial, Outcome], comparison: Comparison) -> None:
        self.planner, self.config, self.outcomes, self.comparison = planner, planner.sweep.config, outcomes, comparison
        self.failed = [trial for trial, outcome in outcomes.items() if not outcome.settled]
        self.invocation = Invocation.of(planner.sweep)
        self.by_variant: dict[str, Trial] = {}
        for trial in outcomes:
            self.by_variant.setdefault(trial.variant, trial)

    def page(self, of_tasks: Sequence[TaskSummary], sweep_id: str) -> Page:
        notes = [self._how_scored(), *score_notes(self.comparison), *(note for one in of_tasks for note in one.notes)]
        tables = [*self._asked_for(), *(table for one in of_tasks for table in one.tables)]
        tables += self._of_search(self.config.search) if self.config.search else []
        failures = [f"{trial.name} FAILED: {self.outcomes[trial].note}" for trial in self.failed]
        title = with_changes(self.planner.title, self.invocation.changes)
        preface = [f"Sweep {sweep_id}: {self.invocation.command}", " ".join(notes), *self._other_corpora()]
        return Page(title, preface, tables, failures)

    def _asked_for(self) -> Iterator[Table]:
        """A table whose variants were not run is left out."""
        tables, every_variant = dict(self.config.tables), {base: base for base in self.config.variants}
        listed = {base for table in tables.values() if not table.per_class for base in table.rows or every_variant}
        if unlisted := {trial.base: trial.base for trial in self.outcomes if trial.base not in listed}:
            tables["Other variants" if tables else "Results"] = TableConfig(rows=unlisted)
        failed = {trial.variant for trial in self.failed}
        for name, table in tables.items():
            headings = {
                trial: heading + self._own_settings(trial, table.columns)
                for base, heading in (table.rows or every_variant).items()
                for variant, trial in self.by_variant.items()
                if trial.base == base and trial.sample is None and (trial.scores or trial.tasks or variant in failed)
            }
            if headings and not table.per_class:
                yield self._scores(table.title or name, headings, table.metrics, table.columns)
            elif headings and (first := next(iter(headings))).base == next(iter(table.rows)):
                for other in list(headings)[1:]:
                    if len(differences := self.comparison.class_differences(first.variant, other.variant)):
                        yield class_table(table.title or name, headings[first], headings[other], differences)

    def _scores(
        self, title: str, headings: Mapping[Trial, str], metrics: Sequence[str] | None, setting: str | None = None
    ) -> Table:
        """With a `setting`, variants of one heading share a line, and each of its values gets columns."""
        has_tokens = any(trial.scores for trial in headings)
        if metrics is None:
            of_tasks = [metric for trial in headings for task in trial.tasks for metric in task.headline]
            metrics = [*(TOKEN_METRICS if has_tokens else ()), *of_tasks]
        lines: list[Line] = []
        groups: dict[str, Any] = {}
        for trial, heading in headings.items():
            value = flattened(trial.settings).get(setting) if setting else None
            groups[group := _value_in_words(setting or "", value)] = value
            free = (variants for other, variants in lines if other == heading and group not in variants)
            if (variants := next(free, None)) is None:
                lines.append((heading, variants := {}))
            variants[group] = trial.variant
        are_numbers = all(isinstance(value, int | float) for value in groups.values())
        in_order = sorted(groups, key=groups.__getitem__) if are_numbers else list(groups)
        lines = [(heading + self._failures(variants), variants) for heading, variants in lines]
        return score_table(self.comparison, title, lines, columns_for(metrics, has_tokens), in_order)

    def _own_settings(self, trial: Trial, in_columns: str | None) -> str:
        """Those that its heading can't know of: its grid's, and the command line's for this variant."""
        typed = {
            key: value for key, value in self.invocation.of_variant(trial.base).items() if not key.startswith("grid")
        }
        changes = {key: value for key, value in (typed | trial.changes).items() if key != in_columns}
        return f" [{described(changes)}]" if changes else ""

    def _failures(self, variants: Mapping[str, str]) -> str:
        seeds = sorted({trial.recipe.seed for trial in self.failed if trial.variant in variants.values()})
        return f" (FAILED: seed {', '.join(map(str, seeds))})" if seeds else ""

    def _of_search(self, search: SearchConfig) -> Iterator[Table]:
        samples = {variant: trial for variant, trial in self.by_variant.items() if trial.sample is not None}
        per_seed = self.comparison.per_seed[self.comparison.per_seed["variant"].isin(samples)]
        means = per_seed[per_seed["metric"] == search.metric].groupby("variant")["value"].mean().reindex(samples)
        headings = {}
        for trial in map(samples.__getitem__, means.sort_values(ascending=search.mode == "min").index):
            stopped = f" ({self.outcomes[trial].note})" if self.outcomes[trial].state == "stopped" else ""
            headings[trial] = f"{trial.variant}: {described(trial.changes)}{stopped}"
        metrics = [search.metric, *search.correlate, *(["nmi", "f2"] if any(one.scores for one in headings) else [])]
        yield self._scores(f"Samples, best {search.metric} first", headings, metrics)
        if search.correlate:
            yield correlation_table(per_seed, search.correlate)

    def _how_scored(self) -> str:
        seeds = self.config.seeds
        facts = [f"Seed {seeds[0]}" if len(seeds) == 1 else f"Mean ± deviation of {len(seeds)} seeds"]
        by_task = {trial.data.split_task: trial for trial in reversed(list(self.outcomes)) if trial.reads_sweep_data}
        facts += [self.planner.scored_on(by_task[task])[1].description for task in sorted(by_task)]
        return f"{'; '.join(facts)}."

    def _other_corpora(self) -> Iterator[str]:
        variants: dict[str, dict[str, None]] = defaultdict(dict)
        for trial in (trial for trial in self.outcomes if trial.data.has_own_corpus):
            trial_data = self.planner.trial_data(trial.data)
            fact = f"Trained on {display_name(trial_data.encoder_corpus)}"
            if trial_data.left_out:
                fact += f", without the {trial_data.left_out} of its recordings that are scored here"
            if trial_data.encoder_split and (tasks := [task.name for task in trial.tasks if task.on_encoder_data]):
                fact += f", with {' and '.join(tasks)} {trial_data.encoder_split.description} of that corpus"
            variants[fact][trial.base] = None
        return (f"{fact}: {', '.join(names)}." for fact, names in variants.items())


def _value_in_words(setting: str, value: Any) -> str:
    if value is None:
        return ""
    return f"{100 * value:g}%" if setting in SHARES else described({setting.rpartition(".")[2]: value})
