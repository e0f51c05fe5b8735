"""Which runs are seeds of one row, and which rows are alike enough to share a table."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from acton_platform.reporting.runs import RunResult
from acton_platform.tracking import tags

type Row = list[RunResult]


@dataclass
class Section:
    """Rows on one data set, by their labels."""

    rows: dict[str, Row]
    splits: Mapping[str, str] = field(default_factory=dict)
    """By seed."""
    unscored: list[RunResult] = field(default_factory=list)

    @property
    def first(self) -> RunResult:
        return next(iter(self.rows.values()), self.unscored)[0]


def sections_of(runs: Sequence[RunResult]) -> list[Section]:
    positions = {run: position for position, run in enumerate(runs)}

    def position(row: Row) -> int:
        return min(map(positions.__getitem__, row))

    # Rows with most seeds go first, since they show which validation folds belong together.
    rows = sorted(_rows(run for run in runs if not run.unscored), key=lambda row: (-len(row), position(row)))
    sections = []
    for alike in _joined([[row] for row in rows], _share_data_and_splits):
        labelled = _labelled(sorted(alike, key=position))
        # Rows with no metric in common, such as generators and fine-tunings, have nothing to say to each other.
        for kind in _joined([[row] for row in alike], lambda own, other: bool(_metrics(own) & _metrics(other))):
            sections.append(Section({label: row for label, row in labelled.items() if row in kind}, _splits(alike)))
    sections.sort(key=lambda section: min(map(position, section.rows.values())))
    of_sweep = {run.sweep: section for section in sections for row in section.rows.values() for run in row}
    for run in {run.id: run for run in runs if run.unscored}.values():
        if run.sweep not in of_sweep:
            homes = (one for one in sections if one.first.data == run.data and run.split in one.splits.values())
            if not (home := next(homes, None)):
                sections.append(home := Section({}, {run.seed: run.split}))
            of_sweep[run.sweep] = home
        of_sweep[run.sweep].unscored.append(run)
    return sections


def _rows(runs: Iterable[RunResult]) -> list[Row]:
    rows = []
    for alike in _grouped(runs, lambda run: (run.variant, run.data, frozenset(run.settings.items()))):
        # A sweep's own seeds are joined first, so that no other sweep's can come between them.
        in_sweeps = (_joined([[run] for run in own], _are_more_seeds) for own in _grouped(alike, lambda run: run.sweep))
        rows += _joined([row for own in in_sweeps for row in own], _are_more_seeds)
    return [[twins[0] for twins in _grouped(row, lambda run: run.seed)] for row in rows]


def _grouped(runs: Iterable[RunResult], key: Callable[[RunResult], Hashable]) -> Iterable[list[RunResult]]:
    groups = defaultdict(list)
    for run in runs:
        groups[key(run)].append(run)
    return groups.values()


def _joined[T](groups: Iterable[list[T]], belong_together: Callable[[list[T], list[T]], bool]) -> list[list[T]]:
    joined: list[list[T]] = []
    for group in groups:
        for earlier in list(joined):
            if belong_together(earlier, group):
                joined.remove(earlier)
                group = earlier + group
        joined.append(group)
    return joined


def _are_more_seeds(own: Row, other: Row) -> bool:
    work = {(run.seed, run.tags.get(tags.TRIAL, run.id), run.split) for run in own + other}
    return bool(_code_marks(own) & _code_marks(other)) and len(work) == len({run.seed for run in own + other})


def _code_marks(row: Row) -> set[Hashable]:
    """Runs of one variant that share any of these ran one code. A commit is no proof: files may be edited."""
    codes = {(run.tags[tags.CODE], run.tags.get(tags.SPLIT_NAME)) for run in row if tags.CODE in run.tags}
    return {*codes, *(mark for run in row for mark in (run.id, run.sweep, run.tags.get(tags.PARENT, run.sweep)))}


def _share_data_and_splits(own: list[Row], other: list[Row]) -> bool:
    ours, theirs = _splits(own), _splits(other)
    agree = all(ours[seed] == theirs[seed] for seed in ours.keys() & theirs.keys())
    return own[0][0].data == other[0][0].data and agree and not set(ours.values()).isdisjoint(theirs.values())


def _splits(rows: Iterable[Row]) -> dict[str, str]:
    return {run.seed: run.split for row in rows for run in row}


def _metrics(rows: Iterable[Row]) -> set[str]:
    return {metric for row in rows for run in row for metric in run.scores}


def _labelled(rows: Sequence[Row]) -> dict[str, Row]:
    """Rows that share a variant's name become tan#1, tan#2."""
    variants, numbers, labelled = Counter(row[0].variant for row in rows), Counter[str](), {}
    for row in rows:
        label = variant = row[0].variant
        while variants[variant] > 1 and label in variants:
            numbers[variant] += 1
            label = f"{variant}#{numbers[variant]}"
        labelled[label] = row
    return labelled
