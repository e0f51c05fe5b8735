"""Each tutorial works as it is written, and gives what it says."""

import shutil
from pathlib import Path

import pandas as pd
import pytest

import acton
from acton.datasets import fetching
from acton_platform.cluster.local import LocalCluster, free_port
from support import browser_page, run_acton, write_aistpp_folder
from tutorials import LABELS, PAGES, follow, label_two_of_each, name_actons


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_every_tutorial_has_a_test():
    assert {f"test_{page.stem}" for page in PAGES.glob("*.md")} <= set(globals())


def test_video(clips):
    def name_them():
        with browser_page() as page:
            name_actons(page, "report.html", ["standing", "squatting", "rising"])

    shutil.copy(clips / "two_squats.mp4", "clip.mp4")
    follow("video.md", by_hand={"names.csv": name_them})
    repetitions, tokens = pd.read_csv("repetitions.csv"), pd.read_csv("tokens.csv")
    assert len(repetitions) == 2
    names = tokens["acton_name"].repeat(tokens["end"] - tokens["start"]).tolist()
    assert names[65] == names[157] != names[20] == names[120]  # low twice, and standing before each
    assert Path("labelled.mp4").stat().st_size > 10_000


def test_animation():
    follow("animation.md", by_hand={"tags.csv": label_two_of_each})
    groups, tags = pd.read_csv("groups.csv"), pd.read_csv("tags.csv")
    assert groups.groupby(groups["name"].str[:5])["label"].nunique().tolist() == [1] * 4
    assert len(tags) == 12 and tags["label"].tolist() == tags["name"].str[:5].map(LABELS).tolist()
    hits = pd.read_csv("hits.csv")
    assert hits["name"][:2].str.startswith("g0-c0").all()
    clips = [acton.load(f"clips/{hit.name}_{hit.Index}.bvh") for hit in hits.itertuples()]
    assert [clip.frames for clip in clips] == (hits["end"] - hits["start"]).tolist()
    assert acton.load("hero.glb").frames == 180


def test_python():
    names = follow("python.md")
    assert names["accuracy"] > 0.8 and len(names["streamed"]) > 5


@pytest.mark.slow
def test_experiments(tmp_path, monkeypatch):
    """The cluster gets free ports. AIST++ is a generated stand-in, on which the full-size sweep is only planned."""
    monkeypatch.setenv("ACTON_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("COLUMNS", "80")
    write_aistpp_folder(fetching._destination())
    port = str(free_port())
    added = {"start": ["--dashboard-port", free_port(), "--mlflow-port", port], "data=aistpp": ["--dry-run"]}

    def command(words):
        words = [word.replace(":5001", f":{port}") for word in words]
        done = run_acton(*words, *(extra for word in words for extra in added.get(word, ())), cwd=tmp_path)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    try:
        follow("experiments.md", command)
    finally:
        if running := LocalCluster.find():
            running.stop()
    scores = pd.read_csv("results/mine/results.csv").query("metric == 'transfer'")
    assert scores.groupby("variant")["seed"].nunique().to_dict() == {"forecast": 3, "raw": 3}
    assert len(list(Path("results/mine/earlier").glob("*/tables.md"))) == 1
