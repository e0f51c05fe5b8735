"""The version of the code that a sweep runs, as its record shows it."""

import os
import subprocess
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

CODE_VERSION_VARIABLE = "ACTON_CODE_VERSION"


def code_version() -> str:
    """For people: the release, and the commit of a checkout. Stage keys don't depend on it."""
    if submitted := os.environ.get(CODE_VERSION_VARIABLE):
        return submitted
    try:
        release = version("acton")
    except PackageNotFoundError:  # a job that brought the sources with it
        release = "uninstalled"
    checkout = Path(__file__).parents[3]
    if not (checkout / ".git").exists():
        return release
    try:
        described = subprocess.run(["git", "describe", "--always", "--dirty"], cwd=checkout, capture_output=True)
    except OSError:
        return release
    return f"{release}+{described.stdout.decode().strip()}"
