"""Reading the files that have a role in a command, such as its query: FILE or FILE@START-END."""

from collections.abc import Sequence

from acton.readers.precedence import overlaid
from acton.settings import Settings, require
from acton.tasks.search import Excerpt

ROLES = ("first", "second")


def own_hints(hints: Settings, role: str) -> Settings:
    """Takes those such as query.fps=30 out of `hints`."""
    own = hints.pop(role, {})
    require(isinstance(own, dict), f"{role}=: expected a hint for that file alone, such as {role}.fps=30.")
    return {key.lower(): value for key, value in own.items()}


def read_excerpts(arguments: Sequence[str], hints: Settings) -> list[Excerpt]:
    """Of one or two files. A plain hint is for both, and one such as second.fps=30 for that file alone."""
    own = [own_hints(hints, role) for role in ROLES[: len(arguments)]]
    return [Excerpt.of(argument, overlaid(hints, its)) for argument, its in zip(arguments, own, strict=True)]
