import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from acton.readers import tracking
from acton.readers.tracking import track_people

FRAMES = 200


def walker(start, end, size=1.0, present=slice(None), seed=0):
    rng, time = np.random.default_rng(seed), np.linspace(0, 1, FRAMES)[:, None, None]
    body = np.c_[np.tile([-0.15, 0.15], 6), np.linspace(0, 1, 12)] + 0.05 * np.sin(
        20 * time + rng.uniform(0, 6, (12, 2))
    )
    person = np.full((FRAMES, 12, 2), np.nan, np.float32)
    person[present] = (size * body + (start + time * (end - start)) * [1, 0])[present]
    return person


def tracked(*people, seed=0):
    poses, frames = np.concatenate(people), np.tile(np.arange(FRAMES), len(people))
    order = np.random.default_rng(seed).permutation(len(poses))
    raw = track_people("test", poses[order], frames[order], FRAMES)
    return raw.positions[: len(raw.positions) - raw.bystanders]


def numbered(*people):
    ids = np.arange(len(people)).repeat(FRAMES)
    return track_people("test", np.concatenate(people), np.tile(np.arange(FRAMES), len(people)), FRAMES, ids)


@given(st.integers(0, 1000), st.sampled_from([0.001, 1, 500]))
def test_people_who_cross_keep_their_places_in_any_order_and_unit(seed, unit):
    people = np.float32(unit) * np.stack([walker(-3, 3, 1.1, seed=seed), walker(3, -3, seed=seed + 1)])
    np.testing.assert_array_equal(tracked(*people[::-1], seed=seed), people)


def test_passers_by_distant_people_and_posters_are_left_out():
    dancer, poster = walker(0, 0), np.tile(walker(4, 4, 2)[:1], (FRAMES, 1, 1))
    passing = [walker(2, 2, present=slice(start, start + 8)) for start in range(0, FRAMES, 25)]
    np.testing.assert_array_equal(tracked(poster, walker(-3, -3, 0.2), dancer, *passing), [dancer])


def test_someone_who_is_hidden_for_a_while_is_still_one_person():
    hidden, partner = walker(0, 1, present=np.r_[:60, 120:FRAMES]), walker(5, 5)
    np.testing.assert_array_equal(tracked(hidden, partner), [partner, hidden])


def test_someone_alone_may_come_back_by_another_door():
    resident = np.fmax(walker(0, 0, present=slice(80)), walker(9, 9, present=slice(130, None)))
    np.testing.assert_array_equal(tracked(resident, walker(4, 4, present=slice(10, 15))), [resident])


def test_those_who_are_left_out_come_last_and_are_counted(monkeypatch):
    people = np.stack([walker(0, 0), walker(3, 3, present=slice(30)), walker(6, 6, present=slice(10))])
    poses, frames = np.concatenate(people[::-1]), np.tile(np.arange(FRAMES), 3)
    raw = track_people("test", poses, frames, FRAMES)
    np.testing.assert_array_equal(raw.positions, people)
    assert (raw.bystanders, raw.notes) == (2, ())
    monkeypatch.setattr(tracking, "BYSTANDERS_NUMBERS", 1)
    raw = track_people("test", poses, frames, FRAMES)
    assert (len(raw.positions), raw.bystanders, raw.notes) == (2, 1, (tracking.TOO_MANY,))


def test_whoever_has_a_number_is_kept_however_still_small_or_brief():
    people = [walker(0, 0), np.tile(walker(4, 4)[:1], (FRAMES, 1, 1)), walker(-3, -3, 0.2), walker(2, 2, 1, slice(8))]
    raw = numbered(*people)
    assert (raw.bystanders, raw.notes) == (0, ())
    np.testing.assert_array_equal(raw.positions, people)


def test_a_new_number_for_the_same_person_is_noted():
    halves = [walker(0, 1, present=slice(90)), walker(0, 1, present=slice(100, None))]
    for others in ([], [walker(5, 5)]):
        raw = numbered(*halves, *others)
        np.testing.assert_array_equal(raw.positions, [*others, np.fmax(*halves)])
        assert raw.notes == (tracking.REJOINED,)


def test_a_code_for_a_missing_joint_misleads_nobody():
    people = np.stack([walker(-3, 3, 1.1), walker(3, -3, seed=1)])
    people[0, 50:150:7, 4] = np.nan
    np.testing.assert_array_equal(tracked(*np.nan_to_num(people, nan=-9999)), people)
