"""Which runs are seeds of one row, and which rows are alike enough to share a table."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from acton_platform.tracking import tags


@dataclass
class Trial:
    run: str
    variant: str
    seed: str
    sweep: str
    """The id of the parent run through which it was found."""
    tags: Mapping[str, str]
    settings: Mapping[str, str]
    """Without the seed."""
    unscored: str
    """Why, if it has no scores."""
    scores: Mapping[str, Mapping[int, float]] = field(default_factory=dict)
    class_scores: Mapping[str, float] = field(default_factory=dict)
    """Each class's AP, where a task gives it."""

    @property
    def data(self) -> str:
        return self.tags.get(tags.DATA, self.sweep)

    @property
    def split(self) -> str:
        return self.tags.get(tags.SPLIT, self.sweep)

    @property
    def code_marks(self) -> set[object]:
        """Trials of one variant that share any of these ran one code. A commit is no proof: files may be edited."""
        marks: set[object] = {self.run, self.sweep, self.tags.get(tags.PARENT, self.sweep)}
        if tags.CODE in self.tags:
            marks.add((self.tags[tags.CODE], self.tags.get(tags.SPLIT_NAME)))
        return marks


@dataclass(eq=False)
class Row:
    by_seed: dict[str, Trial]
    position: int
    label: str = ""

    @property
    def first(self) -> Trial:
        return next(iter(self.by_seed.values()))

    @property
    def splits(self) -> dict[str, str]:
        return {seed: trial.split for seed, trial in self.by_seed.items()}

    def continues(self, other: Row) -> bool:
        """Whether these are more seeds of the same thing."""
        own, others = ({mark for one in row.by_seed.values() for mark in one.code_marks} for row in (self, other))
        shared = self.by_seed.keys() & other.by_seed.keys()
        return bool(own & others) and all(_work(self.by_seed[seed]) == _work(other.by_seed[seed]) for seed in shared)


@dataclass
class Section:
    """Rows on one data set, with one split for each seed."""

    first: Trial
    splits: dict[str, str] = field(default_factory=dict)
    rows: list[Row] = field(default_factory=list)
    unscored: list[Trial] = field(default_factory=list)

    def by_kind_of_score(self) -> list[Section]:
        """Rows with no metric in common, such as generators and fine-tunings, have nothing to say to each other."""
        groups: list[tuple[set[str], list[Row]]] = []
        for row in self.rows:
            metrics = {metric for trial in row.by_seed.values() for metric in trial.scores}
            joined = [group for group in groups if group[0] & metrics]
            groups = [group for group in groups if not group[0] & metrics]
            rows = [*(one for _, others in joined for one in others), row]
            groups.append((metrics.union(*(theirs for theirs, _ in joined)), rows))
        parts = sorted((sorted(rows, key=_position) for _, rows in groups), key=lambda rows: rows[0].position)
        return [Section(rows[0].first, self.splits, rows) for rows in parts]

    def admits(self, data: str, splits: Mapping[str, str]) -> bool:
        return (
            data == self.first.data
            and all(self.splits.get(seed, split) == split for seed, split in splits.items())
            and not set(splits.values()).isdisjoint(self.splits.values())
        )


def sections_of(trials: Sequence[Trial]) -> list[Section]:
    sections: list[Section] = []

    def home(first: Trial, splits: dict[str, str]) -> Section:
        if not (section := next((one for one in sections if one.admits(first.data, splits)), None)):
            sections.append(section := Section(first))
        section.splits |= splits
        return section

    # Rows with most seeds go first, since they show which validation folds belong together.
    for row in sorted(_rows([trial for trial in trials if not trial.unscored]), key=lambda row: -len(row.by_seed)):
        home(row.first, row.splits).rows.append(row)
    for section in sections:
        section.rows.sort(key=_position)
        _label(section.rows)
    sections = [part for section in sections for part in section.by_kind_of_score()]
    sections.sort(key=lambda section: section.rows[0].position)
    of_sweep = {trial.sweep: one for one in sections for row in one.rows for trial in row.by_seed.values()}
    for trial in {trial.run: trial for trial in trials if trial.unscored}.values():
        if trial.sweep not in of_sweep:
            of_sweep[trial.sweep] = home(trial, {trial.seed: trial.split})
        of_sweep[trial.sweep].unscored.append(trial)
    return sections


def _position(row: Row) -> int:
    return row.position


def _work(trial: Trial) -> tuple[str, str]:
    return trial.tags.get(tags.TRIAL, trial.run), trial.split


def _rows(trials: Sequence[Trial]) -> list[Row]:
    # A sweep's own seeds are joined first, so that no other sweep's can come between them.
    in_sweeps: dict[tuple[object, str], list[Row]] = defaultdict(list)
    for position, trial in enumerate(trials):
        kind = (trial.variant, trial.data, frozenset(trial.settings.items()))
        _join(Row({trial.seed: trial}, position), in_sweeps[kind, trial.sweep])
    of_kind: dict[object, list[Row]] = defaultdict(list)
    for (its_kind, _), rows in in_sweeps.items():
        for row in rows:
            _join(row, of_kind[its_kind])
    return sorted((row for rows in of_kind.values() for row in rows), key=_position)


def _join(row: Row, rows: list[Row]) -> None:
    for earlier in list(rows):
        if row.continues(earlier):
            rows.remove(earlier)
            row = Row(earlier.by_seed | row.by_seed, min(earlier.position, row.position))
    rows.append(row)


def _label(rows: Sequence[Row]) -> None:
    """Rows that share a variant's name become tan#1, tan#2."""
    variants, numbers = Counter(row.first.variant for row in rows), Counter[str]()
    for row in rows:
        row.label = variant = row.first.variant
        while variants[variant] > 1 and row.label in variants:
            numbers[variant] += 1
            row.label = f"{variant}#{numbers[variant]}"
