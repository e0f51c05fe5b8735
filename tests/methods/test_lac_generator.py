from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch import nn

import acton
from acton import ActonError
from acton.corpora.corpus import Take
from acton.fitting import begin_fit, motion_bank
from acton.methods.batches.cross_pairs import PairSource, partners
from acton.methods.encoding import encode_in_pieces
from acton.methods.lac_generator import invariance_loss, triplet_loss, velocity_loss
from acton.methods.poses.bodies import VIEW_DEGREES, bones_of, on_bodies, seen_from, varied
from acton.motion.body import Body
from acton.motion.figure import BONES, MIDPOINTS
from acton.motion.geometry import body_size, hip_centre, leftward, turned
from acton.motion.rigs.derived import animate, derive_rig, joints_for
from acton.motion.skeleton import CORE, CORE_JOINTS
from acton.networks.autoencoder import Autoencoder
from acton.recipe import Recipe
from acton.writers.formats import write_motion
from support import DEVICES, assert_same_value_and_gradient

CPU, BODY = torch.device("cpu"), Body(CORE, 30.0, 3, True)


def begun(takes, device=CPU, **settings):
    return begin_fit(Recipe.resolve({"method": "lac_generator", "size": "tiny"} | settings), takes, device, {})


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


@pytest.fixture(scope="module")
def bank(corpus):
    return motion_bank(BODY, corpus.takes, CPU)


def naive_triplet(anchors, positives, negatives, margin):
    terms = [(a - p).norm() - (a - n).norm() + margin for a, p, n in zip(anchors, positives, negatives, strict=True)]
    return sum(term.clamp(min=0) for term in terms) / len(terms)


def naive_velocity(guess, truth):
    terms = [
        sum((g[t + 1, j] - g[t, j] - (x[t + 1, j] - x[t, j])).norm() ** 2 for j in range(g.shape[1]))
        for g, x in zip(guess, truth, strict=True)
        for t in range(len(g) - 1)
    ]
    return sum(terms) / len(terms)


def naive_invariance(first, second):
    rows = list(zip(first.flatten(0, 1), second.flatten(0, 1), strict=True))
    centre = sum(a + b for a, b in rows) / (2 * len(rows))
    within = sum((x - (a + b) / 2).square().sum() for a, b in rows for x in (a, b))
    return within / sum((x - centre).square().sum() for pair in rows for x in pair)


@pytest.mark.parametrize("shape", [(4, 3, 5, 2), (6, 2, 1, 3)])
def test_each_loss_equals_its_naive_form(shape):
    x, y, z = torch.randn(3, *shape)
    for fast, naive in [
        (lambda x: triplet_loss(x, y, z, 0.5), lambda x: naive_triplet(x, y, z, 0.5)),
        (lambda x: velocity_loss(x - y), lambda x: naive_velocity(x, y)),
        (lambda x: invariance_loss(x.flatten(2), y.flatten(2)), lambda x: naive_invariance(x.flatten(2), y.flatten(2))),
    ]:
        assert_same_value_and_gradient(fast, naive, x.clone())


@pytest.mark.parametrize(
    "model", [{"triplet": 0.7, "invariance": 0.3}, {"triplet": 0, "velocity": 0}, {"plain": True, "invariance": 1}]
)
def test_the_whole_loss_equals_one_taken_clip_by_clip(corpus, model):
    generator, trainer = begun(corpus.takes[:4], dims=2, model=model | {"pairs": 2, "frames": 8})
    config, network, batch = generator.config, generator.network, generator.draw(trainer.bank)

    def naive(own):
        terms, motions, again = [], [], []
        for i, partner in enumerate([2, 3, 0, 1]):
            (m, c), (other_m, other_c) = generator.split(own[[i]]), generator.split(own[[partner]])
            crossed_m, crossed_c = generator.split(batch.crossed[[i]])
            for static, clip in [(c, own[[i]]), (other_c, batch.crossed[[i]])][: 1 if config.plain else 2]:
                guess, truth = network.decode(m, static, network.directions()), generator._channels(clip)
                terms.append((guess - truth).square().mean())
                if not config.plain:
                    joints = (x.view(1, 8, 14, 2)[:, :, :13] for x in (guess, truth))
                    triplets = naive_triplet(crossed_m, m, other_m, 1) + naive_triplet(crossed_c, other_c, c, 1)
                    terms[-1] = terms[-1] + config.velocity * naive_velocity(*joints) + config.triplet * triplets
            motions, again = [*motions, m], [*again, crossed_m]
        extra = 0 if config.plain else config.invariance * naive_invariance(torch.cat(motions), torch.cat(again))
        return sum(terms) / len(terms) + extra

    assert_same_value_and_gradient(lambda own: generator.loss(batch._replace(own=own)), naive, batch.own.clone())


