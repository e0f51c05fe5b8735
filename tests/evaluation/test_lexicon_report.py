import shlex
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import acton
from acton import ActonError
from acton.evaluation.lexicon_report import report_lexicon
from acton.lexicon.lexicon import Lexicon
from acton_platform.cli.app import app


def run(command):
    return CliRunner().invoke(app, shlex.split(command), catch_exceptions=False)


def with_centroids(tokenizer, centroids):
    return replace(tokenizer, lexicons={len(centroids): Lexicon(centroids, tokenizer.lexicons[25].penalty)})


@pytest.fixture(scope="module")
def fitted(corpus):
    return acton.Tokenizer.fit(corpus, method="raw", device="cpu", lexicon={"sizes": [25], "seconds": 0.3})


@pytest.fixture
def workplace(fitted, corpus_folder, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("data").symlink_to(corpus_folder)
    fitted.save("model")


def test_each_row_matches_the_tokens(fitted, corpus):
    report, tokens = report_lexicon(fitted, corpus), fitted.tokenize(corpus)
    subjects, frames = {take.name: take.subject for take in corpus}, tokens["end"] - tokens["start"]
    for row in report.actons.query("instances > 0").itertuples():
        own = tokens["acton"] == row.acton
        names = set(tokens["name"][own])
        assert (row.instances, row.recordings) == (own.sum(), len(names))
        assert row.performers == len({subjects[name] for name in names})
        assert row.share == pytest.approx(frames[own].sum() / frames.sum())
        quartiles = np.percentile(frames[own] / 30, [25, 50, 75])
        assert [row.seconds_q1, row.seconds_median, row.seconds_q3] == pytest.approx(quartiles)
    assert list(report.actons["acton"]) == list(range(25)) and report.actons["share"].sum() == pytest.approx(1)
    assert 0.3 < report.agreement < 1 and "re-clustered on this data with seeds 1 and 2" in report.summary()


def test_a_renumbered_lexicon_is_wholly_stable(fitted, corpus):
    renumbered = with_centroids(fitted, fitted.lexicons[25].centroids[::-1].copy())
    report = report_lexicon(fitted, corpus, against=[renumbered])
    assert report.agreement == pytest.approx(1) and (report.actons["stability"].dropna() == 1).all()
    assert "against raw fitted with seed 0" in report.summary()


def test_what_a_short_unnamed_clip_cannot_tell_is_left_empty(fitted, corpus):
    take = corpus.takes[0]
    positions = take.recording.positions[:, ::8][:, :24].copy()
    positions[:, 10] = np.nan
    clip = replace(take, subject="", recording=replace(take.recording, positions=positions))
    report = report_lexicon(fitted, replace(corpus, takes=(clip,)))
    assert report.actons[["performers", "stability"]].isna().all(axis=None) and report.agreement is None
    assert report.actons.query("instances == 0")["seconds_median"].isna().all()
    assert "Performers: not known" in report.summary() and "Stability: not known" in report.summary()


@pytest.mark.parametrize(("near", "cause"), [(1, "acton 0 has 100% of the frames"), (3, "only 3 of its 40 actons")])
def test_a_collapsed_lexicon_is_an_error_and_writes_nothing(fitted, workplace, near, cause):
    centroids = np.resize(fitted.lexicons[25].centroids, (40, 39))
    centroids[near:] += 100
    collapsed = with_centroids(fitted, centroids)
    replace(collapsed, recipe=replace(fitted.recipe, lexicon=replace(fitted.recipe.lexicon, sizes=[40]))).save("bad")
    with pytest.raises(ActonError, match=f"has collapsed .*: {cause}"):
        run("lexicon bad data --out actons.csv")
    assert not Path("actons.csv").exists()


def test_the_command_writes_its_table_and_replaces_only_its_own(workplace):
    assert "re-clustered" in run("lexicon model data --out actons.csv").stdout
    assert "AMI 1.00" in run("lexicon model data fps=30 --k 25 --against model --out actons.csv").stdout
    table = pd.read_csv("actons.csv")
    assert len(table) == 25 and table["stability"].min() == 1 and table["performers"].max() == 4
    Path("notes.csv").write_text("mine\n")
    for words, message in {
        "data --out notes.csv": "add --overwrite",
        "data --out data/index.csv --overwrite": "a corpus's own files",
        "data --out actons.txt": "one .csv file",
        "data --against model other": "each other model needs an --against",
        "data --k 7": "has lexicons of 25",
        "fps=30": "name a motion file",
    }.items():
        with pytest.raises(ActonError, match=message):
            run(f"lexicon model {words}")
    assert Path("notes.csv").read_text() == "mine\n"
