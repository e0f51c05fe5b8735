"""Test accuracy of several classifiers, on each lexicon's actons or on raw skeletons."""

from collections.abc import Mapping, Sequence

import numpy as np
import torch

from acton.corpora.corpus import Take
from acton.corpora.holdout import drawn_by_group
from acton.evaluation.genre.classifier import Examples, assess, train_classifier
from acton.evaluation.genre.config import GenreConfig
from acton.evaluation.protocols import GENRE_DANCES, Fold
from acton.lexicon.transcript import NO_ACTON
from acton.motion.body import Body
from acton.motion.geometry import hip_centre
from acton.motion.runs import run_bounds
from acton.settings import require
from acton.tokenizer import Tokenizer


def genre_parts(source: str, fold: Fold) -> tuple[Sequence[Take], Sequence[Take], Sequence[Take]]:
    """Train, validation and test, of the takes that have a group. The first two part the fold's training takes 4:1."""
    development, test = ([take for take in takes if take.group] for takes in (fold.train, fold.test))
    require(
        len({take.group for take in development}) > 1 and test,
        f"{source}: genre classification needs a group column in index.csv, with two or more genres among the"
        " training recordings, and filled in for the scored ones.",
    )
    train, validation, _ = GENRE_DANCES
    return *drawn_by_group(development, max(round(len(development) * validation / (train + validation)), 1)), test


def token_accuracies(tokenizer: Tokenizer, fold: Fold, config: GenreConfig, seed: int) -> dict[int, list[float]]:
    """K -> each trial's accuracy. A recording is its first person's actons, one token for each instance."""
    sizes, parts = config.sizes or tokenizer.sizes, genre_parts("the corpus", fold)
    sentences: dict[int, dict[Take, np.ndarray]] = {size: {} for size in sizes}
    for take in (take for part in parts for take in part):
        for size, transcript in tokenizer.transcribe(take.recording, sizes).items():
            words = transcript.actons[0][run_bounds(transcript.actons[0])[0]]
            sentences[size][take] = words[words != NO_ACTON].astype(np.int64)
    return {size: _accuracies(sentences[size], parts, size, config, seed, tokenizer.device) for size in sizes}


def skeleton_accuracies(body: Body, fold: Fold, config: GenreConfig, seed: int, device: torch.device) -> list[float]:
    """On the first person's joints about the hips, standardised as in the training takes."""
    parts, poses = genre_parts("the corpus", fold), {}
    for take in (take for part in parts for take in part):
        motions = [stretch.motion for stretch in body.stretches(take.recording) if stretch.person == 0]
        motion = np.concatenate([np.zeros((0, len(body.skeleton.joints), body.dims), np.float32), *motions])
        poses[take] = (motion - hip_centre(motion, body.skeleton)[:, None]).reshape(-1, body.channels)[:: config.stride]
    seen = np.concatenate([poses[take] for take in parts[0]])
    mean, scale = seen.mean(0), (seen - seen.mean(0)).std()
    standard = {take: (one - mean) / scale for take, one in poses.items()}
    return _accuracies(standard, parts, body.channels, config, seed, device)


def _accuracies(
    sequences: Mapping[Take, np.ndarray],
    parts: Sequence[Sequence[Take]],
    inputs: int,
    config: GenreConfig,
    seed: int,
    device: torch.device,
) -> list[float]:
    for take, sequence in sequences.items():
        require(len(sequence), f"{take.recording.origin}: no frame has a whole body, so it can't be classified.")
    genres = sorted({take.group for take in sequences})
    train, validation, test = (
        Examples(
            [torch.as_tensor(sequences[take], device=device) for take in part],
            torch.tensor([genres.index(take.group) for take in part], device=device),
        )
        for part in parts
    )
    seeds = range(seed * config.trials, (seed + 1) * config.trials)
    models = (train_classifier(train, validation, inputs, len(genres), config, one) for one in seeds)
    return [assess(model, test, config.batch)[0] for model in models]
