"""The names that people give to actons and phrases in the report, as the CSV file that it exports."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from acton.errors import error_context
from acton.motion.parts import WHOLE_BODY
from acton.readers.delimited import read_table
from acton.settings import require
from acton.spreadsheets import from_cell
from acton.tokenizer import Tokenizer

type Names = Mapping[str, Mapping[int, str]]
"""By `lexicon_id`, and then by the id of an acton or a phrase."""


def lexicon_id(tokenizer: Tokenizer, size: int, channel: str = WHOLE_BODY, level: str = "actons") -> str:
    """Begins with a letter, so that no spreadsheet takes it for a number."""
    content, suffix = tokenizer.channel(channel).lexicons[size].centroids.astype("<f4").tobytes(), ""
    if level.lower() == "phrases":
        content, suffix = content + tokenizer.phrases(size).merges.astype("<i8").tobytes(), "-phrases"
    elif channel.lower() != WHOLE_BODY:
        suffix = f"-{channel.lower()}"
    return f"k{size}-{hashlib.sha256(content).hexdigest()[:12]}{suffix}"


@dataclass(frozen=True)
class NamesFile:
    path: str | Path
    size: int
    """Of the lexicons that they were given to."""
    names: Names

    def of(self, tokenizer: Tokenizer, channel: str, level: str) -> dict[int, str]:
        """Refuses a kind of token that it has no name for. Among phrases, a lone acton keeps its own name."""
        found = dict(self.names.get(lexicon_id(tokenizer, self.size, channel), {}))
        found |= self.names.get(lexicon_id(tokenizer, self.size, channel, level), {})
        require(found, f"{self.path}: it names none of the {level.lower()} of channel={channel}; leave out --names.")
        return found


def with_names(segments: pd.DataFrame, names: Mapping[int, str]) -> pd.DataFrame:
    """With `acton_name` after the id of the acton or phrase; empty for one that has no name."""
    named, token = segments.copy(), "phrase" if "phrase" in segments else "acton"
    named.insert(list(segments.columns).index(token) + 1, "acton_name", [names.get(id, "") for id in segments[token]])
    return named


def read_names(path: str | Path, tokenizer: Tokenizer, k: int | None = None) -> NamesFile:
    """Refuses names that were given to another lexicon, where the same ids mean other movements."""
    known, names = _lexicons(tokenizer), dict[str, dict[int, str]]()
    wanted = None if k is None else tokenizer.choose_size(k)
    with error_context(path):
        table = read_table(Path(path), lambda columns: {"acton", "name"} <= set(columns), "acton, name and lexicon")
        rows = [(line, cells) for line, cells in table.records() if cells["name"]]
        require(rows, "it names no acton.")
        lexicons = sorted({cells.get("lexicon", "").lower() for _, cells in rows} - {""})
        require(lexicons, "no lexicon column says which lexicon these names are for; export them from the report.")
        for lexicon in lexicons:
            require(
                lexicon in known,
                f"these names are for another lexicon ({lexicon[:40]!r}), whose ids mean other movements;"
                " use the model that the report was made with.",
            )
        size, *others = {known[lexicon][0] for lexicon in lexicons}
        require(not others, f"it mixes names for {len(others) + 1} sizes of lexicon.")
        require(wanted in (None, size), f"these names are for K = {size}, not K = {wanted}.")
        for line, cells in rows:
            require(cells["lexicon"] or len(lexicons) == 1, f"line {line} has no lexicon, and the file has several.")
            lexicon = cells["lexicon"].lower() or lexicons[0]
            id, name = table.number(cells["acton"], line, "acton"), " ".join(from_cell(cells["name"]).split())
            ids, own = known[lexicon][1], names.setdefault(lexicon, {})
            expected = f"an id from {ids.start} to {ids.stop - 1}"
            require(id in ids, f"line {line}: acton is {cells['acton'][:40]!r}, not {expected}.")
            require("\n" not in cells["name"], f"line {line}: the name runs over several lines; is a quote left open?")
            require(own.setdefault(int(id), name) == name, f"line {line}: acton {id:.0f} has a second name.")
    return NamesFile(path, size, names)


def _lexicons(tokenizer: Tokenizer) -> dict[str, tuple[int, range]]:
    """By `lexicon_id`: the size, and the ids that can be named."""
    found: dict[str, tuple[int, range]] = {}
    for size, lexicon in tokenizer.lexicons.items():
        found |= {lexicon_id(tokenizer, size, channel): (size, range(size)) for channel in tokenizer.channels}
        if lexicon.phrases is not None:
            found[lexicon_id(tokenizer, size, level="phrases")] = size, range(size, len(lexicon.phrases))
    return found
