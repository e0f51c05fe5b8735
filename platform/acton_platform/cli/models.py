"""A command's MODEL, refused in one line where it is of the wrong kind. Torch is imported only to load one."""

from pathlib import Path
from typing import TYPE_CHECKING

from acton.errors import error_context
from acton.settings import require
from acton_platform.tracking.run_models import saved_folder

if TYPE_CHECKING:
    from acton.tasks.segmentation.segmenter import Segmenter
    from acton.tokenizer import Tokenizer


def kind_of_model(folder: Path) -> str | None:
    """Other tools write a tokenizer.json too, so the weights must lie beside it."""
    for kind, weights in (("tokenizer", "encoder"), ("segmenter", "segmenter")):
        if (folder / f"{kind}.json").is_file() and (folder / f"{weights}.safetensors").is_file():
            return kind
    return None


def load_model(model: str, tracking_uri: str | None, device: str) -> Tokenizer:
    """For a command that needs only the encoder. A run that made no tokens gives that, with no lexicons."""
    from acton.tokenizer import Tokenizer

    with saved_folder(model, ("tokenizer", "encoder"), tracking_uri) as folder:
        require(
            kind_of_model(folder) != "segmenter",
            f"{model}: this is a segmenter, which only `acton segment` takes; give a model that `acton fit` saved.",
        )
        return Tokenizer.load(folder, device)


def load_tokenizer(model: str, tracking_uri: str | None, device: str, k: int | None = None) -> Tokenizer:
    """One that has lexicons, among them that of size `k`."""
    tokenizer = load_model(model, tracking_uri, device)
    with error_context(model):
        tokenizer.choose_size(k)
    return tokenizer


def load_generator(model: str, tracking_uri: str | None, device: str) -> Tokenizer:
    from acton.tasks.retargeting.latents import as_generator

    tokenizer = load_model(model, tracking_uri, device)
    with error_context(model):
        as_generator(tokenizer.method)
    return tokenizer


def load_segmenter(model: str, tracking_uri: str | None, device: str) -> Segmenter:
    from acton.tasks.segmentation.segmenter import Segmenter

    with saved_folder(model, ["segmentation/segmenter"], tracking_uri) as folder:
        require(
            kind_of_model(folder) != "tokenizer",
            f"{model}: not a saved segmenter, but a tokenizer; `acton finetune` makes a segmenter from it.",
        )
        return Segmenter.load(folder, device)
