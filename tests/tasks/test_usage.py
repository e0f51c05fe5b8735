import shlex
from dataclasses import replace
from itertools import permutations, product

import numpy as np
import pandas as pd
import pytest
from scipy.stats import f_oneway
from typer.testing import CliRunner

import acton
from acton import ActonError
from acton.corpora.corpus import Corpus
from acton.tasks.usage import compare_usage
from acton.tasks.usage_permutations import permutation_test
from acton_platform.cli.app import app
from support import small_corpus, write_corpus_folder

K = 20


@pytest.fixture(scope="module")
def troupe():
    return small_corpus(genres=1, choreographies=4, performers=16, moves_per_take=4)


@pytest.fixture(scope="module")
def fitted(troupe):
    return acton.Tokenizer.fit(troupe, device="cpu", lexicon={"sizes": [K]})


def run(command):
    return CliRunner().invoke(app, shlex.split(command), catch_exceptions=False)


def regrouped(corpus, group_of):
    return replace(corpus, takes=tuple(replace(take, group=group_of(take)) for take in corpus))


def number(text):
    return int(text.rpartition("c")[2].removeprefix("p"))


DESIGNS = {
    "between": lambda performer, dance: performer % 2,
    "within": lambda performer, dance: (performer + dance) % 2,
    "mixed": lambda performer, dance: (performer + dance * (performer < 8)) % 2,
}


def designed(corpus, design, order=range(16)):
    return regrouped(corpus, lambda take: "ab"[DESIGNS[design](order[number(take.subject)], number(take.label))])


def with_raised_arms(take):
    """A second and a half of a movement that nobody else makes."""
    positions, joints = take.recording.positions.copy(), take.recording.skeleton.joints
    for side, (part, rise) in product(("left", "right"), [("elbow", 0.28), ("wrist", 0.53)]):
        shoulder = positions[0, 30:75, joints.index(f"{side}_shoulder")]
        positions[0, 30:75, joints.index(f"{side}_{part}")] = shoulder + np.array([0, rise, 0])
    return replace(take, recording=replace(take.recording, positions=positions))


