"""A variant's settings from every source, typed and checked."""

from dataclasses import dataclass, fields
from itertools import product

from acton.errors import ActonError, error_context
from acton.methods.registry import find_method
from acton.recipe import Recipe
from acton.settings import Settings, flattened, merged, nested, require, typed
from acton_platform.sweep.config import Sweep, VariantConfig
from acton_platform.sweep.tasks.base import Task
from acton_platform.sweep.tasks.table import TASKS

RECIPE_KEYS = {setting.name for setting in fields(Recipe)}
VARIANT_KEYS = {setting.name for setting in fields(VariantConfig)}
ENCODER_KEYS = RECIPE_KEYS - {"lexicon", "parts"} | {"encoder_data", "needs"}
"""What `encoder: other` takes from the other variant."""


@dataclass(frozen=True)
class Variant:
    recipe: Recipe
    """With no seed of its own."""
    config: VariantConfig
    tasks: list[Task]
    needs: dict[str, str]
    """role -> variant"""


class Variants:
    def __init__(self, sweep: Sweep, size: str) -> None:
        self.sweep, self.size = sweep, size
        self._resolved: dict[str, Variant] = {}

    def where(self, name: str) -> str:
        return f"sweep {self.sweep.name}, variant {name}"

    def grid(self, base: str) -> list[Settings]:
        with error_context(self.where(base)):
            axes = flattened(_section(nested(self.sweep.config.variants[base]), "grid"))
            for key, values in axes.items():
                require(isinstance(values, list) and values, f"grid.{key}: expected a list of values.")
        return [dict(zip(axes, point, strict=True)) for point in product(*axes.values())]

    def resolve(self, name: str, base: str, changes: Settings) -> Variant:
        """Once for all of a variant's seeds, since checking types is most of the time that planning takes."""
        if (key := repr((base, changes))) not in self._resolved:
            with error_context(self.where(name)):
                self._resolved[key] = self._typed(self._own(base, changes, ()))
        return self._resolved[key]

    def check_shared_model_settings(self) -> None:
        known: set[str] = set()
        for name in self.sweep.config.variants:
            with error_context(self.where(name)):
                known |= self._model_keys(self._own(name, {}, ()))
        with error_context(f"sweep {self.sweep.name}"):
            for key in flattened(_section(self.sweep.shared, "model")):
                require(key.partition(".")[0] in known, f"model.{key}: no method of this sweep has that setting.")

    def _own(self, base: str, changes: Settings, heirs: tuple[str, ...]) -> Settings:
        own = merged(nested(self.sweep.config.variants[base]), nested(changes))
        if (other := own.pop("encoder", None)) is None:
            return own
        self._check_single("encoder", other)
        require(other not in (*heirs, base), f"encoder: {other} takes its encoder from itself.")
        inherited = self._own(other, {}, (*heirs, base))
        return merged({key: value for key, value in inherited.items() if key in ENCODER_KEYS}, own)

    def _check_single(self, key: str, name: object) -> None:
        is_single = isinstance(name, str) and name in self.sweep.config.variants and self.grid(name) == [{}]
        require(is_single, f"{key}: no single variant is {name}.")

    def _typed(self, own: Settings) -> Variant:
        require("seed" not in own, "seed: set the sweep's seeds instead.")
        for other in (needs := _section(own, "needs")).values():
            self._check_single("needs", other)
        settings = merged({"size": self.size}, self._shared_with(own), own)
        others = {*VARIANT_KEYS, *TASKS, "needs", "grid"}
        recipe = Recipe.resolve({key: value for key, value in settings.items() if key not in others})
        config = typed(VariantConfig, {key: value for key, value in settings.items() if key in VARIANT_KEYS})
        tasks = []
        for name, kind in TASKS.items():
            if name in config.tasks or name in settings:  # a mistake is refused even in a task that is not run
                asked = merged(nested(kind.preset(recipe)), nested(_section(settings, name)))
                task = kind(typed(kind.schema, asked, f"{name}."))
                tasks += [task] if name in config.tasks else []
        if "tasks" not in own and "tokens" in own:  # a shared task goes to the variants that can do it
            tasks = [task for task in tasks if config.tokens or task.follows == "train"]
        for task in tasks:
            require(config.tokens or task.follows == "train", f"tasks: {task.name} needs tokens, and tokens is false.")
        return Variant(recipe, config, tasks, needs)

    def _shared_with(self, own: Settings) -> Settings:
        """A shared `model.` setting goes to the methods that have it."""
        known = self._model_keys(own)
        model = {key: value for key, value in _section(self.sweep.shared, "model").items() if key in known}
        return self.sweep.shared | {"model": model}

    def _model_keys(self, own: Settings) -> set[str]:
        method = own.get("method", self.sweep.shared.get("method", Recipe.method))
        return {setting.name for setting in fields(find_method(str(method)).Config)}


def _section(settings: Settings, key: str) -> Settings:
    if not isinstance(section := settings.get(key, {}), dict):
        raise ActonError(f"{key}: expected a section, as in {key}.name=value.")
    return section
