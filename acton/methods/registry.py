"""Finding a method by its name or import path.

The built-in method `some_name` is the class `SomeName` in `acton/methods/some_name.py`. There is no list to edit,
so adding one changes no file that the others run.
"""

import pkgutil
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, cast

from acton.errors import ActonError, first_line
from acton.methods.encoder import Encoder

if TYPE_CHECKING:
    from acton.methods.base import Method

WITHOUT_TORCH = {"invariant_statistics": ("acton.methods.statistics_encoder", "StoredStatistics")}
"""Methods whose saved models open as a plain `Encoder`, which is made of a config, a body and the saved arrays."""


def find_encoder(name: str) -> type[Encoder]:
    """The class that has the method's `Config` and `presets`, and is the quickest to import."""
    if name not in WITHOUT_TORCH:
        return find_method(name)
    module, attribute = WITHOUT_TORCH[name]
    return cast(type[Encoder], getattr(import_module(module), attribute))


def find_method(name: str) -> type[Method]:
    from acton.methods.base import Method

    if ":" not in name:
        if found := _built_in(name):
            return found
        names = ", ".join(built_in_methods())
        raise ActonError(f"method={name}: expected one of {names}, or an import path like my_file:MyMethod.")
    module, _, attribute = name.partition(":")
    # A saved tokenizer names its method too, so a name must never run a program.
    if not all(part.isidentifier() and part != "__main__" for part in module.split(".")):
        raise ActonError(f"method={name}: expected an import path like my_file:MyMethod.")
    try:
        found = getattr(import_module(module), attribute)
    except (ImportError, AttributeError, SyntaxError) as error:
        raise ActonError(f"method={name}: {first_line(error)}. Is its folder on PYTHONPATH?") from error
    if not (isinstance(found, type) and issubclass(found, Method) and hasattr(found, "Config")):
        raise ActonError(f"method={name}: {attribute} is not a subclass of acton.methods.base.Method with a Config.")
    return found


def built_in_methods() -> list[str]:
    return [name for name in _module_names() if _built_in(name)]


def _module_names() -> list[str]:
    return [module.name for module in pkgutil.iter_modules([str(Path(__file__).parent)])]


def _built_in(name: str) -> type[Method] | None:
    from acton.methods.base import Method

    if name not in _module_names():
        return None
    found = getattr(import_module(f"acton.methods.{name}"), name.title().replace("_", ""), None)
    return found if isinstance(found, type) and issubclass(found, Method) else None