@pytest.mark.parametrize("design", DESIGNS)
def test_the_command_finds_a_planted_movement(troupe, design, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    takes = [with_raised_arms(take) if take.group == "b" else take for take in designed(troupe, design)]
    planted = regrouped(Corpus("planted", tuple(takes)), lambda take: f"={take.group}")
    write_corpus_folder(planted, tmp_path / "takes")
    (tokenizer := acton.Tokenizer.fit(planted, method="raw", lexicon={"sizes": [K]})).save("model")
    assert "effect size" in run("usage model takes --by Group --out usage.csv").output
    raised = tokenizer.tokenize(planted).query("start <= 52 < end")
    raised = raised[raised["name"].isin([take.name for take in takes if take.group == "b"])]["acton"].mode()[0]
    row = pd.read_csv("usage.csv").set_index("acton").loc[raised]
    assert row["differs"] and row["most_in"] == "'=b" and row["effect_size"] > 0.5
    assert row["difference"] == pytest.approx(row["share_=b"] - row["share_=a"], abs=1e-6)
    shares = pd.read_csv("usage_performers.csv").groupby(["performer", "group"])["share"].sum()
    np.testing.assert_allclose(shares, 1, atol=1e-4)


@pytest.mark.parametrize("design", DESIGNS)
def test_shuffled_groups_keep_the_false_discovery_rate(troupe, fitted, design):
    """Nothing differs, so the rate is the chance of any discovery. Tripled takes would fool a test by takes."""
    segments, rng, found, small = fitted.tokenize(troupe), np.random.default_rng(0), [], []
    takes = [replace(t, recording=replace(t.recording, name=t.name + copy)) for t in troupe for copy in "xyz"]
    segments = pd.concat([segments.assign(name=segments["name"] + copy) for copy in "xyz"])
    for seed in range(40):
        shuffled, swapped = designed(Corpus("", tuple(takes)), design, rng.permutation(16)), rng.random(16) < 0.5
        swaps = {
            f"p{performer:02}": dict(zip("ab", "ba"[:: 1 if swap else -1], strict=True))
            for performer, swap in enumerate(swapped)
        }
        shuffled = regrouped(shuffled, lambda take, swaps=swaps: swaps[take.subject][take.group])
        table = compare_usage(fitted, shuffled, fdr=0.1, permutations=999, seed=seed, segments=segments).differences
        found.append(table["differs"].any())
        small.append((table["p"] <= 0.1).mean())
    assert sum(found) <= 8 and 0.04 < np.mean(small) < 0.16


def test_p_and_effect_size_match_an_exhaustive_analysis_of_variance():
    values, groups = np.random.default_rng(0).normal(size=(7, 4)), np.array([0, 0, 0, 1, 1, 2, 2])
    values[:3, 0] += 3

    def ratio(labels):
        return f_oneway(*(values[np.array(labels) == group] for group in range(3))).statistic

    every = np.array([ratio(labels) for labels in set(permutations(groups))])
    test = permutation_test(values, np.arange(7), groups, 20_000, np.random.default_rng(0))
    np.testing.assert_allclose(test.p, (every >= ratio(groups) - 1e-9).mean(0), atol=0.01)
    np.testing.assert_allclose(test.effect_sizes, 1 / (1 + 4 / (2 * ratio(groups))))
    assert test.smallest_p == pytest.approx(2 / len(every), abs=0.003)


def test_performers_in_both_groups_get_the_exhaustive_paired_test():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(6, 2, 4)) + 100 * rng.normal(size=(6, 1, 4)) + [[0, 0, 0, 0], [5, 1, 0, 0]]
    gains = values[:, 1] - values[:, 0]
    every = np.abs(np.array(list(product([1, -1], repeat=6))) @ gains)
    test = permutation_test(values.reshape(12, 4), np.arange(12) // 2, np.arange(12) % 2, 20_000, rng)
    np.testing.assert_allclose(test.p, (every >= every[0] - 1e-9).mean(0), atol=0.01)
    assert test.smallest_p == pytest.approx(2 / 64, abs=0.005)


def test_two_chosen_groups_are_compared_as_if_alone_and_plotted(troupe, fitted, tmp_path, monkeypatch):
    three = regrouped(troupe, lambda take: ["a", "$b$", "c"][number(take.subject) % 3])
    monkeypatch.chdir(tmp_path)
    write_corpus_folder(three, tmp_path / "data")
    fitted.save("model")
    done = run("usage model data --groups a $b$ --out usage.csv --plot usage.svg")
    alone = compare_usage(fitted, three.filter(group=["a", "$b$"])).differences
    table = pd.read_csv("usage.csv")
    np.testing.assert_allclose(table["p"], alone["p"], atol=1e-7)
    assert "left out" not in done.stdout and "share_c" not in table
    assert f"Acton {alone['acton'][0]}, q" in (drawn := (tmp_path / "usage.svg").read_text()) and "$b$" in drawn
    for groups, cause in [(["a", "d"], "no performer has the group 'd'"), (["a", "a"], "two different groups")]:
        with pytest.raises(ActonError, match=cause):
            compare_usage(fitted, three, groups=groups)


def test_a_constant_differs_nowhere():
    test = permutation_test(np.full((6, 1), 0.1), np.arange(6), np.arange(6) % 2, 99, np.random.default_rng(0))
    assert test.p == 1 and test.effect_sizes == 0


def test_shares_are_of_time_and_unlabelled_takes_are_counted(troupe, fitted):
    first, second, *_ = troupe.takes
    slow = replace(second, recording=replace(second.recording, fps=15.0))
    corpus = regrouped(Corpus("", (first, slow, *troupe.takes[4:9])), lambda take: take.subject.replace("p02", ""))
    usage, segments = compare_usage(fitted, corpus), fitted.tokenize(Corpus("", (first, slow)))
    seconds = np.bincount(segments["acton"], segments["end_seconds"] - segments["start_seconds"], K)
    np.testing.assert_allclose(
        usage.by_performer.query("performer == 'p00'")["share"], seconds / seconds.sum(), atol=1e-4
    )
    assert usage.left_out == 1 and "left out" in usage.summary()


@pytest.mark.parametrize(
    ("performers", "warning"), [(6, "for any difference to be detected"), (8, "to detect a single acton"), (16, None)]
)
def test_too_few_performers_are_said_to_be(troupe, fitted, performers, warning):
    usage = compare_usage(fitted, designed(replace(troupe, takes=troupe.takes[: 4 * performers]), "between"))
    assert usage.detectable == (performers > 6)
    assert warning in usage.summary() if warning else "Too few" not in usage.summary()


@pytest.mark.parametrize(
    ("change", "settings", "cause"),
    [
        ({"subject": "", "group": ""}, {}, "add `subject` and `group` to"),
        ({"label": ""}, {"by": "label"}, "add `label` to"),
        ({}, {}, "recordings with a subject have 1"),
        ({}, {"by": "age"}, "in the `group` column"),
        ({}, {"fdr": 5}, "between 0 and 1"),
        ({}, {"permutations": 3}, "expected 20 to"),
    ],
)
def test_what_is_lacking_is_named(troupe, fitted, change, settings, cause):
    with pytest.raises(ActonError, match=cause):
        compare_usage(fitted, Corpus("takes", tuple(replace(take, **change) for take in troupe)), **settings)


@pytest.mark.parametrize("name", ["usage.csv", "usage_performers.csv"])
def test_only_earlier_tables_are_replaced(fitted, corpus_folder, name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    fitted.save("model")
    (tmp_path / name).write_text("my notes")
    with pytest.raises(ActonError, match="--overwrite"):
        run(f"usage model {corpus_folder} --out usage.csv")
    assert (tmp_path / name).read_text() == "my notes"
    for flag in ("--overwrite", ""):
        assert "Too few performers" in run(f"usage model {corpus_folder} --out usage.csv {flag}").output
