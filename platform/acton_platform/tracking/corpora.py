"""Corpora stored in MLflow under their fingerprints, for nodes that share no disk with the submitter."""

import re
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory

from acton.caches import CORPORA, entry_lock, mark_used, pin
from acton.corpora.corpus import Corpus
from acton.corpora.loading import load_corpus
from acton.corpora.packed import pack, unpack
from acton.errors import ActonError
from acton.files import atomic_write
from acton_platform.tracking import tags
from acton_platform.tracking.run_store import RunStore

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


def store_corpus(corpus: Corpus, fingerprint: str, tracking_uri: str) -> None:
    """Unless the server has it already."""
    run_store = RunStore.open(tracking_uri, EXPERIMENT)
    run_store.check_reachable_from_nodes()
    if run_store.find({tags.CORPUS: fingerprint, tags.done(ARTIFACT): fingerprint}):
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
        for record in RunStore.open(tracking_uri, EXPERIMENT).find({tags.done(ARTIFACT): fingerprint}):
            with atomic_write(folder) as draft, TemporaryDirectory(dir=draft.parent) as scratch:
                (record.download(ARTIFACT, Path(scratch)) or Path(scratch)).rename(draft)
            CORPORA.added(folder)
            if corpus := _intact(folder, fingerprint):
                return corpus
    raise ActonError(
        f"the corpus {fingerprint} is not whole in MLflow; delete its run in '{EXPERIMENT}' and submit again."
    )


def _intact(folder: Path, fingerprint: str) -> Corpus | None:
    try:
        corpus = unpack(folder)
    except ActonError:
        return None
    mark_used(folder)
    return corpus if corpus.fingerprint == fingerprint else None
