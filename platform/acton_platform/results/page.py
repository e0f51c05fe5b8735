"""tables.md: a sweep's tables as one Markdown page."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

import pandas as pd

from acton_platform.results.correlations import correlation_table
from acton_platform.results.findings import Summary
from acton_platform.results.published import Published, credits_for
from acton_platform.results.sweep_tables import ClassScores, SweepTables
from acton_platform.results.tables import Table, escaped, summarised
from acton_platform.sweep.config import SweepConfig, TableConfig
from acton_platform.sweep.plan import Planner, in_words
from acton_platform.sweep.search_space import SearchConfig, described
from acton_platform.sweep.trial import Trial
from acton_platform.tracking.outcomes import Outcome


def tables_page(
    planner: Planner,
    outcomes: Mapping[Trial, Outcome],
    results: pd.DataFrame,
    class_scores: ClassScores,
    of_tasks: Sequence[Summary],
    published: Mapping[str, Published],
) -> str:
    at_one_k = results.dropna(subset="k")
    at_one_k = at_one_k.assign(
        metric=[f"{metric}@{k}" for metric, k in zip(at_one_k["metric"], at_one_k["k"], strict=True)]
    )
    config, summary = planner.sweep.config, summarised(pd.concat([results, at_one_k]))
    failures = {trial: outcome.note for trial, outcome in outcomes.items() if not outcome.settled}
    failed: dict[str, list[int]] = defaultdict(list)
    by_variant: dict[str, Trial] = {}
    for trial in outcomes:
        by_variant.setdefault(trial.variant, trial)
        if trial in failures:
            failed[trial.variant].append(trial.recipe.seed)
    maker = SweepTables(by_variant, summary, failed, class_scores, published)
    tables = [*_asked_for(config, maker), *(table for one in of_tasks for table in one.tables)]
    if search := config.search:
        tables += _of_search(search, outcomes, results, maker)

    notes = [_how_scored(planner, list(outcomes), results, of_tasks), *_other_corpora(planner, list(outcomes))]
    notes += credits_for(published.values())
    parts = [f"# {escaped(planner.title)}\n", *(f"{escaped(note)}\n" for note in notes)]
    parts += [table.markdown() for table in tables]
    parts += [f"- {escaped(f'{trial.name} FAILED: {cause}')}\n" for trial, cause in failures.items()]
    return "\n".join(parts)


def _asked_for(config: SweepConfig, maker: SweepTables) -> Iterator[Table]:
    tables = dict(config.tables)
    listed = {base for table in tables.values() if not table.per_class for base in table.rows or config.variants}
    if unlisted := {trial.base: trial.base for trial in maker.trials.values() if trial.base not in listed}:
        tables["Other variants" if tables else "Results"] = TableConfig(rows=unlisted)
    for name, table in tables.items():
        yield from maker.asked_for(table.title or name, table, table.rows or {base: base for base in config.variants})


def _how_scored(planner: Planner, trials: list[Trial], results: pd.DataFrame, of_tasks: Sequence[Summary]) -> str:
    seeds = planner.sweep.config.seeds
    facts = [f"seed {seeds[0]}" if len(seeds) == 1 else f"mean ± deviation of {len(seeds)} seeds"]
    # From the results, since a small corpus gets fewer sizes than usual.
    if sizes := sorted({int(size) for size in results.loc[results["metric"] == "actons", "k"]}):
        over_k = ", ".join(map(str, sizes)) if len(sizes) < 6 else f"{sizes[0]} to {sizes[-1]}"
        which = "means" if all(trial.scores for trial in trials) else "scores of tokens are means"
        facts.insert(0, f"{which} over K = {over_k}{''.join(one.note for one in of_tasks)}")
    by_task = {trial.data.split_task: trial for trial in reversed(trials) if trial.reads_sweep_data}
    facts += [planner.scored_on(by_task[task])[1].description for task in sorted(by_task)]
    sentence = "; ".join(facts)
    return f"{sentence[0].upper()}{sentence[1:]}."


def _other_corpora(planner: Planner, trials: list[Trial]) -> Iterator[str]:
    variants: dict[str, dict[str, None]] = defaultdict(dict)
    for trial in trials:
        if trial.data.has_own_corpus:
            materials = planner.materials(trial.data)
            fact = f"Trained on {in_words(materials.encoder_corpus)}"
            if materials.left_out:
                fact += f", without the {materials.left_out} of its recordings that are scored here"
            if materials.encoder_split and (tasks := [task.name for task in trial.tasks if task.on_encoder_data]):
                fact += f", with {' and '.join(tasks)} {materials.encoder_split.description} of that corpus"
            variants[fact][trial.base] = None
    return (f"{fact}: {', '.join(names)}." for fact, names in variants.items())


def _of_search(
    search: SearchConfig, outcomes: Mapping[Trial, Outcome], results: pd.DataFrame, maker: SweepTables
) -> Iterator[Table]:
    headings = {
        trial.variant: f"{trial.variant}: {described(trial.sample)}"
        + (f" ({outcome.note})" if outcome.state == "stopped" else "")
        for trial, outcome in outcomes.items()
        if trial.sample is not None
    }
    means = maker.summary["mean"]
    scores = pd.Series({variant: means.get((variant, search.metric)) for variant in headings}, dtype=float)
    ranked = {variant: headings[variant] for variant in scores.sort_values(ascending=search.mode == "min").index}
    of_tokens = ["nmi", "f2"] if any(maker.trials[variant].scores for variant in ranked) else []
    yield maker.of_metrics(
        f"Samples, best {search.metric} first", ranked, [search.metric, *search.correlate, *of_tokens]
    )
    if search.correlate:
        yield correlation_table(results[results["variant"].isin(ranked)], search.correlate)
