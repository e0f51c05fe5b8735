"""Running a method over motion of any length, a bounded piece at a time."""

from collections.abc import Iterator

import numpy as np

from acton.methods.encoder import Device, Encoder

BATCH_FRAMES = 4096


def encode_in_pieces(method: Encoder, motion: np.ndarray, device: Device) -> Iterator[np.ndarray]:
    """(frames, joints, dims) -> consecutive pieces of (frames, features). Long motion goes in overlapping chunks."""
    frames, context, stride = len(motion), method.context_frames, method.stride_frames
    length = min(method.chunk_frames, frames)
    hop, last = (method.chunk_frames - 2 * context) // stride * stride, -((length - frames) // stride) * stride
    starts = [*range(0, last, hop), last]
    chunks_per_batch, done = max(BATCH_FRAMES // length, 1) if stride == 1 else 1, 0
    for first in range(0, len(starts), chunks_per_batch):
        batch = starts[first : first + chunks_per_batch]
        features = method.encode_arrays(np.stack([motion[start : start + length] for start in batch]), device)
        kept = []
        for start, chunk in zip(batch, features, strict=True):
            end = frames if start == starts[-1] else start + length - context
            kept.append(chunk[done - start : end - start])
            done = end
        yield kept[0] if len(kept) == 1 else np.concatenate(kept)
