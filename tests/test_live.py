import pickle
from dataclasses import asdict, replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import acton
from acton.evaluation.faults import with_fault
from acton.lexicon.decoding import Decoder, best_path
from acton.motion.body import resampled
from acton.motion.gaps import GapFiller, fill_short_gaps
from acton.motion.layouts import ORDERS
from acton.motion.skeleton import CORE_JOINTS
from support import ROOT, small_corpus

FRAMES = ["start", "end", "acton", "start_seconds", "end_seconds"]


def stored(method):
    return acton.Tokenizer.load(min(ROOT.glob(f"tests/stored/v*/{method}/")), "cpu")


def with_penalty(tokenizer, penalty):
    lexicons = {size: replace(lexicon, penalty=penalty) for size, lexicon in tokenizer.lexicons.items()}
    return replace(tokenizer, lexicons=lexicons)


@pytest.fixture(scope="module")
def model():
    corpus = small_corpus(performers=2)
    return with_penalty(acton.Tokenizer.fit(corpus, "lexicon.sizes=[20]", "parts=[legs]", device="cpu"), 1.0)


@pytest.fixture(scope="module")
def dance(corpus):
    return corpus.takes[-1].recording.positions[0].astype(float)


@pytest.fixture(scope="module")
def hints(corpus):
    return {"fps": 30, "joints": list(corpus.takes[0].recording.skeleton.joints)}


def streamed(live, blocks):
    segments = [segment for block in blocks for segment in live.push(block)] + live.flush()
    return pd.DataFrame(map(asdict, segments))


def assert_as_offline(tokenizer, frames, channel="body", options=None, **hints):
    offline = tokenizer.tokenize(acton.load(frames, **hints), channel=channel)
    live = streamed(acton.LiveTokenizer(tokenizer, channel=channel, **options or {}, **hints), frames)
    assert len(offline) > 3
    pd.testing.assert_frame_equal(live[FRAMES], offline[FRAMES], check_dtype=False)
    return live, offline


