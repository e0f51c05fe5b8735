"""Telling the `key=value` words of a command line from its paths, and reading hints from fitting settings."""

import re
from collections.abc import Sequence
from pathlib import Path

from acton.readers.precedence import KEYS
from acton.settings import Settings, from_words, require


def paths_and_settings(words: Sequence[str]) -> tuple[list[str], Settings]:
    """A file whose name looks like a setting is a file."""
    settings = {word for word in words if re.match(r"[A-Za-z_][\w.-]*=", word) and not Path(word).exists()}
    return [word for word in words if word not in settings], from_words(word for word in words if word in settings)


def sources_and_settings(words: Sequence[str]) -> tuple[list[str], Settings]:
    sources, settings = paths_and_settings(words)
    require(sources, "name a motion file, folder or dataset.")
    return sources, settings


def source_and_settings(
    words: Sequence[str], advice: str = ", and a setting is written key=value"
) -> tuple[str, Settings]:
    sources, settings = sources_and_settings(words)
    require(len(sources) == 1, f"{sources[-1]}: DATA is one motion file, folder or dataset{advice}.")
    return sources[0], settings


def source_hints_and_words(words: Sequence[str]) -> tuple[str, Settings, list[str]]:
    """For a command that trains: the last are its settings, as they were written."""
    source, _ = source_and_settings(words)
    others = [word for word in words if word != source]
    hints = [word for word in others if re.split(r"[.=]", word)[0].lower() in KEYS]
    return source, from_words(hints), [word for word in others if word not in hints]
