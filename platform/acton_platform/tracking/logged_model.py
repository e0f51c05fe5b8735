"""A trial's tokenizer as an MLflow model: its saved folder and the name of a loader, with no pickle."""

import json
import os
import warnings
from functools import cache
from importlib.metadata import distributions, version
from pathlib import Path
from tempfile import TemporaryDirectory

import mlflow.pyfunc
from mlflow.entities import LoggedModelOutput, LoggedModelStatus
from mlflow.models import Model, ModelSignature
from mlflow.types import DataType, ParamSchema, ParamSpec

from acton_platform.tracking import pyfunc, tags
from acton_platform.tracking.pyfunc import MODEL_NAME
from acton_platform.tracking.run_store import RunRecord

PARAM_TYPES = {int: DataType.long, float: DataType.double, str: DataType.string}


def log_model(record: RunRecord, tokenizer_folder: Path) -> None:
    """Once for a run, however often it is resumed."""
    client, experiment, run = record.run_store.client, record.run_store.experiment_id, record.refreshed()
    if begun := client.search_logged_models([experiment], f"source_run_id = '{run.id}' AND name = '{MODEL_NAME}'"):
        model = begun[0]
    else:
        shared = {tag: run.tags[tag] for tag in (tags.VARIANT, tags.SOURCE, tags.SOURCE_TYPE) if tag in run.tags}
        model = client.create_logged_model(experiment, MODEL_NAME, run.id, shared, run.run.data.params)
    if model.status == LoggedModelStatus.READY:
        return
    params = ParamSchema([ParamSpec(key, PARAM_TYPES[type(value)], value) for key, value in pyfunc.PARAMS.items()])
    os.environ["MLFLOW_UV_AUTO_DETECT"] = "false"  # or the working folder's project files are copied into the model
    # It warns of the missing input example, which would have to be somebody's motion.
    with TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        mlflow.pyfunc.save_model(
            folder,
            loader_module=pyfunc.__name__,
            data_path=str(tokenizer_folder),
            mlflow_model=Model(model.artifact_location, run.id, model_id=model.model_id),
            signature=ModelSignature(params=params),
            pip_requirements=list(_requirements()),  # to infer them, MLflow would load the model in a new process
        )
        client.log_model_artifacts(model.model_id, folder)
    if not (run.run.outputs and run.run.outputs.model_outputs):
        client.log_outputs(run.id, [LoggedModelOutput(model.model_id, 0)])
    client.finalize_logged_model(model.model_id, LoggedModelStatus.READY)


@cache
def _requirements() -> tuple[str, ...]:
    """acton by where it was installed from. It is on no index, where its name could fetch somebody else's code."""
    pinned = tuple(f"{name}=={version(name).partition('+')[0]}" for name in ("mlflow", "numpy", "torch"))
    for installed in distributions(name="acton"):
        if origin := json.loads(installed.read_text("direct_url.json") or "{}"):
            vcs = origin.get("vcs_info")
            url = f"{vcs['vcs']}+{origin['url']}@{vcs['commit_id']}" if vcs else origin["url"]
            return (*pinned, f"acton @ {url}")
    return pinned
