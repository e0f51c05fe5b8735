"""A saved tokenizer: a folder of JSON and safetensors. The format is described in docs/formats.md."""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load, save

from acton.drafts import clear_abandoned_drafts
from acton.errors import ActonError, error_context
from acton.files import atomic_write, write_text
from acton.lexicon.channel import Channel
from acton.lexicon.familiarity import Familiarity
from acton.lexicon.lexicon import Lexicon
from acton.lexicon.phrases import Phrasebook
from acton.methods.encoder import Device, Encoder
from acton.methods.registry import WITHOUT_TORCH, find_encoder
from acton.migration import current_recipe, earlier_body
from acton.motion.body import Body
from acton.motion.lifting.stored import check_lifter
from acton.motion.parts import WHOLE_BODY
from acton.motion.skeleton import Skeleton
from acton.recipe import Recipe
from acton.settings import Settings, require

if TYPE_CHECKING:
    import torch

FORMAT_VERSION = 4
DESCRIPTION, WEIGHTS, LEXICONS = "tokenizer.json", "encoder.safetensors", "lexicons.safetensors"
PART_WEIGHTS, FAMILIARITY = "parts.safetensors", "familiarity.safetensors"
FILES = (DESCRIPTION, WEIGHTS, LEXICONS, PART_WEIGHTS, FAMILIARITY)
NO_LAG = -1


def check_writable(folder: Path, overwrite: bool, files: Sequence[str] = FILES) -> None:
    """Even when asked to overwrite, nothing but a model's own `files` is ever deleted. The first names its kind."""
    kind = Path(files[0]).stem
    clear_abandoned_drafts(folder.resolve().parent)  # which brings back a model that a killed save had moved aside
    clear_abandoned_drafts(folder)
    if folder.exists() and not folder.is_dir():
        raise ActonError(f"{folder}: this is a file, and a {kind} is a folder.")
    present = {path.name for path in folder.glob("*")} - {".DS_Store"}
    if others := sorted(present - set(files)):
        raise ActonError(f"{folder}: it holds other files, such as {others[0]}; choose another folder.")
    if present and not overwrite:
        raise ActonError(f"{folder}: a {kind} is already there; choose another folder, or ask to overwrite it.")


def write_description(path: Path, recipe: Recipe, body: Body, others: Settings) -> None:
    described = {"format_version": FORMAT_VERSION, "recipe": recipe.as_settings(), "body": asdict(body)}
    write_text(path, json.dumps(described | others, indent=1))


def read_description(path: Path) -> tuple[Recipe, Body, Settings]:
    """The last is all that the file holds."""
    if not path.is_file():
        raise ActonError(f"{path.parent}: not a saved {path.stem}, which is a folder with a {path.name}.")
    with error_context(path, ValueError, KeyError, TypeError, IndexError, AttributeError):
        described = json.loads(path.read_bytes())
        if described["format_version"] not in range(1, FORMAT_VERSION + 1):
            raise ActonError(f"format version {described['format_version']} needs a newer release of acton.")
        stored = earlier_body(described["body"]["dims"]) | described["body"]
        body = Body(
            **stored | {"skeleton": Skeleton.from_json(stored["skeleton"]), "ignored": tuple(stored["ignored"])}
        )
        require(body.dims in (2, 3) and 0 < body.rate < math.inf, "its body's dims or rate is damaged.")
        if body.lifter is not None:
            check_lifter(body.lifter)
        return Recipe.resolve(current_recipe(described["recipe"], described["format_version"])), body, described


def write_model(folder: Path, recipe: Recipe, channels: Mapping[str, Channel], familiarity: Familiarity | None) -> None:
    from acton.hardware import CPU
    from acton.training.checkpoint import save_weights

    method = channels[WHOLE_BODY].encoder.as_method(CPU)
    described = {
        "channels": [
            {"name": name, "joints": channel.joints or method.body.skeleton.joints, "sizes": list(channel.lexicons)}
            for name, channel in channels.items()
        ],
    }
    with atomic_write(folder) as draft:
        write_description(draft / DESCRIPTION, recipe, method.body, described)
        save_weights(method, draft / WEIGHTS)
        if own := _own_methods({name: channel.encoder for name, channel in channels.items()}):
            save_weights(own, draft / PART_WEIGHTS)
        write_lexicons(draft / LEXICONS, channels)
        if familiarity:
            _write_arrays(draft / FAMILIARITY, vars(familiarity))


