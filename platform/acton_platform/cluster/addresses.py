"""From any of Ray's ways to name a cluster to its dashboard, which takes the jobs."""

import socket
import subprocess
import sys
from collections.abc import Mapping
from urllib.parse import urlsplit

import requests

from acton.errors import ActonError, error_context
from acton_platform.tracking.connection import is_server, without_password

ASK_THE_HEAD = """
import sys
from ray.dashboard.utils import get_address_for_submission_client
print(get_address_for_submission_client(sys.argv[1]))
"""
CONNECT_SECONDS, ASK_SECONDS = 10, 60


def dashboard_address(address: str, environment: Mapping[str, str]) -> str:
    """`address` is the dashboard's own, the head's HOST:PORT, or auto. `environment` holds the cluster's token."""
    with error_context(without_password(address)):
        if is_server(address):
            if not _answers(address := address.rstrip("/")):
                raise ActonError("no Ray dashboard answers there.")
            return address
        if address != "auto":
            _check_listens(address)
            if "://" not in address and _answers(f"http://{address}"):
                return f"http://{address}"
        if not _answers(dashboard := _named_by_head(address, environment)):
            raise ActonError(f"its dashboard, {dashboard}, does not answer; start it with --dashboard-host 0.0.0.0.")
        return dashboard


def _answers(dashboard: str) -> bool:
    try:
        requests.get(f"{dashboard}/api/version", timeout=CONNECT_SECONDS)
    except requests.RequestException:
        return False
    return True


def _check_listens(address: str) -> None:
    """Ray itself would go on trying for minutes."""
    try:
        parts = urlsplit(f"//{address.removeprefix('ray://')}")
        if not (parts.hostname and parts.port):
            raise ValueError
        socket.create_connection((parts.hostname, parts.port), CONNECT_SECONDS).close()
    except ValueError:
        raise ActonError("expected http://HEAD:8265, HEAD:6379 or auto.") from None
    except OSError as error:
        raise ActonError("no Ray head answers there.") from error


def _named_by_head(address: str, environment: Mapping[str, str]) -> str:
    """In a process of its own, since Ray reads its settings from the environment just once."""
    command = [sys.executable, "-c", ASK_THE_HEAD, address]
    try:
        asked = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=ASK_SECONDS)
    except subprocess.TimeoutExpired:
        raise ActonError("no Ray head with a dashboard answers there.") from None
    if asked.returncode:
        said = [line for line in asked.stderr.splitlines() if "Error: " in line] or ["it gave no reason"]
        raise ActonError(f"Ray finds no dashboard ({said[-1].partition('. ')[0]}).")
    return asked.stdout.split()[-1]
