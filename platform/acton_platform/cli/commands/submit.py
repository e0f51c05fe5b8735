from typing import Annotated

from typer import Argument, Exit, Option


def submit(
    name: Annotated[str, Argument(help="A shipped sweep, such as default, or a YAML file.")],
    settings: Annotated[list[str] | None, Argument(help="As for sweep, with tracking_uri=http://SERVER:5000.")] = None,
    address: Annotated[
        str | None, Option(help="The dashboard, HEAD:6379 or auto. Default: RAY_ADDRESS, or the local cluster.")
    ] = None,
    wait: Annotated[bool, Option(help="Follow the job, and bring back its tables.")] = True,
) -> None:
    """Run a sweep as a job on a Ray cluster, sending its corpus through MLflow."""
    from acton_platform.cluster.submitting import submit_sweep
    from acton_platform.sweep.config import load_sweep

    raise Exit(submit_sweep(load_sweep(name, settings or []), address, wait))
