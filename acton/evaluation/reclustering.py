"""Another lexicon for an encoder that is already fitted."""

from collections.abc import Sequence
from dataclasses import replace

from acton.motion.recording import Recording
from acton.tokenizer import Tokenizer


def reclustered(tokenizer: Tokenizer, recordings: Sequence[Recording], size: int, seed: int) -> Tokenizer:
    """The same encoder and decoder settings, with one lexicon of `size` actons built on `recordings`."""
    recipe = replace(tokenizer.recipe, seed=seed, lexicon=replace(tokenizer.recipe.lexicon, sizes=[size]))
    return Tokenizer.from_method(recipe, tokenizer.method, recordings, tokenizer.device)
