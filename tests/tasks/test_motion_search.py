import shlex
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from typer.testing import CliRunner

import acton
from acton import ActonError, Excerpt, SearchIndex
from acton.evaluation.protocols import split_corpus
from acton.evaluation.retrieval import RetrievalConfig, score_search
from acton.motion.body import resampled
from acton.motion.limbs import mirrored, other_sides
from acton.motion.skeleton import CORE_JOINTS, OTHER_SIDE, Skeleton
from acton.tasks.search import index as index_module
from acton.tasks.search.warping import NEVER, part_matches, subsequence_matches, warping_path
from acton_platform.cli.app import app
from support import write_corpus_folder


@pytest.fixture(scope="module")
def model(corpus):
    return acton.Tokenizer.fit(corpus, method="window_statistics", device="cpu", lexicon={"sizes": [5]})


@pytest.fixture(scope="module")
def takes(corpus):
    return [take.recording for take in corpus]


@pytest.fixture(scope="module")
def index(model, corpus):
    return SearchIndex.build(model, corpus)


@pytest.fixture
def folder(model, corpus, tmp_path, monkeypatch):
    write_corpus_folder(replace(corpus, takes=corpus.takes[:4]), tmp_path / "data")
    model.save(tmp_path / "model")
    monkeypatch.chdir(tmp_path)
    return tmp_path


def run(command):
    return CliRunner().invoke(app, shlex.split(command), catch_exceptions=False)


def random_frames(seed, *lengths):
    rng = np.random.default_rng(seed)
    first, second = (rng.integers(-127, 128, (length, 5)).astype(np.int8) for length in lengths)
    return first, second, np.linalg.norm(first[:, None].astype(float) - second, axis=2)


def pairings(length, columns):
    paths = [[column] for column in columns]
    for _ in range(length - 1):
        paths = [[*p, p[-1] + step] for p in paths for step in (0, 1, 2) if step or p[-2:-1] in ([], [p[-1] - 1])]
    return [path for path in paths if path[-1] in columns]


@given(st.integers(0, 99), st.integers(1, 5), st.integers(1, 10), st.integers(0, 9))
def test_subsequence_matches_are_the_best_of_all_pairings(seed, length, count, cut):
    query, codes, distances = random_frames(seed, length, count)
    cut %= count
    sums, starts = subsequence_matches(query, codes, np.arange(count), np.isin(np.arange(count), [0, cut]))
    paths = pairings(length, range(cut)) + pairings(length, range(cut, count))
    for end in range(count):
        ending = [(distances[range(length), path].sum(), path[0]) for path in paths if path[-1] == end]
        assert (sums[end], starts[end]) == pytest.approx(min(ending), rel=1e-5) if ending else sums[end] > NEVER / 2


@given(st.integers(0, 99), st.integers(1, 7), st.integers(1, 10), st.sets(st.integers(1, 6)))
def test_part_matches_are_the_best_of_each_part_alone(seed, length, count, later):
    query, codes, _ = random_frames(seed, length, count)
    firsts, rows = np.array([0, *sorted(first for first in later if first < length)]), np.arange(count)
    extras = np.random.default_rng(seed).choice(np.float32([0, 30, NEVER]), (length, len(firsts)))
    alone = [
        subsequence_matches(query[first : last + 1], codes, rows, rows == 0)[0] / (last + 1 - first)
        + extras[last, part]
        for part, first in enumerate(firsts)
        for last in range(first, length)
    ]
    costs = part_matches(query, codes, rows, rows == 0, firsts, extras)[0]
    np.testing.assert_allclose(np.minimum(costs, 1e9), np.minimum(np.min(alone, 0), 1e9), rtol=1e-5)


