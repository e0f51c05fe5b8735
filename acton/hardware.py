"""Which device and number format to compute with."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache

import torch

from acton.errors import ActonError

CPU = torch.device("cpu")


def pick_device(wanted: str | torch.device = "auto") -> torch.device:
    if (wanted := str(wanted)) == "auto":
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    kind, _, number = wanted.partition(":")
    if not re.fullmatch(r"(cpu|cuda)(:(0|[1-9][0-9]?))?", wanted):
        raise ActonError(f"device={wanted}: expected auto, cpu, cuda or cuda:N.")
    if kind == "cuda" and int(number or 0) >= torch.cuda.device_count():
        raise ActonError(f"device={wanted}: torch finds {torch.cuda.device_count()} GPUs on this machine.")
    return torch.device(wanted)


@cache
def has_fast_bfloat16(device: torch.device) -> bool:
    """Emulated bfloat16 is slower than float32, so only real instructions count."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    capabilities: Mapping[str, object] = getattr(torch.cpu, "get_capabilities", dict)()  # an older torch lacks it
    return torch.backends.mkldnn.is_available() and any(map(capabilities.get, ("avx512_bf16", "amx_bf16")))


def autocast(device: torch.device, precision: str = "auto") -> torch.autocast:
    """A context in which matrix products use `precision`: float32, bfloat16, or auto for the faster."""
    reduced = has_fast_bfloat16(device) if precision == "auto" else precision == "bfloat16"
    return torch.autocast(device.type, torch.bfloat16, enabled=reduced)


@contextmanager
def seeded(seed: int, device: torch.device = CPU) -> Iterator[None]:
    """Torch's random numbers follow from `seed`, on the host and on `device`. The caller's own go on afterwards."""
    with torch.random.fork_rng([device] if device.type == "cuda" else []):
        torch.default_generator.manual_seed(seed)
        if device.type == "cuda":
            with torch.cuda.device(device):
                torch.cuda.manual_seed(seed)
        yield
