"""Opening the MLflow database or server."""

import logging
import os
import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import requests
from filelock import FileLock
from mlflow import MlflowClient
from mlflow.exceptions import MlflowException
from sqlalchemy.exc import SQLAlchemyError

from acton.errors import ActonError, error_context
from acton.settings import require

SQLITE = "sqlite:///"


def resolve_uri(uri: str | None) -> str:
    """With a SQLite path made absolute, since workers have other working folders."""
    uri = uri or os.environ.get("MLFLOW_TRACKING_URI") or f"{SQLITE}mlflow.db"
    if uri.startswith(SQLITE):
        return f"{SQLITE}{Path(uri.removeprefix(SQLITE)).expanduser().resolve()}"
    if not is_server(uri):
        raise ActonError(
            f"tracking_uri={without_password(uri)}: expected sqlite:///PATH or a server's http(s) address."
        )
    return uri.rstrip("/")


def require_server(uri: str | None) -> str:
    if not is_server(resolved := resolve_uri(uri)):
        raise ActonError("a job's results would be lost on its nodes' disks; give tracking_uri=http://MLFLOW_SERVER.")
    return resolved


def is_server(uri: str) -> bool:
    return uri.startswith(("http://", "https://"))


def without_password(text: str) -> str:
    """An address, or a message that quotes one."""
    return re.sub(r"(?<=://)[^/\s]*@", "", text)


def connect(uri: str) -> MlflowClient:
    """To a store that `open_experiment` has been called on."""
    os.environ["MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR"] = "false"
    os.environ["MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT"] = "true"
    # About six minutes of retries, the first few close together, to outlast a server's restart.
    os.environ.setdefault("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "9")
    os.environ.setdefault("MLFLOW_HTTP_REQUEST_BACKOFF_FACTOR", "1")
    for noisy in ("mlflow", "alembic", "urllib3"):
        logging.getLogger(noisy).setLevel(logging.ERROR)
    return MlflowClient(uri)


def open_experiment(uri: str, name: str) -> str:
    """Its id, after making the database and the experiment if they are new."""
    with error_context(without_password(uri), MlflowException, SQLAlchemyError):
        if is_server(uri):
            _check_answers(uri)
            return _experiment_id(connect(uri), name, None)
        database = Path(uri.removeprefix(SQLITE))
        database.parent.mkdir(parents=True, exist_ok=True)
        # MLflow does not lock while it creates the tables, and two creators leave them broken.
        with FileLock(f"{database}.lock"):
            return _experiment_id(connect(uri), name, (database.parent / "mlruns").as_uri())


@contextmanager
def existing_store(uri: str) -> Iterator[MlflowClient]:
    """For reading: MLflow would create a database that is missing, and add its tables to anybody else's."""
    with error_context(without_password(uri), MlflowException, SQLAlchemyError, sqlite3.Error):
        if is_server(uri):
            _check_answers(uri)
        else:
            database = Path(uri.removeprefix(SQLITE))
            require(database.is_file(), "there is no such database; say where the runs are with --tracking-uri.")
            with closing(sqlite3.connect(f"{database.as_uri()}?mode=ro", uri=True)) as connection:
                tables = {table for (table,) in connection.execute("SELECT name FROM sqlite_master")}
            require({"runs", "experiments", "alembic_version"} <= tables, "this is not an MLflow database.")
        yield connect(uri)


def find_experiment(uri: str, name: str) -> str | None:
    """Its id, if the database and the experiment exist. Creates neither."""
    if not (is_server(uri) or Path(uri.removeprefix(SQLITE)).exists()):
        return None
    with existing_store(uri) as client:
        experiment = client.get_experiment_by_name(name)
    return str(experiment.experiment_id) if experiment and experiment.lifecycle_stage == "active" else None


def _check_answers(uri: str) -> None:
    """MLflow itself would retry a wrong address for four minutes."""
    try:
        requests.get(f"{uri}/health", timeout=10)
    except requests.exceptions.SSLError:
        return  # something is there, and MLflow has its own settings for certificates
    except requests.RequestException as error:
        raise ActonError("no MLflow server answers there.") from error


def _experiment_id(client: MlflowClient, name: str, artifact_location: str | None) -> str:
    if (experiment := client.get_experiment_by_name(name)) is None:
        try:
            tags = {"mlflow.experimentKind": "custom_model_development"}
            return str(client.create_experiment(name, artifact_location, tags))
        except MlflowException:
            if (experiment := client.get_experiment_by_name(name)) is None:  # or another sweep just made it
                raise
    if experiment.lifecycle_stage != "active":
        raise ActonError(f"the experiment {name} was deleted; restore it, or choose another with experiment=NAME.")
    return str(experiment.experiment_id)
