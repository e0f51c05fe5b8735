import math
from copy import deepcopy

import pytest
import torch
from torch import nn

from acton.networks import packed_linear
from acton.networks.dropout import dropout
from acton.networks.packing import Packing
from acton.networks.transformer import QUERY_BLOCK, Transformer, TransformerConfig
from support import DEVICES

LENGTHS = [5, 33, 2, 17, 16, 40, 9]


def encoders(device, rate=0.0):
    """Ours, and the stock one with the same weights."""
    torch.manual_seed(0)
    ours = Transformer(6, TransformerConfig(width=32, heads=4, feed_forward=48, dropout=rate)).to(device)
    layers = nn.TransformerEncoder(nn.TransformerEncoderLayer(32, 4, 48, 0.0), 3, enable_nested_tensor=False).to(device)
    layers.layers.load_state_dict(ours.layers.state_dict())

    def stock(frames):
        codes = [
            [(math.cos if i % 2 else math.sin)(t / 1e4 ** (i // 2 * 2 / 32)) for i in range(32)]
            for t in range(len(frames))
        ]
        return layers((ours.embed(frames) * math.sqrt(32) + torch.tensor(codes, device=device))[:, None])[:, 0]

    return ours, stock, layers.layers


def in_bfloat16(encoder, frames):
    with torch.no_grad(), torch.autocast("cpu", torch.bfloat16):
        return encoder(frames[None])[0]


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("rate", [0.0, 1e-12], ids=["fused attention", "attention with dropout"])
@pytest.mark.parametrize(("bfloat16", "tolerance"), [(False, 1e-4), (True, 0.15)])
def test_packed_pass_matches_the_stock_encoder_in_value_and_gradient(device, rate, bfloat16, tolerance):
    ours, stock, stock_layers = encoders(device, rate)
    frames = torch.randn(sum(LENGTHS), 6, device=device) * 0.3
    wanted = torch.randint(len(frames), (50,), device=device)
    with torch.autocast(device, torch.bfloat16, enabled=bfloat16):
        fast = ours.packed(frames, Packing.of(torch.tensor(LENGTHS), torch.device(device)), wanted).float()
    plain = torch.cat([stock(sequence) for sequence in frames.split(LENGTHS)])[wanted]
    assert (fast - plain).norm() < tolerance / 5 * plain.norm()
    direction = torch.randn_like(plain)
    fast_gradients = torch.autograd.grad(fast, [*ours.embed.parameters(), *ours.layers.parameters()], direction)
    plain_gradients = torch.autograd.grad(plain, [*ours.embed.parameters(), *stock_layers.parameters()], direction)
    for got, expected in zip(fast_gradients, plain_gradients, strict=True):
        assert (got - expected).norm() < tolerance * expected.norm()


@pytest.mark.parametrize("device", DEVICES)
def test_encoding_pass_matches_the_stock_encoder(device):
    ours, stock, _ = encoders(device, 0.1)
    frames = torch.randn(3, 70, 6, device=device)
    torch.testing.assert_close(ours.eval()(frames), torch.stack([stock(one) for one in frames]), atol=1e-4, rtol=0)


def test_bfloat16_encoding_of_a_long_sequence_stays_close_to_the_stock_encoder():
    ours, stock, _ = encoders("cpu")
    frames = torch.randn(QUERY_BLOCK + 50, 6) * 0.3
    fast = in_bfloat16(ours.eval(), frames)
    assert (fast - stock(frames)).norm() < 0.03 * fast.norm()


def test_bfloat16_encoding_follows_weights_that_are_trained_or_loaded():
    ours, frames = encoders("cpu")[0], torch.randn(40, 6)
    first, before = deepcopy(ours.state_dict()), in_bfloat16(ours, frames)
    ours(frames[None])[..., 0].sum().backward()
    torch.optim.AdamW(ours.parameters(), 0.1, fused=True).step()
    assert torch.equal(in_bfloat16(ours, frames), in_bfloat16(deepcopy(ours), frames))
    assert not torch.equal(in_bfloat16(ours, frames), before)
    ours.load_state_dict(first)
    assert torch.equal(in_bfloat16(ours, frames), before)


def test_bfloat16_encoding_follows_a_change_to_any_one_weight():
    ours, frames = encoders("cpu")[0].eval(), torch.randn(40, 6)
    for weight in (parameter for parameter in ours.layers.parameters() if parameter.ndim == 2):
        before = in_bfloat16(ours, frames)
        weight.data[-1, 1] += 5  # off the diagonal, and unseen by torch's version counter
        after = in_bfloat16(ours, frames)
        assert torch.equal(after, in_bfloat16(deepcopy(ours), frames)) and not torch.equal(after, before)


def test_the_paper_size_has_the_authors_parameter_count():
    head = 512 * 513 + 2 * 512 + 128 * 513
    assert round((sum(p.numel() for p in Transformer(51, TransformerConfig()).parameters()) + head) / 1e6, 1) == 9.9


def test_dropout_drops_its_share_of_every_unit_and_keeps_the_mean():
    torch.manual_seed(0)
    dropped = dropout(torch.ones(40, 100, 64), 0.1).flatten(0, 1)
    assert ((dropped == 0).float().mean(0) - 0.1).abs().max() < 0.02
    assert dropped.mean() == pytest.approx(1, abs=0.01)
    assert (torch.corrcoef(dropped.T) - torch.eye(64)).abs().max() < 0.08


def test_a_torch_without_the_private_operators_gives_the_same_product(monkeypatch):
    x, weight, bias = torch.randn(5, 16).bfloat16(), torch.randn(8, 16), torch.randn(8)
    with torch.no_grad(), torch.autocast("cpu", torch.bfloat16):
        usual = packed_linear.packed_linear(x, weight, bias, relu=True)
        monkeypatch.setattr(torch.ops, "mkldnn", object())
        monkeypatch.setattr(packed_linear, "can_pack", packed_linear.can_pack.__wrapped__)
        torch.testing.assert_close(packed_linear.packed_linear(x, weight, bias, relu=True), usual, atol=0.1, rtol=0.02)
