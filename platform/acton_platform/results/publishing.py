"""A sweep's results: in its folder, in its parent run, and in the terminal."""

import json
import shutil
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from acton.errors import blaming
from acton.files import replacing, write_text
from acton.spreadsheets import to_csv
from acton_platform.results.plots import against_k
from acton_platform.results.tables import escaped, metric_table, summarised
from acton_platform.sweep.config import TableConfig
from acton_platform.sweep.plan import Planner, Trial
from acton_platform.tracking import tags
from acton_platform.tracking.ledger import Record
from acton_platform.tracking.scores import read_scores
from acton_platform.tracking.store import SQLITE, is_server


def publish(planner: Planner, trials: Sequence[Trial], parent: Record, out: Path) -> bool:
    """Whether every trial has finished."""
    rows, listed, failures = [], [], {}
    for trial in trials:
        records = parent.ledger.find({tags.TRIAL: trial.key})
        if record := next((one for one in records if one.status == "FINISHED"), None):
            listed.append({"variant": trial.variant, "seed": trial.recipe.seed, "run": record.id})
            for metric, by_size in read_scores(record).items():
                rows += [(trial.variant, trial.recipe.seed, k or None, metric, value) for k, value in by_size.items()]
        else:
            failures[trial] = records[0].tags.get(tags.ERROR, "it did not finish.") if records else "it did not start."
    results = pd.DataFrame(rows, columns=["variant", "seed", "k", "metric", "value"]).astype(
        {"k": "Int64", "value": float}
    )
    page = _page(planner, trials, summarised(results), failures)

    with TemporaryDirectory() as name:
        folder = Path(name)
        write_text(folder / "tables.md", page)
        write_text(folder / "tables.csv", to_csv(summarised(results).reset_index()))
        write_text(folder / "results.csv", to_csv(results))
        write_text(folder / "trials.json", json.dumps(listed, indent=1))
        for metric in results.dropna(subset="k")["metric"].unique():
            against_k(results, metric, _title(planner)).savefig(folder / f"{metric}_against_k.png", dpi=110)
        parent.upload(folder)
        for path in folder.iterdir():
            with replacing(out / path.name) as draft, blaming(out):
                shutil.copyfile(path, draft)
    parent.log({"mlflow.note.content": page} if len(page) < 8000 else {})
    print(f"\n{page}\nTables and plots: {out}\nRuns{_how_to_open(parent.ledger.uri)}: {parent.ledger.link()}")
    return not failures


def _title(planner: Planner) -> str:
    corpus = planner.corpus
    return f"{planner.sweep.name} on {'the synthetic corpus' if corpus.synthetic else corpus.name}, size {planner.size}"


def _page(planner: Planner, trials: Sequence[Trial], summary: pd.DataFrame, failures: dict[Trial, str]) -> str:
    config = planner.sweep.config
    variants = {trial.variant: trial.variant for trial in trials}
    failed = defaultdict(list)
    for trial in failures:
        failed[trial.variant].append(trial.recipe.seed)
    tables = dict(config.tables)
    listed = {variant for table in tables.values() for variant in table.rows or variants}
    if unlisted := {variant: variant for variant in variants if variant not in listed}:
        tables["Other variants" if tables else "Results"] = TableConfig(rows=unlisted)

    sizes = sorted({size for trial in trials for size in trial.recipe.lexicon.sizes})
    over_k = ", ".join(map(str, sizes)) if len(sizes) < 6 else f"{sizes[0]} to {sizes[-1]}"
    over_seeds = (
        f"seed {config.seeds[0]}" if len(config.seeds) == 1 else f"mean ± deviation of {len(config.seeds)} seeds"
    )
    how = f"Means over K = {over_k}; {over_seeds}; {planner.split(trials[0].validation_turn).description}."
    parts = [f"# {escaped(_title(planner))}\n", f"{how}\n"]
    for name, table in tables.items():
        headings = {variant: heading for variant, heading in (table.rows or variants).items() if variant in variants}
        if headings:
            parts.append(metric_table(table.title or name, headings, table.metrics, summary, failed).markdown())
    parts += [f"- {escaped(f'{trial.name} FAILED: {cause}')}\n" for trial, cause in failures.items()]
    return "\n".join(parts)


def _how_to_open(uri: str) -> str:
    if is_server(uri):
        return ""
    in_this_folder = uri == f"{SQLITE}{Path('mlflow.db').resolve()}"
    return ", after `make ui`" if in_this_folder else f", after `mlflow ui --backend-store-uri {uri}`"
