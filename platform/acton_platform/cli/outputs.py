"""Where a command writes, checked before any work is done. `sources` are its inputs as the user named them.

Each file that passes gets a guard, which checks it again as it is replaced and keeps the receipt for the new one.
"""

import os
from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path

from acton.corpora.listing import CORPUS_YAML, SEGMENTS_CSV, descriptions_in, is_recording
from acton.errors import error_context
from acton.exports import NAME, OF_A_CORPUS, description_named
from acton.files import add_guard, check_not_special
from acton.motion.recording import Recording
from acton.receipts import has_receipt, keep_receipt
from acton.settings import require
from acton_platform.cli.corpus_files import CorpusFiles, Sources, identities, identity, places
from acton_platform.cli.models import kind_of_model

READ_AS_MOTION = (".npy", ".npz", ".bvh", ".glb")
JOINS_THE_CORPUS = "it would later be read as part of the corpus; choose another folder or name."


def check_files(targets: Sequence[Path], sources: Sources, overwrite: bool, is_motion: bool = False) -> None:
    """Unasked, a file is replaced only if it is empty, or byte for byte what a command wrote. A corpus's never is."""
    check_apart(targets, sources)
    for target in targets:
        with error_context(target):
            require(not target.is_dir(), "this is a folder; name a file.")
            check_not_special(target)
    _check_places(targets)
    corpora = CorpusFiles(sources)
    for target in targets:
        with error_context(target):
            require(not (target.exists() and corpora.includes(target)), OF_A_CORPUS)
            require(not _would_join(corpora, target, is_motion), JOINS_THE_CORPUS)
            _check_replaceable(target, overwrite)
        add_guard(target, partial(_accept, target, overwrite))


def check_file(target: Path, sources: Sources, overwrite: bool) -> None:
    require(NAME not in str(target), f"{target}: the result is one file, so its name has no {NAME}.")
    check_files([target], sources, overwrite)


def check_table(target: Path, sources: Sources, overwrite: bool) -> None:
    """One CSV file, of a kind that could be taken for labels."""
    require(target.suffix.lower() == ".csv", f"{target}: --out names one .csv file.")
    require(
        SEGMENTS_CSV not in map(description_named, places(target)),
        f"{target}: a file named {SEGMENTS_CSV} is read as true labels; choose another.",
    )
    check_file(target, sources, overwrite)


def check_motion(target: Path, sources: Sources, overwrite: bool) -> None:
    from acton.writers.formats import check_format

    check_format(target)
    require(NAME not in str(target), f"{target}: the result is one file, so its name has no {NAME}.")
    check_files([target], sources, overwrite, is_motion=target.suffix.lower() == ".csv")


def check_new_motion(target: Path, sources: Sources, overwrite: bool) -> None:
    """Made from single files, which may lie in a corpus that the command does not read."""
    check_motion(target, sources, overwrite)
    if target.suffix.lower() in READ_AS_MOTION:
        described = any(CORPUS_YAML in descriptions_in(folder) for folder in target.resolve().parents)
        require(not described, f"{target}: {JOINS_THE_CORPUS}")


def check_model_place(folder: Path, sources: Sources) -> None:
    require(identity(folder) not in identities(sources), f"{folder}: this is an input; choose another name.")
    _check_places([folder])


def check_apart(targets: Iterable[Path | None], files: Sources) -> None:
    """Once the inputs are listed: no target is one of them, or a frame of one that is a folder of frames."""
    inputs = identities(files)
    for target in filter(None, targets):
        require(identity(target) not in inputs, f"{target}: this is an input; choose another name.")
        if (place := target.resolve()).suffix.lower() == ".json" and identity(place.parent) in inputs:
            require(not is_recording(place.parent), f"{target}: this is an input; choose another folder.")


def files_of(recordings: Iterable[Recording]) -> list[Path]:
    return [Path(recording.source.path) for recording in recordings if recording.source.path]


def _would_join(corpora: CorpusFiles, target: Path, is_motion: bool) -> bool:
    for place in places(target):
        name = description_named(place)
        if name and (name != SEGMENTS_CSV or corpora.is_described(place.parent)):
            return True
        if (name or is_motion or place.suffix.lower() in READ_AS_MOTION) and corpora.is_among_inputs(place):
            return True
    return False


def _check_replaceable(target: Path, overwrite: bool) -> None:
    require(
        overwrite or not (target.exists() and target.stat().st_size) or has_receipt(target),
        "it exists, and may be yours or hold your changes; choose another name, or add --overwrite.",
    )


def _accept(target: Path, overwrite: bool, draft: Path) -> None:
    _check_replaceable(target, overwrite)  # it may have been edited while the command worked
    keep_receipt(target, draft)


def _check_places(targets: Sequence[Path]) -> None:
    for folder, target in {target.resolve().parent: target for target in targets}.items():
        with error_context(target):
            existing = [place for place in (folder, *folder.parents) if place.exists()]
            require(not any(map(kind_of_model, existing)), "this is inside the model; choose another folder.")
            require(existing[0].is_dir(), f"{existing[0].name} is a file, not a folder.")
            require(os.access(existing[0], os.W_OK), "its folder can't be written to.")
