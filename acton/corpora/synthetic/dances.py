"""Performers dancing choreographies, as a sensor would record them."""

import numpy as np

from acton.arguments import checks_arguments
from acton.corpora.corpus import Corpus, Interval, Take
from acton.corpora.synthetic.config import SyntheticConfig
from acton.corpora.synthetic.figure import SKELETON, Angles, posed
from acton.corpora.synthetic.parts import curve_values
from acton.corpora.synthetic.performers import Manner, Performer, draw_performer
from acton.corpora.synthetic.repertoire import Move, draw_choreographies, draw_parts, with_unseen_pairs
from acton.motion.recording import Recording, Source

INCONSISTENCY = 0.18
"""How far one instance of a part strays from the performer's usual one, as a share of a part's own size."""
BEAT_JITTER = 0.04
BLEND_BEATS = 0.4
"""Either side of a join."""
HEADING_RADIANS = np.radians(25)
STAGE_METRES = 1.5
DRIFT_SECONDS = 0.5


@checks_arguments
def generate_corpus(config: SyntheticConfig | None = None) -> Corpus:
    """Generates dances with known moves, for trying things out without data.

    Args:
        config: How many of each thing there are. None gives the 120 takes that are named "synthetic".

    Returns:
        A corpus with subjects, groups, labels, splits and each move's interval. Its joints are in the order "coco17".

    Raises:
        ActonError: `config` is not a `SyntheticConfig`.

    Example:
        >>> len(acton.generate_corpus(acton.SyntheticConfig(genres=1, choreographies=2, performers=3)))
        6
    """
    config = config or SyntheticConfig()
    parts, choreographies = draw_parts(config), draw_choreographies(config)
    for_test = with_unseen_pairs(config, choreographies) if config.unseen_pairs else choreographies
    takes = []
    for person in range(config.performers):
        performer, subject = draw_performer(config.stream("performer", person), *parts), f"p{person:02}"
        split = "train" if person < config.training_performers else "test"
        for index, choreography in enumerate(choreographies if split == "train" else for_test):
            rng = config.stream("take", person, *divmod(index, config.choreographies))
            tempo = config.tempos[(person + index) % len(config.tempos)]
            motion, intervals = _dance(rng, performer, choreography.moves, tempo, config.fps)
            positions = (motion + config.noise * _sensor_error(rng, len(motion), config.fps)).astype(np.float32)
            name = f"{choreography.label}-{subject}"
            recording = Recording(name, positions[None], SKELETON, float(config.fps), Source(format="synthetic"))
            takes.append(Take(recording, subject, choreography.genre, choreography.label, split, intervals))
    return Corpus("synthetic", tuple(takes), synthetic=True)


def _dance(
    rng: np.random.Generator, performer: Performer, moves: tuple[Move, ...], tempo: float, fps: float
) -> tuple[np.ndarray, tuple[Interval, ...]]:
    joins = np.r_[0, np.cumsum([move.beats for move in moves])]
    frame_of_beat = np.r_[0, np.cumsum(rng.lognormal(0, BEAT_JITTER, joins[-1]))] * 60 / tempo * fps
    bounds = np.ceil(frame_of_beat[joins]).astype(int).tolist()
    beat = np.interp(np.arange(bounds[-1]), frame_of_beat, np.arange(len(frame_of_beat)))
    beat += performer.swing * np.sin(2 * np.pi * beat)

    angles = _blended_angles(rng, performer.arms, [move.arms for move in moves], joins, beat)
    angles |= _blended_angles(rng, performer.legs, [move.legs for move in moves], joins, beat)
    heading = rng.normal(0, HEADING_RADIANS) + _turned(moves, joins, beat)
    place = rng.uniform(-STAGE_METRES, STAGE_METRES, 3) * [1, 0, 1]
    intervals = tuple(Interval(bounds[i], bounds[i + 1], move.label) for i, move in enumerate(moves))
    return posed(performer.build, angles, heading) + place, intervals


def _blended_angles(
    rng: np.random.Generator, manner: Manner, parts: list[int], joins: np.ndarray, beat: np.ndarray
) -> Angles:
    curves = manner.parts[parts] + INCONSISTENCY * manner.region.random_curves(rng, len(parts))
    beat = beat - manner.lag
    # Away from a join these are the same move; near one, both cycles run on and are cross-faded.
    leaving, coming = (np.searchsorted(joins[1:-1], beat + reach) for reach in (-BLEND_BEATS, BLEND_BEATS))
    old, new = (curve_values(curves[i], (beat - joins[i]) / np.diff(joins)[i]) for i in (leaving, coming))
    progress = _eased((beat - joins[coming] + BLEND_BEATS) / (2 * BLEND_BEATS))[:, None]
    return manner.region.angles(old + progress * (new - old))


def _turned(moves: tuple[Move, ...], joins: np.ndarray, beat: np.ndarray) -> np.ndarray:
    turns, current = np.array([move.turn for move in moves]), np.searchsorted(joins[1:-1], beat)
    progress = _eased((beat - joins[current]) / np.diff(joins)[current])
    return np.cumsum(turns)[current] - (1 - progress) * turns[current]


def _eased(progress: np.ndarray) -> np.ndarray:
    progress = progress.clip(0, 1)
    return progress**2 * (3 - 2 * progress)


def _sensor_error(rng: np.random.Generator, frames: int, fps: float) -> np.ndarray:
    """Jitter, and a slow drift of each joint that smoothing cannot remove."""
    before, fraction = np.divmod(np.arange(frames) / (DRIFT_SECONDS * fps), 1)
    knot, weight = before.astype(int), _eased(fraction)[:, None, None]
    knots = rng.standard_normal((knot[-1] + 2, len(SKELETON.joints), 3))
    drift = knots[knot] * (1 - weight) + knots[knot + 1] * weight
    return drift + rng.standard_normal(drift.shape)
