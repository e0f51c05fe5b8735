"""A sweep file, with the command line's words on top."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, Literal

from acton.errors import ActonError, error_context
from acton.evaluation.scoring import ScoreConfig
from acton.recipe import Recipe, Size
from acton.settings import Settings, TextKeys, from_yaml, merged, nested, parse_overrides, require, typed
from acton_platform.sweep.search_space import SearchConfig
from acton_platform.sweep.tasks.table import TASKS

_PACKAGE = Path(__file__).parents[1]
SHIPPED = next(
    (path for path in (_PACKAGE / "shipped_sweeps", _PACKAGE.parents[1] / "sweeps") if path.is_dir()), _PACKAGE
)
"""Inside an installed wheel, or beside the sources of a checkout."""
NAMES = TextKeys(r"data|out|experiment|tracking_uri|(.+\.)?steadiness\.device_data", r"(.+\.)?encoder_data")


@dataclass(kw_only=True)
class VariantConfig:
    """A variant's keys besides those of `acton fit`, each task's section, `encoder`, `needs` and `grid`."""

    tokens: bool = True
    """false skips lexicons, their scores and the report."""
    score: ScoreConfig = field(default_factory=ScoreConfig)
    tasks: list[str] = field(default_factory=list)
    """The tasks to score, each with its settings under its own name."""
    encoder_data: Any = None
    """The corpus that the encoder trains on, or a list of several. null is the sweep's `data`."""

    def __post_init__(self) -> None:
        named = self.encoder_data if isinstance(self.encoder_data, list) else [self.encoder_data]
        require(not any(isinstance(one, dict | list) for one in named), "encoder_data: expected a corpus, or a list.")
        self.encoder_data = list(dict.fromkeys(str(one) for one in named if one is not None))
        for task in self.tasks:
            require(task in TASKS, f"tasks: there is no {task}; expected any of {', '.join(TASKS)}.")


SHAREABLE = {setting.name for setting in (*fields(Recipe), *fields(VariantConfig))} - {"size", "seed"} | set(TASKS)
"""Keys that a variant may have. At the top of a sweep, they go to every variant."""


@dataclass(kw_only=True)
class TableConfig:
    title: str = ""
    """The heading. Without one, it is the table's name."""
    rows: dict[str, str] = field(default_factory=dict)
    """Each row's heading, by variant. Without any, every variant that has tokens or tasks gets a row."""
    metrics: list[str] | None = None
    """The columns, as means over K; nmi@100 is the value at one K. null is tau, nmi and f2, and the main ones of the
    rows' tasks."""
    columns: str | None = None
    """A setting, such as segmentation.labelled. Rows of one heading are joined, with columns for each of its values."""
    per_class: bool = False
    """Whether to show, in place of metrics, the classes whose AP differs most between the first row and each other
    one."""

    def __post_init__(self) -> None:
        require(not self.per_class or len(self.rows) > 1, "tables: per_class compares two or more rows; list them.")
        require(not (self.per_class and self.columns), "tables: per_class takes no columns.")


