"""A sweep's own run, under which its trials' runs are nested."""

import os
import time
from collections.abc import Sequence

from acton_platform.sweep.invocation import Invocation, with_changes
from acton_platform.sweep.plan import Planner
from acton_platform.sweep.ray_session import SUBMISSION_VARIABLE
from acton_platform.sweep.sources import code_version
from acton_platform.sweep.trial import Trial
from acton_platform.tracking import tags
from acton_platform.tracking.inputs import log_corpora
from acton_platform.tracking.run_store import RunRecord, RunStore


def parent_run(run_store: RunStore, planner: Planner, trials: Sequence[Trial]) -> RunRecord:
    """The same trials under the same name go on in the same parent, which is not reopened here."""
    sweep, key, invocation = planner.sweep, planner.sweep_key(trials), Invocation.of(planner.sweep)
    title, changes = f"{sweep.name} on {planner.corpus.name} ({planner.size})", invocation.changes
    if earlier := run_store.find({tags.SWEEP: key}):
        parent = earlier[0]
        if parent.name == with_changes(title, parent.tags.get(tags.OVERRIDES, "")):  # or a user has renamed it
            run_store.client.update_run(parent.id, name=with_changes(title, changes))
    else:
        settings = {"seeds": sweep.config.seeds, "split": sweep.config.split, "size": planner.size}
        own_tags = {tags.SWEEP: key, tags.SWEEP_NAME: sweep.name, tags.CODE_VERSION: code_version()}
        own_tags |= about_data(planner, planner.data)
        parent = run_store.create(
            with_changes(title, changes), own_tags, settings | ({"overrides": changes} if changes else {})
        )
    latest = {tags.COMMAND: invocation.command, tags.LAST_RUN: str(int(time.time() * 1000))} | about_source(planner)
    if changes or tags.OVERRIDES in parent.tags:
        latest[tags.OVERRIDES] = changes
    if submission := os.environ.get(SUBMISSION_VARIABLE):
        latest[tags.SUBMISSION] = submission
    parent.log(latest)
    log_corpora(parent, planner.corpora, {fingerprint: name for name, fingerprint in planner.fingerprints.items()})
    return parent


def about_data(planner: Planner, fingerprint: str) -> dict[str, str]:
    corpus = planner.corpora[fingerprint]
    about = {tags.DATA_NAME: corpus.name, tags.PROTOCOL: corpus.protocol, tags.RECORDINGS: str(len(corpus))}
    return about | {tags.DATA: fingerprint}


def about_source(planner: Planner) -> dict[str, str]:
    """Not the whole command: the UI takes a source for a path, and shows only what follows its last slash."""
    return {tags.SOURCE: f"acton {Invocation.of(planner.sweep).verb} {planner.sweep.name}", tags.SOURCE_TYPE: "LOCAL"}
