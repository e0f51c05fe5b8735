"""A command's MODEL: a saved tokenizer's folder, or the MLflow run that holds one."""

import re
from pathlib import Path
from tempfile import TemporaryDirectory

from acton.errors import ActonError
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
    from acton_platform.tracking import store
    from acton_platform.tracking.ledger import Ledger, Record

    uri = store.resolve_uri(tracking_uri)
    with store.existing_store(uri) as client:
        run = client.get_run(run_id)
        if not (downloaded := Record(Ledger(uri, run.info.experiment_id), run).download(ARTIFACT, folder)):
            raise ActonError(f"run {run_id} has no {ARTIFACT} artifact; choose a finished trial, not its sweep.")
    return downloaded
