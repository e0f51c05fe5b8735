"""Real plans on a made-up clock."""

import pytest

from acton_platform.sweep.config import load_sweep
from acton_platform.sweep.plan import Planner
from acton_platform.sweep.time_left import Forecast, in_words

COSTS = {"train": 200, "lexicons": 200, "scores": 400}


def planned(corpus, *words):
    return Planner(load_sweep("default", list(words)), corpus, "tiny").trials()


def forecast_of(trials, stored=(), with_gpus=False):
    forecast = Forecast(lambda stage: stage in stored, with_gpus)
    forecast.plan(trials)
    return forecast


def test_it_is_a_lower_bound_until_every_kind_of_stage_is_timed_and_then_right(corpus):
    trials = planned(corpus, "only=[tan,tan_no_speed,tan_windows,raw]", "variants.tan_no_speed.train.steps=50")
    forecast, now, said, done = forecast_of(trials), 0, [], set()
    for trial in trials:
        for stage in (stage for stage in trial.stages if stage.key not in done):
            done.add(stage.key)
            cost = 60 * trial.recipe.train.steps if stage in trial.trainings else COSTS[stage.kind]
            for share in (0, 0.25, 0.5) if stage in trial.trainings else (0,):
                forecast.advance(trial, stage.key, share, at := now + share * cost)
                said.append((at, *forecast.seconds_left(at), forecast.share_done()))
            now += cost
        forecast.end(trial, True, now)
    assert now == 6 * 600 + 200 + 4 * 600
    for at, left, all_timed, _ in said:
        assert all_timed == (at >= 1200)
        assert left == pytest.approx(now - at) if all_timed else left <= now - at
    assert said[2][1] == 300 + 3000  # both trainings, by their steps
    shares = [share for *_, share in said]
    assert shares == sorted(shares) and forecast.share_done() == 1


def test_a_resumed_training_a_failed_one_and_stored_stages_do_not_mislead_it(corpus):
    failed, resumed, waiting, trained = planned(corpus, "only=[tan]", "seeds=[0,1,2,3]", "tokens=false")
    forecast = forecast_of([failed, resumed, waiting, trained], stored=[trained.train])
    forecast.advance(failed, failed.train.key, 0, 0)
    forecast.end(failed, False, 1)
    for now, share in {1: 0, 11: 0.6, 21: 0.7}.items():
        forecast.advance(resumed, resumed.train.key, share, now)
    assert forecast.seconds_left(21) == (pytest.approx(30 + 100), True)
    assert forecast.seconds_left(21, undrawn=2)[0] == pytest.approx(30 + 300)


@pytest.mark.parametrize(("with_gpus", "at_once", "seconds"), [(False, 2, 250), (True, 1, 450)])
def test_trials_wait_for_as_many_workers_as_have_run(corpus, with_gpus, at_once, seconds):
    trials = planned(corpus, "only=[tan,raw]", "seeds=[0,1,2,3,4]", "tokens=false")
    forecast = forecast_of(trials, with_gpus=with_gpus)
    for trial in trials[-3:] if with_gpus else ():  # they run beside the GPU's, and free none of its time
        forecast.advance(trial, trial.train.key, 0, 0)
    for share in (0, 0.25, 0.5):
        for trial in trials[:at_once]:
            forecast.advance(trial, trial.train.key, share, 100 * share)
    assert forecast.seconds_left(50)[0] == pytest.approx(seconds)


def test_the_words_are_no_more_exact_than_the_estimate():
    assert in_words(5292, True) == "about 1 h 28 min left" and in_words(42, True) == "about 40 s left"
    assert in_words(1080, False) == "at least 18 min left" and in_words(0, False) == ""
    assert in_words(600, True, may_stop_early=True) == "up to 10 min left"
