"""The one order in which hints, and what a file states, win over each other.

1. Hints given for a file or array that is named, then the file's row in index.csv.
2. What the file states.
3. Hints given for a folder or dataset, then corpus.yaml.

The body decides what all of them leave unsaid.
"""

import math
from dataclasses import dataclass, field, fields
from typing import Any, NamedTuple

from acton.errors import ActonError
from acton.motion import axes
from acton.readers.consensus import Consensus
from acton.readers.raw import Hints, RawMotion
from acton.settings import Settings, typed

KEYS = tuple(hint.name for hint in fields(Hints))
OF_THE_SKELETON = ("layout", "joints", "parents")
RATES = (0.5, 10_000)
UNSTATED_FPS = 30.0001
"""As a default, it lets a file be read that has no rate, and decides only which gaps are short. No file states it."""


@dataclass(kw_only=True)
class RankedHints(Hints):
    """The winner among the hints for each key."""

    firm: tuple[str, ...] = ()
    """The keys that also win over what the file states."""
    shared: Settings = field(default_factory=dict)
    """What was given for its whole folder, so that the user can be told where that had no effect."""
    rigs: tuple[Consensus, ...] = ()
    """What the files beside it agree on."""


class Settled(NamedTuple):
    fps: float
    units: str | None
    up: str | None
    up_is_hint: bool
    notes: list[str]


def checked(hints: Settings) -> Settings:
    """Of the right types, with keys in lower case, and without those that are None."""
    given = {str(key).lower(): value for key, value in hints.items() if value is not None}
    valid = typed(Hints, given) if given else None
    return {key: getattr(valid, key) for key in given}


def split_hints(settings: Settings) -> tuple[Settings, Settings]:
    """The hints, and the other settings."""
    hints = {key: value for key, value in settings.items() if key.lower() in KEYS}
    return hints, {key: value for key, value in settings.items() if key not in hints}


def ranked(
    *,
    own: Settings | None = None,
    row: Settings | None = None,
    shared: Settings | None = None,
    defaults: Settings | None = None,
) -> RankedHints:
    """Of `checked` hints: the file's `own`, its `row`, those `shared` by its folder, and the corpus's `defaults`."""
    winners = overlaid(defaults or {}, shared or {}, row or {}, own or {})
    firm = tuple(key for key in KEYS if key in (own or ()) or key in (row or ()))
    return RankedHints(**winners, firm=firm, shared={k: v for k, v in (shared or {}).items() if k not in (own or ())})


def overlaid(*layers: Settings) -> Settings:
    """Later layers win, and another skeleton replaces the whole of the last."""
    winners: Settings = {}
    for layer in layers:
        if layer.keys() & {"layout", "joints"}:
            winners = {key: value for key, value in winners.items() if key not in OF_THE_SKELETON}
        winners |= layer
    return winners


def settled(raw: RawMotion, hints: RankedHints) -> Settled:
    """The rate, units and up axis, from the file or from its hints."""
    notes: list[str] = []

    def winner(key: str, stated: Any, given: Any, shared: Any) -> Any:
        chosen = given if given is not None and (stated is None or key in hints.firm) else stated
        if stated is not None and _differ(chosen, stated):
            notes.append(f"{key}={_text(chosen)} replaces the {_text(stated)} that it states")
        if shared is not None and _differ(chosen, shared):
            notes.append(f"{key}={_text(shared)} was not applied, since the file or its index row says {_text(chosen)}")
        return chosen

    given_fps = None if hints.fps == UNSTATED_FPS else hints.fps
    stated_fps = None if raw.fps_is_guessed and given_fps is not None else raw.fps
    fps = winner("fps", stated_fps, hints.fps, hints.shared.get("fps"))
    if raw.fps_is_guessed and given_fps is None:
        notes.append(f"its times have no unit, and were read in the one that gives {fps:g} fps; fps= overrules it")
    if raw.usual_fps and raw.fps is None and given_fps is None:
        fps = raw.usual_fps
        notes.append(f"it states no frame rate, so its format's usual {fps:g} fps was taken; fps= overrules it")
    if fps is None:
        raise ActonError("it states no frame rate; give one with fps=, or in corpus.yaml or index.csv.")
    if not RATES[0] <= fps <= RATES[1]:
        raise ActonError(
            f"a frame rate of {fps:g} is outside {RATES[0]} to {RATES[1]:,}; give the right one with fps=."
        )
    stated_units = axes.known_units(raw.units) if raw.units else None
    units = winner("units", stated_units, _units(hints.units), _units(hints.shared.get("units")))
    given_up = _axis(hints.up)
    up = winner("up", _axis(raw.up), given_up, _axis(hints.shared.get("up")))
    return Settled(float(fps), units, up, up is not None and up == given_up, notes)


def _units(text: str | None) -> str | None:
    if text and not axes.known_units(text):
        raise ActonError(f"units={text}: expected one of {', '.join([*axes.METRES, *axes.BY_BODY])}.")
    return axes.known_units(text) if text else None


def _axis(text: str | None) -> str | None:
    return axes.known_axis(text) if text else None


def _differ(one: Any, other: Any) -> bool:
    """29.97 fps and 29.97003 are one rate."""
    return one != other if isinstance(one, str) else not math.isclose(one, other, rel_tol=1e-4)


def _text(value: str | float) -> str:
    return value if isinstance(value, str) else f"{value:g}"
