from shlex import quote
from typing import Annotated, Literal

from typer import Argument, Option


def cluster(
    action: Annotated[Literal["start", "stop"], Argument(help="start or stop.")],
    dashboard_port: Annotated[int, Option(min=1, max=65535, help="Of Ray's dashboard and job server.")] = 8265,
    mlflow_port: Annotated[int, Option(min=1, max=65535, help="Of the MLflow server.")] = 5001,
    cpus: Annotated[int | None, Option(min=0, help="Default: all that this process may use.")] = None,
    gpus: Annotated[int | None, Option(min=0, help="Default: all.")] = None,
) -> None:
    """Start or stop a Ray head and an MLflow server on loopback. Their files are in ./local-cluster."""
    from joblib import cpu_count

    from acton_platform.cluster.local import FOLDER, LocalCluster

    if action == "stop":
        if running := LocalCluster.find():
            running.stop()
        print(f"Stopped; the runs stay in {FOLDER}." if running else f"{FOLDER}: no cluster is running.")
        return
    cpus = cpu_count() if cpus is None else cpus  # Ray's own count ignores taskset and Slurm
    resources = [f"--num-{kind}={count}" for kind, count in (("cpus", cpus), ("gpus", gpus)) if count is not None]
    started = LocalCluster.start(FOLDER, dashboard_port, mlflow_port, resources)
    exports = " ".join(f"{name}={quote(value)}" for name, value in started.client_environment.items())
    print(f"Ray: {started.address}\nMLflow: {started.tracking_uri}\n`make submit` sends a sweep there.")
    print(f"For Ray's own commands: export {exports} RAY_ADDRESS={started.address}")