def write_lexicons(path: Path, channels: Mapping[str, Channel]) -> None:
    tensors: dict[str, np.ndarray] = {}
    for name, channel in channels.items():
        for size, lexicon in channel.lexicons.items():
            numbers = {"penalty": lexicon.penalty, "lag": NO_LAG if lexicon.lag is None else lexicon.lag}
            numbers |= {} if lexicon.seconds is None else {"seconds": lexicon.seconds}
            arrays = {"centroids": lexicon.centroids} | {key: np.array([value]) for key, value in numbers.items()}
            if lexicon.phrases is not None:
                arrays |= {f"phrases/{key}": array for key, array in lexicon.phrases.arrays().items()}
            tensors |= {f"{name}/{size}/{key}": array for key, array in arrays.items()}
    _write_arrays(path, tensors)


def _write_arrays(path: Path, arrays: Mapping[str, np.ndarray]) -> None:
    with atomic_write(path) as draft, error_context(path):
        draft.write_bytes(save({name: np.ascontiguousarray(array) for name, array in arrays.items()}))


def read_model(folder: Path, device: Device) -> tuple[Recipe, dict[str, Channel], Familiarity | None, Device]:
    """With the device that its encoder is on. One that needs no torch leaves "auto" and "cpu" as they are."""
    recipe, body, _ = read_description(folder / DESCRIPTION)
    if recipe.method in WITHOUT_TORCH and str(device) in ("auto", "cpu"):
        encoders, device = _read_arrays(folder, recipe, body), str(device)
    else:
        from acton.hardware import pick_device

        encoders = _read_methods(folder, recipe, body, device := pick_device(device))
    lag = recipe.lexicon.lag_frames(body.rate)
    channels = {
        name: Channel(encoder, recipe.parts.get(name, ()), read_lexicons(folder / LEXICONS, name, lag))
        for name, encoder in encoders.items()
    }
    return recipe, channels, _read_familiarity(folder / FAMILIARITY), device


def _read_arrays(folder: Path, recipe: Recipe, body: Body) -> dict[str, Encoder]:
    make: Any = find_encoder(recipe.method)
    config, encoders = recipe.model_config, {}
    for name in (WHOLE_BODY, *recipe.parts):
        path, prefix = (folder / WEIGHTS, "") if name == WHOLE_BODY else (folder / PART_WEIGHTS, f"{name}/.")
        with error_context(path, SafetensorError):
            encoders[name] = make(config, body, _under(prefix, load(path.read_bytes())))
    return encoders


def _read_methods(folder: Path, recipe: Recipe, body: Body, device: torch.device) -> dict[str, Encoder]:
    from acton.training.checkpoint import load_weights

    whole = recipe.new_method(body, device)
    load_weights(whole, folder / WEIGHTS)
    encoders: dict[str, Encoder] = {WHOLE_BODY: whole}
    encoders |= {name: recipe.new_method(body, device) if whole.prepared_per_part else whole for name in recipe.parts}
    if own := _own_methods(encoders):
        load_weights(own, folder / PART_WEIGHTS)
    return encoders


def _under(prefix: str, arrays: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    return {name.removeprefix(prefix): array for name, array in arrays.items() if name.startswith(prefix)}


def _read_familiarity(path: Path) -> Familiarity | None:
    with error_context(path, SafetensorError, TypeError):
        return Familiarity(**load(path.read_bytes())) if path.exists() else None


def read_lexicons(path: Path, channel: str = WHOLE_BODY, recipe_lag: int | None = None) -> dict[int, Lexicon]:
    """Every channel has the same sizes. Before format 3, only the recipe held the lag."""
    with error_context(path, SafetensorError, KeyError, ValueError, IndexError):
        stored, lexicons = load(path.read_bytes()), {}
        for size in sorted({int(name.split("/")[1]) for name in stored}):
            at = f"{channel}/{size}/"
            arrays = _under(f"{at}phrases/", stored)
            phrases = Phrasebook.from_arrays(arrays) if arrays else None
            own = {key: stored[at + key].item() for key in ("lag", "seconds") if at + key in stored}
            lag = None if own.get("lag") == NO_LAG else own.get("lag", recipe_lag)
            lexicons[size] = Lexicon(
                stored[f"{at}centroids"], stored[f"{at}penalty"].item(), lag, phrases, own.get("seconds")
            )
        return lexicons


def _own_methods(encoders: Mapping[str, Encoder]) -> torch.nn.ModuleDict:
    """Of the parts that don't share the whole body's. A bare name could be one of ModuleDict's own attributes."""
    import torch

    whole, cpu = encoders[WHOLE_BODY], torch.device("cpu")
    return torch.nn.ModuleDict({f"{name}/": one.as_method(cpu) for name, one in encoders.items() if one is not whole})
