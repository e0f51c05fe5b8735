from typing import Annotated

from typer import Argument, Exit, Option


def sweep(
    name: Annotated[str, Argument(help="A shipped sweep, such as default, or a YAML file.")],
    settings: Annotated[list[str] | None, Argument(help="Such as data=PATH size=tiny seeds=[0,1] out=DIR.")] = None,
    dry_run: Annotated[bool, Option("--dry-run", help="List the trials, their state and resources.")] = False,
) -> None:
    """Run an experiment's trials on Ray Tune, record them in MLflow, and print its tables."""
    from acton_platform.sweep.config import load_sweep
    from acton_platform.sweep.driver import run_sweep

    raise Exit(run_sweep(load_sweep(name, settings or []), dry_run))
