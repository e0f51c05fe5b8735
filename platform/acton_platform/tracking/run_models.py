"""A command's MODEL: a saved tokenizer's folder, or the MLflow run that holds one."""

import re
import sqlite3
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from acton.errors import ActonError, blaming
from acton.settings import require
from acton.tokenizer import Tokenizer

ARTIFACT = "tokenizer"
RUN = re.compile(rf"(?:runs:/+)?(?P<id>[0-9a-f]{{32}})(?:/{ARTIFACT})?/?")


def load_model(model: str, tracking_uri: str | None = None, device: str = "auto") -> Tokenizer:
    folder = Path(model).expanduser()
    if folder.exists() or not (RUN.fullmatch(model) or model.startswith("runs:")):
        return Tokenizer.load(folder, device)
    if not (run := RUN.fullmatch(model)):
        raise ActonError(f"{model}: expected runs:/ID, with the run's whole id of 32 characters.")
    with TemporaryDirectory() as scratch:
        return Tokenizer.load(_download(run["id"], tracking_uri, Path(scratch)), device)


def _download(run_id: str, tracking_uri: str | None, folder: Path) -> Path:
    # Only here, since MLflow takes seconds to import.
    from mlflow.exceptions import MlflowException
    from sqlalchemy.exc import SQLAlchemyError

    from acton_platform.tracking import store
    from acton_platform.tracking.ledger import Ledger, Record

    uri = store.resolve_uri(tracking_uri)
    with blaming(store.without_password(uri), MlflowException, SQLAlchemyError, sqlite3.Error):
        if store.is_server(uri):
            store._check_answers(uri)
        else:
            _check_is_mlflows(Path(uri.removeprefix(store.SQLITE)))
        run = store.connect(uri).get_run(run_id)
        if not (downloaded := Record(Ledger(uri, run.info.experiment_id), run).download(ARTIFACT, folder)):
            raise ActonError(f"run {run_id} has no {ARTIFACT} artifact; choose a finished trial, not its sweep.")
    return downloaded


def _check_is_mlflows(database: Path) -> None:
    """MLflow would create a database that is missing, and add its tables to anybody else's."""
    require(database.is_file(), "there is no such database; say where the run is with --tracking-uri.")
    with closing(sqlite3.connect(f"{database.as_uri()}?mode=ro", uri=True)) as connection:
        tables = {name for (name,) in connection.execute("SELECT name FROM sqlite_master")}
    require({"runs", "experiments", "alembic_version"} <= tables, "this is not an MLflow database.")
