from dataclasses import replace

import pytest
import torch

from acton.errors import ActonError
from acton.evaluation.lifting import LiftingConfig, score_lifting
from acton.fitting import begin_fit
from acton.methods.batches.filming import detected, filmed
from acton.methods.poses.bodies import bones_of
from acton.methods.poses.everyday import lying, sitting, walking
from acton.motion.figure import REST_POSE
from acton.motion.lifting.stored import load_lifter, save_lifter
from acton.motion.skeleton import CORE_JOINTS
from acton.recipe import Recipe
from acton.training.checkpoint import load_checkpoint, save_checkpoint
from support import DEVICES

AT = CORE_JOINTS.index


def begun(takes, device="cpu", steps=20):
    recipe = Recipe.resolve({"method": "lifter", "size": "tiny", "train.steps": steps, "train.learning_rate": 0.02})
    return begin_fit(recipe, takes, torch.device(device), {})


def standing(count):
    torch.manual_seed(0)
    return torch.tensor(REST_POSE, dtype=torch.float32).repeat(count, 32, 1, 1)


@pytest.mark.parametrize("device", DEVICES)
def test_it_learns_depth_and_its_file_keeps_it(corpus, device, tmp_path):
    method, trainer = begun(corpus.training_takes(), device, 60)
    trainer.finish()
    save_lifter(method.network, tmp_path / "lifter.safetensors")
    unseen = [take for take in corpus if take.split == "test"]
    scores = score_lifting(load_lifter(tmp_path / "lifter.safetensors"), unseen, LiftingConfig(most_takes=2))
    assert scores["lift_error"] < 0.75 * scores["flat_error"]
    assert method.encode(trainer.bank.draw_crops(2, 10)).shape == (2, 10, 39)


def test_resuming_is_exact(corpus, tmp_path):
    (straight, trainer), (resumed, other) = begun(corpus.takes[:3], steps=4), begun(corpus.takes[:3], steps=4)
    list(trainer.run(2))
    save_checkpoint(trainer, tmp_path / "checkpoint")
    load_checkpoint(other, tmp_path / "checkpoint")
    trainer.finish()
    other.finish()
    torch.testing.assert_close(resumed.state_dict(), straight.state_dict(), rtol=0, atol=0)


def test_it_does_not_learn_from_poses_that_were_lifted(corpus):
    take = corpus.takes[0]
    with pytest.raises(ActonError, match="use a 3D corpus"):
        begun([replace(take, recording=replace(take.recording, positions=take.recording.positions[..., :2]))])


def test_made_up_people_walk_sit_and_lie_with_their_own_bones():
    clips = standing(16)
    walks, seats, beds = (change(clips, 0.1) for change in (walking, sitting, lying))
    for made in (walks, seats, beds):
        torch.testing.assert_close(bones_of(made)[1], bones_of(clips)[1], atol=0.01, rtol=0)
    apart = (walks[:, :, AT("left_ankle")] - walks[:, :, AT("right_ankle")]).norm(dim=-1)
    assert (apart.amax(1) > apart.amin(1) + 0.1).all() and (walks[:, :, AT("head"), 1] > 0.6).all()
    assert (seats[:, :, AT("left_knee"), 2].amax(1) > 0.25).float().mean() > 0.8
    assert beds[..., 1].abs().max() < 0.45


def test_the_picture_shows_the_poses_from_z_and_some_joints_are_lost():
    points, poses = filmed(standing(400))
    across = [(one[:, 0, AT("left_shoulder"), 0] - one[:, 0, AT("right_shoulder"), 0]) for one in (points, poses)]
    assert torch.corrcoef(torch.stack(across))[0, 1] > 0.95 and 0.1 < (across[1] < 0).float().mean() < 0.4
    assert 0.02 < detected(points).isnan().float().mean() < 0.12
