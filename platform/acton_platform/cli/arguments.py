"""Telling the `key=value` words of a command line from its paths, and reading hints from fitting settings."""

import re
from collections.abc import Sequence
from pathlib import Path

from acton.readers.precedence import KEYS
from acton.settings import Settings, parse_overrides, require


def paths_and_settings(arguments: Sequence[str]) -> tuple[list[str], Settings]:
    """A file whose name looks like a setting is a file."""
    settings = {
        argument for argument in arguments if re.match(r"[A-Za-z_][\w.-]*=", argument) and not Path(argument).exists()
    }
    return [argument for argument in arguments if argument not in settings], parse_overrides(
        argument for argument in arguments if argument in settings
    )


def sources_and_settings(arguments: Sequence[str]) -> tuple[list[str], Settings]:
    sources, settings = paths_and_settings(arguments)
    require(sources, "name a motion file, folder or dataset.")
    return sources, settings


def source_and_settings(
    arguments: Sequence[str], advice: str = ", and a setting is written key=value"
) -> tuple[str, Settings]:
    sources, settings = sources_and_settings(arguments)
    require(len(sources) == 1, f"{sources[-1]}: DATA is one motion file, folder or dataset{advice}.")
    return sources[0], settings


def source_hints_and_overrides(arguments: Sequence[str]) -> tuple[str, Settings, list[str]]:
    """For a command that trains: the last are its settings, as they were written."""
    source, _ = source_and_settings(arguments)
    others = [argument for argument in arguments if argument != source]
    hints = [argument for argument in others if re.split(r"[.=]", argument)[0].lower() in KEYS]
    return source, parse_overrides(hints), [argument for argument in others if argument not in hints]


def own_hints(hints: Settings, role: str) -> Settings:
    """Takes those such as query.fps=30 out of `hints`."""
    own = hints.pop(role, {})
    require(isinstance(own, dict), f"{role}=: expected a hint for that file alone, such as {role}.fps=30.")
    return {key.lower(): value for key, value in own.items()}
