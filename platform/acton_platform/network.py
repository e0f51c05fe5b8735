"""Ray and MLflow contact outside hosts unless they are told not to. This tells them."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

NO_TELEMETRY = {
    "RAY_USAGE_STATS_ENABLED": "0",
    # Even with reports off, Ray posts one "disabled" record. This is no URL, so no socket opens.
    "RAY_USAGE_STATS_REPORT_URL": "disabled",
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "MLFLOW_MODEL_CATALOG_URI": "",
    "MLFLOW_DISABLE_AGENT_HINT": "true",
}
LOOPBACK_RAY = {
    # Despite its name it holds on Linux too: Ray neither looks up this machine's address nor listens on it.
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
}


def silence_telemetry() -> None:
    os.environ.update(NO_TELEMETRY)


@contextmanager
def without_metadata_probe() -> Iterator[None]:
    """A new head's dashboard process asks three clouds' metadata addresses where it runs, and no setting stops it.

    A local sweep needs no dashboard, so the process is not started. If Ray renames the hook, this raises.
    """
    from ray._private.node import Node

    original = Node.start_api_server
    Node.start_api_server = lambda *_, **__: None  # type: ignore[method-assign]
    try:
        yield
    finally:
        Node.start_api_server = original  # type: ignore[method-assign]
