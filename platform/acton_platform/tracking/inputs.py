"""Corpora as the datasets of runs."""

import json
from collections.abc import Mapping
from pathlib import Path

from mlflow.entities import Dataset, DatasetInput, InputTag

from acton.corpora.corpus import Corpus
from acton_platform.tracking import tags
from acton_platform.tracking.run_store import RunRecord


def log_corpora(parent: RunRecord, corpora: Mapping[str, Corpus], named_as: Mapping[str, str]) -> None:
    """Both are by fingerprint. Only facts are logged, and no motion."""
    datasets = []
    for fingerprint, corpus in corpora.items():
        source = named_as.get(fingerprint, corpus.name)
        if (path := Path(source).expanduser()).exists():
            kind, where = "local", json.dumps({"uri": str(path.resolve())})
        else:
            kind, where = "code", json.dumps({"tags": {"data": source}})
        seconds = round(sum(take.recording.frames / take.recording.fps for take in corpus))
        profile = json.dumps({"num_rows": len(corpus), "seconds": seconds, "protocol": corpus.protocol})
        datasets.append(DatasetInput(Dataset(corpus.name, fingerprint, kind, where, profile=profile)))
    parent.run_store.client.log_inputs(parent.id, datasets)


def log_uses(record: RunRecord, uses: Mapping[str, str]) -> None:
    """What a trial does with its sweep's corpora, by their fingerprints. Only the sweep knows where they came from."""
    if not (parent := record.tags.get(tags.PARENT)):
        return
    client = record.run_store.client
    inputs = client.get_run(parent).inputs
    of_sweep = [one.dataset for one in (inputs.dataset_inputs if inputs else ()) if one.dataset.digest in uses]
    if datasets := [DatasetInput(one, [InputTag("mlflow.data.context", uses[one.digest])]) for one in of_sweep]:
        client.log_inputs(record.id, datasets)
