"""The report: one HTML file that holds its data, styles and scripts, and asks for nothing else."""

from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from scipy.spatial.distance import pdist, squareform

from acton.arguments import checks_arguments
from acton.colours import colour
from acton.corpora.loading import load_corpus
from acton.corpora.resolver import Motion
from acton.files import write_text
from acton.notices import gathered
from acton.report.groups import group_use
from acton.report.lanes import lanes
from acton.report.layouts import feature_map, spring_layout
from acton.report.names import Names, lexicon_id
from acton.report.playback import packed, playback
from acton.report.results import Result, read_results
from acton.report.survey import Survey
from acton.report.takes import corpus_folder, described_takes
from acton.report.videos import check_embedding, page_videos
from acton.tokenizer import Tokenizer

ASSETS = Path(__file__).with_name("assets")
GRAPH_ACTONS = 150
GRAPH_EDGES = 2
LISTED_NEIGHBOURS = 4
ALIKE_ACTONS = 64


@checks_arguments
@gathered()
def write_report(
    tokenizer: Tokenizer,
    corpus: Motion,
    path: str | PathLike[str],
    k: int | None = None,
    names: Mapping[int, str] | None = None,
    *,
    detections: Result | None = None,
    hits: Result | None = None,
    tags: Result | None = None,
    repetitions: Result | None = None,
    embed_video: bool = False,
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
        detections: A table to show, as a DataFrame or a CSV file, with name, start, end, label and score.
        hits: Likewise, with name, start, end and score.
        tags: Likewise, with name, label and score, as `acton tag` writes it.
        repetitions: Likewise, with name, bout, start and end, as `acton count` writes it.
        embed_video: Whether the page holds a small copy of each video, instead of a link to it.
        fps: Frames per second, for arrays and for files that state none.
        layout: The order of their joints, such as "coco17".
        **hints: The other hints of `acton.load`.

    Raises:
        ActonError: A recording can't be read, none shows a whole body, a table does not fit the recordings, or the
            file can't be written.

    Example:
        >>> acton.write_report(tokenizer, corpus[:2], "report.html", k=10, names={0: "sway"})
    """
    size, folder = tokenizer.choose_size(k), corpus_folder(corpus)
    corpus = load_corpus(corpus, fps=fps, layout=layout, **hints)
    results = read_results(corpus, {"detections": detections, "hits": hits, "tags": tags, "repetitions": repetitions})
    if embed_video:
        check_embedding(corpus.takes)
    given = {lexicon_id(tokenizer, size): names or {}}
    write_page(Survey.of(tokenizer, corpus, size), Path(path), given, results, folder, embed_video)


def write_page(
    survey: Survey,
    path: Path,
    names: Names,
    results: Mapping[str, Any] | None = None,
    folder: Path | None = None,
    embed_video: bool = False,
) -> None:
    """`results` are from `read_results`, and `folder` is the corpus's, if it has one."""
    data: dict[str, Any] = _page_data(survey) | {"names": names, "results": results or {}}
    shown = data["tracks"][-1]["take"] + 1
    data |= described_takes(survey.corpus, shown, folder)
    data["videos"] = page_videos(survey.corpus.takes[:shown], path, embed_video)
    write_text(path, render(data))


def render(data: Mapping[str, Any]) -> str:
    environment = Environment(loader=FileSystemLoader(ASSETS), autoescape=True, undefined=StrictUndefined)
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    return environment.get_template("report.html").render(data=data)


def _page_data(survey: Survey) -> dict[str, Any]:
    motion, notes = playback(survey)
    places, points = feature_map(survey)
    corpus, actons = survey.corpus, survey.actons
    return motion | {
        "title": corpus.name,
        "synthetic": corpus.synthetic,
        "method": survey.tokenizer.recipe.method,
        "lexicon": lexicon_id(survey.tokenizer, survey.size),
        "notes": notes,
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
        "alike": _alike(survey),
    }


def _alike(survey: Survey) -> dict[str, str]:
    """Each acton's nearest, and their likeness in 255ths: from 1 for itself, to 0 at the median distance."""
    distances = pdist(survey.tokenizer.lexicons[survey.size].centroids)
    likeness = np.clip(1 - squareform(distances) / (np.median(distances) or 1), 0, 1)
    nearest = np.argsort(-likeness, axis=1, kind="stable")[:, :ALIKE_ACTONS]
    return {"ids": packed(nearest, "<u4"), "likeness": packed(255 * np.take_along_axis(likeness, nearest, 1), "u1")}


def _neighbours(survey: Survey) -> dict[str, list[list[tuple[int, float]]]]:
    """For each acton, the commonest actons `before` and `after` it, with their shares."""
    found: dict[str, list[list[tuple[int, float]]]] = {}
    for side, own, other in (("after", "source", "target"), ("before", "target", "source")):
        pairs = survey.transitions
        shares = pairs["count"] / pairs.groupby(own)["count"].transform("sum")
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
