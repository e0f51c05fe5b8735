from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

import acton
from acton.corpora.corpus import Interval
from acton.errors import ActonError
from acton.tasks.detection.detector import Tokenized
from acton.tasks.detection.finding import KINDS, detect_actions, learn_and_detect
from acton.tasks.detection.windows import sliding_windows, suppress
from acton_platform.cli.app import app
from support import write_corpus_folder


@pytest.fixture(scope="module")
def model(corpus, tmp_path_factory):
    folder = tmp_path_factory.mktemp("detection") / "model"
    acton.Tokenizer.fit(corpus, device="cpu", lexicon={"sizes": [20, 40]}).save(folder)
    return folder


def edited(corpus, edit):
    return replace(corpus, takes=tuple(map(edit, corpus)))


def detect(*words):
    return CliRunner().invoke(app, ["detect", *map(str, words)], catch_exceptions=False)


@given(st.integers(1, 60), st.integers(1, 45))
def test_a_window_scores_its_inside_against_its_flanks(frames, length):
    evidence = np.random.default_rng(frames).random((frames, 2))
    found = sliding_windows(evidence, np.array([length]), np.array([[1, 0.5]]), 0.3, -1.0)
    assert (found[0].min(), found[1].max()) == (0, frames)
    for start, end, label, score in zip(*found, strict=True):
        own, flank = evidence[:, label], max((end - start) // 4, 1)
        around = own[max(start - flank, 0) : start].sum() + own[end : end + flank].sum()
        assert score == pytest.approx((own[start:end].mean() - 0.3 * around / (2 * flank)) * [1, 0.5][label])


@given(st.integers(0, 1000), st.integers(0, 80), st.sampled_from([0.0, 0.3, 0.6]))
def test_suppression_agrees_with_a_naive_version(seed, count, overlap):
    starts, lengths, scores, kinds = (
        np.random.default_rng(seed).integers([0, 1, 0, 0], [99, 15, 9, 2], (count, 4)).T.copy()
    )
    frames, kept = [set(range(start, start + length)) for start, length in zip(starts, lengths, strict=True)], []
    for row in sorted(range(count), key=lambda row: -scores[row]):
        rivals = [frames[other] for other in kept if kinds[other] == kinds[row]]
        kept += [row] * all(len(frames[row] & rival) / len(frames[row] | rival) <= overlap for rival in rivals)
    assert suppress(starts, starts + lengths, scores.astype(float), kinds, overlap).tolist() == kept


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("labelled", [1, 3])
def test_actons_that_spell_the_labels_give_them_back(corpus, kind, labelled):
    def spelled(take, shift):
        intervals = (Interval(shift, shift + 18, "a"), Interval(shift + 40, shift + 58, "b"))
        actons = np.zeros((2, take.recording.frames), np.int32)
        for acton_id, (start, end, _) in enumerate(intervals, 1):
            actons[0, start:end] = acton_id
        actons[1], actons[0, 90:] = -1, -1  # a second person who never shows, and lost tracking
        return Tokenized(replace(take, intervals=intervals), {3: actons})

    takes = [spelled(take, 3 * number) for number, take in enumerate(corpus.takes[:4])]
    found = learn_and_detect(takes[:labelled], takes[3:], kind)
    best = found.table.nlargest(2, "score").sort_values("start")[["start", "end", "label"]]
    assert best.to_numpy().tolist() == [[9, 27, "a"], [49, 67, "b"]]
    assert found.scores["map_a_70"] == 1 and (found.validation is None) == (labelled == 1)


def test_the_searched_recordings_labels_change_only_the_scores(corpus, model):
    def mislabelled(take):
        return replace(take, intervals=(Interval(0, 5, "unheard of"),)) if take.split == "test" else take

    tokenizer = acton.Tokenizer.load(model, "cpu")
    right, wrong = (detect_actions(tokenizer, one) for one in (corpus, edited(corpus, mislabelled)))
    pd.testing.assert_frame_equal(right.table, wrong.table)
    assert right.scores["map_a_50"] > 0.5 and wrong.scores["map_a_50"] == 0


def test_the_command_searches_what_is_not_labelled(corpus, model, tmp_path):
    def few_labelled(take):
        intervals = tuple(one._replace(label=f"={one.label}") for one in take.intervals)
        return replace(take, split="", intervals=intervals if take in corpus.takes[:3] else ())

    data = write_corpus_folder(edited(corpus, few_labelled), tmp_path / "takes")
    for _ in range(2):
        assert "from 3 labelled recordings" in detect(model, data, "--out", tmp_path / "found.csv").output
    table = pd.read_csv(tmp_path / "found.csv")
    assert list(table) == ["name", "start", "end", "label", "score"] and table["label"].str.startswith("'=").all()
    assert set(table["name"]) <= {take.name for take in corpus.takes[3:]} and table["name"].nunique() > 5

    (tmp_path / "mine.csv").write_text("name,start,end,label\n")
    for out, cause in ((data / "segments.csv", "true labels"), (tmp_path / "mine.csv", "--overwrite")):
        before = out.read_bytes()
        with pytest.raises(ActonError, match=cause):
            detect(model, data, "--out", out)
        assert out.read_bytes() == before


@pytest.mark.parametrize(
    ("change", "advice"), [({"intervals": ()}, "add a segments.csv"), ({"split": ""}, "split column")]
)
def test_a_corpus_that_cannot_be_searched_is_told_what_to_add(corpus, model, change, advice):
    with pytest.raises(ActonError, match=advice):
        detect_actions(acton.Tokenizer.load(model, "cpu"), edited(corpus, lambda take: replace(take, **change)))


def test_the_default_tokenizer_finds_unseen_peoples_actions(shared):
    corpus = acton.load_corpus(shared / "data" / "precog")
    assert detect_actions(acton.Tokenizer.fit(corpus, device="cpu"), corpus).scores["map_a_50"] >= 0.8
