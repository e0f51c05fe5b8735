"""Opening the MLflow database or server."""

import logging
import os
import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from http import HTTPStatus
from pathlib import Path

import requests
from filelock import FileLock
from mlflow import MlflowClient
from mlflow.exceptions import MlflowException
from sqlalchemy import make_url
from sqlalchemy.exc import SQLAlchemyError

from acton.errors import ActonError, error_context, first_line
from acton.settings import require

SQLITE = "sqlite:///"


def resolve_uri(uri: str | None) -> str:
    """With a SQLite path made absolute, since workers have other working folders."""
    uri = uri or os.environ.get("MLFLOW_TRACKING_URI") or f"{SQLITE}mlflow.db"
    if uri.startswith(SQLITE):
        return database_uri(database_path(uri).expanduser()) + "".join(uri.partition("?")[1:])
    if not is_server(uri):
        raise ActonError(
            f"tracking_uri={without_password(uri)}: expected sqlite:///PATH or a server's http(s) address."
        )
    return uri.rstrip("/")


def database_uri(path: Path) -> str:
    """SQLAlchemy decodes %20 in a path, and ends the path at a question mark."""
    return SQLITE + str(path.resolve()).replace("%", "%25").replace("?", "%3F")


def database_path(uri: str) -> Path:
    return Path(make_url(uri).database or "")


def is_denied(error: BaseException) -> bool:
    """Whether a server with authentication refused this user."""
    if isinstance(error, requests.HTTPError):
        return error.response is not None and error.response.status_code == HTTPStatus.FORBIDDEN
    return isinstance(error, MlflowException) and error.error_code == "PERMISSION_DENIED"


def explained(error: Exception, experiment: str) -> ActonError:
    """An error of MLflow's that ended a sweep."""
    if is_denied(error):
        return ActonError(
            f"MLflow does not let this user write to the experiment {experiment}; ask its owner for the EDIT"
            " permission, or choose another with experiment=NAME."
        )
    cause = without_password(first_line(error))[:300]
    return ActonError(f"MLflow failed ({cause}). Once it is back, run the same command to go on.")


@contextmanager
def if_permitted() -> Iterator[None]:
    try:
        yield
    except (MlflowException, requests.HTTPError) as error:
        if not is_denied(error):
            raise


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
        database = database_path(uri)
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
            database = database_path(uri)
            require(database.is_file(), "there is no such database; say where the runs are with --tracking-uri.")
            with closing(sqlite3.connect(f"{database.as_uri()}?mode=ro", uri=True)) as connection:
                tables = {table for (table,) in connection.execute("SELECT name FROM sqlite_master")}
            require({"runs", "experiments", "alembic_version"} <= tables, "this is not an MLflow database.")
        yield connect(uri)


def find_experiment(uri: str, name: str) -> str | None:
    """Its id, if the database and the experiment exist. Creates neither."""
    if not is_server(uri):
        database = database_path(uri)
        if os.access(lock := f"{database}.lock", os.W_OK):
            with FileLock(lock):
                pass  # another sweep may have been making its tables
        if not (database.exists() and database.stat().st_size):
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
