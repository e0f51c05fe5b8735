"""What a sweep's finished trials found, and what a task makes of that."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

import pandas as pd

from acton_platform.results.tables import Table
from acton_platform.tracking.ledger import Record

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Finished(NamedTuple):
    variant: str
    seed: int
    record: Record


@dataclass(frozen=True)
class Findings:
    title: str
    results: pd.DataFrame
    """variant, seed, k, metric, value"""
    runs: Sequence[Finished]
    """Those that did the task."""
    headings: Mapping[str, str]
    """By variant, where the sweep's tables give one."""


@dataclass(frozen=True)
class Summary:
    tables: Sequence[Table] = ()
    files: Mapping[str, str | Figure] = field(default_factory=dict)
    note: str = ""
    """Follows the K that the tables' means are over."""