def with_losses(frames, fps):
    """Nobody at first, a wrist lost briefly, zeros for too long, one lone frame, and a short loss at the end."""
    frames, second = frames.copy(), round(fps)
    frames[: 3 * second // 2] = np.nan
    frames[3 * second : 3 * second + int(fps / 2), 5:9] = np.nan
    lone = frames[5 * second].copy()
    frames[4 * second : 6 * second] = 0
    frames[5 * second] = lone
    frames[-3:] = np.inf
    return frames


@pytest.mark.parametrize("fps", [12, 29.97, 30, 60, 100])
def test_any_rate_units_axes_and_lost_tracking_give_the_offline_tokens(model, dance, hints, fps):
    left_handed_z_up_mm = 1000 * resampled(dance, 30 / fps)[..., [0, 2, 1]]
    assert_as_offline(model, with_losses(left_handed_z_up_mm, fps), **hints | {"fps": fps})


def test_a_part_s_channel(model, dance, hints):
    live, offline = assert_as_offline(model, dance, "legs", **hints)
    assert not offline.acton.equals(model.tokenize(acton.load(dance, **hints)).acton)
    np.testing.assert_allclose(live.distance, offline.distance, rtol=0.15)


@pytest.mark.parametrize("method", ["raw", "window_statistics", "smq", "phased_statistics", "aligned_statistics"])
def test_other_methods_of_bounded_reach(method, dance, hints):
    live, offline = assert_as_offline(stored(method), dance, options={"every_seconds": 1}, **hints)
    np.testing.assert_allclose(live.distance, offline.distance, rtol=0.01, atol=2e-3)


def test_tan_runs_in_windows_and_is_refused_in_one_pass(dance, hints):
    tan = stored("tan")
    with pytest.raises(acton.ActonError, match=r"whole recording.*model\.windows=true"):
        acton.LiveTokenizer(tan, **hints)
    tan.method.config.windows = True
    assert_as_offline(tan, with_losses(dance, 30), **hints)


def test_a_lexicon_without_a_lag_is_given_one(dance, hints):
    exact = with_penalty(stored("raw"), 1.0)
    assert_as_offline(exact, dance, **hints)
    hasty = streamed(acton.LiveTokenizer(exact, lag_seconds=0, **hints), [dance])
    assert not hasty.start.equals(exact.tokenize(acton.load(dance, **hints)).start)


def test_pixels_with_confidences_in_a_known_layout(dance, hints):
    flat = acton.Tokenizer.fit(small_corpus(performers=2), "lexicon.sizes=[10]", method="raw", dims=2, device="cpu")
    names = [name if name in CORE_JOINTS else "head" for name in ORDERS["coco17"].joints]
    frames = dance[:, [hints["joints"].index(name) for name in names]] * [200, -200, 0] + [640, 600, 0.9]
    frames[70:75, 9], frames[100:130, 15] = [5, 5, 0], [5, 5, 0]
    assert_as_offline(flat, frames, fps=30, layout="coco17")


def test_a_body_centred_on_a_joint_keeps_it_and_an_opening_pose_is_dropped(model, dance, hints):
    centred = dance - dance[:, [hints["joints"].index("left_hip")]]
    assert_as_offline(model, centred, **hints)
    dance = dance.copy()
    dance[0] = dance[100] * [-1, 1, -1] + 2
    assert_as_offline(model, dance, options={"sample": dance[50:]}, **hints)


def test_it_waits_for_enough_of_the_body_and_takes_in_joints_that_come_later(model, dance, hints):
    dance, trunk = dance.copy(), [hints["joints"].index(name) for name in ("left_hip", "left_shoulder")]
    dance[:200, [hints["joints"].index(name) for name in ("left_ankle", "left_knee")]] = np.nan
    assert assert_as_offline(model, dance, **hints)[0].start[0] == 0
    dance[:100, trunk] = np.nan
    assert assert_as_offline(model, dance, **hints)[0].start[0] == 100
    live = acton.LiveTokenizer(model, **hints)
    with pytest.raises(acton.ActonError, match=r"the stream: .*lacks left_shoulder, left_hip.*both shoulders"):
        live.push(np.tile(dance[:100], (10, 1, 1)))


@pytest.mark.parametrize(("fault", "fps"), [("all", 30), ("hidden", 30), ("glitches", 50), ("hidden", 15)])
def test_repair_and_unlikeness_are_as_offline(model, corpus, hints, fault, fps):
    recording = corpus.takes[-1].recording
    long = replace(recording, positions=resampled(np.tile(recording.positions[0], (2, 1, 1)), 30 / fps)[None], fps=fps)
    frames = with_fault(long, fault, np.random.default_rng(0)).positions[0]
    frames[5 * fps, hints["joints"].index("left_wrist")] = -9999
    live, offline = assert_as_offline(model, frames, **hints | {"fps": fps, "up": "y"})
    np.testing.assert_allclose(live.unlikeness, offline.unlikeness, atol=2e-3)


def test_blocks_a_reused_buffer_and_none_change_nothing(model, dance, hints):
    frames = dance.copy()
    frames[:20] = frames[150:180] = np.nan

    def one_by_one():
        buffer = np.empty_like(frames[0])
        for frame in frames:
            buffer[:] = frame
            yield None if np.isnan(frame).all() else buffer

    single = streamed(acton.LiveTokenizer(model, **hints), one_by_one())
    assert single.equals(streamed(acton.LiveTokenizer(model, **hints), np.split(frames, [0, 1, 50, 50, 203])))
    assert single.equals(streamed(acton.LiveTokenizer(model, person=1, **hints), [np.stack([dance, frames])]))


@pytest.mark.parametrize("fps", [30, 50])
def test_the_delay_is_kept_and_is_not_overstated(model, dance, hints, fps):
    frames, live = resampled(dance[:330], 30 / fps).copy(), acton.LiveTokenizer(model, **hints | {"fps": fps})
    frames[np.arange(len(frames)) % (fps // 2 + 2) < fps // 2, 6] = np.nan  # the longest gaps that are filled
    frames[2 * fps :, 9] = np.nan
    worst, shown = 0, set()
    for index, frame in enumerate(frames):
        for segment in live.push(frame):
            assert index - segment.end <= live.delay_frames
            assert (segment.start, segment.acton) in shown or segment.end - segment.start <= fps
        if live.current:
            assert live.current.end == live.decided
            shown.add((live.current.start, live.current.acton))
        worst = max(worst, live.frames - live.decided)
    assert live.delay_frames - 4 <= worst <= live.delay_frames
    assert 5 < live.delay_seconds < 6
    assert len(shown) > 3 and live.flush()[-1].end == live.decided == len(frames) and live.current is None


@pytest.mark.parametrize("scene", ["dancing", "still", "empty"])
def test_the_state_does_not_grow(model, dance, hints, scene):
    block = {"dancing": dance[:180], "still": dance[[0] * 180], "empty": dance[:180] * 0}[scene]
    live, sizes = acton.LiveTokenizer(model, every_seconds=1, **hints), []
    for _ in range(12):
        live.push(block)
        sizes.append(len(pickle.dumps(live)))
    assert sizes[-1] - sizes[3] < 200


def test_far_travel_leaves_no_drift(dance, hints):
    """500 km, or days of walking. Raw coordinates show any rounding at once."""
    live, loop = acton.LiveTokenizer(stored("raw"), every_seconds=1, **hints), dance[:180]
    live.push(loop)
    near = live.push(loop)
    live.push(loop + np.linspace(0, 5e5, len(loop))[:, None, None] * [1, 0, 1])
    live.push(loop + np.array([5e5, 0, 5e5]))
    far = live.push(loop + np.array([5e5, 0, 5e5]))
    assert len(near) > 3 and [(one.end + 540, one.acton) for one in near] == [(one.end, one.acton) for one in far]
    np.testing.assert_allclose([one.distance for one in near[1:]], [one.distance for one in far[1:]], atol=2e-4)


def test_streams_that_are_empty_or_brief(model, dance, hints):
    assert streamed(acton.LiveTokenizer(model, **hints), []).empty
    assert streamed(acton.LiveTokenizer(model, **hints), [None] * 100 + [dance[:9] * 0]).empty
    brief = streamed(live := acton.LiveTokenizer(model, **hints), dance[:1])
    assert brief.end.tolist() == [1] and live.source.units == "m" and live.flush() == []
    with pytest.raises(acton.ActonError, match="has ended"):
        live.push(dance[0])


def test_bad_input_is_named_and_a_refused_frame_does_not_count(model, dance, hints):
    for options, cause in [
        ({"fps": None}, "fps="),
        ({"up": "w"}, "up=w"),
        ({"layout": "nope"}, "layout=nope"),
        ({"k": 7}, "k=7"),
        ({"channel": "tail"}, "channel=tail"),
        ({"every_seconds": -1}, "every_seconds"),
        ({"sample": dance[..., :2]}, "sample: .*2D but the model is 3D"),
    ]:
        with pytest.raises(acton.ActonError, match=cause):
            acton.LiveTokenizer(model, **hints | options)
    live = acton.LiveTokenizer(model, **hints)
    live.push(dance[0])
    for frame, cause in [
        (dance[0].ravel(), "expected numbers"),
        ([[1, 2], [3]], "unequal length"),
        (dance[0, :5], "earlier ones had"),
        (np.stack([dance, dance]), "2 people"),
    ]:
        with pytest.raises(acton.ActonError, match=f"the stream: .*{cause}"):
            live.push(frame)
    assert live.frames == 1
    with pytest.raises(acton.ActonError, match=r"the stream: .*but coco17 has 17"):
        acton.LiveTokenizer(model, fps=30, layout="coco17").push(dance[:60, :14])


@given(st.integers(0, 2**31), st.lists(st.integers(0, 40), max_size=12), st.integers(0, 8))
def test_settling_and_filling_in_pieces_equal_doing_it_at_once(seed, cuts, lag):
    rng = np.random.default_rng(seed)
    distances, positions = rng.random((40, 4)).astype(np.float32), rng.random((40, 3, 2))
    positions[rng.random((40, 3)) < 0.55] = np.nan
    decoder, filler, actons, filled = Decoder(4, 0.7), GapFiller(5, positions[:0]), [], []
    pieces = np.split(np.arange(40), sorted(cuts))
    for rows in pieces:
        decoder.push(distances[rows])
        actons.append(decoder.settle(lag, rows is pieces[-1]))
        filled.append(filler.push(positions[rows], rows is pieces[-1]))
    np.testing.assert_array_equal(np.concatenate(actons), best_path(distances, 0.7, lag))
    np.testing.assert_allclose(np.concatenate(filled), fill_short_gaps(positions[None], 5)[0])
