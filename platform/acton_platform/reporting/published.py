"""The papers' own figures, for runs on the papers' data with the papers' settings."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import yaml

from acton_platform.reporting.runs import RunResult
from acton_platform.tracking import tags


@dataclass(frozen=True)
class Published:
    paper: str
    conditions: str
    name: str
    scores: dict[str, float]
    decimals: int

    def as_printed(self, metric: str) -> str:
        return f"{self.scores[metric]:.{self.decimals}f}" if metric in self.scores else ""


def published_for(run: RunResult) -> Published | None:
    recordings = run.tags.get(tags.RECORDINGS, "")
    if not recordings.isdecimal() or "validation" in run.tags.get(tags.SPLIT_NAME, "validation"):
        return None
    for paper in _papers():
        is_its_data = paper["tags"].items() <= run.tags.items() and int(recordings) >= paper["least_recordings"]
        for one in paper["figures"] if is_its_data else ():
            wanted, unwanted = (_has(run.settings, one.get(key, {})) for key in ("settings", "unless"))
            if run.scores.keys() & one["scores"].keys() and all(wanted) and not any(unwanted):
                return Published(paper["paper"], paper["conditions"], one["name"], one["scores"], paper["decimals"])
    return None


def credits_for(quoted: Iterable[Published]) -> Iterator[str]:
    for paper, conditions in dict.fromkeys((one.paper, one.conditions) for one in quoted):
        yield f"The paper's rows are quoted from {paper}, not measured here: {conditions}."


@cache
def _papers() -> list[dict[str, Any]]:
    return list(yaml.safe_load(Path(__file__).with_suffix(".yaml").read_bytes()))


def _has(logged: Mapping[str, str], settings: Mapping[str, object]) -> list[bool]:
    """MLflow keeps settings as text, in which 18 may be 18.0."""
    return [logged.get(key, "").removesuffix(".0") == str(value) for key, value in settings.items()]
