"""From the training motion's features to lexicons of several sizes."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from acton.errors import ActonError
from acton.lexicon.config import LexiconConfig
from acton.lexicon.distances import nearest_column, squared_distances
from acton.lexicon.duration import penalty_for
from acton.lexicon.kmeans import cluster, member_means
from acton.lexicon.lexicon import Lexicon, decode
from acton.lexicon.phrases import learn_phrases
from acton.methods.encoder import Device
from acton.motion.geometry import unit
from acton.motion.runs import run_bounds
from acton.parallel import in_threads

SPREAD_FRAMES = 8192
LEAST_SPREAD = 1e-10
"""Of the features' variance to their mean square. Below it, K-means would sort rounding errors."""
CALIBRATION_FRAMES, CALIBRATION_DISTANCES = 20_000, 30_000_000
RUN_FRAMES = 4096
REFINEMENTS = 2


def build_lexicons(
    features: np.ndarray,
    config: LexiconConfig,
    rate: float,
    seed: int,
    device: Device,
    breaks: Sequence[int] = (),
    with_phrases: bool = False,
    natural_seconds: float = 0.0,
) -> dict[int, Lexicon]:
    """`features` are (frames, width), at `rate` frames per second. A new run of frames starts at each of `breaks`."""
    ends = np.array(breaks, int)
    sizes, sample = config.sizes_for(len(features), rate), features[:: len(features) // SPREAD_FRAMES + 1]
    if sample.var(0, dtype=np.float64).sum() <= LEAST_SPREAD * np.square(sample).sum(1).mean():
        raise ActonError("the lexicon collapsed: every frame has the same features.")
    seconds = natural_seconds if config.seconds == "auto" else config.seconds or 0.0
    lag = config.lag_frames(rate, seconds)

    def finished(rung: tuple[int, Callable[[], np.ndarray]]) -> Lexicon | ActonError:
        size, lexicon = rung[0], Lexicon(rung[1](), 0.0, lag)
        actons = nearest_column(features, lexicon.centroids)
        if (used := np.count_nonzero(np.bincount(actons))) < max(size / 2, 2):
            return ActonError(f"the lexicon collapsed: the training frames use only {used} of its {size} actons.")
        if seconds:
            lexicon = _with_duration(lexicon, features, ends, seconds * rate, seed)
            actons = decoded_runs(features, ends, lexicon)
        order = np.argsort(-np.bincount(actons, minlength=size), kind="stable")
        starts = np.union1d(run_bounds(actons)[0], [*ends, len(actons)])
        return replace(
            lexicon,
            centroids=lexicon.centroids[order],
            phrases=learn_phrases(np.split(order.argsort()[actons], ends), size, rate) if with_phrases else None,
            seconds=float(np.median(np.diff(starts)) / rate),
        )

    lexicons: dict[int, Lexicon] = {}
    for lexicon in in_threads(finished, cluster(features, sizes, seed, device)):
        if isinstance(lexicon, ActonError):
            if lexicons and not config.sizes:
                break
            raise lexicon
        lexicons[len(lexicon.centroids)] = lexicon
    return lexicons


def _with_duration(lexicon: Lexicon, features: np.ndarray, ends: np.ndarray, frames: float, seed: int) -> Lexicon:
    """With the penalty for actons of `frames`, and with each centroid moved to the middle of its whole actons."""
    pieces = np.split(features, ends)
    runs = [run for piece in pieces for run in np.array_split(piece, len(piece) // RUN_FRAMES + 1)]
    runs = [runs[index] for index in np.random.default_rng(seed).permutation(len(runs))]
    wanted = min(CALIBRATION_FRAMES, CALIBRATION_DISTANCES // len(lexicon.centroids))
    runs = runs[: np.searchsorted(np.cumsum([len(run) for run in runs]), wanted) + 1]

    def calibrated(centroids: np.ndarray) -> Lexicon:
        distances = [squared_distances(run, centroids) for run in runs]
        return replace(lexicon, centroids=centroids, penalty=penalty_for(distances, frames))

    lexicon = calibrated(lexicon.centroids)
    for _ in range(REFINEMENTS):
        means, counts = member_means(features, decoded_runs(features, ends, lexicon), len(lexicon.centroids))
        lexicon = replace(lexicon, centroids=np.where(counts[:, None] > 0, means, lexicon.centroids))
    centroids, lengths = lexicon.centroids, np.linalg.norm(runs[0], axis=1)
    if np.allclose(lengths, 1, atol=1e-3):  # else a broad acton, whose mean is short, would draw frames from the others
        centroids = unit(centroids)
    return calibrated(centroids)


def decoded_runs(features: np.ndarray, ends: Sequence[int] | np.ndarray, lexicon: Lexicon) -> np.ndarray:
    """Each frame's acton, where a new run starts at each of `ends`."""
    return np.concatenate([decode([piece], [lexicon])[0][0] for piece in np.split(features, ends)])
