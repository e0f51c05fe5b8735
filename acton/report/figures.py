"""Figures 4, 5, 7 and 8 of the TAN paper, for any tokenizer and corpus."""

import logging
from collections.abc import Mapping
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from acton.colours import colour
from acton.errors import ActonError, error_context
from acton.evaluation.reclustering import reclustered
from acton.exports import for_xml
from acton.files import atomic_write
from acton.report.clips import HEAD, LIMBS, TORSO, GalleryClip
from acton.report.layouts import opening_features, tsne
from acton.report.survey import EXAMPLES, Survey

HISTOGRAM_SIZE = 450
INK = "#1b2333"
DRAWN_ACTONS = 12
EXAMPLE_SECONDS = 3
"""Of a longer instance, only this much is drawn."""
OPACITIES = (0.08, 0.15, 0.3, 1.0)
METRES_APART = 1.5
EMBEDDED_TRACKS, EMBEDDED_POINTS = 4, 200
DOTTED_TRACKS = 30
LINE_SECONDS = 60
FIGURES = ("figure4_histograms", "figure5_actons", "figure7_features", "figure8_segments")

log = logging.getLogger("acton")


def figure_paths(folder: Path) -> list[Path]:
    return [folder / f"{name}.{suffix}" for name in FIGURES for suffix in ("png", "svg")]


def write_figures(survey: Survey, folder: Path, names: Mapping[int, str]) -> list[Path]:
    drawn = histograms(_at_paper_size(survey)), gallery(survey, names), embedding(survey), segmentation(survey)
    figures = dict(zip(FIGURES, drawn, strict=True))
    for path in (paths := figure_paths(folder)):
        with atomic_write(path) as draft, error_context(path):
            figures[path.stem].savefig(draft, dpi=150)
    return paths


def histograms(survey: Survey) -> Figure:
    figure = Figure(figsize=(10, 3.6), layout="constrained")
    figure.suptitle(_title(survey), parse_math=False)
    labels = [("Duration (s)", "Instances", "#4f7be8"), ("Instances", "Actons", "#27a594")]
    for axes, bins, (across, up, fill) in zip(figure.subplots(1, 2), survey.histograms.values(), labels, strict=True):
        axes.bar(np.arange(len(bins.counts)) * bins.width, bins.counts, 0.9 * bins.width, align="edge", color=fill)
        axes.axvline(bins.median, color=INK, linestyle="--", linewidth=1, label=f"median {bins.median:.3g}")
        axes.set(xlabel=across + "; the last bar includes all above" * bins.open_ended, ylabel=up)
        axes.yaxis.set_major_locator(MaxNLocator(integer=True))
        axes.legend(frameon=False)
        axes.spines[["top", "right"]].set_visible(False)
    return figure


