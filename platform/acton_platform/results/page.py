"""tables.md: a sweep's tables as one Markdown page."""

from collections import defaultdict
from collections.abc import Mapping

import pandas as pd

from acton_platform.results.correlations import correlation_table
from acton_platform.results.tables import escaped, metric_table, summarised
from acton_platform.results.task_results import task_tables
from acton_platform.sweep.config import TableConfig
from acton_platform.sweep.plan import Planner, Trial
from acton_platform.sweep.search_space import SearchConfig, described
from acton_platform.tracking.outcomes import Outcome
from acton_platform.tracking.scores import DETECTION


def tables_page(
    planner: Planner, outcomes: Mapping[Trial, Outcome], results: pd.DataFrame, curves: pd.DataFrame
) -> str:
    at_one_k = results.dropna(subset="k")
    at_one_k = at_one_k.assign(
        metric=[f"{metric}@{k}" for metric, k in zip(at_one_k["metric"], at_one_k["k"], strict=True)]
    )
    config, summary = planner.sweep.config, summarised(pd.concat([results, at_one_k]))
    failures = {trial: outcome.note for trial, outcome in outcomes.items() if not outcome.settled}
    failed: dict[str, list[int]] = defaultdict(list)
    for trial in failures:
        if trial.recipe.seed not in failed[trial.variant]:
            failed[trial.variant].append(trial.recipe.seed)
    parts = [f"# {escaped(planner.title)}\n", f"{_how_scored(planner, list(outcomes))}\n"]

    bases = {trial.variant: trial.base for trial in outcomes if trial.sample is None}
    tables = dict(config.tables)
    listed = {base for table in tables.values() for base in table.rows or config.variants}
    if unlisted := {base: base for base in bases.values() if base not in listed}:
        tables["Other variants" if tables else "Results"] = TableConfig(rows=unlisted)
    for name, table in tables.items():
        headings = {
            variant: heading + variant.removeprefix(row)  # a grid's settings
            for row, heading in (table.rows or {base: base for base in config.variants}).items()
            for variant, base in bases.items()
            if base == row
        }
        if headings:
            parts.append(metric_table(table.title or name, headings, table.metrics, summary, failed).markdown())
    named = {variant: heading for table in tables.values() for variant, heading in table.rows.items()}
    parts += [table.markdown() for table in task_tables(results, curves, named)]

    if search := config.search:
        headings = _ranked_samples(search, outcomes, summary)
        title, metrics = f"Samples, best {search.metric} first", [search.metric, *search.correlate, "nmi", "f2"]
        parts.append(metric_table(title, headings, metrics, summary, failed).markdown())
        if search.correlate:
            parts.append(correlation_table(results[results["variant"].isin(headings)], search.correlate).markdown())
    parts += [f"- {escaped(f'{trial.name} FAILED: {cause}')}\n" for trial, cause in failures.items()]
    return "\n".join(parts)


def _how_scored(planner: Planner, trials: list[Trial]) -> str:
    seeds = planner.sweep.config.seeds
    sizes = sorted({size for trial in trials for size in trial.recipe.lexicon.sizes})
    over_k = ", ".join(map(str, sizes)) if len(sizes) < 6 else f"{sizes[0]} to {sizes[-1]}"
    over_seeds = f"seed {seeds[0]}" if len(seeds) == 1 else f"mean ± deviation of {len(seeds)} seeds"
    tasks = dict.fromkeys(trial.split_task for trial in trials)
    splits = "; ".join(planner.split(trials[0].validation_turn, task).description for task in tasks)
    if any(DETECTION in trial.tasks.tasks for trial in trials):
        over_k += ", except that detectors choose their lexicons on validation"
    return f"Means over K = {over_k}; {over_seeds}; {splits}."


def _ranked_samples(search: SearchConfig, outcomes: Mapping[Trial, Outcome], summary: pd.DataFrame) -> dict[str, str]:
    headings = {
        trial.variant: f"{trial.variant}: {described(trial.sample)}"
        + (f" ({outcome.note})" if outcome.state == "stopped" else "")
        for trial, outcome in outcomes.items()
        if trial.sample is not None
    }
    scores = pd.Series({variant: summary["mean"].get((variant, search.metric)) for variant in headings}, dtype=float)
    return {variant: headings[variant] for variant in scores.sort_values(ascending=search.mode == "min").index}