@given(st.integers(0, 99), st.integers(1, 9), st.integers(0, 12), st.integers(1, 9))
def test_warping_path_is_the_cheapest_in_its_band(seed, count, more, reach):
    longer, shorter, distances = random_frames(seed, count + more, count)
    width, totals = min(2 * reach + 1, count), {(-1, -1): 0.0}
    for i in range(count + more):
        low = min(max(i * (count - 1) // max(count + more - 1, 1) - reach, 0), count - width)
        for j in range(low, low + width):
            steps = {(i - 1, j - 1): distances[i, j], (i - 1, j): 20, (i, j - 1): 20}
            totals[i, j] = distances[i, j] + min(totals.get(cell, np.inf) + cost for cell, cost in steps.items())
    path = warping_path(longer, shorter, reach, 20.0)
    along, both = distances[tuple(path.T)], np.diff(path, axis=0, prepend=-1).sum(1) == 2
    assert (along + np.where(both, along, 20)).sum() == pytest.approx(totals[count + more - 1, count - 1], rel=1e-5)


@pytest.mark.parametrize(("tempo", "fps"), [(1, 30), (0.65, 120), (1.5, 25)])
def test_a_clip_is_found_at_any_tempo_rate_size_and_heading(index, takes, monkeypatch, tempo, fps):
    monkeypatch.setattr(index_module, "PLACES", 1)
    source = takes[5]
    poses = resampled(source.positions[0, 90:180], tempo * source.fps / fps)[..., ::-1] * np.float32([0.7, 0.7, -0.7])
    hits = index.search(replace(source, name="query", positions=poses[None], fps=fps), 3)
    assert hits["name"][0] == source.name and hits["score"].is_monotonic_decreasing
    assert hits.loc[0, ["start", "end"]].tolist() == pytest.approx([90, 180], abs=5)


def test_hits_are_source_frames_of_the_right_person_after_a_gap(model, takes):
    poses = resampled(takes[0].positions[0, :200], 0.25)
    pair = np.stack([np.full_like(poses, np.nan), poses])
    pair[1, 40:240] = np.nan
    index = SearchIndex.build(model, [replace(takes[0], name="pair", positions=pair, fps=120)])
    hit = index.search(Excerpt(takes[0], 100, 160)).iloc[0]
    assert hit["person"] == 1 and [hit["start"], hit["end"]] == pytest.approx([400, 640], abs=12)


def test_a_query_sees_no_context_and_is_not_its_own_hit(index, takes):
    hits = index.search(Excerpt(takes[0], 60, 120), 200)
    own = hits[hits["name"] == takes[0].name]
    assert len(own) and ((own["end"] <= 60) | (own["start"] >= 120)).all()
    copied = index.search(replace(takes[0], name="cut", positions=takes[0].positions[:, 60:120]), 200)
    assert copied.loc[0, ["name", "start"]].tolist() == [takes[0].name, pytest.approx(60, abs=2)]
    assert hits[hits["name"] != takes[0].name].iloc[0].equals(copied[copied["name"] != takes[0].name].iloc[0])


def test_a_long_query_finds_short_recordings_and_its_best_part(model, index, takes):
    short = replace(takes[5].between(120, 165), name="short")
    joined = np.concatenate([takes[9].positions[:, :90], takes[5].positions[:, 30:150], takes[9].positions[:, 90:]], 1)
    library = index.refreshed([*takes[:4], short, replace(takes[5], name="inside", positions=joined)])
    hits = library.search(Excerpt(takes[5], 0, 240), 2).set_index("name")[["start", "end"]]
    assert hits.loc["short"].tolist() == pytest.approx([0, 45], abs=12)
    assert hits.loc["inside"].tolist() == pytest.approx([90, 210], abs=30)


def test_a_hit_per_take_reaches_every_take(index, takes, monkeypatch):
    query = replace(takes[0].between(60, 120), name="query")
    every = index.search(query, 1000).drop_duplicates("name", ignore_index=True)
    monkeypatch.setattr(index_module, "PLACES", 1)
    monkeypatch.setattr(index_module, "PLACES_PER_HIT", 0)
    hits = index.search(query, 1000, per_take=True)
    assert sorted(hits["name"]) == sorted(take.name for take in takes) and hits[:1].equals(every[:1])


def test_the_command_finds_a_mirror_image_on_request(folder, takes):
    image = mirrored(takes[2].positions[0, 60:120], other_sides(takes[2].skeleton))
    np.save("data/motion/query.npy", image)
    command = "search model data/motion/query.npy data --per-take --out hits.csv"
    run(command)
    plain = pd.read_csv("hits.csv")
    run(f"{command} --mirror")
    hits = pd.read_csv("hits.csv")
    assert hits.loc[0, ["name", "start", "mirrored"]].tolist() == [takes[2].name, pytest.approx(60, abs=2), True]
    assert len(hits) == 4 and hits["score"][0] > plain["score"][0] + 0.2 and "mirrored" not in plain


@pytest.mark.parametrize("pair", ["LeftToe RightToe", "toe.L toe.R", "ltoes rtoes", "LToe RToe", "LTOE RTOE"])
def test_joints_are_mirrored_by_their_names(pair):
    skeleton = Skeleton.named([*CORE_JOINTS, "root", "lowerback", *pair.split()])
    assert other_sides(skeleton) == [*OTHER_SIDE, 13, 14, 16, 15]


def test_bad_queries(index, takes):
    broken = takes[0].positions.copy()
    broken[:, 50:90] = np.nan
    pair = replace(takes[0], positions=takes[0].positions.repeat(2, 0))
    for query, cause in [
        (Excerpt(takes[0], 30, 30), "is empty"),
        (Excerpt(takes[0], 30, 35), "too short"),
        (Excerpt(takes[0], 30, 10**6), "outside"),
        (replace(takes[0], positions=broken[:, :0]), "is empty"),
        (replace(takes[0], positions=broken[:, 50:90]), "no whole body"),
        (replace(takes[0], positions=broken), "lost between frames 50 and 90"),
        (replace(takes[0], fps=1), "at most 60 s"),
        (pair, "2 people"),
    ]:
        with pytest.raises(ActonError, match=cause):
            index.search(query)
    assert len(index.search(Excerpt(pair, person=1)))


def test_the_command_reuses_and_refreshes_its_index(folder, takes):
    before, name = sorted((folder / "data").rglob("*")), takes[0].name
    command = f"search model data/motion/{name}.npy@2-4 data --top 4 --out hits.csv"
    assert "4 newly indexed" in run(command).stdout
    hits = pd.read_csv("hits.csv")
    assert list(hits) == ["name", "start", "end", "score"] and len(hits) == 4
    assert "reused" in run(command.replace("@2-4", "@60f-120f")).stdout and pd.read_csv("hits.csv").equals(hits)
    np.save(f"data/motion/{takes[3].name}.npy", takes[0].positions[0, 30:])
    assert "; 1 newly indexed" in run(command).stdout
    assert pd.read_csv("hits.csv").loc[0, ["name", "end"]].tolist() == [takes[3].name, pytest.approx(90, abs=2)]
    (folder / f"data/motion/{takes[3].name}.npy").write_bytes(b"broken")
    assert run(command).exit_code == 1 and takes[3].name not in (folder / "hits.csv").read_text()
    assert sorted((folder / "data").rglob("*")) == before


def test_an_index_of_another_model_and_other_files_are_refused(folder, corpus, takes):
    other = acton.Tokenizer.fit(corpus, method="raw", device="cpu", lexicon={"sizes": [5]})
    SearchIndex.build(other, takes[:1]).save("kept")
    command = f"search model data/motion/{takes[0].name}.npy data --out hits.csv --index"
    with pytest.raises(ActonError, match="kept: this index was built by another model"):
        run(f"{command} kept")
    assert not run(f"{command} kept --rebuild").exit_code and "reused" in run(f"{command} kept").stdout
    for precious in ("data/index.csv", "model/encoder.safetensors"):
        with pytest.raises(ActonError, match="not a search index"):
            run(f"{command} {precious} --rebuild")


def test_alignment_recovers_a_warp_and_finds_what_differs(model, takes):
    first = replace(takes[0], positions=takes[0].positions[:, :240])
    times = np.interp(np.arange(600), [0, 150, 450, 599], [0, 90, 160, 239])
    poses = resampled(first.positions[0], 0.1)[np.round(times * 10).astype(int)]
    poses[(times > 180) & (times < 210), first.skeleton.joints.index("left_wrist"), 1] += 0.3
    second = replace(first, positions=poses[None], fps=60)
    aligned = acton.align(model, first, second)
    assert np.abs(times[aligned.second_frames] - aligned.first_frames).mean() < 1
    worst = aligned.differences().iloc[0]
    assert worst["joint"] == "left_wrist" and worst["first_start"] == pytest.approx(180, abs=5)
    back = acton.align(model, second, first).frames
    assert np.abs(times - back["second_frame"]).mean() < 1


def test_the_align_command(folder, takes):
    files = f"data/motion/{takes[0].name}.npy@1-2 data/motion/{takes[1].name}.npy@-1.5"
    assert "differ most" in run(f"align model {files} --out pairs.csv --animation both.gif").stdout
    pairs = pd.read_csv("pairs.csv")
    assert pairs["first_frame"].tolist() == list(range(30, 60)) and pairs["second_frame"].is_monotonic_increasing
    with Image.open("both.gif") as picture:
        assert picture.width == 2 * picture.height and picture.n_frames == 20


def test_unseen_dancers_and_another_skeleton(shared):
    corpus = acton.load_corpus(shared / "data/dance190")
    model = acton.Tokenizer.fit(corpus, device="cpu", lexicon={"sizes": [2]})
    scores, _ = score_search(model, corpus.name, split_corpus(corpus).folds[0], RetrievalConfig())
    assert scores["search_queries"] == 210 and scores["search_top1"] >= 0.75
    official = acton.load(shared / "data/aistpp_sample/keypoints3d/gJS_sBM_cAll_d03_mJS2_ch07.pkl")
    names = SearchIndex.build(model, corpus).search(official, 3)["name"]
    assert "JS-ch07" in {take.label for take in corpus if take.name in set(names)}
