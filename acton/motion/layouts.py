"""The known layouts of layouts.yaml, and reading a joint's name however it is spelt."""

import re
from collections.abc import Sequence
from dataclasses import astuple, dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import yaml

from acton.errors import ActonError

SIDES = {"left": ("left", "l", "lt"), "right": ("right", "r", "rt")}
PARTS = ("head", "shoulder", "elbow", "wrist", "hip", "knee", "ankle")
EMPTY_ENDINGS = {"jnt", "joint", "bind", "bn", "bone", "study", "marker", "center", "centre", "m", "c"}

Term = tuple[str, str]
"""A side (left, right or none) and a stem: ("left", "forearm")."""
Naming = dict[str, list[str]]
"""For each of PARTS its choices, best first."""


@dataclass(frozen=True)
class Order:
    joints: tuple[str, ...]
    parents: tuple[int, ...]


def _words(text: str | list[str]) -> list[str]:
    return (text if isinstance(text, str) else " ".join(text)).split()


def _order(spec: dict[str, Any]) -> Order:
    if "body" not in spec:
        return Order(tuple(_words(spec["joints"])), tuple(spec["parents"]))
    body = _order(_DATA["orders"][spec["body"]])
    parents: dict[str, str | None] = {}
    for part in spec["parts"]:
        if part == "body":
            parents |= {name: body.joints[at] if at >= 0 else None for name, at in zip(*astuple(body), strict=True)}
        else:
            name, count, parent = part.split()
            parents |= {name if count == "1" else f"{name}{number}": parent for number in range(int(count))}
    places = {name: place for place, name in enumerate(parents)}
    return Order(tuple(parents), tuple(places[parent] if parent else -1 for parent in parents.values()))


_DATA = yaml.safe_load(Path(__file__).with_suffix(".yaml").read_text(encoding="utf-8"))
ORDERS = {name: _order(spec) for name, spec in _DATA["orders"].items()}
NAMINGS = {name: {part: _words(naming[part]) for part in PARTS} for name, naming in _DATA["namings"].items()}
NAMINGS["mixed"] = {part: list(dict.fromkeys(c for naming in NAMINGS.values() for c in naming[part])) for part in PARTS}
TOES, ROOTS = _words(_DATA["toes"]), _words(_DATA["roots"])


@lru_cache(maxsize=4096)
def plain(name: str) -> str:
    """Without case or separators."""
    return re.sub(r"[\W_]", "", name.casefold())


def known_order(name: str) -> str:
    """The key in ORDERS, given any spelling of it."""
    spellings = {plain(key): key for key in ORDERS} | {"coco": "coco17", "h36m": "human36m", "ntu": "kinect_v2"}
    if plain(name) not in spellings:
        raise ActonError(f"layout={name}: expected one of {', '.join(ORDERS)}.")
    return spellings[plain(name)]


def terms(choice: str, side: str) -> list[Term]:
    """The points whose mean a choice is. Without a side, * stands for both."""
    return [
        (each, stem.replace("*", ""))
        for stem in choice.split("+")
        for each in ([side] if side or "*" not in stem else SIDES)
    ]


@cache
def _vocabulary() -> dict[str, Term]:
    mixed = NAMINGS["mixed"]
    heads = [stem for choice in mixed["head"] for stem in choice.split("+")]
    limbs = [stem for part in PARTS[1:] for choice in mixed[part] for stem in choice.split("+")]
    vocabulary: dict[str, Term] = {}
    for pattern in limbs + TOES + [stem for stem in heads if "*" in stem]:
        stem = pattern.replace("*", "")
        for side, marks in SIDES.items():
            for form in ("*" + stem, stem + "*", *[pattern] * ("*" in pattern)):
                vocabulary |= {form.replace("*", mark): (side, stem) for mark in marks}
    return vocabulary | {stem: ("", stem) for stem in heads + ROOTS if "*" not in stem}


def _reading(name: str) -> tuple[int, Term] | None:
    """The longest known ending of a name, and how many words had to be passed over to find it."""
    words = [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+", re.split("[:|]", name)[-1])]
    marks = {mark for spellings in SIDES.values() for mark in spellings}
    passed = 0
    while words:
        for start in range(len(words)):
            term = _vocabulary().get("".join(words[start:]))
            if term and (term[0] or marks.isdisjoint(words[:start])):
                return passed + start, term
        if words[-1] not in EMPTY_ENDINGS and not words[-1].isdigit():
            break
        words, passed = words[:-1], passed + 1
    return None


@lru_cache(maxsize=64)
def _index(joints: tuple[str, ...]) -> dict[Term, int]:
    readings = sorted((reading, name, i) for i, name in enumerate(joints) if (reading := _reading(name)))
    # The plainest name comes last and wins: hand_l over ik_hand_l.
    return {term: joint for (_, term), _, joint in reversed(readings)}


def index_of(joints: Sequence[str]) -> dict[Term, int]:
    """Where each known point is among these joints."""
    return _index(tuple(joints))
