"""Writes the manual's pages of commands, Python calls and settings from the code: `python -m docs.tools.reference`."""

import ast
import inspect
import json
import re
from annotationlib import Format
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import MISSING, asdict, fields, is_dataclass
from functools import cache
from itertools import pairwise
from pathlib import Path
from textwrap import dedent
from typing import Any

import typer

import acton
from acton.methods.registry import built_in_methods, find_method
from acton.recipe import Recipe
from acton.settings import nested, typed
from acton_platform.cli import commands
from acton_platform.cli.app import app
from acton_platform.cli.commands._examples import example_lines
from acton_platform.sweep.config import SweepConfig, TableConfig, VariantConfig
from acton_platform.sweep.search_space import AshaConfig, SearchConfig
from acton_platform.sweep.tasks.table import TASKS
from tests.public_calls import NOT_CONSTRUCTED, public_calls

DOCS = Path(__file__).parents[1]
NOTE = "<!-- `make docs` writes this page from the code. Edit the code, and not this file. -->"
SIZES = ("small", "paper", "tiny")
SIZE_HEADINGS = [f"`{size}`" for size in SIZES]

COMMANDS_INTRODUCTION = """\
`acton COMMAND --help` prints the same, and `acton --install-completion` teaches the commands to your shell. Words of
the form `key=value` are [settings](settings.md) or [reading hints](skeletons.md#hints). [Your data](your-data.md) says
what you can name as an input, and [outputs](outputs.md) says what a command may replace."""
PYTHON_INTRODUCTION = """\
Everything is reached from `import acton`, and `help` shows the same text. The [Python tutorial](tutorials/python.md) is
the place to start, and [the Python guide](python.md) says what all calls have in common."""
SETTINGS_INTRODUCTION = """\
A setting is a `key=value` word of `acton fit`, a keyword of `Tokenizer.fit`, or a key of a sweep's variant. Most fits
need none. [Choosing K](choosing-k.md) covers the one that matters most, and [reading hints](skeletons.md#hints) such as
`fps` describe your files. Many defaults depend on the preset `size`: `small` is for a CPU, `paper` is for a GPU, and
`tiny` is for tests. In those columns, `=` means the same as `small`."""


def commands_page() -> Iterator[str]:
    group = typer.main.get_command(app)
    yield from ("# Commands", COMMANDS_INTRODUCTION)
    for title, names in commands.SECTIONS.items():
        yield f"## {title}"
        for name in names:
            command = group.commands[name]
            yield from (f"### acton {name}", _text(command.help), _code("sh", example_lines(name)))
            yield _table(["Argument", "Meaning"], map(_parameter_row, command.params))


def _parameter_row(parameter: Any) -> list[str]:
    if parameter.param_type_name == "argument":
        name = parameter.metavar or parameter.name.upper() + "..." * (parameter.nargs < 0)
    else:
        name = ", ".join(parameter.opts + parameter.secondary_opts)
    meaning = _text(parameter.help)
    if parameter.required:
        meaning += " Required."
    elif parameter.default is not None and not isinstance(parameter.default, bool):
        meaning += f" Default: `{parameter.default}`."
    return [f"`{name}`", meaning]


def python_page() -> Iterator[str]:
    yield from ("# Python API", PYTHON_INTRODUCTION, *_docstring(acton))
    calls, last = public_calls(), ""
    for name in sorted(calls, key=lambda name: name.lower().split(".")):
        owner, _, method = name.partition(".")
        if method and owner != last:
            yield from (f"## {owner}", "A call returns one of these. It has the following methods.")
        last = owner
        yield f"### {name}" if method else f"## {name}"
        if name not in NOT_CONSTRUCTED:
            yield _code("python", [_signature(name, calls[name])])
        yield from _docstring(calls[name])


def _signature(name: str, call: Any) -> str:
    """Without annotations, since the docstring says in words what each argument takes."""
    signature = inspect.signature(call, annotation_format=Format.STRING)
    bare = [each.replace(annotation=each.empty) for each in signature.parameters.values() if each.name != "self"]
    return name + inspect.Signature(bare).format(max_width=100 - len(name))


def _docstring(documented: Any) -> Iterator[str]:
    """Google's style as Markdown."""
    summary, *parts = re.split(r"^(\w+):\n", inspect.cleandoc(documented.__doc__), flags=re.MULTILINE)
    yield from map(_text, summary.strip().split("\n\n"))
    for title, indented in zip(parts[::2], parts[1::2], strict=True):
        body = dedent(indented).strip()
        if title == "Example":
            yield _code("pycon", [body])
        elif title in ("Args", "Attributes"):
            items = (item.partition(": ") for item in re.split(r"\n(?=\S)", body))
            heading = "Argument" if title == "Args" else "Attribute"
            yield _table([heading, "Meaning"], ([f"`{name}`", _text(meaning)] for name, _, meaning in items))
        else:
            yield f"**{title}** {_text(body)}"


def settings_page() -> Iterator[str]:
    yield from ("# Settings", SETTINGS_INTRODUCTION)
    yield from _fit_settings()
    yield from _sweep_settings()