@dataclass(kw_only=True)
class SweepConfig:
    data: str = "synthetic"
    """A corpus folder, a dataset in its official layout, or synthetic for the generated corpus."""
    size: Size | None = None
    """The preset of every variant. null is paper where trials get a GPU, and otherwise small."""
    seeds: list[int] = field(default_factory=lambda: [0])
    """Each variant is run at each of these."""
    split: Literal["test", "validation"] | None = None
    """validation scores a third of the training performers, and another third for each of three consecutive seeds. null
    is validation for a search, and otherwise test."""
    variants: dict[str, Any] = field(default_factory=dict)
    """Each variant's settings, by its name."""
    search: SearchConfig | None = None
    """A search for settings, with the keys below."""
    only: list[str] = field(default_factory=list)
    """The variants to run. Without any, all are."""
    tables: dict[str, TableConfig] = field(default_factory=dict)
    """Each table's keys, by its name."""
    report: bool | None = None
    """Whether to log each trial's report, at the K with the best transfer, or else NMI. null is true except at
    size=tiny."""
    cpus: int = 1
    """The CPUs for each trial."""
    gpus: float | None = None
    """The GPUs for each trial that trains a network; 0.25 puts four on a card. null is as when the sweep last ran on
    this data, or else 1 where one works."""
    checkpoint_seconds: float = 60.0
    """The most training that an interruption can lose."""
    out: str | None = None
    """The folder for tables and plots. null is results/NAME."""
    tracking_uri: str | None = None
    """A SQLite path or an MLflow server. null is MLFLOW_TRACKING_URI, or else sqlite:///mlflow.db."""
    experiment: str = "acton"
    """The MLflow experiment that holds the runs."""
    stored_data: dict[str, str] = field(default_factory=dict)
    """Where a job finds each corpus besides `data`, as mlflow:FINGERPRINT. `acton submit` fills it in."""

    def __post_init__(self) -> None:
        require(self.variants, "variants: a sweep needs at least one.")
        require(self.seeds and len(set(self.seeds)) == len(self.seeds), "seeds must list different numbers.")
        require(self.cpus >= 1, "cpus must be 1 or more.")
        require(self.gpus is None or 0 <= self.gpus <= 1, "gpus must be from 0 to 1: a trial uses one card at most.")
        for name, settings in self.variants.items():
            require(isinstance(settings, dict), f"variants.{name}: expected settings, such as {{method: tan}}.")
        self.split = self.split or ("validation" if self.search else "test")
        if self.search:
            require(self.split == "validation", "a search is scored on validation performers, never on split=test.")
            require(len(self.seeds) == 1 or not self.search.asha, "search.asha compares trials, so it takes one seed.")
        for name in [
            *self.only,
            *([self.search.variant] if self.search else []),
            *(row for table in self.tables.values() for row in table.rows),
        ]:
            require(name in self.variants, f"there is no variant {name}; the variants are {', '.join(self.variants)}.")


@dataclass(frozen=True)
class Sweep:
    name: str
    path: Path
    config: SweepConfig
    shared: Settings
    """What every variant gets, unless it says otherwise."""
    asked_as: str
    """The name or path that the user gave."""
    overrides: tuple[str, ...]

    @property
    def method_folders(self) -> list[str]:
        """Where a user's own methods are looked for. Relative where possible, since each node unpacks a job anew."""
        folder, here = self.path.parent, Path.cwd().resolve()
        return [str(folder.relative_to(here) if folder.is_relative_to(here) else folder), "."]

    @property
    def results_folder(self) -> Path:
        return Path(self.config.out or Path("results", self.name)).expanduser()


def look_for_methods_in(folders: list[str]) -> None:
    sys.path += [path for folder in folders if (path := str(Path(folder).resolve())) not in sys.path]


def load_sweep(name: str, overrides: Sequence[str]) -> Sweep:
    path = _find(name, Path())
    settings = merged(_read(path, ()), parse_overrides(overrides, NAMES))
    shared = {key: settings.pop(key) for key in list(settings) if key in SHAREABLE}
    with error_context(f"sweep {name}"):
        return Sweep(path.stem, path, typed(SweepConfig, settings), shared, name, tuple(overrides))


def _find(name: str, beside: Path) -> Path:
    shipped = shipped_sweeps()
    for path in (beside / name, beside / f"{name}.yaml", Path("sweeps", f"{name}.yaml"), shipped.get(name)):
        if path and path.is_file():
            return path.resolve()
    raise ActonError(f"{name}: no such file, and the shipped sweeps are {', '.join(sorted(shipped))}.")


def shipped_sweeps() -> dict[str, Path]:
    """By name, whichever subject's folder they are in."""
    return {path.stem: path for path in SHIPPED.rglob("*.yaml")}


def _read(path: Path, including: tuple[Path, ...]) -> Settings:
    """The sweeps named by `include` come first, and this file overrides them."""
    require(path not in including, f"{path}: it includes itself.")
    settings = nested(from_yaml(path, NAMES))
    included = settings.pop("include", [])
    with error_context(path):
        paths = [_find(str(name), path.parent) for name in (included if isinstance(included, list) else [included])]
    return merged(*(_read(other, (*including, path)) for other in paths), settings)
