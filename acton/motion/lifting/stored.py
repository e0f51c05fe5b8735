"""Lifters as files, and the numbered ones that ship with acton.

A saved tokenizer names its lifter by number. So a released file is never changed: a better lifter is the next number.
Torch is imported only once a network is needed, so that 3D recordings never wait for it.
"""

import json
from dataclasses import asdict
from functools import cache
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING

from safetensors import SafetensorError, safe_open

from acton.errors import error_context
from acton.files import atomic_write
from acton.settings import require

if TYPE_CHECKING:
    from acton.motion.lifting.network import LifterNetwork

LATEST_LIFTER = 1
_loading = Lock()
"""Making a network borrows torch's random state, which two threads would mix up."""


def shipped_path(number: int) -> Path:
    return Path(__file__).with_name(f"lifter_{number}.safetensors")


def check_lifter(number: int) -> None:
    require(number in range(1, LATEST_LIFTER + 1), f"lifter {number} needs a newer release of acton.")


@cache
def shipped_lifter(number: int = LATEST_LIFTER) -> LifterNetwork:
    check_lifter(number)
    return load_lifter(shipped_path(number))


def save_lifter(network: LifterNetwork, path: Path) -> None:
    """In half precision."""
    from safetensors.torch import save

    weights = {name: value.detach().cpu().half().contiguous() for name, value in network.state_dict().items()}
    with atomic_write(path) as draft, error_context(path):
        draft.write_bytes(save(weights, {"shape": json.dumps(asdict(network.shape))}))


def load_lifter(path: Path) -> LifterNetwork:
    """On the CPU and in float32, so that a recording is lifted alike on every machine."""
    from acton.hardware import seeded
    from acton.motion.lifting.network import LifterNetwork, LifterShape

    with error_context(path, SafetensorError), safe_open(path, "pt") as stored, _loading, seeded(0):
        network = LifterNetwork(LifterShape(**json.loads(stored.metadata()["shape"])))
        network.load_state_dict({name: stored.get_tensor(name) for name in stored.keys()})  # noqa: SIM118 (not a dict)
    return network.float().eval().requires_grad_(False)
