"""How each metric is shown: its decimals, and which direction is better."""

from collections.abc import Iterable
from fnmatch import fnmatchcase
from math import isnan, nan

TOKEN_METRICS = ("tau", "nmi", "f2")
ALWAYS_SHOWN = ("transfer", "seconds", "actons")
"""NMI and F2 can be won with one token per recording. These show when they have been."""
DECIMALS = {"actons": 1, "f2": 2, "seconds": 2, "dwell": 2, "*_mse": 2, "*_error*": 2}
BETTER = {
    "↑": "tau nmi transfer mof edit *f1_* *map_* *_map *_accuracy *_boundary_* phrase_shortening steady_* search_top*"
    " parts_* whole_* view_from_static identity_from_motion count*_exact count*_within_one tag_found*",
    "↓": "f[1-9] f10 *_mse *_error* *_bits phrase_strays view_from_motion identity_from_static count_medley_share"
    " tag_score_gap tag_false_copies",
}
"""A metric that matches no pattern, such as a duration, gets no arrow."""
ARROWS_EXPLAINED = "↑ means that higher is better, and ↓ that lower is better."


def with_arrow(metric: str) -> str:
    return " ".join([metric, *(arrow for arrow, patterns in BETTER.items() if _matches(metric, patterns.split()))])


def formatted(metric: str, value: float, deviation: float = nan, sign: str = "-") -> str:
    """With `sign="+"` for a difference. What rounds to zero is never negative."""
    places = next((places for pattern, places in DECIMALS.items() if _matches(metric, [pattern])), 3)
    return f"{value:{sign}z.{places}f}" + ("" if isnan(deviation) else f" ± {deviation:.{places}f}")


def columns_for(metrics: Iterable[str], has_tokens: bool) -> list[str]:
    return list(dict.fromkeys([*metrics, *(ALWAYS_SHOWN if has_tokens else ())]))


def _matches(metric: str, patterns: Iterable[str]) -> bool:
    return any(fnmatchcase(metric.partition("@")[0], pattern) for pattern in patterns)
