"""Segments and frame features, in the format that a file's suffix names."""

import json
import re
from collections.abc import Callable, Sequence
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd

from acton.annotations import SUBTITLES, link_video, write_subtitles
from acton.arguments import checks_arguments
from acton.corpora.listing import DESCRIPTIONS
from acton.errors import ActonError, error_context
from acton.files import atomic_write, check_suffix
from acton.lexicon.sequences import token_sequences
from acton.receipts import has_receipt, keep_receipt
from acton.spreadsheets import require_columns, to_csv

FEATURES = ".npy"
NAME = "{name}"
"""In an output's path, it stands for each recording's name."""
OF_A_CORPUS = "this is one of a corpus's own files, which are never replaced; choose another name."


@checks_arguments
def write_segments(
    segments: pd.DataFrame, path: str | PathLike[str], *, video: str | PathLike[str] | None = None
) -> None:
    """Writes a table of segments. It replaces the file at `path`, unless that is a corpus's index or labels.

    Args:
        segments: What `Tokenizer.tokenize` gives. Any other table can be written as .csv, .json or .parquet.
        path: Its ending chooses the format: .csv, .json, .parquet, ELAN's .eaf, subtitles (.vtt), or .jsonl, which
            has a line for each of `Tokenizer.sequences`.
        video: The video that an ELAN file is linked to.

    Raises:
        ActonError: The ending is unknown, the table lacks a column that the format needs, or writing fails.

    Example:
        >>> acton.write_segments(tokenizer.tokenize(corpus), "tokens.jsonl")
    """
    path = Path(path)
    check_suffix(path, WRITERS)
    like_a_description = description_named(path) or description_named(path.resolve())
    with atomic_write(path) as draft, error_context(path, ValueError, TypeError):
        if like_a_description and path.exists() and not has_receipt(path):
            raise ActonError(OF_A_CORPUS)
        if video and path.suffix.lower() == ".eaf":
            _write_elan(segments, draft, (Path(video), path.parent))
        else:
            WRITERS[path.suffix.lower()](segments, draft)
        if like_a_description:
            keep_receipt(path, draft)


def write_features(features: np.ndarray, path: Path) -> None:
    with atomic_write(path) as draft, error_context(path), draft.open("wb") as file:
        np.save(file, features)


def paths_by_name(pattern: Path, names: Sequence[str]) -> dict[str, Path]:
    """A name never leads out of the folder that `pattern` gives, nor to the same file as another."""
    paths, owners = {}, dict[str, str]()
    for name in names:
        paths[name] = Path(str(pattern).replace(NAME, as_file_name(name)))
        if (other := owners.setdefault(str(paths[name]).casefold(), name)) != name:
            raise ActonError(f"{paths[name]}: both {other} and {name} would be written there; rename one.")
    return paths


def as_file_name(text: str) -> str:
    return re.sub(r'^\.|[\x00-\x1f/\\:*?"<>|]', "_", text)


def description_named(path: Path) -> str | None:
    """Which of corpus.yaml, index.csv and segments.csv a corpus would take a file of this name for."""
    name = path.name.lower().replace(".yml", ".yaml")
    return name if name in DESCRIPTIONS else None


def _write_csv(segments: pd.DataFrame, path: Path) -> None:
    path.write_text(to_csv(segments), encoding="utf-8", newline="")


def _write_json(segments: pd.DataFrame, path: Path) -> None:
    segments.to_json(path, orient="records", force_ascii=False)


def _write_json_lines(segments: pd.DataFrame, path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        file.writelines(json.dumps(sequence) + "\n" for sequence in token_sequences(segments))


def _write_parquet(segments: pd.DataFrame, path: Path) -> None:
    segments.to_parquet(path, index=False)


def _write_elan(segments: pd.DataFrame, path: Path, link: tuple[Path, Path] | None = None) -> None:
    """A tier per recording and person, whose annotations are the ids of actons or phrases, and names if any."""
    from pympi import Eaf

    token = "phrase" if "phrase" in segments else "acton"
    require_columns(segments, ["name", "person", token], ["start_seconds", "end_seconds"])
    document = Eaf(author="acton")
    document.remove_tier("default")
    if link:
        link_video(document, *link)
    for (name, person), rows in segments.groupby(["name", "person"], sort=False):
        tier = for_xml(f"{name} person {person}")
        document.add_tier(tier)
        starts, ends = ((rows[column] * 1000).round().astype(int) for column in ("start_seconds", "end_seconds"))
        names = rows.get("acton_name", [""] * len(rows))
        for start, end, acton, called in zip(starts, ends, rows[token], names, strict=True):
            if start < end:  # ELAN counts whole milliseconds
                document.add_annotation(tier, start, end, for_xml(f"{acton} {called}").strip())
    document.to_file(str(path))


def for_xml(text: str) -> str:
    """Without the characters that XML has no way to hold."""
    return re.sub(r"[\x00-\x1f\ud800-\udfff]", " ", text)


WRITERS: dict[str, Callable[[pd.DataFrame, Path], None]] = {
    ".csv": _write_csv,
    ".json": _write_json,
    ".jsonl": _write_json_lines,
    ".parquet": _write_parquet,
    ".eaf": _write_elan,
    SUBTITLES: write_subtitles,
}
