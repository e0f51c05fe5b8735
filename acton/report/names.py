"""The names that people give to actons in the report, as the CSV file that it exports."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from acton.errors import error_context
from acton.readers.delimited import read_table
from acton.settings import require
from acton.spreadsheets import from_cell
from acton.tokenizer import Tokenizer

COLUMNS = ("acton", "name", "lexicon")


def lexicon_id(tokenizer: Tokenizer, size: int) -> str:
    """Begins with a letter, so that no spreadsheet takes it for a number."""
    centroids = tokenizer.lexicons[size].centroids.astype("<f4")
    return f"k{size}-{hashlib.sha256(centroids.tobytes()).hexdigest()[:12]}"


@dataclass(frozen=True)
class Names:
    size: int
    """Of the lexicon that they were given to."""
    by_acton: dict[int, str]

    def beside_ids(self, segments: pd.DataFrame) -> pd.DataFrame:
        """With `acton_name` after `acton`; empty for an acton that has no name."""
        named = segments.copy()
        names = [self.by_acton.get(acton, "") for acton in segments["acton"]]
        named.insert(list(segments.columns).index("acton") + 1, "acton_name", names)
        return named


def read_names(path: str | Path, tokenizer: Tokenizer, k: int | None = None) -> Names:
    """Refuses names that were given to another lexicon, where the same ids mean other movements."""
    sizes = {lexicon_id(tokenizer, size): size for size in tokenizer.sizes}
    size, names = None if k is None else tokenizer.choose_size(k), dict[int, str]()
    with error_context(path):
        table = read_table(Path(path), lambda columns: {"acton", "name"} <= set(columns), "acton, name and lexicon")
        rows = [(line, cells) for line, cells in table.records() if cells["name"]]
        require(rows, "it names no acton.")
        lexicons = {cells.get("lexicon", "").lower() for _, cells in rows} - {""}
        require(lexicons, "no lexicon column says which lexicon these names are for; export them from the report.")
        require(len(lexicons) == 1, f"it mixes names for {len(lexicons)} lexicons.")
        (lexicon,) = lexicons
        require(
            lexicon in sizes,
            f"these names are for another lexicon ({lexicon[:40]!r}), whose ids mean other movements;"
            " use the model that the report was made with.",
        )
        require(size in (None, sizes[lexicon]), f"these names are for K = {sizes[lexicon]}, not K = {size}.")
        size = sizes[lexicon]
        for line, cells in rows:
            acton, name = table.number(cells["acton"], line, "acton"), " ".join(from_cell(cells["name"]).split())
            require(acton in range(size), f"line {line}: acton is {cells['acton'][:40]!r}, not an id below {size}.")
            require("\n" not in cells["name"], f"line {line}: the name runs over several lines; is a quote left open?")
            require(names.setdefault(int(acton), name) == name, f"line {line}: acton {acton:.0f} has a second name.")
    return Names(size, names)
