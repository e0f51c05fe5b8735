"""A saved index: one safetensors file, with its list of recordings as JSON in the header."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save_file

from acton.errors import ActonError, error_context
from acton.files import atomic_write
from acton.settings import require
from acton.tasks.search.index_stamp import UNKNOWN, Stamp

FORMAT_VERSION = "2"
"""Raise it whenever the codes change their meaning. The stamp is optional: the first files of format 2 have none."""
KIND = "acton search index"


class Track(NamedTuple):
    """One person, tracked without a break from frame `start` to `end` of the source file, in `rows` of codes."""

    person: int
    start: int
    end: int
    rows: int


class Listing(NamedTuple):
    name: str
    path: str
    fingerprint: str
    frames: int
    fps: float
    first_person: int
    tracks: tuple[Track, ...]
    playback_fps: float | None = None


@dataclass(frozen=True, eq=False)
class Indexed:
    """One recording's share of an index."""

    listing: Listing
    codes: np.ndarray


def shares(listings: Sequence[Listing], codes: np.ndarray) -> list[Indexed]:
    """Views of `codes`, which holds the rows of all in order."""
    bounds = np.cumsum([0, *(sum(track.rows for track in listing.tracks) for listing in listings)])
    require(bounds[-1] == len(codes), "its list of recordings does not fit its frames.")
    return [Indexed(each, codes[a:b]) for each, a, b in zip(listings, bounds, bounds[1:], strict=False)]


def write_index(path: Path, model: str, listings: Sequence[Listing], codes: np.ndarray, stamp: Stamp) -> None:
    """It replaces nothing but another index."""
    if path.exists():
        read_header(path)
    header = {"kind": KIND, "format_version": FORMAT_VERSION, "model": model, "recordings": json.dumps(listings)}
    with atomic_write(path) as draft, error_context(path, SafetensorError):
        save_file({"codes": codes, "probe": stamp.probe}, draft, header | {"source": stamp.source})


def read_header(path: Path) -> dict[str, str]:
    require(path.is_file(), f"{path}: {'a search index is a file, not a folder' if path.exists() else 'no such file'}.")
    with error_context(path):
        try:
            with safe_open(path, "np") as stored:
                header = stored.metadata() or {}
        except SafetensorError:
            header = {}
        require(header.get("kind") == KIND, "this is not a search index, or is damaged; choose another name.")
        return header


def read_index(path: Path, model: str) -> tuple[list[Indexed], Stamp]:
    header = read_header(path)
    with error_context(path, SafetensorError, ValueError, KeyError, TypeError):
        versions = ["1", FORMAT_VERSION]
        for key, own, other in (("format_version", versions, "release of acton"), ("model", [model], "model")):
            if header[key] not in own:
                raise ActonError(f"this index was built by another {other}; choose another file, or rebuild it.")
        listings = [Listing(*row) for row in json.loads(header["recordings"])]
        listings = [each._replace(tracks=tuple(Track(*track) for track in each.tracks)) for each in listings]
        with safe_open(path, "np") as stored:
            codes = stored.get_tensor("codes")
            stamp = Stamp(header["source"], stored.get_tensor("probe")) if "source" in header else UNKNOWN
        require(codes.dtype == np.int8 and codes.ndim == 2, "its frames are damaged.")
        return shares(listings, codes), stamp
