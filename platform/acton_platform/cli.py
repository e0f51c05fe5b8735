"""The `acton` command."""

import sys

import typer

from acton.errors import ActonError
from acton_platform.commands.fit import fit
from acton_platform.commands.sweep import sweep
from acton_platform.commands.tokenize import tokenize

app = typer.Typer(
    help="Turn skeleton recordings into sequences of motion words, and run the experiments behind them.",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (fit, tokenize, sweep):
    app.command()(command)


def main() -> None:
    try:
        app(prog_name="acton")
    except ActonError as error:
        sys.exit(str(error))
