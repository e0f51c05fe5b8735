"""Whether a node's GPUs work, and what to do when one lets a trial down."""

import json
import os
import subprocess
import sys
from typing import Literal, NamedTuple

import torch

from acton.errors import ActonError
from acton.hardware import CPU, auto_precision, gpu_fault, is_crowded

CUDA = torch.device("cuda")
Setback = Literal["unusable", "crowded", "broken"]
"""No kernel runs on that node; the card had no room; or CUDA is ruined for that process alone."""


class UnusableGpu(ActonError):
    pass


class Card(NamedTuple):
    fault: str | None
    precision: str
    """The faster."""

    @classmethod
    def probe(cls, device: torch.device) -> Card:
        """A card that is only full has no fault."""
        if device.type == "cuda" and (fault := gpu_fault(device)) and not is_crowded(fault):
            return cls(fault, "float32")
        return cls(None, auto_precision(device))


def local_cards() -> list[Card]:
    """Asked in another process: this one would hold on to memory on every card, and to all of an exclusive one."""
    if not (count := torch.cuda.device_count()):
        return []
    asked = subprocess.run([sys.executable, "-m", __name__], capture_output=True, text=True)
    if asked.returncode:
        return [Card(f"a process that tried it ended with status {asked.returncode}", "float32")] * count
    return [Card(*card) for card in json.loads(asked.stdout.splitlines()[-1])]


def hide_faulty(cards: list[Card]) -> None:
    """From the processes that this one starts."""
    if any(card.fault for card in cards):
        visible = os.environ.get("CUDA_VISIBLE_DEVICES")
        ids = visible.split(",") if visible else map(str, range(len(cards)))
        usable = [id_ for id_, card in zip(ids, cards, strict=False) if not card.fault]
        os.environ["CUDA_VISIBLE_DEVICES"] = ",".join(usable)


def probe_this_worker(gpus: float) -> tuple[str, Card]:
    """A Ray task. Its node's id, and what a trial would find there."""
    import ray

    return ray.get_runtime_context().get_node_id(), Card.probe(CUDA if gpus else CPU)


def trial_device(gpus: float) -> torch.device:
    """Ray hides no GPU from a trial that asked for none, so being able to see one is no licence to use it."""
    if not gpus:
        return CPU
    used_before = torch.cuda.is_initialized()
    if fault := gpu_fault(CUDA):
        kind = torch.AcceleratorError if used_before or is_crowded(fault) else UnusableGpu
        raise kind(f"the GPU can't be used: {fault}.")
    return CUDA


def gpu_setback(error: Exception) -> Setback | None:
    """None if the trial itself is to blame, and would fail again anywhere."""
    if isinstance(error, UnusableGpu):
        return "unusable"
    if is_crowded(error):
        return "crowded"
    # cuBLAS and cuDNN raise plain errors, so the card is tried again.
    ruined = isinstance(error, torch.AcceleratorError) or (torch.cuda.is_initialized() and gpu_fault(CUDA))
    return "broken" if ruined else None


if __name__ == "__main__":
    print(json.dumps([Card.probe(torch.device("cuda", number)) for number in range(torch.cuda.device_count())]))
