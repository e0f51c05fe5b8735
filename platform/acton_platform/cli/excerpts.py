"""Reading the files that have a role in a command, such as its query: FILE or FILE@START-END."""

from collections.abc import Sequence

from acton.readers.precedence import overlaid
from acton.settings import Settings
from acton.tasks.excerpts import Excerpt
from acton_platform.cli.arguments import own_hints

ROLES = ("first", "second")


def read_excerpts(arguments: Sequence[str], hints: Settings) -> list[Excerpt]:
    """Of one or two files. A plain hint is for both, and one such as second.fps=30 for that file alone."""
    own = [own_hints(hints, role) for role in ROLES[: len(arguments)]]
    return [Excerpt.of(argument, overlaid(hints, its)) for argument, its in zip(arguments, own, strict=True)]
