"""A sweep's results: in its folder, in its parent run, and in the terminal."""

import json
import shlex
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

from matplotlib.figure import Figure

from acton.files import write_text
from acton.spreadsheets import to_csv
from acton_platform.reporting.comparison import Comparison
from acton_platform.reporting.plots import line_plot
from acton_platform.reporting.results_folder import TRIALS_FILE, replace_results
from acton_platform.reporting.rows import Section
from acton_platform.reporting.runs import read_runs
from acton_platform.reporting.tables import as_markdown
from acton_platform.reporting.task_summaries import TaskResults, TaskSummary
from acton_platform.sweep.descriptions import describe_sweep, is_default_store
from acton_platform.sweep.plan import Planner
from acton_platform.sweep.tables import SweepTables
from acton_platform.sweep.tasks.table import TASKS
from acton_platform.sweep.trial import Trial
from acton_platform.tracking.connection import is_server
from acton_platform.tracking.outcomes import Outcome
from acton_platform.tracking.run_store import RunRecord


def publish(planner: Planner, outcomes: Mapping[Trial, Outcome], parent: RunRecord, out: Path | None) -> bool:
    """Whether every trial has finished, or was stopped early on purpose."""
    records = {trial: outcome.record for trial, outcome in outcomes.items() if outcome.record}
    finished = {trial: record for trial, record in records.items() if outcomes[trial].state == "finished"}
    comparison = _comparison(finished, parent)
    of_tasks = list(_task_summaries(planner, finished, comparison))
    page = SweepTables(planner, outcomes, comparison).page(of_tasks, parent.short_id)

    listed = [
        {"name": one.name, "variant": one.variant, "seed": one.recipe.seed, "run": record.id, "link": record.link}
        for one, record in records.items()
    ]
    files: dict[str, str | Figure] = {
        "tables.md": as_markdown([page]),
        "tables.csv": to_csv(comparison.summary.reset_index()),
        "results.csv": to_csv(comparison.results.astype({"k": "Int64"}).replace({"k": {0: None}})),
        TRIALS_FILE: json.dumps(listed, indent=1),
    }
    if len(comparison.class_scores):
        files["per_class.csv"] = to_csv(comparison.class_scores)
    plotted = tuple(start for task in TASKS.values() for start in task.own_metrics)
    for metric in (metric for metric in comparison.sizes if not metric.startswith(plotted)):
        files[f"{metric}_against_k.png"] = line_plot(comparison.curve(metric), "K", metric, planner.title)
    describe_sweep(parent, page, records)
    print(f"\n{files['tables.md']}")
    _store(files | {name: file for one in of_tasks for name, file in one.files.items()}, parent, out)
    if out:
        print(f"Tables and plots: {out}")
    print(f"Sweep {parent.short_id}{_how_to_open(parent.run_store.uri)}: {parent.link}")
    if planner.corpus.synthetic and not any(task.name in TASKS for trial in outcomes for task in trial.tasks):
        sweep = shlex.quote(planner.sweep.asked_as)
        print(f"This motion is synthetic. On real dance: acton fetch aistpp && acton sweep {sweep} data=aistpp")
    return all(outcome.settled for outcome in outcomes.values())


def _comparison(finished: Mapping[Trial, RunRecord], parent: RunRecord) -> Comparison:
    runs, rows = read_runs([(trial.variant, record) for trial, record in finished.items()], parent), defaultdict(list)
    for trial, run in zip(finished, runs, strict=True):
        # A task's own split gives its own metrics; the variant's others come from the usual split.
        if trial.data.split_task and trial.sample is None:
            own = TASKS[trial.data.split_task].own_metrics
            run.scores = {metric: by_size for metric, by_size in run.scores.items() if metric.startswith(own)}
        rows[trial.variant].append(run)
    return Comparison(Section(dict(rows)))


def _task_summaries(planner: Planner, finished: Mapping[Trial, RunRecord], of: Comparison) -> Iterator[TaskSummary]:
    tables = planner.sweep.config.tables.values()
    headings = {variant: heading for table in tables for variant, heading in table.rows.items()}
    for kind in TASKS.values():
        if trials := [trial for trial in finished if any(isinstance(task, kind) for task in trial.tasks)]:
            runs = [(trial.variant, trial.recipe.seed, finished[trial]) for trial in trials]
            yield kind.summary(TaskResults(planner.title, of.results, runs, headings))


def _store(files: Mapping[str, str | Figure], parent: RunRecord, out: Path | None) -> None:
    with TemporaryDirectory() as folder:
        for name, file in files.items():
            if isinstance(file, str):
                write_text(Path(folder, name), file)
            else:
                file.savefig(Path(folder, name), dpi=110)
        parent.upload(Path(folder))
        if out:
            replace_results(Path(folder), out)


def _how_to_open(uri: str) -> str:
    if is_server(uri):
        return ""
    command = "make ui" if is_default_store(uri) else f"mlflow ui --backend-store-uri {shlex.quote(uri)}"
    return f", after `{command}`"
