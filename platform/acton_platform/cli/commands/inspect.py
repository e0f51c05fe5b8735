from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from acton_platform.cli import options


def inspect(
    path: Annotated[Path, Argument(help="A motion file, or a folder of them.")],
    settings: Annotated[list[str] | None, Argument(help="Such as fps=30 layout=coco17 up=z person=1.")] = None,
    as_json: Annotated[bool, Option("--json", help="An object for a file, a list of them for a folder.")] = False,
    draw: Annotated[Path | None, Option(help="Draw some poses into this .png, .svg or .pdf.")] = None,
    write_index: Annotated[bool, Option("--write-index", help="Start an index.csv in the folder.")] = False,
    overwrite: options.Overwrite = False,
) -> None:
    """Show how recordings are understood: frames, rate, people, units, axes and joints."""
    from acton.settings import parse_overrides
    from acton_platform.cli.inspecting import run_inspect

    raise Exit(run_inspect(path, parse_overrides(settings or []), as_json, draw, write_index, overwrite))
