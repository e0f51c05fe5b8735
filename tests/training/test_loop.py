import pytest
import torch

from acton import ActonError
from acton.fitting import begin_fit
from acton.recipe import Recipe
from acton.training.checkpoint import load_checkpoint, save_checkpoint
from acton.training.config import TrainConfig
from support import DEVICES


def trainer(corpus, device="cpu", **settings):
    recipe = Recipe.resolve({"method": "tan", "size": "tiny", **settings})
    return begin_fit(recipe, corpus.takes, torch.device(device), {})[1]


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("method", ["tan", "tcn", "tcc"])
def test_the_loss_falls(corpus, method, device):
    settings = {"method": method, "model.crops": 16, "train": {"steps": 80, "learning_rate": 3e-3}}
    losses = list(trainer(corpus, device, **settings).run())
    assert len(losses) == 8 and losses[-1] < 0.9 * losses[0]


def test_resuming_from_a_checkpoint_gives_the_same_weights(corpus, tmp_path):
    whole, first, second = (trainer(corpus, train={"steps": 25}) for _ in range(3))
    list(whole.run())
    list(first.run(13))
    save_checkpoint(first, tmp_path / "checkpoint")
    assert load_checkpoint(second, tmp_path / "checkpoint") and second.step == 13
    list(second.run())
    torch.testing.assert_close(second.method.state_dict(), whole.method.state_dict(), rtol=0, atol=0)


def test_seeds_differ_and_the_callers_random_state_is_left_alone(corpus):
    before = torch.get_rng_state()
    assert list(trainer(corpus, seed=0).run()) != list(trainer(corpus, seed=1).run())
    assert torch.equal(torch.get_rng_state(), before)


def test_a_diverging_loss_stops_training(corpus):
    with pytest.raises(ActonError, match="diverged by step 10"):
        list(trainer(corpus, train={"steps": 1000, "learning_rate": 1e30}).run())


def test_the_rate_warms_up_and_then_follows_a_cosine():
    config = TrainConfig(steps=100, learning_rate=1.0)
    assert [config.rate_at(step) for step in (0, 9, 10, 55, 100)] == pytest.approx([0.1, 1, 1, 0.5, 0])


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
@pytest.mark.parametrize("method", ["tan", "tcn", "tcc"])
def test_a_cuda_step_never_waits_for_the_device(corpus, method):
    on_gpu = trainer(corpus, "cuda", method=method)
    on_gpu.method.train()
    on_gpu.take_step()
    torch.cuda.set_sync_debug_mode("error")
    try:
        loss = on_gpu.take_step()
    finally:
        torch.cuda.set_sync_debug_mode("default")
    assert loss.isfinite()
