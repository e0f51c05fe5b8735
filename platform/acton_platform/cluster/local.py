"""A Ray head and an MLflow server on loopback, and stopping exactly those."""

import json
import os
import secrets
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

import psutil

from acton.errors import ActonError, error_context
from acton.files import write_text
from acton_platform.network import LOOPBACK_RAY

FOLDER = Path("local-cluster")
START_SECONDS = 180
LOOPBACK = "127.0.0.1"


@dataclass
class LocalCluster:
    folder: str
    """Holds the database, the artifacts, the token and the logs. They outlive the processes."""
    dashboard_port: int
    mlflow_port: int
    gcs_port: int
    ray_temp: str
    leaders: dict[str, tuple[int, float]] = field(default_factory=dict)
    """Each server's process id and start time; an id alone may since have gone to another program."""

    @classmethod
    def find(cls, folder: Path = FOLDER) -> LocalCluster | None:
        if not (state := folder / "cluster.json").exists():
            return None
        with error_context(state, ValueError, TypeError):
            return cls(**json.loads(state.read_bytes()))

    @classmethod
    def start(cls, folder: Path, dashboard_port: int, mlflow_port: int, ray_options: list[str]) -> LocalCluster:
        if earlier := cls.find(folder):
            if any(map(earlier.processes, earlier.leaders)):
                raise ActonError(f"{folder}: its cluster is still running; `acton cluster stop` ends it.")
            earlier.stop()
        for port in (dashboard_port, mlflow_port):
            if is_listening(port):
                raise ActonError(f"port {port} is taken; choose others with --dashboard-port and --mlflow-port.")
        # Not inside `folder`: Ray's socket paths may be 107 bytes at most.
        cluster = cls(str(folder.resolve()), dashboard_port, mlflow_port, free_port(), tempfile.mkdtemp(prefix="ray"))
        try:
            cluster._prepare_folder()
            cluster.start_mlflow()
            cluster._start_ray(ray_options)
            cluster.wait_for("mlflow", mlflow_port)
            cluster.wait_for("ray", dashboard_port)
        except BaseException:
            cluster.stop()
            raise
        return cluster

    @property
    def address(self) -> str:
        return f"http://{LOOPBACK}:{self.dashboard_port}"

    @property
    def gcs_address(self) -> str:
        return f"{LOOPBACK}:{self.gcs_port}"

    @property
    def tracking_uri(self) -> str:
        return f"http://{LOOPBACK}:{self.mlflow_port}"

    @property
    def client_environment(self) -> dict[str, str]:
        return LOOPBACK_RAY | {"RAY_AUTH_MODE": "token", "RAY_AUTH_TOKEN_PATH": f"{self.folder}/token"}

    def start_mlflow(self) -> None:
        stores = ["--backend-store-uri", "sqlite:///mlflow.db", "--artifacts-destination", "artifacts"]
        listening = ["--host", LOOPBACK, "--port", str(self.mlflow_port), "--workers", "1"]
        self._spawn(
            "mlflow", ["mlflow", "server", *stores, *listening], {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"}
        )

    def wait_for(self, name: str, port: int) -> None:
        deadline = time.monotonic() + START_SECONDS
        log = Path(self.folder, f"{name}.log")
        while not (is_listening(port) and (name != "ray" or b"Ray runtime started" in log.read_bytes())):
            if time.monotonic() > deadline or not self.processes(name):
                raise ActonError(f"{name} did not start; see {log}.")
            time.sleep(0.2)

    def processes(self, name: str) -> list[psutil.Process]:
        """The server and all that it started, found by their session even if the server itself has died."""
        leader, started = self.leaders[name]
        with suppress(psutil.NoSuchProcess):
            if abs(psutil.Process(leader).create_time() - started) > 2:
                return []
        members = set()
        for process in psutil.process_iter():
            with suppress(psutil.Error, OSError):
                ours = os.getsid(process.pid) == leader and process.environ().get("ACTON_CLUSTER") == self.ray_temp
                if ours or process.pid == leader:
                    members |= {process, *process.children(recursive=True)}
        return [process for process in members if _is_alive(process)]

    def stop(self) -> None:
        for name in reversed(self.leaders):  # Ray first, so that its sweeps can close their runs
            processes = self.processes(name)
            for end, patience in ((psutil.Process.terminate, 8), (psutil.Process.kill, 8)):
                for process in processes:
                    with suppress(psutil.NoSuchProcess):
                        end(process)
                deadline = time.monotonic() + patience
                while any(map(_is_alive, processes)) and time.monotonic() < deadline:
                    time.sleep(0.1)
        shutil.rmtree(self.ray_temp, ignore_errors=True)
        Path(self.folder, "cluster.json").unlink(missing_ok=True)

    def _prepare_folder(self) -> None:
        # A head that finds this file in its home folder does not ask the clouds' metadata addresses where it runs.
        write_text(Path(self.folder, "home", "ray_bootstrap_config.yaml"), "{}\n")
        token = Path(self.folder, "token")
        token.touch(0o600)
        token.write_text(secrets.token_hex(32))

    def _start_ray(self, options: list[str]) -> None:
        ports = {"port": self.gcs_port, "dashboard-port": self.dashboard_port, "ray-client-server-port": free_port()}
        ports |= {"dashboard-agent-listen-port": free_port(), "min-worker-port": 0, "max-worker-port": 0}
        command = ["ray.scripts.scripts", "start", "--head", "--block", "--disable-usage-stats", *options]
        command += [f"--temp-dir={self.ray_temp}", *(f"--{name}={port}" for name, port in ports.items())]
        path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ.get('PATH', '')}"  # jobs run `python`
        self._spawn("ray", command, self.client_environment | {"HOME": f"{self.folder}/home", "PATH": path})

    def _spawn(self, name: str, command: list[str], environment: dict[str, str]) -> None:
        inherited = {key: value for key, value in os.environ.items() if key not in ("RAY_ADDRESS", "RAY_AUTH_TOKEN")}
        with Path(self.folder, f"{name}.log").open("wb") as log:
            process = subprocess.Popen(
                [sys.executable, "-u", "-m", *command],
                cwd=self.folder,
                env=inherited | environment | {"ACTON_CLUSTER": self.ray_temp},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        self.leaders[name] = process.pid, psutil.Process(process.pid).create_time()
        write_text(Path(self.folder, "cluster.json"), json.dumps(asdict(self)))


def _is_alive(process: psutil.Process) -> bool:
    with suppress(psutil.NoSuchProcess):
        return bool(process.is_running() and process.status() != psutil.STATUS_ZOMBIE)
    return False


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((LOOPBACK, port)) == 0


def free_port() -> int:
    with socket.create_server((LOOPBACK, 0)) as server:
        return int(server.getsockname()[1])
