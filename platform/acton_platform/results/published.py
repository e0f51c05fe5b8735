"""The papers' own figures, for runs on the papers' data with the papers' settings."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import yaml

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

    @property
    def heading(self) -> str:
        return f"the paper's ({self.name})"


def published_for(run_tags: Mapping[str, str], settings: Mapping[str, str], metrics: Iterable[str]) -> Published | None:
    """For a run with those tags, its sweep's among them, and those settings, that measured `metrics`."""
    recordings, measured = run_tags.get(tags.RECORDINGS, ""), set(metrics)
    if not recordings.isdecimal() or "validation" in run_tags.get(tags.SPLIT_NAME, "validation"):
        return None
    for paper in _papers():
        is_its_data = all(run_tags.get(tag) == value for tag, value in paper["tags"].items())
        for figures in paper["figures"] if is_its_data and int(recordings) >= paper["least_recordings"] else ():
            if measured & figures["scores"].keys() and _applies(figures, settings):
                return Published(
                    paper["paper"], paper["conditions"], figures["name"], figures["scores"], paper["decimals"]
                )
    return None


def credits_for(quoted: Iterable[Published]) -> Iterator[str]:
    for paper, conditions in dict.fromkeys((one.paper, one.conditions) for one in quoted):
        yield f"The paper's rows are quoted from {paper}, not measured here: {conditions}."


def _applies(figures: dict[str, Any], settings: Mapping[str, str]) -> bool:
    def has(wanted: dict[str, object]) -> list[bool]:
        return [_same(settings.get(key, ""), value) for key, value in wanted.items()]

    return all(has(figures["settings"])) and not any(has(figures.get("unless", {})))


@cache
def _papers() -> list[dict[str, Any]]:
    return list(yaml.safe_load(Path(__file__).with_suffix(".yaml").read_bytes()))


def _same(logged: str, value: object) -> bool:
    """MLflow keeps settings as text, in which 18 may be 18.0."""
    try:
        return float(logged) == value
    except ValueError:
        return logged == str(value)
