"""Each performer's use of each acton, and which actons differ between groups."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import false_discovery_control

from acton.arguments import checks_arguments, checks_methods
from acton.corpora.corpus import Corpus, Fact, fact_text
from acton.corpora.loading import load_corpus
from acton.corpora.resolver import Motion
from acton.settings import require
from acton.spreadsheets import require_columns
from acton.tasks.plotting import check_plot, write_plot
from acton.tasks.usage_permutations import permutation_test
from acton.tokenizer import Tokenizer

GROUPINGS = ("group", "label", "split")
DIFFERENCES = ("acton", "differs", "effect_size", "p", "q", "most_in", "least_in", "difference")
BY_PERFORMER = ("performer", "group", "acton", "share", "seconds", "instances")
USUAL_PERMUTATIONS, MOST_PERMUTATIONS = 9_999, 1_000_000
MOST_GROUPS = 200


@checks_methods(made_by="acton.compare_usage")
@dataclass(frozen=True, eq=False)
class Usage:
    by_performer: pd.DataFrame
    """BY_PERFORMER, for every acton and each group that a performer is in. `share` is of their time in that group."""
    by_group: pd.DataFrame
    """The mean share over performers, with a row for each acton and a column for each group."""
    differences: pd.DataFrame
    """DIFFERENCES, for every acton, clearest first. An acton that nobody uses is not tested, and has NA."""
    by: str
    fdr: float
    smallest_p: float
    """The best that any acton could get with these performers."""
    exclusive_p: float
    """The best for an acton that one group alone uses. With many small groups, it is far above `smallest_p`."""
    left_out: int
    """Recordings without a performer or a group."""

    @property
    def detectable(self) -> bool:
        return self.smallest_p <= self.fdr

    def summary(self) -> str:
        """Says what was found, and whether there were enough performers to find anything.

        Returns:
            Plain sentences, one on each line.

        Example:
            >>> print(acton.compare_usage(tokenizer, corpus).summary())
            Performers: 4, in 2 groups; ...
        """
        groups_of = self.by_performer.groupby("performer")["group"].nunique()
        tested, found = self.differences["p"].count(), self.differences["differs"].sum()
        lines = [
            f"Performers: {len(groups_of)}, in {self.by_group.shape[1]} groups;"
            f" {(groups_of > 1).sum()} of them in more than one."
        ]
        if self.left_out:
            lines.append(f"Recordings left out for lack of a subject or a {self.by}: {self.left_out}.")
        if not self.detectable:
            lines.append(
                f"Too few performers for any difference to be detected: the smallest possible p is about"
                f" {self.smallest_p:.2g}, above the false-discovery rate of {self.fdr:g}. Add performers;"
                " more recordings of the same ones will not help."
            )
            return "\n".join(lines)
        lines.append(f"Actons that differ: {found} of {tested} in use, at a false-discovery rate of {self.fdr:g}.")
        if (needed := math.ceil(self.exclusive_p * tested / self.fdr)) > 1 and not found:
            lines.append(
                "Too few performers to detect a single acton: one that only one group uses gets a p of about"
                f" {self.exclusive_p:.2g} at best, so {needed} would have to differ at once."
                " Add performers, or use a smaller lexicon."
            )
        return "\n".join(lines)

    def plot(self, path: str | PathLike[str]) -> None:
        """Draws each performer's share and each group's mean, for the 12 actons with the clearest differences.

        Args:
            path: A .png, .svg or .pdf.

        Raises:
            ActonError: The ending is another, or the file can't be written.

        Example:
            >>> acton.compare_usage(tokenizer, corpus).plot("usage.png")
        """
        from acton.tasks.usage_figure import usage_figure

        check_plot(Path(path))
        write_plot(usage_figure(self.differences, self.by_performer, self.fdr), Path(path))

    def __repr__(self) -> str:
        found = f"{self.differences['differs'].sum()} of {len(self.differences)} actons differ"
        return f"Usage(by={self.by!r}, {self.by_group.shape[1]} groups, {found})"


@checks_arguments
def compare_usage(
    tokenizer: Tokenizer,
    corpus: Motion,
    k: int | None = None,
    by: str = "group",
    *,
    groups: Sequence[Fact] | None = None,
    fdr: float = 0.05,
    permutations: int | None = None,
    seed: int = 0,
    segments: pd.DataFrame | None = None,
    fps: float | None = None,
    layout: str | None = None,
    **hints: Any,
) -> Usage:
    """Tests which actons groups use differently, with performers as the unit.

    Every recording that names its performer and group counts, whatever its split.

    Args:
        tokenizer: The model whose actons are counted.
        corpus: Motion with subjects and groups: a folder with an index.csv, or
            `load_corpus(..., subjects=..., groups=...)`.
        k: The size of the lexicon. None takes the one nearest 100.
        by: What divides the groups: "group", "label" or "split".
        groups: Two or more values of `by`, to compare those alone. None compares all.
        fdr: The false-discovery rate, over the actons.
        permutations: How many to draw. None takes enough for one acton alone to pass the correction.
        seed: For the permutations.
        segments: What `tokenizer.tokenize(corpus, k)` gave, if that is at hand, to spare the work.
        fps: Frames per second, for arrays and for files that state none.
        layout: The order of their joints, such as "coco17".
        **hints: The other hints of `acton.load`.

    Returns:
        The usage, with the tables `differences`, `by_group` and `by_performer`, a `summary()` and a `plot(path)`.

    Raises:
        ActonError: Subjects or groups are missing, there are fewer than two groups, or one of `groups` is unknown.

    Example:
        >>> acton.compare_usage(tokenizer, corpus, k=10).by_group.shape
        (10, 2)
    """
    size, by = tokenizer.choose_size(k), by.lower()
    require(0 < fdr < 1, f"fdr={fdr:g}: a false-discovery rate is between 0 and 1.")
    require(seed >= 0, f"seed={seed}: it must not be negative.")
    if permutations is None:
        # Enough for one acton alone to pass the correction.
        permutations = int(min(max(USUAL_PERMUTATIONS, 4 * size / fdr), MOST_PERMUTATIONS))
    require(
        1 / fdr <= permutations <= MOST_PERMUTATIONS,
        f"permutations={permutations}: at fdr={fdr:g}, expected {1 / fdr:,.0f} to {MOST_PERMUTATIONS:,}.",
    )
    if segments is not None:
        require_columns(segments, ["name"], ["start", "end", "acton"])
        require(segments["acton"].isin(range(size)).all(), f"segments: they are not of this lexicon of {size} actons.")
        segments = segments[["name", "start", "end", "acton"]].astype({"name": str})
    corpus = load_corpus(corpus, fps=fps, layout=layout, **hints)
    takes = _labelled_takes(corpus, by, groups)
    left_out = sum(not (take.subject and getattr(take, by)) for take in corpus)
    corpus = corpus[takes["name"].tolist()]
    use = _by_performer(tokenizer.tokenize(corpus, size) if segments is None else segments, takes, size)
    require(use["group"].nunique() > 1, f"{corpus.name}: fewer than two groups have a frame with a whole body.")

    shares = use.pivot(index=["performer", "group"], columns="acton", values="share")
    by_group, used = shares.groupby("group").mean().T, shares.loc[:, shares.any()]
    performers, numbers = (pd.factorize(shares.index.get_level_values(level))[0] for level in range(2))
    test = permutation_test(used.to_numpy(), performers, numbers, permutations, np.random.default_rng(seed))
    differences = pd.DataFrame(
        {"effect_size": test.effect_sizes, "p": test.p, "q": false_discovery_control(test.p)}, used.columns
    )
    means = by_group.loc[used.columns]
    differences = differences.assign(
        most_in=means.idxmax(axis=1), least_in=means.idxmin(axis=1), difference=means.max(axis=1) - means.min(axis=1)
    ).reindex(by_group.index)
    differences["differs"] = differences["q"] <= fdr
    differences = differences.sort_values(["p", "effect_size"], ascending=[True, False]).reset_index()
    return Usage(use, by_group, differences[list(DIFFERENCES)], by, fdr, test.smallest_p, test.exclusive_p, left_out)


def _labelled_takes(corpus: Corpus, by: str, groups: Sequence[Fact] | None) -> pd.DataFrame:
    require(by in GROUPINGS, f"by={by}: expected {', '.join(GROUPINGS)}; put your own grouping in the `group` column.")
    takes = pd.DataFrame(
        [(take.name, take.subject, getattr(take, by), take.recording.fps) for take in corpus],
        columns=["name", "performer", "group", "fps"],
    )
    known = takes[["performer", "group"]] != ""
    lacking = [f"`{column}`" for column, any_has in zip(("subject", by), known.any(), strict=True) if not any_has]
    require(
        not lacking,
        f"{corpus.name}: comparing groups needs each recording's performer and {by}; add {' and '.join(lacking)}"
        f" to the columns of the folder's index.csv (in Python, pass load_corpus subjects= and {by}s=).",
    )
    takes = takes[known.all(axis=1)]
    if groups is not None:
        chosen, present = {fact_text(by, group) for group in groups}, sorted(set(takes["group"]))
        listed = ", ".join(map(repr, present[:12])) + ", ..." * (len(present) > 12)
        for group in sorted(chosen):
            require(group in present, f"{corpus.name}: no performer has the {by} {group!r}; it has {listed or 'none'}.")
        require(len(chosen) > 1, f"{corpus.name}: choose at least two different groups to compare, of {listed}.")
        takes = takes[takes["group"].isin(chosen)]
    count = takes["group"].nunique()
    require(
        2 <= count <= MOST_GROUPS,
        f"{corpus.name}: comparing needs 2 to {MOST_GROUPS} values of `{by}` in index.csv, and the recordings"
        f" with a subject have {count}.",
    )
    return takes


def _by_performer(segments: pd.DataFrame, takes: pd.DataFrame, size: int) -> pd.DataFrame:
    instances = segments.merge(takes, on="name")
    instances["seconds"] = (instances["end"] - instances["start"]) / instances["fps"]
    use = instances.groupby(["performer", "group", "acton"])["seconds"].agg(seconds="sum", instances="size")
    cells = use.index.droplevel("acton").unique().to_frame(index=False)
    every = pd.MultiIndex.from_frame(cells.merge(pd.DataFrame({"acton": range(size)}), how="cross"))
    use = use.reindex(every, fill_value=0)
    use["share"] = use["seconds"] / use.groupby(["performer", "group"])["seconds"].transform("sum")
    return use.reset_index()[list(BY_PERFORMER)]
