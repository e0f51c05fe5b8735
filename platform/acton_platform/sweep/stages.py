"""The graph of a trial's work. Stages with equal keys give equal results, so each is run once."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property

from acton.corpora.corpus import Take, motion_fingerprint
from acton.evaluation.protocols import Split
from acton.evaluation.scoring import ScoreConfig
from acton.fitting import motion_name
from acton.methods.base import LearnedMethod
from acton.recipe import Recipe
from acton.settings import Settings, flattened
from acton.sources import code_fingerprint


def digest(*facts: object) -> str:
    return hashlib.sha256(json.dumps(facts, sort_keys=True).encode()).hexdigest()[:16]


@dataclass(frozen=True)
class Stage:
    kind: str
    settings: Settings
    data: str
    """A fingerprint of just the data that this stage reads."""
    modules: tuple[str, ...]
    code: str
    upstream: tuple[str, ...] = ()

    @classmethod
    def of(cls, kind: str, settings: Settings, data: str, modules: tuple[str, ...], *upstream: Stage) -> Stage:
        return cls(kind, settings, data, modules, code_fingerprint(*modules), tuple(stage.key for stage in upstream))

    @property
    def has_auto_precision(self) -> bool:
        return any(key.endswith("precision") and value == "auto" for key, value in flattened(self.settings).items())

    def rounding_in(self, precision: str) -> Stage:
        """With what `auto` resolved to in its key, if it has such a setting."""
        return replace(self, settings=self.settings | {"auto": precision}) if self.has_auto_precision else self

    @cached_property
    def key(self) -> str:
        return digest(self.kind, self.settings, self.data, self.code, self.upstream)


def train_stage(recipe: Recipe, takes: Sequence[Take], needs: Mapping[str, Stage]) -> Stage:
    method, settings = recipe.method_class, recipe.as_settings()
    del settings["size"], settings["lexicon"]  # the size has already been spelt out in the other settings
    settings.pop("parts", None)
    settings["model"] = {key: value for key, value in recipe.model.items() if key not in method.encoding_settings}
    settings["needs"] = list(needs)
    if not issubclass(method, LearnedMethod):
        del settings["train"]
    modules = ("acton.fitting", "acton.training.checkpoint", method.__module__)
    data = digest(motion_fingerprint(takes), [(take.subject, motion_name(take)) for take in takes])
    return Stage.of("train", settings, data, modules, *needs.values())


def lexicon_stage(recipe: Recipe, split: Split, train: Stage) -> Stage:
    folds = [(fold.name, motion_fingerprint(fold.train)) for fold in split.folds]
    data = digest(folds, motion_fingerprint(split.encoder_takes))
    settings = asdict(recipe.lexicon) | {"model": recipe.model}
    if recipe.parts:  # a part's own encoder is fitted in this stage, and tells performers apart
        settings["parts"] = list(recipe.parts.items())
        data = digest(data, [take.subject for take in split.encoder_takes])
    return Stage.of("lexicons", settings, data, ("acton.tokenizer",), train)


def score_stage(config: ScoreConfig, data: str, lexicons: Stage) -> Stage:
    return Stage.of("scores", asdict(config), data, ("acton.evaluation.scoring",), lexicons)
