"""Corpora stored in MLflow under their fingerprints, for nodes that share no disk with the submitter."""

import re
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory

from mlflow.exceptions import MlflowException
from requests import HTTPError

from acton.caches import CORPORA, entry_lock, mark_used, pin
from acton.corpora.corpus import Corpus
from acton.corpora.loading import load_corpus
from acton.corpora.packed import pack, unpack
from acton.errors import ActonError
from acton.files import atomic_write
from acton_platform.tracking import tags
from acton_platform.tracking.connection import existing_store, is_denied, resolve_uri
from acton_platform.tracking.run_store import RunRecord, RunStore, experiments, search_runs

EXPERIMENT = "acton corpora"
STORED = "mlflow:"
ARTIFACT = "corpus"


def open_data(data: str, tracking_uri: str | None) -> Corpus:
    """A sweep's `data`: whatever `load_corpus` takes, or mlflow:FINGERPRINT."""
    if not data.startswith(STORED):
        return load_corpus(data)
    if not re.fullmatch("[0-9a-f]{16}", fingerprint := data.removeprefix(STORED)):
        raise ActonError(f"data={data}: expected {STORED} and a fingerprint of 16 hexadecimal digits.")
    return corpus_on_this_node(fingerprint, tracking_uri)


def keep_on_this_node(corpus: Corpus, fingerprint: str) -> Path:
    """It stays for as long as this process lives, since its workers may have no other copy."""
    folder = CORPORA.folder() / fingerprint
    with entry_lock(folder):
        if not _intact(folder, fingerprint):
            pack(corpus, folder)
            CORPORA.added(folder)
        pin(folder)
    return folder


def store_corpus(corpus: Corpus, fingerprint: str, run_store: RunStore) -> None:
    """Unless the server has it already. A user who may not write to the corpora's experiment uses the sweep's."""
    if run_store.find({tags.done(ARTIFACT): fingerprint}):
        return
    try:
        _store_in(RunStore.open(run_store.uri, EXPERIMENT), corpus, fingerprint)
    except (ActonError, MlflowException, HTTPError) as error:
        if not (is_denied(error) or is_denied(error.__cause__ or error)):
            raise
        _store_in(run_store, corpus, fingerprint)


def _store_in(run_store: RunStore, corpus: Corpus, fingerprint: str) -> None:
    run_store.check_reachable_from_nodes()
    if run_store.find({tags.done(ARTIFACT): fingerprint}):
        return
    unfinished = run_store.find({tags.CORPUS: fingerprint})
    record = unfinished[0] if unfinished else run_store.create(corpus.name, {tags.CORPUS: fingerprint}, {})
    record.upload(keep_on_this_node(corpus, fingerprint), ARTIFACT)
    record.log({tags.done(ARTIFACT): fingerprint})
    record.end("FINISHED")


@lru_cache(4)
def corpus_on_this_node(fingerprint: str, tracking_uri: str | None) -> Corpus:
    """Memory-mapped from this node's cache. The first process to find it missing downloads it; the others wait."""
    folder = CORPORA.folder() / fingerprint
    with entry_lock(folder):
        if corpus := _intact(folder, fingerprint):
            return corpus
        for record in _holders(fingerprint, resolve_uri(tracking_uri)):
            with atomic_write(folder) as draft, TemporaryDirectory(dir=draft.parent) as scratch:
                (record.download(ARTIFACT, Path(scratch)) or Path(scratch)).rename(draft)
            CORPORA.added(folder)
            if corpus := _intact(folder, fingerprint):
                return corpus
    raise ActonError(
        f"the corpus {fingerprint} is not whole in any MLflow experiment that this user may read; if its run is in"
        f" '{EXPERIMENT}' or beside the sweep's, delete it and submit again."
    )


def _holders(fingerprint: str, uri: str) -> list[RunRecord]:
    """The runs that store a corpus, in every experiment that this user may read."""
    with existing_store(uri) as client:
        ids = [experiment.experiment_id for experiment in experiments(client)]
    return search_runs(uri, ids, f"tags.`{tags.done(ARTIFACT)}` = '{fingerprint}'")


def _intact(folder: Path, fingerprint: str) -> Corpus | None:
    try:
        corpus = unpack(folder)
    except ActonError:
        return None
    mark_used(folder)
    return corpus if corpus.fingerprint == fingerprint else None
