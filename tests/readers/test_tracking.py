import numpy as np
from hypothesis import given
from hypothesis import strategies as st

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
    return track_people("test", poses[order], frames[order], FRAMES).positions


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
