"""Which device and number format to compute with."""

import re
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache

import torch

from acton.errors import ActonError, first_line
from acton.notices import notify

CPU = torch.device("cpu")
OTHER_BUILD = "install another build of torch, as `make install TORCH=cu126` does"
FAULTS = {
    "driver.*(too old|insufficient)": f"its driver is too old for this torch; update the driver, or {OTHER_BUILD}",
    "no kernel image": f"this torch has no kernels for that card; {OTHER_BUILD} for cards before Turing",
    "not compiled with CUDA": "this torch was built without CUDA",
}
"""By what torch says, the cause and its remedy."""
_auto_precision: ContextVar[str | None] = ContextVar("auto_precision", default=None)


def pick_device(wanted: str | torch.device = "auto") -> torch.device:
    if not isinstance(wanted, str | torch.device):
        raise ActonError(f"device must be a name or a torch.device, not a value of type {type(wanted).__name__}.")
    if (wanted := str(wanted)) == "auto":
        if not torch.cuda.device_count():
            return CPU
        if fault := gpu_fault(torch.device("cuda")):
            notify("Using the CPU, not the GPU", fault)
        return CPU if fault else torch.device("cuda")
    kind, _, number = wanted.partition(":")
    if not re.fullmatch(r"(cpu|cuda)(:(0|[1-9][0-9]?))?", wanted):
        raise ActonError(f"device={wanted}: expected auto, cpu, cuda or cuda:N.")
    if kind == "cuda" and int(number or 0) >= torch.cuda.device_count():
        raise ActonError(f"device={wanted}: torch finds {torch.cuda.device_count()} GPUs on this machine.")
    if kind == "cuda" and (fault := gpu_fault(torch.device(wanted))):
        raise ActonError(f"device={wanted}: {fault}.")
    return torch.device(wanted)


def gpu_fault(device: torch.device) -> str | None:
    """Why a kernel does not run there. Torch also counts the cards that it can't use."""
    try:
        with warnings.catch_warnings(action="ignore"):  # they say the same at length
            torch.ones(2, device=device).sum().item()
    except (RuntimeError, AssertionError) as error:
        known = (fault for pattern, fault in FAULTS.items() if re.search(pattern, str(error)))
        return next(known, f'torch says "{first_line(error).partition(". ")[0].rstrip(".")}"')
    return None


def is_crowded(error: object) -> bool:
    """Whether an error or a fault is a GPU's lack of room, which passes once other work has left the card."""
    return bool(re.search("(CUDA|HIP|cudaMalloc).* out of memory|STATUS_ALLOC_FAILED|busy or unavailable", str(error)))


@cache
def has_fast_bfloat16(device: torch.device) -> bool:
    """Emulated bfloat16 is slower than float32, so only real instructions count."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    capabilities: Mapping[str, object] = getattr(torch.cpu, "get_capabilities", dict)()  # an older torch lacks it
    return torch.backends.mkldnn.is_available() and any(map(capabilities.get, ("avx512_bf16", "amx_bf16")))


def auto_precision(device: torch.device) -> str:
    return _auto_precision.get() or ("bfloat16" if has_fast_bfloat16(device) else "float32")


@contextmanager
def auto_precision_as(precision: str) -> Iterator[None]:
    """For work that has to round alike on whichever machine it runs."""
    with _auto_precision.set(precision):
        yield


def autocast(device: torch.device, precision: str = "auto") -> torch.autocast:
    """A context in which matrix products use `precision`: float32, bfloat16, or auto for the faster."""
    chosen = auto_precision(device) if precision == "auto" else precision
    return torch.autocast(device.type, torch.bfloat16, enabled=chosen == "bfloat16")


@contextmanager
def seeded(seed: int, device: torch.device = CPU) -> Iterator[None]:
    """Torch's random numbers follow from `seed`, on the host and on `device`. The caller's own go on afterwards."""
    with torch.random.fork_rng([device] if device.type == "cuda" else []):
        torch.default_generator.manual_seed(seed)
        if device.type == "cuda":
            with torch.cuda.device(device):
                torch.cuda.manual_seed(seed)
        yield
