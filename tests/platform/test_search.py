import numpy as np
import pandas as pd
import pytest
from scipy import stats

from acton import ActonError
from acton_platform.reporting.layout import correlation_table
from acton_platform.sweep.config import load_sweep
from acton_platform.sweep.plan import Planner
from acton_platform.sweep.search_space import Dimension, SearchConfig


def planned(corpus, name, *words):
    return Planner(load_sweep(name, words), corpus, "tiny").trials()


def test_a_grid_is_every_combination(corpus):
    grid = ["variants.tan.grid.train.steps=[1,2]", "variants.tan.grid.model.temperature=[0.1,0.3]"]
    trials = planned(corpus, "table2", "only=[tan]", *grid)
    assert [(t.recipe.train.steps, t.recipe.model["temperature"]) for t in trials] == [
        (1, 0.1),
        (1, 0.3),
        (2, 0.1),
        (2, 0.3),
    ]
    assert trials[1].variant == "tan [train.steps=1, model.temperature=0.3]"


def test_more_random_samples_keep_the_earlier_ones_and_never_see_the_test_split(corpus):
    few, more = (planned(corpus, "table8", f"search.samples={count}") for count in (3, 5))
    assert [trial.key for trial in few] == [trial.key for trial in more[:4]]
    assert len({trial.recipe.model["augment"]["speed"] for trial in more}) == 6
    assert all(trial.data.validation_turn == 0 for trial in more)
    with pytest.raises(ActonError, match="never on split=test"):
        planned(corpus, "table8", "split=test")


def test_a_space_that_leaves_a_settings_range_is_refused_at_once(corpus):
    words = ["search.sampler=optuna", "search.space={model.augment.speed: {low: 0.5, high: 2}}"]
    with pytest.raises(ActonError, match="speed must be from 1"):
        planned(corpus, "table8", *words)


def test_optuna_moves_towards_the_best_scores():
    space = {"x": Dimension(low=0, high=10), "sizes": Dimension(choices=[[1], [2, 3]])}

    def late_scores(sampler):
        search, history = SearchConfig(variant="v", space=space, sampler=sampler, mode="min", samples=40), []
        for number in range(40):
            sample = search.draw(number, history)
            history.append((sample, abs(sample["x"] - 8) + len(sample["sizes"]) - 1))
        return np.mean([score for _, score in history[20:]])

    assert late_scores("optuna") < 0.7 * late_scores("random")


def test_correlations_match_scipy():
    points = np.random.default_rng(0).normal(size=(12, 2)).cumsum(1)
    rows = [(f"v{i}", 0, m, points[i, j]) for i in range(12) for j, m in enumerate("ab")]
    table = correlation_table(pd.DataFrame(rows, columns=["variant", "seed", "metric", "value"]), ["a", "b"])
    expected = [f"{test(*points.T).statistic:+.2f}" for test in (stats.pearsonr, stats.spearmanr, stats.kendalltau)]
    assert table.rows == [["a and b", *expected, "12"]]
