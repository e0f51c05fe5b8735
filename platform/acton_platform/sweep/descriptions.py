"""What the Description of a sweep's run and of a trial's run says, in Markdown."""

import shlex
from collections.abc import Mapping
from pathlib import Path
from textwrap import indent

from acton_platform.reporting.results_folder import TRIALS_FILE
from acton_platform.reporting.tables import Page, as_markdown, markdown_escaped, plain
from acton_platform.sweep.trial import Trial
from acton_platform.tracking import tags
from acton_platform.tracking.connection import database_uri, without_password
from acton_platform.tracking.description import describe
from acton_platform.tracking.outcomes import Outcome
from acton_platform.tracking.pyfunc import MODEL_NAME
from acton_platform.tracking.run_store import RunRecord


def describe_sweep(parent: RunRecord, page: Page, records: Mapping[Trial, RunRecord]) -> None:
    """MLflow nests under a sweep only the runs that it made, so those that it reused are linked."""
    tables = as_markdown([page], after_cell="&emsp;")  # MLflow's Overview draws cells without any padding
    no_tables = "The tables are too long to show here. See `tables.md` under Artifacts.\n"
    links = [
        f"[{_link_text(trial.name)}]({record.route})"
        for trial, record in records.items()
        if record.tags.get(tags.PARENT, parent.id) != parent.id
    ]
    reused = f"\nReused from other sweeps: {', '.join(links)}.\n" if links else ""
    no_reused = f"\n`{TRIALS_FILE}` under Artifacts links the trials that other sweeps made.\n" if links else ""
    describe(parent, tables + reused, tables + no_reused, no_tables + reused, no_tables + no_reused)


def describe_trial(trial: Trial, outcome: Outcome) -> None:
    """How to use what it made, or why it made nothing."""
    if not (record := outcome.record):
        return
    note = markdown_escaped(outcome.note)
    if outcome.state == "finished":
        describe(record, _usage(trial, record))
    elif outcome.state == "stopped":
        describe(record, f"This trial was {note}, since other samples of its search scored better.")
    elif outcome.state == "failed":
        details = " The traceback is in `error.txt` under Artifacts." if record.has("error.txt") else ""
        describe(record, f"**This trial failed:** {note}\n\nRunning its sweep again retries it.{details}")


def is_default_store(uri: str) -> bool:
    return uri == database_uri(Path("mlflow.db"))


def _usage(trial: Trial, record: RunRecord) -> str:
    run, uri = record.short_id, without_password(record.run_store.uri)
    commands = []
    if trial.lexicons:
        commands += [
            f"acton tokenize {run} my_take.bvh --out tokens.csv",
            f"acton report {run} my_takes --out report.html",
        ]
    elif trial.recipe.method == "lac_generator":
        commands += [f"acton retarget {run} my_take.bvh other_body.bvh --out new.bvh"]
    else:
        commands += [f"acton finetune {run} my_labelled_takes --out segmenter"]
    if any(task.name == "segmentation" for task in trial.tasks):
        commands += [f"acton segment {run} my_take.bvh --out actions.csv"]
    if trial.scores or trial.tasks:
        commands += [f"acton compare {run}"]
    where = "" if is_default_store(uri) else f" --tracking-uri {shlex.quote(uri)}"
    text = "To use this trial:\n\n" + _code(*(command + where for command in commands))
    if trial.lexicons:
        text += "\nOr in Python:\n\n" + _code(
            "import acton, mlflow",
            *([f"mlflow.set_tracking_uri({uri!r})"] if where else []),
            f'model = mlflow.pyfunc.load_model("runs:/{record.id}/{MODEL_NAME}")',
            'segments = model.predict(acton.load("my_take.bvh"))',
        )
    return text


def _code(*lines: str) -> str:
    return indent("".join(f"{plain(line)}\n" for line in lines), "    ")


def _link_text(name: str) -> str:
    """The name of a grid's trial has brackets."""
    return markdown_escaped(name).replace("\\[", "[").replace("[", "\\[").replace("]", "\\]")
