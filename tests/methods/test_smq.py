from itertools import combinations

import numpy as np
import pytest
import torch

import acton
from acton.fitting import begin_fit
from acton.methods.encoding import encode_in_pieces
from acton.motion.geometry import turned
from acton.networks.codebook import DEAD_SHARE, Codebook
from acton.recipe import Recipe
from acton.training.checkpoint import load_checkpoint, save_checkpoint
from support import DEVICES, assert_same_value_and_gradient


def trainer(corpus, device="cpu", **settings):
    recipe = Recipe.resolve({"method": "smq", "size": "tiny", **settings})
    return begin_fit(recipe, corpus.takes[:4], torch.device(device), {})[1]


def first_motion(method, corpus):
    return torch.from_numpy(method.body.stretches(corpus.takes[0].recording)[0].motion)[None]


@pytest.mark.parametrize("dims", [2, 3])
def test_the_loss_matches_a_naive_one(corpus, dims):
    fit = trainer(corpus, dims=dims, model={"crops": 2, "patch_seconds": 0.2})
    method, frames = fit.method, 6

    def naive(poses):
        errors, commitments = [], []
        for clip in poses:
            latents = torch.cat([method.encoder(clip[None, :, [joint]])[0] for joint in range(13)], 1)
            quantised = []
            for patch in latents.split(frames):
                code = min(method.codebook.codes, key=lambda code: (code - patch.flatten()).norm()).view_as(patch)
                commitments.append((patch - code) ** 2)
                quantised.append(patch + (code - patch).detach())
            rebuilt = method.decoder(torch.cat(quantised)[None])[0]
            for a, b in combinations(range(13), 2):
                errors.append((rebuilt[:, a] - rebuilt[:, b]).norm(dim=-1) - (clip[:, a] - clip[:, b]).norm(dim=-1))
        return torch.cat(errors).square().mean() + 0.25 * torch.cat(commitments).mean()

    torch.manual_seed(0)
    assert_same_value_and_gradient(method.loss, naive, method.draw(fit.bank))


@pytest.mark.parametrize(("size", "count"), [(4, 20), (8, 3)])
def test_the_codebook_matches_naive_moving_averages_and_restarts_dead_codes(size, count):
    torch.manual_seed(0)
    book, restarts = Codebook(size, 5, decay=0.7), 0
    book.codes.normal_()[0] += 100
    counts, sums = book.shares * count, book.codes * book.shares[:, None] * count
    for _ in range(30):
        vectors = torch.randn(count, 5)
        chosen = book.nearest(vectors)
        assert torch.equal(chosen, torch.cdist(vectors, book.codes).argmin(1))
        book.update(vectors, chosen)
        for code in range(size):
            counts[code] = 0.7 * counts[code] + 0.3 * (chosen == code).sum()
            sums[code] = 0.7 * sums[code] + 0.3 * vectors[chosen == code].sum(0)
            if counts[code] < DEAD_SHARE * count / size:
                assert (book.codes[code] == vectors).all(1).any()
                counts[code], sums[code], restarts = count / size, book.codes[code] * count / size, restarts + 1
        torch.testing.assert_close(book.codes, sums / counts[:, None], rtol=1e-4, atol=1e-4)
    assert restarts and book.codes.abs().max() < 10


def test_features_keep_the_differences_between_a_patchs_distances_to_the_codes(corpus):
    fit = trainer(corpus)
    list(fit.run())
    method, motion = fit.method.requires_grad_(False), first_motion(fit.method, corpus)
    latents, codes = method.encoder(method.poses(motion))[0], method.codebook.codes
    patches = torch.stack([latents[frame - 15 : frame + 15].flatten() for frame in range(15, 100)])
    whole = torch.cdist(patches.double(), codes.double()) ** 2
    reduced = torch.cdist(method.encode(motion)[0, 15:100].double(), (codes @ method.codebook.span().T).double()) ** 2
    torch.testing.assert_close(reduced - reduced[:, :1], whole - whole[:, :1], rtol=0, atol=0.01 * float(whole.std()))


def test_features_ignore_heading_position_and_chunking(corpus):
    method = trainer(corpus).method.requires_grad_(False)
    motion = first_motion(method, corpus)
    moved = turned(motion, torch.tensor(2.0)) + torch.tensor([3.0, 1, -2])
    torch.testing.assert_close(method.encode(moved), method.encode(motion), rtol=0, atol=1e-3)
    long = motion.repeat(1, 5400 // motion.shape[1] + 1, 1, 1)
    chunked = np.concatenate(list(encode_in_pieces(method, long[0].numpy(), torch.device("cpu"))))
    np.testing.assert_allclose(chunked, method.encode(long)[0], atol=1e-3)
    assert method.encode(motion[:, :1]).shape == (1, 1, 16)


@pytest.mark.parametrize("device", DEVICES)
def test_the_loss_falls(corpus, device):
    losses = list(trainer(corpus, device, train={"steps": 80, "learning_rate": 1e-2}).run())
    assert losses[-1] < 0.5 * losses[0]


def test_resuming_gives_the_same_weights_and_codes(corpus, tmp_path):
    whole, first, second = (trainer(corpus, train={"steps": 40}) for _ in range(3))
    list(whole.run())
    list(first.run(13))
    save_checkpoint(first, tmp_path / "checkpoint")
    assert load_checkpoint(second, tmp_path / "checkpoint")
    list(second.run())
    torch.testing.assert_close(second.method.state_dict(), whole.method.state_dict(), rtol=0, atol=0)


def test_a_saved_2d_tokenizer_gives_the_same_tokens(corpus, tmp_path):
    fitted = acton.Tokenizer.fit(corpus, method="smq", size="tiny", dims=2, device="cpu", lexicon={"sizes": [10]})
    fitted.save(tmp_path / "model")
    tokens = fitted.tokenize(corpus.takes[0].recording)
    assert tokens["acton"].nunique() > 1
    assert tokens.equals(acton.Tokenizer.load(tmp_path / "model", "cpu").tokenize(corpus.takes[0].recording))
