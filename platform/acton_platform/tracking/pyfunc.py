"""What `mlflow.pyfunc.load_model` makes of a logged tokenizer. Stored models name this module, so it can't move."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from acton.corpora.corpus import Corpus
from acton.errors import ActonError
from acton.motion.recording import Recording
from acton.tokenizer import Tokenizer

MODEL_NAME = "tokenizer"
PARAMS = {"k": 0, "channel": "", "level": "", "fps": 0.0, "layout": "", "units": "", "up": ""}
"""Keywords of `Tokenizer.tokenize`. MLflow needs a default of each one's type, so these stand for "not given"."""


@dataclass(frozen=True)
class TokenizerModel:
    tokenizer: Tokenizer

    def predict(self, model_input: Any, params: Mapping[str, Any] | None = None) -> pd.DataFrame:
        given = {key: value for key, value in (params or {}).items() if value}
        if isinstance(model_input, Mapping):
            return self.tokenizer.tokenize({name: _motion(one) for name, one in model_input.items()}, **given)
        return self.tokenizer.tokenize(_motion(model_input), **given)

    def get_raw_model(self) -> Tokenizer:
        return self.tokenizer


def _motion(given: Any) -> Recording | Corpus | np.ndarray:
    """Never a path, or whoever could call a served model could have it read the server's files."""
    if isinstance(given, Recording | Corpus):
        return given
    try:
        return np.asarray(given, float)
    except (TypeError, ValueError) as error:
        raise ActonError(
            "expected an array of joint positions, a Recording, a Corpus, or a dict of them; acton.load reads a file."
        ) from error


def _load_pyfunc(folder: str) -> TokenizerModel:
    return TokenizerModel(Tokenizer.load(folder))
