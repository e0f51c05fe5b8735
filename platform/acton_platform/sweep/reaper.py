"""Ending an embedded Ray's processes if the driver is killed. Its agents would wait on for a head that is gone."""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

import psutil


@contextmanager
def reaping_new_processes(until: ExitStack) -> Iterator[None]:
    """What is started within is killed when `until` closes or this process ends, however it does."""
    earlier = set(psutil.Process().children(recursive=True))
    yield
    ids = [str(process.pid) for process in psutil.Process().children(recursive=True) if process not in earlier]
    until.enter_context(
        subprocess.Popen([sys.executable, "-P", __file__, *ids], stdin=subprocess.PIPE, start_new_session=True)
    )


def _reap(ids: list[str]) -> None:
    processes = []
    for pid in ids:
        with suppress(psutil.NoSuchProcess):
            processes.append(psutil.Process(int(pid)))
    sys.stdin.read()  # until the driver's end of the pipe closes
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.kill()  # psutil spares another program that has since been given the id


if __name__ == "__main__":
    _reap(sys.argv[1:])
