import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from acton.methods.base import Method
from acton.methods.encoding import encode_in_pieces
from acton.methods.smoothing import hann_mean
from acton.motion.body import Body
from acton.motion.skeleton import CORE
from acton.recipe import Recipe

CPU = torch.device("cpu")
BODY = Body(CORE, 30, 3, core=True)


class Probe(Method):
    """Gives each frame's number, how far it is from either end of its chunk, and the chunk's length."""

    chunk_frames, context_frames = 20, 4

    def encode(self, motion):
        steps = torch.arange(motion.shape[1]).expand(motion.shape[:2])
        return torch.stack([motion[..., 0, 0], steps, steps.flip(1), steps + steps.flip(1) + 1], -1)


@given(st.integers(1, 6000))
def test_every_frame_is_encoded_once_with_its_context_in_a_bounded_chunk(frames):
    numbers = np.arange(frames, dtype=np.float32)
    pieces = encode_in_pieces(Probe(None, BODY), numbers[:, None, None], CPU)
    number, before, after, length = np.concatenate(list(pieces)).T
    assert np.array_equal(number, numbers)
    assert (before >= np.minimum(numbers, 4)).all() and (after >= np.minimum(numbers[::-1], 4)).all()
    assert length.max() <= 20


@pytest.mark.parametrize(
    ("windows", "frames", "passes"), [(False, 5000, [5000]), (False, 5001, [5000] * 2), (True, 90, [32])]
)
def test_tan_takes_one_pass_up_to_5000_frames(windows, frames, passes):
    method = Recipe.resolve({"method": "tan", "size": "tiny", "model.windows": windows}).new_method(BODY, CPU)
    seen = []
    method.encoder.register_forward_hook(lambda _, inputs, __: seen.append(inputs[0].shape[1]))
    motion = np.random.default_rng(0).normal(size=(frames, 13, 3)).astype(np.float32)
    features = np.concatenate(list(encode_in_pieces(method, motion, CPU)))
    assert seen == passes
    np.testing.assert_allclose(np.linalg.norm(features, axis=1), np.ones(frames), atol=1e-5)


def test_window_statistics_do_not_depend_on_chunking():
    method = Recipe.resolve({"method": "window_statistics"}).new_method(BODY, CPU)
    motion = torch.randn(13, 3) + 0.1 * torch.randn(12_000, 13, 3)
    chunked = np.concatenate(list(encode_in_pieces(method, motion.numpy(), CPU)))
    np.testing.assert_allclose(chunked, method.encode(motion[None])[0], atol=1e-3)


@given(st.integers(1, 150), st.integers(0, 70))
def test_hann_mean_matches_numpy_convolution(frames, radius):
    x = np.random.default_rng(frames).normal(size=frames)
    window, middle = np.hanning(2 * radius + 3)[1:-1], slice(radius, radius + frames)
    expected = np.convolve(x, window)[middle] / np.convolve(np.ones(frames), window)[middle]
    np.testing.assert_allclose(hann_mean(torch.tensor(x).float()[None], radius)[0], expected, atol=1e-4)