def test_the_network_equals_one_of_ordinary_layers():
    network, x = Autoencoder(6, [8, 12, 10], [8, 4], 3, 0.2).eval(), torch.randn(2, 64, 6)
    directions, latent = network.directions(), x.mT
    torch.testing.assert_close(directions.T @ directions, torch.eye(10))
    for layer in network.encoder:
        latent = nn.functional.conv1d(nn.ReflectionPad1d(3)(latent), layer.weight, layer.bias, stride=2)
        latent = nn.functional.leaky_relu(latent, 0.2)
    motion, static = network.magnitudes(x, directions)
    torch.testing.assert_close(motion @ directions[:, :7].T + static @ directions[:, 7:].T, latent.mT)
    for layer in network.decoder:
        decoded = layer(nn.ReflectionPad1d(3)(nn.Upsample(scale_factor=2)(latent)))
        latent = nn.functional.leaky_relu(decoded, 0.2)
    torch.testing.assert_close(network.decode(motion, static, directions), decoded.mT)
    torch.testing.assert_close(network.motion_at_every_frame(x, directions)[:, 3::8][:, 3:-3], motion[:, 3:-3])


@given(st.integers(0, 1000))
def test_another_body_has_its_lengths_and_the_same_directions(bank, seed):
    torch.manual_seed(seed)
    clips = bank.draw_crops(2, 3)
    lengths = varied(partners(bones_of(clips)[1]), 0.5)

    def bones(clips):
        points = dict(zip(CORE_JOINTS, clips.unbind(2), strict=True))
        points |= {name: (points[a] + points[b]) / 2 for name, (a, b) in MIDPOINTS.items()}
        return torch.stack([points[end] - points[start] for end, start in BONES.items()], 2)

    expected = nn.functional.normalize(bones(clips), dim=-1) * lengths[:, None, :, None]
    torch.testing.assert_close(bones(on_bodies(clips, lengths)), expected)
    torch.testing.assert_close(on_bodies(clips, 2 * bones_of(clips)[1]), 2 * on_bodies(clips, bones_of(clips)[1]))


def test_a_view_is_measured_from_the_way_that_the_body_faces(bank):
    clips, views = turned(bank.draw_crops(7, 16), 6 * torch.rand(7, 1)), torch.arange(7)
    left = leftward(seen_from(clips, views, 3), CORE).mean(1)
    facing = torch.linalg.cross(left, torch.tensor([[0.0, 1, 0]]))
    np.testing.assert_allclose(torch.atan2(facing[:, 0], facing[:, 2]).rad2deg(), VIEW_DEGREES, atol=0.01)
    torch.testing.assert_close(body_size(seen_from(clips, views, 2), CORE).mean(1), torch.ones(7))


def test_a_crossed_clip_has_its_own_motion_on_its_partners_body_and_view(bank):
    own, crossed, views = PairSource(bank, 3, 0.3).draw(8, 16)
    directions, lengths = bones_of(crossed)
    torch.testing.assert_close(lengths, partners(bones_of(own)[1]), rtol=0.05, atol=0)
    assert not torch.allclose(lengths, bones_of(own)[1], rtol=0.2)
    turn = torch.deg2rad(30.0 * (partners(views) - views))
    torch.testing.assert_close(directions, turned(bones_of(own)[0], turn[:, None]), atol=0.05, rtol=0)


