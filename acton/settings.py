"""Typed settings from YAML files and `key=value` words, with one-line errors."""

import re
import sys
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from io import StringIO
from pathlib import Path
from typing import Any, Literal, cast, get_args, get_origin

import yaml
from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException

from acton.errors import ActonError, error_context, first_line

Settings = dict[str, Any]
STRAY_CHARACTERS = {"\t": "YAML takes spaces, not tabs", "`": "a backtick is not YAML; remove the ``` lines"}


@dataclass(frozen=True)
class TextKeys:
    """Patterns of the dotted keys whose values are names, in which YAML would read 007 as 7 and no as false."""

    one: str = ""
    one_or_list: str = ""

    def __contains__(self, key: str) -> bool:
        return bool(key and re.fullmatch(self.one, key, re.IGNORECASE)) or self.may_be_list(key)

    def may_be_list(self, key: str) -> bool:
        return bool(key and re.fullmatch(self.one_or_list, key, re.IGNORECASE))


NO_TEXTS = TextKeys()


def parse_overrides(overrides: Iterable[str], texts: TextKeys = NO_TEXTS) -> Settings:
    """["train.steps=5"] -> {"train": {"steps": 5}}"""
    settings: Settings = {}
    for override in overrides:
        if "=" not in override:
            raise ActonError(f"{override}: a setting is written key=value.")
        key, _, value = override.partition("=")
        with error_context(override, yaml.YAMLError, OmegaConfBaseException):
            if key in texts and value != "null":
                is_list = texts.may_be_list(key) and value.startswith("[") and value.endswith("]")
                parsed = nested({key: yaml.load(value, yaml.BaseLoader) if is_list else value})
            else:
                parsed = cast(Settings, OmegaConf.to_container(OmegaConf.from_dotlist([override])))
        settings = merged(settings, parsed)
    return settings


def from_yaml(path: Path, texts: TextKeys = NO_TEXTS) -> Settings:
    with error_context(path, OmegaConfBaseException):
        try:
            # Text that was pasted from a page has no-break spaces, which YAML takes for letters.
            text = path.read_text(encoding="utf-8-sig").replace("\N{NO-BREAK SPACE}", " ")
            settings = OmegaConf.to_container(OmegaConf.load(StringIO(text)))
        except UnicodeDecodeError as error:
            raise ActonError("it is not UTF-8 text; save it as UTF-8.") from error
        except yaml.MarkedYAMLError as error:
            mark = error.problem_mark
            cause = mark and STRAY_CHARACTERS.get(text[mark.index : mark.index + 1])
            raise ActonError(f"{f'line {mark.line + 1}: ' if mark else ''}{cause or error.problem}.") from error
        except yaml.YAMLError as error:
            raise ActonError(first_line(error)) from error
        if not isinstance(settings, dict):
            raise ActonError("expected `key: value` lines.")
    return cast(Settings, _as_written(settings, yaml.load(text, yaml.BaseLoader), texts) if texts.one else settings)


def _as_written(parsed: Any, written: Any, texts: TextKeys, key: str = "") -> Any:
    """`written` is the same document with every value as text."""
    if isinstance(parsed, dict) and isinstance(written, dict):
        return {
            name: _as_written(value, written.get(name), texts, f"{key}.{name}".removeprefix("."))
            for name, value in parsed.items()
        }
    return written if key in texts and None not in (parsed, written) else parsed


def merged(*layers: Mapping[str, Any]) -> Settings:
    """Later layers win; sections merge key by key."""
    result: Settings = {}
    for layer in layers:
        for key, value in layer.items():
            both_sections = isinstance(value, Mapping) and isinstance(result.get(key), Mapping)
            result[key] = merged(result[key], value) if both_sections else value
    return result


def without_none(settings: Mapping[str, Any]) -> Settings:
    """Those of a call's keyword arguments that were given."""
    return {key: value for key, value in settings.items() if value is not None}


def flattened(settings: Mapping[str, Any], prefix: str = "") -> Settings:
    """{"train": {"steps": 5}} -> {"train.steps": 5}"""
    flat: Settings = {}
    for key, value in settings.items():
        flat |= flattened(value, f"{prefix}{key}.") if isinstance(value, Mapping) else {f"{prefix}{key}": value}
    return flat


def nested(settings: Mapping[str, Any]) -> Settings:
    """{"train.steps": 5} -> {"train": {"steps": 5}}"""
    layers = []
    for key, value in settings.items():
        for part in reversed(str(key).split(".")):
            value = {part: value}
        layers.append(value)
    return merged(*layers)


def typed[Config](schema: type[Config], settings: Mapping[str, Any], section: str = "") -> Config:
    """An instance of the dataclass `schema`. `section` is put in front of the keys that errors name."""
    for key, value in flattened(settings).items():
        # OmegaConf would read the environment, and settings end up in MLflow and in saved tokenizers.
        if "${" in str(value):
            raise ActonError(f"{section}{key}: ${{...}} is not expanded in settings; write the value itself.")
        require(not isinstance(value, int) or abs(value) <= sys.maxsize, f"{section}{key}: this number is too large.")
    config = OmegaConf.structured(schema)
    for key, value in settings.items():
        try:
            config = OmegaConf.unsafe_merge(config, _as_spelled_in(schema, key, _plain(value)))
        except (OmegaConfBaseException, AttributeError, TypeError, ValueError) as error:
            raise ActonError(f"{section}{getattr(error, 'full_key', None) or key}: {first_line(error)}") from error
    try:
        return cast(Config, OmegaConf.to_object(config))
    except OmegaConfBaseException as error:
        raise ActonError(f"{section}{error.full_key}: {first_line(error)}") from error


def _as_spelled_in(schema: type, key: str, value: Any) -> Settings:
    """A key, and a choice among fixed words, may be typed in any letter case."""
    kinds = {field.name: field.type for field in fields(schema)}
    if key not in kinds and str(key).lower() in kinds:
        key = key.lower()
    kind = kinds.get(key)
    choices = [choice for part in (kind, *get_args(kind)) if get_origin(part) is Literal for choice in get_args(part)]
    return {
        key: value.lower() if isinstance(value, str) and value not in choices and value.lower() in choices else value
    }


def _plain(value: Any) -> Any:
    """OmegaConf takes neither NumPy's numbers nor its arrays."""
    if isinstance(value, Mapping):
        return {key: _plain(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(each) for each in value]
    return value.tolist() if hasattr(value, "tolist") else value


def require(condition: object, message: str) -> None:
    """For the range checks in a config's __post_init__."""
    if not condition:
        raise ActonError(message)
