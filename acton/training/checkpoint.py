"""A method's weights, or a trainer's whole state, in one safetensors file."""

from collections import defaultdict
from pathlib import Path

from safetensors import SafetensorError, safe_open
from safetensors.torch import load, save
from torch import Tensor, nn

from acton.errors import ActonError, error_context
from acton.files import atomic_write
from acton.training.loop import Trainer

FORMAT_VERSION = "1"
LONGEST_CAUSE = 200


def plain_state(module: nn.Module) -> dict[str, Tensor]:
    """Copies, because safetensors refuses tensors that share memory."""
    return {name: value.detach().cpu().contiguous().clone() for name, value in module.state_dict().items()}


def save_weights(module: nn.Module, path: Path) -> None:
    _write(plain_state(module), path, {})


def load_weights(module: nn.Module, path: Path) -> None:
    with error_context(path, SafetensorError):
        weights = load(path.read_bytes())
        try:
            module.load_state_dict(weights)
        except RuntimeError as error:  # its first line is only a heading
            cause = str(error).splitlines()[:2][-1].strip()[:LONGEST_CAUSE]
            raise ActonError(f"these weights do not fit the model that is described: {cause}") from error


def save_checkpoint(trainer: Trainer, path: Path) -> None:
    tensors = {f"method/{name}": value for name, value in plain_state(trainer.method).items()}
    for index, state in trainer.optimiser.state_dict()["state"].items():
        tensors |= {f"optimiser/{index}/{name}": value.cpu().contiguous() for name, value in state.items()}
    _write(tensors, path, {"step": str(trainer.step)})


def _write(tensors: dict[str, Tensor], path: Path, metadata: dict[str, str]) -> None:
    with atomic_write(path) as draft, error_context(path):
        draft.write_bytes(save(tensors, {"format_version": FORMAT_VERSION} | metadata))


def load_checkpoint(trainer: Trainer, path: Path) -> bool:
    """Does nothing, and gives False, if the trainer is already that far."""
    weights: dict[str, Tensor] = {}
    moments: dict[int, dict[str, Tensor]] = defaultdict(dict)
    with error_context(path, SafetensorError), safe_open(path, "pt") as stored:
        step = int(stored.metadata()["step"])
        if step <= trainer.step:
            return False
        for key in stored.keys():  # noqa: SIM118 (not a dict)
            owner, _, name = key.partition("/")
            if owner == "method":
                weights[name] = stored.get_tensor(key)
            else:
                index, _, name = name.partition("/")
                moments[int(index)][name] = stored.get_tensor(key).clone()
    trainer.method.load_state_dict(weights)
    trainer.optimiser.load_state_dict(trainer.optimiser.state_dict() | {"state": dict(moments)})
    trainer.step = step
    return True
