"""Checks the arguments of public calls against their annotations, so that a wrong one is an ActonError.

Numbers, lists and dicts from NumPy, pandas or torch become plain ones on the way. Ranges are for each call to check.
"""

import inspect
import reprlib
import sys
from annotationlib import Format
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from functools import cache, wraps
from numbers import Real
from os import PathLike, fsdecode
from pathlib import Path
from types import FunctionType, NoneType
from typing import Any, NamedTuple, TypeAliasType, Union, cast, get_args, get_origin

from acton.errors import ActonError


class Kind(NamedTuple):
    description: str
    convert: Callable[[Any], Any]
    """Raises _Mismatch for a value of another kind."""


class _Mismatch(Exception):
    """Its argument is the value at fault, which may be an item of the one that was passed."""


def checks_arguments[Call: Callable[..., Any]](function: Call) -> Call:
    return cast(Call, _checking(function, function.__name__))


def checks_methods[Class: type](made_by: str = "", as_given: bool = False) -> Callable[[Class], Class]:
    """Checks the constructor and every method without an underscore.

    `made_by` names the calls to use instead of the constructor. `as_given` passes values on without converting them.
    """

    def decorate(cls: Class) -> Class:
        for name, member in list(vars(cls).items()):
            title = f"{cls.__name__}.{name}"
            if name == "__init__":
                advice = f" A {cls.__name__} comes from {made_by}." if made_by else ""
                setattr(cls, name, _checking(member, cls.__name__, advice, as_given))
            elif isinstance(member, FunctionType) and not name.startswith("_"):
                setattr(cls, name, _checking(member, title, as_given=as_given))
            elif isinstance(member, classmethod) and not name.startswith("_"):
                setattr(cls, name, classmethod(_checking(member.__func__, title, as_given=as_given)))
        return cls

    return decorate


def _checking(function: Callable[..., Any], title: str, advice: str = "", as_given: bool = False) -> Callable[..., Any]:
    @cache
    def expected() -> tuple[inspect.Signature, dict[str, Kind]]:
        """At the first call, since an annotation may name a class that was not yet defined at import."""
        signature = inspect.signature(function, annotation_format=Format.FORWARDREF)
        kinds = {name: _parameter_kind(parameter) for name, parameter in signature.parameters.items()}
        if "self" in kinds:  # as in Tokenizer.tokenize(motion), where tokenizer.tokenize(motion) was meant
            kinds["self"] = _instance_named(title.partition(".")[0])
        return signature, {name: kind for name, kind in kinds.items() if kind}

    @wraps(function)
    def call(*args: Any, **keywords: Any) -> Any:
        signature, kinds = expected()
        try:
            bound = signature.bind(*args, **keywords)
        except TypeError as error:
            names = ", ".join(name for name in signature.parameters if name not in ("self", "cls")) or "no arguments"
            raise ActonError(f"{title}: {error}.{advice or f' It takes {names}.'}") from None
        for name, value in bound.arguments.items():
            try:
                bound.arguments[name] = kinds[name].convert(value) if name in kinds else value
            except _Mismatch as mismatch:
                found = _described(value) if mismatch.args[0] is value else f"one with {_described(mismatch.args[0])}"
                raise ActonError(f"{title}: {name} must be {kinds[name].description}, not {found}.{advice}") from None
        return function(*args, **keywords) if as_given else function(*bound.args, **bound.kwargs)

    return call


def _parameter_kind(parameter: inspect.Parameter) -> Kind | None:
    kind = _kind(parameter.annotation)
    if parameter.kind is parameter.VAR_KEYWORD or not kind:
        return None
    return _sequence(kind, tuple) if parameter.kind is parameter.VAR_POSITIONAL else kind


