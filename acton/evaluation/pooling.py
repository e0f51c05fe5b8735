"""One vector for each of many short recordings: a method's features, averaged over time and people."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

import numpy as np
import torch

from acton.errors import ActonError
from acton.methods.base import Method
from acton.methods.encoding import BATCH_FRAMES, encode_in_pieces
from acton.motion.recording import Recording

GPU_BATCH_FRAMES = 8 * BATCH_FRAMES
Batch = list[tuple[int, np.ndarray]]
"""Stretches of one length, each with the number of its recording."""


def pooled_features(
    method: Method, recordings: Iterable[Recording], device: torch.device
) -> tuple[np.ndarray, np.ndarray]:
    """(recordings, features), and the numbers of those recordings: one that never shows a whole body has no row."""
    totals: dict[int, np.ndarray] = {}
    frames: dict[int, int] = defaultdict(int)
    for batch in _batches(method, recordings, GPU_BATCH_FRAMES if device.type == "cuda" else BATCH_FRAMES):
        for (number, motion), total in zip(batch, _summed(method, batch, device), strict=True):
            totals[number] = totals.get(number, 0) + total
            frames[number] += len(motion)
    numbers = sorted(totals)
    features = np.array([totals.pop(number) / frames[number] for number in numbers], np.float32)
    if not np.isfinite(features).all():
        raise ActonError("the encoder gave features that are not finite numbers.")
    return features, np.array(numbers, int)


def _batches(method: Method, recordings: Iterable[Recording], most_frames: int) -> Iterator[Batch]:
    """Encoders take no mask, so padding would change the features. A large corpus has many clips of each length."""
    waiting: dict[int, Batch] = defaultdict(list)
    for number, recording in enumerate(recordings):
        for stretch in method.body.stretches(recording):
            length = len(stretch.motion)
            waiting[length].append((number, stretch.motion))
            if (len(waiting[length]) + 1) * length > most_frames or length > method.chunk_frames:
                yield waiting.pop(length)
    yield from waiting.values()


@torch.no_grad()
def _summed(method: Method, batch: Batch, device: torch.device) -> np.ndarray:
    """(stretches, features)"""
    motions = [motion for _, motion in batch]
    if len(motions[0]) > method.chunk_frames:
        return np.array([np.sum([p.sum(0) for p in encode_in_pieces(method, motion, device)], 0) for motion in motions])
    return method.encode(torch.from_numpy(np.stack(motions)).to(device)).float().sum(1).cpu().numpy()
