"""The report: one HTML file that holds its data, styles and scripts, and asks for nothing else."""

from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from acton.arguments import checks_arguments
from acton.colours import colour
from acton.corpora.loading import load_corpus
from acton.corpora.resolver import Motion
from acton.files import write_text
from acton.report.groups import group_use
from acton.report.lanes import lanes
from acton.report.layouts import feature_map, spring_layout
from acton.report.names import lexicon_id
from acton.report.playback import packed, playback
from acton.report.survey import EXAMPLE_SECONDS, Survey
from acton.tokenizer import Tokenizer

ASSETS = Path(__file__).with_name("assets")
GRAPH_ACTONS = 150
GRAPH_EDGES = 2
LISTED_NEIGHBOURS = 4


@checks_arguments
def write_report(
    tokenizer: Tokenizer,
    corpus: Motion,
    path: str | PathLike[str],
    k: int | None = None,
    names: Mapping[int, str] | None = None,
    *,
    fps: float | None = None,
    layout: str | None = None,
    **hints: Any,
) -> None:
    """Writes one HTML file in which to see every acton move, and where it occurs. It needs no network.

    Args:
        tokenizer: The model whose actons are shown.
        corpus: Any motion. Every person of every recording counts, whatever its split.
        path: The file to write or replace.
        k: The size of the lexicon. None takes the one nearest 100.
        names: By id, the names that actons start with.
        fps: Frames per second, for arrays and for files that state none.
        layout: The order of their joints, such as "coco17".
        **hints: The other hints of `acton.load`.

    Raises:
        ActonError: A recording can't be read, none shows a whole body, or the file can't be written.

    Example:
        >>> acton.write_report(tokenizer, corpus[:2], "report.html", k=10, names={0: "sway"})
    """
    corpus = load_corpus(corpus, fps=fps, layout=layout, **hints)
    write_page(Survey.of(tokenizer, corpus, k), Path(path), names or {})


def write_page(survey: Survey, path: Path, names: Mapping[int, str]) -> None:
    environment = Environment(loader=FileSystemLoader(ASSETS), autoescape=True, undefined=StrictUndefined)
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    write_text(path, environment.get_template("report.html").render(data=_page_data(survey, names)))


def _page_data(survey: Survey, names: Mapping[int, str]) -> dict[str, Any]:
    motion, notes = playback(survey)
    places, points = feature_map(survey)
    corpus, actons = survey.corpus, survey.actons.round(6)
    return motion | {
        "title": corpus.name,
        "synthetic": corpus.synthetic,
        "method": survey.tokenizer.recipe.method,
        "lexicon": lexicon_id(survey.tokenizer, survey.size),
        "notes": notes,
        "names": dict(names),
        "flat": all(take.recording.dims == 2 for take in corpus),
        "totals": {
            "recordings": len(corpus),
            "performers": int(survey.fact("subject").nunique()),
            "seconds": survey.segments["seconds"].sum(),
            "instances": len(survey.segments),
            "median": survey.segments["seconds"].median(),
        },
        "actons": actons.assign(colour=actons.index.map(colour), **_neighbours(survey)).to_dict("records"),
        "histograms": {name: bins._asdict() for name, bins in survey.histograms.items()},
        "graph": _graph(survey),
        "map": {
            "centroids": places.round(4).tolist(),
            **{column: packed(points[column], "<f4") for column in ("x", "y")},
            **{column: packed(points[column], "<u4") for column in ("track", "frame", "acton")},
        },
        "groups": group_use(survey),
        "lanes": lanes(survey, motion["tracks"]),
        "exampleSeconds": EXAMPLE_SECONDS,
    }


def _neighbours(survey: Survey) -> dict[str, list[list[tuple[int, float]]]]:
    """For each acton, the commonest actons `before` and `after` it, with their shares."""
    found: dict[str, list[list[tuple[int, float]]]] = {}
    for side, own, other in (("after", "source", "target"), ("before", "target", "source")):
        pairs = survey.transitions
        shares = (pairs["count"] / pairs.groupby(own)["count"].transform("sum")).round(3)
        listed = pairs.assign(share=shares).groupby(own).head(LISTED_NEIGHBOURS)
        found[side] = [[] for _ in range(survey.size)]
        for acton, neighbour, share in zip(listed[own], listed[other], listed["share"], strict=True):
            found[side][acton].append((neighbour, share))
    return found


def _graph(survey: Survey) -> dict[str, Any]:
    nodes = survey.actons.query("instances > 0").nlargest(GRAPH_ACTONS, "share").index
    pairs = survey.transitions
    edges = pairs[pairs["source"].isin(nodes) & pairs["target"].isin(nodes)].groupby("source").head(GRAPH_EDGES)
    weights = np.zeros((len(nodes), len(nodes)))
    weights[nodes.get_indexer(edges["source"]), nodes.get_indexer(edges["target"])] = edges["count"]
    return {
        "nodes": nodes.tolist(),
        "places": spring_layout(weights).round(4).tolist(),
        "edges": edges.to_numpy().tolist(),
        "share": edges["count"].sum() / max(pairs["count"].sum(), 1),
    }
