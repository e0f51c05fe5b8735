"""The index that `acton search` keeps between calls."""

import logging
from collections.abc import Sequence
from pathlib import Path

from typer import Exit

from acton.caches import SEARCH, mark_used
from acton.corpora.inputs import Inputs
from acton.errors import ActonError
from acton.settings import Settings, require
from acton.tasks.search import SearchIndex
from acton.tasks.search.features import model_fingerprint
from acton.tasks.search.index_file import read_header
from acton.tokenizer import Tokenizer
from acton_platform.cli.inputs import each_recording
from acton_platform.cli.outputs import check_file
from acton_platform.sweep.stages import digest

log = logging.getLogger("acton")


def check_index_place(path: Path, out: Path, sources: Sequence[str]) -> None:
    if path.exists():
        read_header(path)
    require(path.resolve() != out.resolve(), f"{path}: --index and --out name the same file.")
    check_file(path, sources, overwrite=True)


def current_index(
    tokenizer: Tokenizer, batch: Inputs, path: Path | None, rebuild: bool, sources: Sequence[str], hints: Settings
) -> tuple[SearchIndex, int, int]:
    """The index of `batch`, how many recordings were encoded for it, and how many failed.

    It is kept at `path`, or else in the cache, where one that is damaged or can't be written costs only time.
    """
    known, place = SearchIndex(tokenizer), path
    try:
        places = sorted(str(Path(source).expanduser().resolve()) for source in sources)
        place = path or SEARCH.folder() / f"{digest(model_fingerprint(tokenizer), places, hints)}.safetensors"
        if place.exists() and not rebuild:
            known = SearchIndex.load(place, tokenizer)
            if not path:
                mark_used(place)
    except ActonError:
        if path:
            raise
    recordings, failed = each_recording(batch, "Indexing", known.indexed)
    if not recordings:
        raise Exit(1)  # each has been reported
    if [each.listing for each in recordings] == known.listings and not known.stale:
        return known, 0, failed
    index = SearchIndex(tokenizer, recordings)
    if path:
        index.save(path)
    else:
        _cache(index, place)
    return index, sum(not known.holds(each.fingerprint) for each in index.listings), failed


def _cache(index: SearchIndex, place: Path | None) -> None:
    try:
        if not place:
            raise ActonError("the cache folder can't be made.")
        place.unlink(missing_ok=True)
        index.save(place)
    except (ActonError, OSError) as error:
        log.warning(f"The index is not kept: {error}")
    else:
        SEARCH.added(place)
