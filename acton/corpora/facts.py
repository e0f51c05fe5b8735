"""Subjects, groups, labels, splits and labelled segments that are given in Python rather than in a folder's tables."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from acton.corpora.corpus import Corpus, Fact, fact_text
from acton.corpora.labels import LabelCleaner, Span
from acton.errors import error_context
from acton.settings import require
from acton.spreadsheets import require_columns

type Facts = Mapping[str, Fact] | Sequence[Fact]
"""By each recording's name, or one for each in their order."""


def facts_by_name(names: Sequence[str], **given: Facts) -> dict[str, dict[str, Any]]:
    """`given` are fields of `Take`. Needs no recording to have been read."""
    facts: dict[str, dict[str, Any]] = {name: {} for name in names}
    for field, values in given.items():
        with error_context(f"{field}s"):
            if not isinstance(values, Mapping):
                require(
                    len(values) == len(names), f"there are {len(values)} for {len(names)} recordings; give one each."
                )
                values = dict(zip(names, values, strict=True))
            for name, value in values.items():
                _require_known(name, facts)
                facts[name][field] = fact_text(field, value)
    return facts


def spans_by_name(names: Sequence[str], segments: pd.DataFrame) -> dict[str, list[Span]]:
    spans: dict[str, list[Span]] = {name: [] for name in names}
    with error_context("segments"):
        require_columns(segments, ["name", "label"], ["start", "end"])
        for name, start, end, label in segments[["name", "start", "end", "label"]].itertuples(index=False):
            _require_known(str(name), spans)
            require(start % 1 == end % 1 == 0, f"{start:g} to {end:g} are not whole frames; multiply seconds by fps.")
            require(text := fact_text("label", label), f"{name} has a segment without a label.")
            spans[str(name)].append((start, end, text))
    return spans


def with_facts(corpus: Corpus, facts: Mapping[str, Mapping[str, Any]], spans: Mapping[str, list[Span]]) -> Corpus:
    """Any `spans` replace all the segments that the corpus had."""
    takes, cleaner = [], LabelCleaner()
    for take in corpus:
        intervals = cleaner.intervals(spans[take.name], take.recording.frames) if spans else take.intervals
        takes.append(replace(take, **facts[take.name], intervals=intervals))
    cleaner.report("segments")
    return replace(corpus, takes=tuple(takes))


def _require_known(name: str, known: Mapping[str, object]) -> None:
    require(name in known, f"no recording is named {name!r}; the names are like {next(iter(known), '')!r}.")
