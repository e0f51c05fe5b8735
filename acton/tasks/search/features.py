"""What search and alignment compare: each frame's model features, pose, velocity and acceleration, a byte a number."""

import hashlib

import numpy as np
import torch
from safetensors.torch import save
from torch import Tensor
from torch.nn.functional import normalize

from acton.methods.encoding import encode_in_pieces
from acton.methods.smoothing import body_relative, hann_mean, velocity
from acton.methods.statistics import speeds_of, window_statistics
from acton.migration import earlier_body, earlier_model, without_earlier_defaults
from acton.motion.body import Body
from acton.motion.geometry import TORSO_METRES, body_size, core_joints, facing_forward, leftward
from acton.motion.skeleton import CORE
from acton.settings import require
from acton.tokenizer import Tokenizer
from acton.training.checkpoint import plain_state

MODEL_WEIGHT, POSE_WEIGHT, VELOCITY_WEIGHT, ACCELERATION_WEIGHT = 0.5, 0.5, 0.3, 0.7
"""Of squared distances. Saved indexes depend on every number here."""
HEADING_SECONDS = EFFORT_SECONDS = 0.5
SMOOTHING_SECONDS = 0.07
STILLNESS = 0.3
"""Keeps a body at rest from getting a direction of full length."""
UNIT = 127
"""The byte that stands for 1."""


def frame_codes(tokenizer: Tokenizer, motion: np.ndarray, stride: int = 1) -> np.ndarray:
    """(frames, joints, dims) of the model's body -> (every `stride`-th frame, numbers) in int8."""
    body = tokenizer.encoder.body
    changes = _standard_core(body, motion)
    left = hann_mean(leftward(changes, CORE), round(HEADING_SECONDS * body.rate))
    own = [_bytes(POSE_WEIGHT**0.5 * core_poses(body, motion)[::stride].flatten(1))]
    for weight in (VELOCITY_WEIGHT, ACCELERATION_WEIGHT):
        changes = velocity(hann_mean(changes, round(SMOOTHING_SECONDS * body.rate)), body.rate)
        own.append(_bytes(weight**0.5 * _direction(facing_forward(changes, left)[0, ::stride].flatten(1))))
    encoded, done = [], 0
    for piece in encode_in_pieces(tokenizer.encoder, motion, tokenizer.place):
        require(np.isfinite(piece).all(), "the encoder gave features that are not finite numbers.")
        encoded.append(_bytes(MODEL_WEIGHT**0.5 * normalize(torch.from_numpy(piece[-done % stride :: stride]))))
        done += len(piece)
    return torch.cat([torch.cat(encoded), *own], 1).numpy()


def effort_codes(body: Body, motion: np.ndarray, stride: int) -> np.ndarray:
    """Which coordinates move more than the others, in the fine detail that a steady model's features leave out."""
    poses = (core_poses(body, motion).flatten(1) / TORSO_METRES).contiguous().numpy()
    [statistics] = window_statistics(poses, speeds_of(poses, body.rate), [round(EFFORT_SECONDS * body.rate)], 0)
    efforts = torch.from_numpy(statistics[::stride]).unflatten(1, (3, -1))[:, 1:]
    return _bytes(normalize((efforts - efforts.mean(2, keepdim=True)).flatten(1), eps=0.1)).numpy()


def core_poses(body: Body, motion: np.ndarray) -> Tensor:
    """(frames, core joints, dims) at the standard size, without place or heading."""
    return body_relative(_standard_core(body, motion), CORE, round(HEADING_SECONDS * body.rate))[0]


def model_fingerprint(tokenizer: Tokenizer) -> str:
    """Of all that decides its features. Lexicons do not."""
    name, method = tokenizer.recipe.method, tokenizer.method
    model = without_earlier_defaults(tokenizer.recipe.model, earlier_model(name))
    said = without_earlier_defaults(vars(method.body), earlier_body(method.body.dims))
    body = ", ".join(f"{key}={value!r}" for key, value in said.items())
    described = f"({name!r}, {sorted(model.items())}, Body({body}))"
    return hashlib.sha256(described.encode() + save(plain_state(method))).hexdigest()[:32]


def _standard_core(body: Body, motion: np.ndarray) -> Tensor:
    """As a batch of one."""
    core = core_joints(torch.from_numpy(motion), body.skeleton)[None]
    return core if body.core else core / body_size(core, CORE).median()


def _direction(changes: Tensor) -> Tensor:
    """Unit length discounts tempo, and the root keeps the wrists from drowning the other joints."""
    roots = changes / (changes.abs() + 1e-3).sqrt()
    return roots / (roots.norm(dim=1, keepdim=True) + STILLNESS)


def _bytes(numbers: Tensor) -> Tensor:
    return (numbers.clamp(-1, 1) * UNIT).round().to(torch.int8)
