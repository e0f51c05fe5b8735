"""A sweep's results: in its folder, in its parent run, and in the terminal."""

import json
import shlex
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from matplotlib.figure import Figure

from acton.files import write_text
from acton.spreadsheets import to_csv
from acton_platform.results.findings import Findings, Finished, Summary
from acton_platform.results.page import tables_page
from acton_platform.results.plots import against_k
from acton_platform.results.published import Published, published_for
from acton_platform.results.sweep_tables import ClassScores
from acton_platform.results.tables import summarised
from acton_platform.sweep.plan import Planner
from acton_platform.sweep.tasks.table import TASKS
from acton_platform.sweep.trial import Trial
from acton_platform.terminal.results_folder import check_results, replace_results
from acton_platform.tracking.ledger import Record
from acton_platform.tracking.outcomes import Outcome
from acton_platform.tracking.scores import CURVE_FILE, read_class_scores, read_scores
from acton_platform.tracking.store import SQLITE, is_server

LONGEST_TAG = 8000
PER_CLASS_FILE, TRIALS_FILE = "per_class.csv", "trials.json"
OPTIONAL_FILES = ("*_against_k.png", "*_against_labelled.png", CURVE_FILE, PER_CLASS_FILE)


def publish(planner: Planner, outcomes: Mapping[Trial, Outcome], parent: Record, out: Path | None) -> bool:
    """Whether every trial has finished, or was stopped early on purpose."""
    records = {trial: outcome.record for trial, outcome in outcomes.items() if outcome.record}
    finished = {trial: record for trial, record in records.items() if outcomes[trial].state == "finished"}
    results, class_scores = _results(finished), _class_scores(finished)
    of_tasks = list(_task_summaries(planner, finished, results))
    page = tables_page(planner, outcomes, results, class_scores, of_tasks, _published(finished, parent, results))

    listed = [{"variant": one.variant, "seed": one.recipe.seed, "run": record.id} for one, record in records.items()]
    files: dict[str, str | Figure] = {
        "tables.md": page,
        "tables.csv": to_csv(summarised(results).reset_index()),
        "results.csv": to_csv(results),
        TRIALS_FILE: json.dumps(listed, indent=1),
    }
    if class_scores:
        files[PER_CLASS_FILE] = to_csv(_class_rows(class_scores))
    plotted = tuple(start for task in TASKS.values() for start in task.own_metrics)
    for metric in results.dropna(subset="k")["metric"].unique():
        if not metric.startswith(plotted):
            files[f"{metric}_against_k.png"] = against_k(results, metric, planner.title)
    _store(files | {name: file for one in of_tasks for name, file in one.files.items()}, parent, out)

    parent.log({"mlflow.note.content": page} if len(page) < LONGEST_TAG else {})
    print(f"\n{page}\n" + (f"Tables and plots: {out}\n" if out else ""), end="")
    print(f"Runs{_how_to_open(parent.ledger.uri)}: {parent.ledger.link()}")
    if planner.corpus.synthetic and not any(task.name in TASKS for trial in outcomes for task in trial.tasks):
        sweep = shlex.quote(planner.sweep.asked_as)
        print(f"This motion is synthetic. On real dance: acton fetch aistpp && acton sweep {sweep} data=aistpp")
    return all(outcome.settled for outcome in outcomes.values())


def _results(finished: Mapping[Trial, Record]) -> pd.DataFrame:
    rows = []
    for trial, record in finished.items():
        # A task's own split gives its own metrics; the variant's others come from the usual split.
        task = trial.data.split_task if trial.sample is None else ""
        for metric, by_size in read_scores(record).items():
            if not task or metric.startswith(TASKS[task].own_metrics):
                rows += [(trial.variant, trial.recipe.seed, k or None, metric, value) for k, value in by_size.items()]
    results = pd.DataFrame(rows, columns=["variant", "seed", "k", "metric", "value"])
    return results.astype({"k": "Int64", "value": float})


def _published(finished: Mapping[Trial, Record], parent: Record, results: pd.DataFrame) -> dict[str, Published]:
    found = {}
    for trial, record in finished.items():
        metrics = results.loc[results["variant"] == trial.variant, "metric"]
        if figures := published_for({**parent.tags, **record.tags}, record.run.data.params, metrics):
            found[trial.variant] = figures
    return found


def _class_scores(finished: Mapping[Trial, Record]) -> ClassScores:
    scores: ClassScores = defaultdict(dict)
    for trial, record in finished.items():
        if by_label := read_class_scores(record):
            scores[trial.variant][trial.recipe.seed] = by_label
    return scores


def _class_rows(scores: ClassScores) -> pd.DataFrame:
    rows = [
        (variant, seed, *item)
        for variant, by_seed in scores.items()
        for seed, by_label in by_seed.items()
        for item in by_label.items()
    ]
    return pd.DataFrame(rows, columns=["variant", "seed", "label", "ap"])


def _task_summaries(planner: Planner, finished: Mapping[Trial, Record], results: pd.DataFrame) -> Iterator[Summary]:
    tables = planner.sweep.config.tables.values()
    headings = {variant: heading for table in tables for variant, heading in table.rows.items()}
    for kind in TASKS.values():
        runs = [
            Finished(trial.variant, trial.recipe.seed, record)
            for trial, record in finished.items()
            if any(isinstance(task, kind) for task in trial.tasks)
        ]
        if runs:
            yield kind.summary(Findings(planner.title, results, runs, headings))


def _store(files: Mapping[str, str | Figure], parent: Record, out: Path | None) -> None:
    with TemporaryDirectory() as folder:
        for name, file in files.items():
            if isinstance(file, str):
                write_text(Path(folder, name), file)
            else:
                file.savefig(Path(folder, name), dpi=110)
        parent.upload(Path(folder))
        if out:
            copy_results(Path(folder), out)


def check_results_folder(out: Path) -> None:
    check_results(out, ["tables.md", "tables.csv", "results.csv", TRIALS_FILE, *OPTIONAL_FILES])


def copy_results(folder: Path, out: Path) -> None:
    replace_results(folder, out, OPTIONAL_FILES)


def _how_to_open(uri: str) -> str:
    if is_server(uri):
        return ""
    in_this_folder = uri == f"{SQLITE}{Path('mlflow.db').resolve()}"
    return ", after `make ui`" if in_this_folder else f", after `mlflow ui --backend-store-uri {uri}`"