def _fit_settings() -> Iterator[str]:
    default = Recipe.resolve({})
    usual, common = _flat(asdict(default)), _meanings(default)
    del common["model"]
    yield from ("## Every fit", "Where a method has other defaults than these, they are in its table below.")
    yield _table_by_size(common, [usual])

    yield from ("## Methods", "[Methods](methods.md) says how each one works.")
    shown: dict[str, list[dict[str, Any]]] = {}
    for name in sorted(built_in_methods(), key=lambda name: name != default.method):
        recipes = [Recipe.resolve({"method": name, "size": size}) for size in SIZES]
        values, own = [_flat(asdict(recipe)) for recipe in recipes], _meanings(recipes[0].model_config, "model.")
        yield f"### method={name}"
        if relative := next((other for other in shown if _config_classes(other) & _config_classes(name)), None):
            yield f"Its other `model` settings are those of `{relative}`."
            own = {key: text for key, text in own.items() if _column(values, key) != _column(shown[relative], key)}
        changed = [key for key in common if _column(values, key) != [usual[key]] * len(SIZES)]
        own |= {key: "See [above](#every-fit)." for key in changed if key not in ("method", "size")}
        yield _table_by_size(own, values)
        shown[name] = values


def _config_classes(method: str) -> set[type]:
    return set(filter(is_dataclass, find_method(method).Config.__mro__))


def _column(values: Sequence[Mapping[str, Any]], key: str) -> list[Any]:
    return [each.get(key, MISSING) for each in values]


def _sweep_settings() -> Iterator[str]:
    yield from (
        "## Sweeps",
        "These are the keys at the top of [a sweep's file](sweeps.md#the-file), besides `include`.",
    )
    yield _defaults(SweepConfig)
    yield "A [variant](sweeps.md#variants) takes these, besides the settings of a fit and of tasks."
    yield _defaults(VariantConfig)
    yield from ("Each entry of `tables` takes these.", _defaults(TableConfig))
    yield from ("A [search](sweeps.md#searching-for-settings) takes these.", _defaults(SearchConfig, "search."))
    yield _defaults(AshaConfig, "search.asha.")

    yield "## Tasks"
    yield (
        "These are keys of a variant that has the [task](sweeps.md#tasks). Without their prefix, those of"
        " `segmentation` are also words of `acton finetune` and keywords of `Segmenter.fit`."
    )
    for name, task in sorted(TASKS.items()):
        configs = [typed(task.schema, nested(task.preset(Recipe(size=size)))) for size in SIZES]
        values = [_flat(asdict(config), f"{name}.") for config in configs]
        yield from (f"### {name}", _table_by_size(_meanings(configs[0], f"{name}."), values))


def _defaults(config: type, prefix: str = "") -> str:
    rows = []
    for field in fields(config):
        value = field.default if field.default_factory is MISSING else field.default_factory()
        if is_dataclass(value):
            values = _flat(asdict(value), f"{field.name}.")
            rows += [[key, values[key], meaning] for key, meaning in _meanings(value, f"{field.name}.").items()]
        else:
            rows.append([prefix + field.name, value, _meaning(config, field.name)])
    return _table(["Key", "Default", "Meaning"], ([f"`{key}`", _value(value), text] for key, value, text in rows))


def _table_by_size(meanings: Mapping[str, str], values: Sequence[Mapping[str, Any]]) -> str:
    is_sized = any(each[key] != values[0][key] for each in values for key in meanings)
    rows = []
    for key, meaning in meanings.items():
        first, *others = (_value(each[key]) for each in values)
        rows.append([f"`{key}`", first, *("=" if other == first else other for other in others if is_sized), meaning])
    return _table(["Key", *(SIZE_HEADINGS if is_sized else ["Default"]), "Meaning"], rows)


def _meanings(config: Any, prefix: str = "") -> dict[str, str]:
    """By dotted key."""
    meanings = {}
    for field in fields(config):
        if is_dataclass(value := getattr(config, field.name)):
            meanings |= _meanings(value, f"{prefix}{field.name}.")
        else:
            meanings[prefix + field.name] = _meaning(type(config), field.name)
    return meanings


def _meaning(config: type, name: str) -> str:
    """The string under the field, in the class or in the nearest one that it extends."""
    for owner in filter(is_dataclass, config.__mro__):
        for field, following in pairwise(_statements(owner)):
            if isinstance(field, ast.AnnAssign) and field.target.id == name and isinstance(following, ast.Expr):
                return _text(following.value.value)
    raise ValueError(f"{config.__name__}.{name}: say what this setting means, in a string under it.")


@cache
def _statements(config: type) -> list[Any]:
    return ast.parse(inspect.getsource(config)).body[0].body


def _flat(settings: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    flat = {}
    for key, value in settings.items():
        flat |= _flat(value, f"{prefix}{key}.") if isinstance(value, dict) and value else {prefix + key: value}
    return flat


def _value(value: Any) -> str:
    if value is MISSING:
        return "required"
    return "`" + json.dumps(value).replace('"', "") + "`"


def _text(text: str) -> str:
    """On one line, with nothing outside backticks that Markdown would take for markup."""
    pieces = " ".join(text.split()).split("`")
    pieces[::2] = [re.sub(r"[\[\]*]|(?<!\w)_", r"\\\g<0>", piece).replace("<", "&lt;") for piece in pieces[::2]]
    return "`".join(pieces)


def _code(language: str, lines: Iterable[str]) -> str:
    return "\n".join([f"```{language}", *lines, "```"])


def _table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [headings, ["---"] * len(headings), *rows]
    return "\n".join("| " + " | ".join(cell.replace("|", " or ") for cell in line) + " |" for line in lines)


def pages() -> dict[Path, str]:
    writers = {"commands.md": commands_page, "api.md": python_page, "settings.md": settings_page}
    return {DOCS / name: "\n\n".join([*write(), NOTE]) + "\n" for name, write in writers.items()}


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8")