@pytest.fixture(scope="module")
def characters(corpus, tmp_path_factory):
    """Two motions on two characters; a `trial` of one length, that each does differently; and one of Ann's alone."""
    folder, recordings = tmp_path_factory.mktemp("characters"), [take.recording for take in corpus.takes[::4]]
    rig = derive_rig(recordings, common=True)
    for name, motions, build in [
        ("Ann", [0, 1, 2, 3], 1),
        ("Bo", [0, 1, 3], 1 + 0.3 * (np.arange(len(rig.names))[:, None] > rig.joints[8])),
    ]:
        for motion, index in zip(["walk", "kick", "trial", "bow"], motions, strict=False):
            moves = animate(replace(rig, offsets=rig.offsets * build), joints_for(rig, recordings[index])[:40])
            write_motion(moves.as_recording(motion, 30), folder / name / f"{motion}.bvh")
    return folder


def test_a_folder_of_characters_gives_recorded_pairs(characters):
    takes = acton.load_corpus(characters).takes
    assert [take.subject for take in takes] == ["Ann"] * 4 + ["Bo"] * 3
    bank, takes = motion_bank(BODY, takes, CPU), sorted(takes, key=lambda take: take.recording.fingerprint)
    twins = PairSource(bank, 3, 0.3).twins
    found = {(takes[stretch].name, takes[twin].name) for (stretch, _), twin in twins.items()}
    assert found == {
        (f"{a}/{motion}", f"{b}/{motion}") for motion in ("walk", "kick") for a, b in [("Ann", "Bo"), ("Bo", "Ann")]
    }

    own, crossed, _ = PairSource(bank, 3, 0.3).draw(60, 40)
    recorded = seen_from(bank.poses.view(7, 40, 13, 3), torch.zeros(7), 3)
    distances = [
        torch.cdist(x[..., 1].flatten(1), recorded[..., 1].flatten(1), compute_mode="donot_use_mm_for_euclid_dist").min(
            1
        )
        for x in (own, crossed)
    ]
    real = distances[0].values < 1e-3
    assert 0 < real.sum() < len(real) and (distances[1].values[real] < 1e-3).all()
    assert {(takes[a].name, takes[b].name) for a, b in zip(*(x.indices[real] for x in distances), strict=True)} == found


def test_peoples_own_takes_of_one_name_are_not_characters(characters, tmp_path):
    walk = acton.load(characters / "Ann" / "walk.bvh")
    for name, frames in [("Ann", 30), ("Bo", 40)]:
        write_motion(walk.between(0, frames), tmp_path / name / "take_1.bvh")
    assert [take.subject for take in acton.load_corpus(tmp_path)] == ["", ""]


def test_a_2d_generator_learns_from_the_3d_takes_alone(corpus):
    flat = [Take(replace(take.recording, positions=take.recording.positions[..., :2])) for take in corpus.takes[:2]]
    generator, trainer = begun([*flat, corpus.takes[2]], dims=2)
    assert len(trainer.bank.lengths) == 1 and generator.draw(trainer.bank).own.shape == (8, 32, 13, 2)
    with pytest.raises(ActonError, match=r"is 2D, and so are the others.*use a 3D corpus"):
        begun(flat, dims=2)
    with pytest.raises(ActonError, match="leave out body=all"):
        begun(corpus.takes[:2], body="all")


@pytest.mark.parametrize("device", DEVICES)
def test_features_depend_on_neither_chunks_nor_heading(corpus, bank, device):
    generator, trainer = begun(corpus.takes[:4], device := torch.device(device))
    list(trainer.run())
    motion = bank.poses[:301] - hip_centre(bank.poses[:301], CORE)[:, None]
    long = motion.repeat(18, 1, 1)
    assert len(long) > generator.chunk_frames
    chunked = np.concatenate(list(encode_in_pieces(generator, long.numpy(), device)))
    whole = generator.encode(turned(long, torch.tensor(2.5))[None].to(device))[0]
    np.testing.assert_allclose(chunked, whole.detach().cpu(), atol=5e-3)
    assert chunked.std(0).mean() > 0.02
    for frames in (1, 8):
        clips = motion[None, :frames].to(device)
        assert generator.encode(clips).shape == (1, frames, 16)
    assert generator.generate(*generator.split(clips)).shape == clips.shape