def _kind(annotation: Any) -> Kind | None:
    """None for what the call has to judge itself. So it is with an Iterable, such as motion: a look may use it up."""
    if isinstance(annotation, TypeAliasType):
        return _kind(annotation.__value__)
    origin, arguments = get_origin(annotation) or annotation, get_args(annotation)
    if origin is Union:
        is_path = any((get_origin(each) or each) in (PathLike, Path) for each in arguments)
        kinds = [_kind(each) for each in arguments if not (is_path and each is str)]
        return _one_of(cast(list[Kind], kinds)) if all(kinds) else None
    if origin in (Any, object, Iterable, inspect.Parameter.empty) or not isinstance(origin, type):
        return None
    if origin in (Sequence, list) or (origin is tuple and arguments[1:] == (...,)):
        return _sequence(_kind(arguments[0]) or ANYTHING, tuple if origin is tuple else list)
    if origin in (Mapping, dict):
        return _mapping(*(_kind(each) or ANYTHING for each in arguments))
    if origin is Callable:
        return _function(len(arguments[0]))
    if getattr(origin, "_is_protocol", False):
        return None
    return SIMPLE.get(origin) or _passing(f"a {origin.__name__}", lambda value: isinstance(value, origin))


def _passing(description: str, test: Callable[[Any], object], convert: Callable[[Any], Any] = lambda x: x) -> Kind:
    def checked(value: Any) -> Any:
        if not test(value):
            raise _Mismatch(value)
        return convert(value)

    return Kind(description, checked)


def _instance_named(name: str) -> Kind:
    return _passing(f"a {name}", lambda value: any(base.__name__ == name for base in type(value).__mro__))


def _one_of(kinds: Sequence[Kind]) -> Kind:
    def convert(value: Any) -> Any:
        fault = value
        for kind in kinds:
            try:
                return kind.convert(value)
            except _Mismatch as mismatch:
                fault = fault if mismatch.args[0] is value else mismatch.args[0]
        raise _Mismatch(fault)

    return Kind(" or ".join(kind.description for kind in kinds), convert)


def _sequence(item: Kind, build: Callable[[Iterable[Any]], Any]) -> Kind:
    def is_list(value: Any) -> bool:
        is_ordered = isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping | Set)
        return is_ordered and getattr(value, "ndim", 1) == 1

    return _passing(f"a list (each {item.description})", is_list, lambda value: build(map(item.convert, value)))


def _mapping(key: Kind, item: Kind) -> Kind:
    return _passing(
        f"a dict (from {key.description} to {item.description})",
        lambda value: inspect.isroutine(getattr(type(value), "items", None)),  # a pandas Series too
        lambda value: {key.convert(name): item.convert(each) for name, each in value.items()},
    )


def _function(count: int) -> Kind:
    def takes_them(value: Any) -> bool:
        try:
            inspect.signature(value, annotation_format=Format.FORWARDREF).bind(*range(count))
        except ValueError:  # what is built in may not tell its signature
            return not isinstance(value, type)
        except TypeError:
            return False
        return True

    return _passing(f"a function of {count} argument{'s' * (count != 1)}", takes_them)


def _plain(value: Any) -> Any:
    """One number from NumPy or torch, as Python's own."""
    return value.item() if getattr(value, "shape", None) == () else value


def _is_number(value: Any) -> bool:
    number = _plain(value)
    if isinstance(number, int):
        return not isinstance(number, bool) and abs(number) <= sys.maxsize
    return isinstance(number, float)


def _is_whole(value: Any) -> bool:
    return _is_number(value) and _plain(value) % 1 == 0 and abs(_plain(value)) <= sys.maxsize


def _is_path(value: Any) -> bool:
    return isinstance(value, str | PathLike) and bool(fsdecode(value)) and "\0" not in fsdecode(value)


def _described(value: Any) -> str:
    if value is None or isinstance(value, str | Real):
        return reprlib.repr(value)
    return f"a value of type {type(value).__name__}"


ANYTHING = Kind("anything", lambda value: value)
PATH = _passing("a path", _is_path, lambda value: Path(fsdecode(value)))
SIMPLE: dict[type, Kind] = {
    NoneType: _passing("None", lambda value: value is None),
    bool: _passing("True or False", lambda value: isinstance(flag := _plain(value), int) and flag in (0, 1), bool),
    int: _passing("a whole number", _is_whole, int),
    float: _passing("a number", _is_number, _plain),
    str: _passing("a string", lambda value: isinstance(value, str), str),
    PathLike: PATH,
    Path: PATH,
}
