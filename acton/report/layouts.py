"""Places in the plane, for features and for the transition graph."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist

from acton.report.playback import fair_share
from acton.report.survey import Survey

MAP_FRAMES = 40_000
MAP_TRACKS = 100
MAP_POINTS = 5000
NEIGHBOURS = 8
SPRING_STEPS = 200


def tsne(features: np.ndarray, perplexity: float, steps: int = 1000) -> np.ndarray:
    from sklearn.manifold import TSNE

    if len(features) < 4 or features.shape[1] < 2 or not np.ptp(features, axis=0).any():
        return _circle(len(features))
    return np.asarray(
        TSNE(perplexity=min(perplexity, (len(features) - 1) / 3), max_iter=steps, random_state=0).fit_transform(
            features
        )
    )


def opening_features(survey: Survey, track: int, frames: int) -> pd.DataFrame:
    """A track's first `frames` from where it is first seen, less those not tracked; indexed by frame and acton."""
    take, body = survey.tracks.loc[track]
    segments = survey.segments.iloc[slice(*survey.segments["track"].searchsorted([track, track + 1]))]
    recording, start = survey.corpus.takes[take].recording, segments["start"].iloc[0]
    opening = replace(recording, positions=recording.positions[body : body + 1, start : start + frames])
    features = survey.tokenizer.features(opening)[0]
    tracked = np.flatnonzero(np.isfinite(features[:, 0]))
    actons = segments["acton"].to_numpy()[np.searchsorted(segments["start"], start + tracked, "right") - 1]
    index = pd.MultiIndex.from_arrays([start + tracked, actons], names=["frame", "acton"])
    return pd.DataFrame(features[tracked], index)


def feature_map(survey: Survey) -> tuple[np.ndarray, pd.DataFrame]:
    """The centroids' places, and a sample of frames as track, frame, acton, x and y; all from 0 to 1.

    t-SNE on thousands of frames would take longer than the rest of the report. So it places the centroids alone,
    and each frame goes among its nearest centroids, weighted by how near they are.
    """
    centroids = survey.tokenizer.lexicons[survey.size].centroids
    places = _in_unit_square(tsne(centroids, 20, 350))
    frames = _sampled_features(survey)
    distances = cdist(frames.to_numpy(), centroids, "sqeuclidean") + 1e-12
    nearest = np.argsort(distances, axis=1)[:, :NEIGHBOURS]
    near = np.take_along_axis(distances, nearest, 1)
    # A neighbour that t-SNE put far away would drag the frame into empty space between the two.
    apart = np.square(places[nearest] - places[nearest[:, :1]]).sum(-1) * len(centroids)
    weights = (near[:, :1] / near) ** 2 / (1 + apart)
    x, y = ((places[nearest] * weights[..., None]).sum(1) / weights.sum(1, keepdims=True)).T
    return places, frames.index.to_frame(index=False).assign(x=x, y=y)


def _sampled_features(survey: Survey) -> pd.DataFrame:
    """Pieces begin where tracks do: one cut from the middle would lack the context that gave it its actons."""
    lengths = (survey.segments["end"] - survey.segments["start"]).groupby(survey.segments["track"]).sum()
    # At random, since a stride can fall in step with the corpus's order and miss whole choreographies.
    lengths = lengths.sample(min(len(lengths), MAP_TRACKS), random_state=0).sort_index()
    most = fair_share(lengths.to_numpy(), MAP_FRAMES)
    stride = -(-int(lengths.clip(upper=most).sum()) // MAP_POINTS)
    pieces = {track: opening_features(survey, track, most).iloc[::stride].copy() for track in lengths.index}
    return pd.concat(pieces, names=["track"])


def spring_layout(weights: np.ndarray) -> np.ndarray:
    """(nodes, nodes) -> (nodes, 2) from 0 to 1. Edges pull, all nodes repel, and gravity holds loose parts in."""
    count = len(weights)
    pull = np.sqrt((weights + weights.T) / max(weights.max(), 1))
    points = np.random.default_rng(0).normal(size=(count, 2)) @ [1, 1j] * count**0.5
    for heat in np.linspace(0.3, 0.002, SPRING_STEPS) * count**0.5:
        apart = points[:, None] - points
        distance = np.abs(apart) + 1e-3
        force = (apart * (1 / distance**2 + 1 / distance**3 - 0.6 * pull)).sum(1) - 0.5 * points
        points += force * np.minimum(heat / (np.abs(force) + 1e-9), 0.3)
    return _in_unit_square(np.stack([points.real, points.imag], 1))


def _circle(count: int) -> np.ndarray:
    angles = np.linspace(0, 2 * np.pi, count, endpoint=False)
    return np.stack([np.cos(angles), np.sin(angles)], 1)


def _in_unit_square(points: np.ndarray) -> np.ndarray:
    return 0.5 + (points - (points.max(0) + points.min(0)) / 2) / np.maximum(np.ptp(points, axis=0), 1e-6)
