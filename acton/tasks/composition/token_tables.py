"""The tokens that a dance is to perform, from a table or file as `tokenize` writes them or a user edits them."""

import json
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from acton.corpora.sheets import read_rows
from acton.errors import ActonError, error_context
from acton.files import check_suffix
from acton.notices import notify
from acton.readers.delimited import text_lines
from acton.settings import require
from acton.spreadsheets import require_columns
from acton.tokenizer import Tokenizer

NUMBERS = ("acton", "start", "end", "duration", "start_seconds", "end_seconds", "seconds")
TIMES_ROUNDED_TO = 1e-4


class Tokens(NamedTuple):
    actons: np.ndarray
    lengths: np.ndarray
    in_seconds: bool
    """Otherwise `lengths` are frames."""
    fps: float | None
    """The rate of those frames, where the table has seconds beside them."""
    size: int
    """Of their lexicon."""

    def durations(self, fps: float) -> np.ndarray:
        """In whole frames at that rate, with no rounding left over at the end."""
        scale = fps if self.in_seconds else fps / (self.fps or fps)
        return np.diff(np.round(np.cumsum(self.lengths) * scale), prepend=0).astype(int)


def read_tokens(tokens: pd.DataFrame | Path, tokenizer: Tokenizer, k: int | None, usual_fps: float) -> Tokens:
    """Rows are taken in their order, one after the other. Their own `k` counts, where they have one."""
    title, table = "tokens", tokens
    if isinstance(tokens, Path):
        check_suffix(tokens, [".csv", ".jsonl"])
        title, is_csv = str(tokens), tokens.suffix.lower() == ".csv"
        table = read_rows(tokens, ["acton"], NUMBERS) if is_csv else _read_sequences(tokens)
    assert isinstance(table, pd.DataFrame)
    with error_context(title):
        require_columns(table, [], ["acton"])
        require(len(table), "it has no tokens.")
        frames, seconds = _lengths(table, "start", "end", "duration"), None
        if frames is None:
            seconds = _lengths(table, "start_seconds", "end_seconds", "seconds")
        if (lengths := seconds if frames is None else frames) is None:
            raise ActonError("it needs each token's length: start and end or duration, in frames; or seconds.")
        require((lengths > 0).all(), f"row {(lengths > 0).argmin()} does not last; an end must be after its start.")
        sizes = sorted(set(pd.to_numeric(table["k"], errors="coerce").dropna())) if "k" in table else []
        require(len(sizes) < 2, f"its tokens are of several lexicons, with k = {', '.join(f'{s:g}' for s in sizes)}.")
        if sizes and (own := sizes[0]) != k:
            require(k is None, f"its tokens were made with k={own:g}, not k={k}; leave k out.")
            require(own in tokenizer.sizes, f"its tokens were made with k={own:g}, which this tokenizer lacks.")
        size = int(sizes[0]) if sizes else tokenizer.choose_size(k)
        known = np.isin(actons := table["acton"].to_numpy(), range(size))
        require(known.all(), f"acton {actons[known.argmin()]:g}: this lexicon has 0 to {size - 1}; is k the same?")
    if "start" in table and "end" in table and (table["start"].to_numpy()[1:] != table["end"].to_numpy()[:-1]).any():
        notify(title, "its rows do not each start where the last one ends, and are danced one after the other")
    fps = None if frames is None else _rate(table, frames, usual_fps)
    return Tokens(actons.astype(int), lengths, frames is None, fps, size)


def _lengths(table: pd.DataFrame, start: str, end: str, whole: str) -> np.ndarray | None:
    if not (columns := [start, end] if start in table and end in table else [whole] * (whole in table)):
        return None
    require_columns(table, [], columns)
    return np.diff(table[columns].to_numpy(float), prepend=0)[:, -1]


def _rate(table: pd.DataFrame, frames: np.ndarray, usual: float) -> float | None:
    """By the middle row, since an edit may have changed a row's frames and not its seconds."""
    counted, column = (
        (table["end"], "end_seconds") if "end" in table and "end_seconds" in table else (frames, "seconds")
    )
    seconds = pd.to_numeric(table[column], errors="coerce").to_numpy(float) if column in table else np.zeros(0)
    if not (timed := np.flatnonzero(seconds > 0)).size:
        return None
    rates = np.asarray(counted)[timed] / seconds[timed]
    middle = rates.argsort()[len(rates) // 2]
    rate, slack = rates[middle], 2 * TIMES_ROUNDED_TO / seconds[timed][middle]
    return float(next((each for each in (usual, round(rate)) if abs(each - rate) <= slack * rate), round(rate, 3)))


def _read_sequences(path: Path) -> pd.DataFrame:
    tables = []
    with error_context(path), text_lines(path) as lines:
        for number, line in enumerate(lines, 1):
            try:
                found = json.loads(line) if line.strip() else {"tokens": []}
                columns = {
                    "acton": found["tokens"],
                    "duration": found.get("durations"),
                    "seconds": found.get("seconds"),
                    "k": found.get("k"),
                }
                tables.append(
                    pd.DataFrame({key: value for key, value in columns.items() if value is not None}, dtype=float)
                )
            except ValueError, KeyError, TypeError:
                raise ActonError(f"line {number}: expected tokens, and as many durations or seconds.") from None
    return pd.concat(tables or [pd.DataFrame({"acton": []})], ignore_index=True)
