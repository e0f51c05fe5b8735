"""Figure 4 of LAC's appendix: t-SNE of the motion parts and of the static parts."""

from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.figure import Figure
from sklearn.manifold import TSNE

from acton.arguments import checks_arguments
from acton.corpora.loading import load_corpus
from acton.corpora.resolver import Motion
from acton.errors import error_context
from acton.files import atomic_write, check_suffix
from acton.tasks.retargeting.latents import Latents, as_generator, grid_latents, scoring_bank
from acton.tokenizer import Tokenizer

DRAWN_MOTIONS, DRAWN_BODIES = 10, 4
"""As many motions as there are colours that can be told apart."""
SUFFIXES = (".png", ".svg", ".pdf")


@checks_arguments
def plot_latents(
    model: Tokenizer,
    corpus: Motion,
    path: str | PathLike[str],
    *,
    fps: float | None = None,
    layout: str | None = None,
    **hints: Any,
) -> None:
    """Draws a t-SNE of the generator's motion parts and static parts, to show how well it keeps them apart.

    Args:
        model: A tokenizer that was fitted with method="lac_generator".
        corpus: 3D motion in any form. Its test split is used, or all of it where it has none.
        path: A .png, .svg or .pdf.
        fps: Frames per second, for arrays and for files that state none.
        layout: The order of their joints, such as "coco17".
        **hints: The other hints of `acton.load`.

    Raises:
        ActonError: The model is no generator, the motion is 2D, or the file can't be written.

    Example:
        >>> acton.plot_latents(generator, corpus, "latents.png")
    """
    check_figure(Path(path))
    corpus = load_corpus(corpus, fps=fps, layout=layout, **hints)
    generator, takes = as_generator(model.method), [take for take in corpus if take.split == "test"]
    with scoring_bank(generator, takes or corpus.takes) as bank:
        write_latents(grid_latents(generator, bank, DRAWN_MOTIONS, DRAWN_BODIES), Path(path))


def check_figure(path: Path) -> None:
    check_suffix(path, SUFFIXES)


def write_latents(latents: Latents, path: Path) -> None:
    check_figure(path)
    figure = latents_figure(latents)
    with atomic_write(path) as draft, error_context(path):
        figure.savefig(draft, format=path.suffix[1:].lower(), dpi=110)


def latents_figure(latents: Latents) -> Figure:
    """Each part is coloured both ways, so that what it should not hold can be seen too."""
    drawn = (latents.identity < DRAWN_MOTIONS) & (latents.body < DRAWN_BODIES)
    figure = Figure(figsize=(9, 8))
    grid = figure.subplots(2, 2, gridspec_kw={"left": 0.02, "right": 0.86, "bottom": 0.02, "top": 0.95, "wspace": 0.05})
    colourings = [("motion", latents.identity + 1, "tab10", "{x:g}"), ("view", latents.view, "viridis", "{x:g}°")]
    for column, (part, features) in enumerate({"Motion": latents.motion, "Static": latents.static}.items()):
        x, y = _embedded(features[drawn].reshape(drawn.sum(), -1)).T
        for axes, (name, labels, colours, style) in zip(grid[:, column], colourings, strict=True):
            dots = axes.scatter(x, y, 14, labels[drawn], cmap=colormaps[colours], linewidths=0)
            axes.set(title=f"{part} part, by {name}", xticks=[], yticks=[])
            if column:
                entries = dots.legend_elements(num=None, fmt=style)
                axes.legend(*entries, title=name.title(), loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    return figure


def _embedded(features: np.ndarray) -> np.ndarray:
    # Its usual start is by principal components, which divides by zero where all the points are one.
    tsne = TSNE(perplexity=min(30, (len(features) - 1) / 3), max_iter=500, init="random", random_state=0)
    return tsne.fit_transform(features)