def gallery(survey: Survey, names: Mapping[int, str]) -> Figure:
    """The actons that most performers share: four instances of each, with earlier poses fading."""
    chosen = survey.actons.query("instances > 0").nlargest(DRAWN_ACTONS, ["performers", "recordings", "share"]).index
    rows = -(-len(chosen) // 3)
    figure = Figure(figsize=(12, 1.75 * rows + 0.4), layout="constrained")
    figure.suptitle(_title(survey), parse_math=False)
    for place, acton in enumerate(chosen, 1):
        axes = figure.add_subplot(rows, 3, place)
        examples = survey.examples.loc[survey.examples["acton"] == acton, ["take", "body", "start", "end"]]
        for column, (take, body, start, end) in enumerate(examples.to_numpy()):
            recording = survey.corpus.takes[take].recording
            end = min(end, start + max(round(EXAMPLE_SECONDS * recording.fps), 1))
            poses = GalleryClip.of(recording, body, start, end, 1).flat() + np.array([(column + 0.5) * METRES_APART, 0])
            for moment, opacity in zip(np.linspace(0, len(poses) - 1, len(OPACITIES)), OPACITIES, strict=True):
                _draw_body(axes, poses[int(moment)], colour(acton), opacity)
        title = _printable(f"Acton {acton}  {names.get(acton, '')}")
        axes.set_title(title, loc="left", fontsize=10, parse_math=False)
        axes.set(xlim=(-0.2, EXAMPLES * METRES_APART + 0.2), ylim=(-0.15, 2.2), aspect="equal")
        axes.set(xticks=[], yticks=[], facecolor="#f4f6f9")
        axes.spines[:].set_visible(False)
    return figure


def embedding(survey: Survey) -> Figure:
    """t-SNE of four recordings' frames: of one label, and so the same movements, where there are labels."""
    labels = survey.fact("label").groupby(survey.segments["track"]).first()
    alike = labels[labels == labels.mode().iloc[0]] if labels.notna().any() else labels
    tracks = alike.index[:EMBEDDED_TRACKS].tolist()
    parts = [opening_features(survey, track, round(LINE_SECONDS * _fps(survey, track))) for track in tracks]
    parts = [part.iloc[:: -(-len(part) // EMBEDDED_POINTS)] for part in parts]
    points = tsne(np.concatenate(parts), 30, 500)
    figure = Figure(figsize=(10, 6.8), layout="constrained")
    figure.suptitle(_title(survey), parse_math=False)
    grid = figure.add_gridspec(2, height_ratios=[3, 1])
    above, below = figure.add_subfigure(grid[0]), figure.add_subfigure(grid[1])
    by_track, by_acton = above.subplots(1, 2)
    for index, own in enumerate(np.split(points, np.cumsum([len(part) for part in parts])[:-1])):
        by_track.scatter(*own.T, s=9, alpha=0.8, linewidths=0, label=str(index + 1))
    by_track.legend(frameon=False, markerscale=2)
    actons = np.concatenate([part.index.get_level_values("acton") for part in parts])
    by_acton.scatter(*points.T, s=9, linewidths=0, c=list(map(colour, actons)))
    by_track.set(title="Frames by recording (t-SNE)", xticks=[], yticks=[])
    by_acton.set(title="Frames by acton", xticks=[], yticks=[])
    _draw_dots(below.subplots(), survey, tracks)
    return figure


def segmentation(survey: Survey) -> Figure:
    """The longest recordings, in the corpus's order."""
    tracks = sorted(survey.segments.groupby("track")["seconds"].sum().nlargest(DOTTED_TRACKS).index)
    figure = Figure(figsize=(12, 1.2 + 0.27 * len(tracks)), layout="constrained")
    figure.suptitle(_title(survey), parse_math=False)
    _draw_dots(figure.subplots(), survey, tracks)
    return figure


def _at_paper_size(survey: Survey) -> Survey:
    tokenizer, corpus = survey.tokenizer, survey.corpus
    if HISTOGRAM_SIZE not in tokenizer.sizes:
        takes = [take for take in corpus if take.split == "train"] or corpus.takes
        try:
            tokenizer = reclustered(tokenizer, [t.recording for t in takes], HISTOGRAM_SIZE, tokenizer.recipe.seed)
        except ActonError:  # the encoder has already run on it, so only the clustering can have failed
            log.warning(
                f"{corpus.name}: too little motion for {HISTOGRAM_SIZE} actons; Figure 4 is at K = {survey.size}."
            )
            return survey
    return Survey.of(tokenizer, corpus, HISTOGRAM_SIZE)


def _draw_body(axes: Axes, pose: np.ndarray, left: str, opacity: float) -> None:
    chains = [pose[chain] for chain in ([*TORSO, TORSO[0]], *LIMBS)]
    axes.add_collection(
        LineCollection(chains, colors=[INK] * 3 + [left] * 2, linewidths=2, alpha=opacity, capstyle="round")
    )
    axes.plot(*pose[HEAD], "o", color=INK, markersize=7, markeredgewidth=0, alpha=opacity)


def _draw_dots(axes: Axes, survey: Survey, tracks: list[int]) -> None:
    """A line for each track, from its first segment on, and a dot for each instance, whose area is its duration."""
    labels = []
    for line, track in enumerate(tracks):
        segments = survey.segments[survey.segments["track"] == track]
        segments = segments[segments["start_seconds"] < segments["start_seconds"].iloc[0] + LINE_SECONDS]
        areas = np.minimum(45 * segments["seconds"] / survey.histograms["durations"].median, 300)
        middles = segments["start_seconds"] + segments["seconds"] / 2
        axes.scatter(
            middles, [line] * len(segments), areas, list(map(colour, segments["acton"])), linewidths=0, zorder=3
        )
        axes.hlines(line, segments["start_seconds"].iloc[0], segments["end_seconds"].iloc[-1], "0.85", linewidth=1)
        name, person, take = segments[["name", "person", "take"]].iloc[0]
        several = survey.corpus.takes[take].recording.people > 1
        labels.append(_printable(name) + f", person {person}" * several + f"  ({line + 1})")
    axes.set_yticks(range(len(tracks)), labels, fontsize=7, parse_math=False)
    axes.set(xlabel="Seconds", ylim=(len(tracks) - 0.4, -0.6))
    axes.tick_params(left=False)
    axes.spines[["top", "right", "left"]].set_visible(False)


def _fps(survey: Survey, track: int) -> float:
    return float(survey.corpus.takes[survey.tracks["take"][track]].recording.fps)


def _title(survey: Survey) -> str:
    name = _printable(survey.corpus.name) + " (generated motion)" * survey.corpus.synthetic
    return f"{name}: {survey.tokenizer.recipe.method}, K = {survey.size}"


def _printable(text: str, most: int = 40) -> str:
    text = for_xml(text)
    return text if len(text) <= most else f"{text[: most - 1]}…"
