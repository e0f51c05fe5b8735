"""The formats of `acton compare`: its pages in four of them, and all of its numbers as CSV."""

from collections.abc import Callable, Iterator, Sequence

import pandas as pd

from acton.settings import require
from acton.spreadsheets import to_csv
from acton_platform.reporting.compare import differing_settings, pages
from acton_platform.reporting.comparison import Comparison
from acton_platform.reporting.tables import Page, as_html, as_latex, as_markdown, as_text
from acton_platform.tracking import tags

OF_PAGES: dict[str, Callable[[Sequence[Page]], str]]
OF_PAGES = {"text": as_text, "md": as_markdown, "tex": as_latex, "html": as_html}
SPELLINGS = {"txt": "text", "markdown": "md", "latex": "tex", "htm": "html"}
CSV_COLUMNS = [
    *("section", "data", "split", "kind", "variant", "metric", "k", "mean", "deviation", "seeds"),
    *("reference", "difference", "low", "high", "pairs", "note"),
]


def renderer(name: str, source: str) -> Callable[[Sequence[Comparison]], str]:
    """`name` is a format or a file's suffix."""
    name = name.lower().removeprefix(".")
    if (name := SPELLINGS.get(name, name)) == "csv":
        return _as_csv
    require(name in OF_PAGES, f"{source}: the formats are {', '.join(OF_PAGES)} and csv.")
    return lambda comparisons: OF_PAGES[name](list(pages(comparisons, name)))


def _as_csv(comparisons: Sequence[Comparison]) -> str:
    frames = []
    for number, one in enumerate(comparisons, 1):
        about = one.section.first.tags
        where = {"section": number, "data": about.get(tags.DATA_NAME), "split": about.get(tags.SPLIT_NAME)}
        frames += [frame.assign(kind=kind, **where) for kind, frame in _csv_lines(one) if len(frame)]
    table = pd.concat(frames, ignore_index=True)
    table = table.reindex(columns=list(dict.fromkeys([*CSV_COLUMNS, *table.columns])))
    return to_csv(table.astype({"seeds": "Int64", "pairs": "Int64"}))


def _csv_lines(one: Comparison) -> Iterator[tuple[str, pd.DataFrame]]:
    settings = pd.DataFrame(differing_settings(one), index=list(one.rows)).add_prefix("setting.")
    grid = pd.MultiIndex.from_product([list(one.rows), one.metrics], names=["variant", "metric"])
    means = one.summary.join(one.differences).reindex(grid).reset_index().join(settings, on="variant")
    over_k = {metric: " ".join(map(str, sizes)) or "own" for metric, sizes in one.sizes.items()}
    yield "score", means.assign(k=means["metric"].map(over_k), reference=one.reference)
    for label, figures in one.published.items():
        theirs = pd.DataFrame(figures.scores.items(), columns=["metric", "mean"]).query("metric in @one.metrics")
        yield "paper", theirs.assign(variant=label, note=f"{figures.paper}: {figures.name}")
    unscored = [(run.variant, f"seed {run.seed}, run {run.id}, {run.unscored}") for run in one.section.unscored]
    yield "unscored", pd.DataFrame(unscored, columns=["variant", "note"])
    yield "curve", one.curves.reset_index().astype({"k": str})
    for label, classes in one.classes.items():
        yield "class", classes.reset_index().assign(variant=label, metric="ap", reference=one.reference)
