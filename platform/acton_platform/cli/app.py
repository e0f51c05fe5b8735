"""The `acton` command."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any

import typer
from typer.core import TyperCommand, TyperGroup

from acton.errors import ActonError
from acton.files import guarded_writes
from acton.notices import gathered
from acton.process import tune_process
from acton.progress import Update, showing_progress
from acton_platform.cli import commands
from acton_platform.cli.commands._examples import example_lines
from acton_platform.cli.stdout import checked_stdout
from acton_platform.startup import collect_rarely


@contextmanager
def _progress(title: str) -> Iterator[Update]:
    from acton_platform.progress import ProgressDisplay

    with ProgressDisplay(title) as display:
        yield display.update


class Commands(TyperGroup):
    def invoke(self, ctx: Any) -> Any:
        with guarded_writes(), showing_progress(_progress):
            return super().invoke(ctx)

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        """Typer's own sections need rich, which is slow to import."""
        width = max(map(len, self.commands))
        for title, names in commands.SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl([(name.ljust(width), self.commands[name].help) for name in names])


class Command(TyperCommand):
    def format_epilog(self, ctx: Any, formatter: Any) -> None:
        """The lines are not wrapped, so that they can be pasted."""
        with formatter.section("Examples"):
            formatter.write("".join(f"  {line}\n" for line in example_lines(str(self.name))))


app = typer.Typer(
    cls=Commands,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120},
    help="Turn skeleton recordings into sequences of motion words, and run the experiments behind them.",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for section in commands.SECTIONS.values():
    for name in section:
        app.command(cls=Command)(getattr(import_module(f"{commands.__name__}.{name}"), name))


def main() -> None:
    collect_rarely()
    tune_process()
    try:
        with checked_stdout(), gathered():
            status = _run()
    except ActonError as error:
        sys.exit(str(error))
    except OSError as error:  # such as a name that is too long, or a folder that may not be entered
        if error.filename is None:
            raise
        sys.exit(f"{error.filename}: {error.strerror}.")
    finally:
        if "triton" not in sys.modules:  # whose bindings would report what is frozen as leaked
            gc.freeze()
    sys.exit(status)


def _run() -> str | int | None:
    """A command that leaves out a bad file exits with 1, and its notices are still wanted."""
    try:
        app(prog_name="acton")
    except SystemExit as ending:
        return ending.code
    return None
