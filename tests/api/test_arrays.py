"""From arrays to corpora, vectors, ids and sequences."""

import json
import pickle
from dataclasses import asdict, replace

import numpy as np
import pandas as pd
import pytest
import torch
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, GroupKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import acton
from acton import ActonError, MotionVectorizer, Tokenizer

ARRAY = {"fps": 30, "layout": "coco17"}


@pytest.fixture(scope="module")
def arrays(corpus):
    return [take.recording.positions[0] for take in corpus]


@pytest.fixture(scope="module")
def fitted(corpus):
    return Tokenizer.fit(corpus, sizes=[10, 20], parts=["arms"], device="cpu")


@pytest.fixture(scope="module")
def duet(corpus, arrays):
    """The second person is lost for 50 frames."""
    positions = np.stack([arrays[0][:200], arrays[5][:200] + np.float32([2, 0, 0])])
    positions[1, 100:150] = np.nan
    return replace(corpus[0].recording, name="duet", positions=positions)


def test_a_corpus_from_arrays_is_the_corpus_that_they_came_from(corpus, arrays):
    table = corpus.to_frame()
    segments = pd.DataFrame(
        [(t.name, *i) for t in corpus for i in t.intervals], columns=["name", "start", "end", "label"]
    )
    built = acton.load_corpus(
        dict(zip(corpus.names, arrays, strict=True)),
        **ARRAY,
        subjects=table["subject"],
        groups=table.set_index("name")["group"][::-1],
        labels=table["label"].to_numpy(),
        splits=[take.split.upper() for take in corpus],
        segments=segments,
    )
    pd.testing.assert_frame_equal(built.to_frame(), table)
    assert [take.intervals for take in built] == [take.intervals for take in corpus]


def test_facts_stay_with_their_recordings_when_one_is_left_out(arrays):
    errors, given = [], [arrays[0], np.zeros((5, 3, 3)), arrays[1], arrays[2]]
    built = acton.load_corpus(given, **ARRAY, labels=np.array([0, 1, 2, np.nan]), on_error=errors.append)
    assert len(errors) == 1 and [take.label for take in built] == ["0", "2", ""]


@pytest.mark.parametrize(
    ("facts", "message"),
    [
        ({"labels": ["a"]}, "labels: there are 1 for 2 recordings"),
        ({"subjects": {"take": "a"}}, "no recording is named 'take'; the names are like 'array_0'"),
        ({"segments": pd.DataFrame({"name": ["array_0"], "start": 0.5, "end": 2, "label": "a"})}, "not whole frames"),
    ],
)
def test_facts_that_do_not_match_are_refused(arrays, facts, message):
    with pytest.raises(ActonError, match=message):
        acton.load_corpus(arrays[:2], **ARRAY, **facts)


def test_indexing_and_filtering(corpus):
    names = corpus.names
    assert corpus[-1] is corpus[names[-1]] is corpus[np.int64(15)] and names[0] in corpus and "x" not in corpus
    assert corpus[2:6:2].names == corpus[[2, 4]].names == corpus[np.array(names)[[2, 4]]].names == [names[2], names[4]]
    tested = corpus[corpus.to_frame()["split"] == "test"]
    assert tested.names == corpus.filter(split="Test").names == names[12:] and tested.synthetic
    assert corpus.filter(lambda take: take.split == "test", group=corpus[0].group).names == names[12:14]
    with pytest.raises(ActonError, match="no take has the split 'tset'; it has 'test', 'train'"):
        corpus.filter(split="tset")


def test_ids_sequences_and_vectors_agree_with_the_segments(fitted, duet):
    actons, features = fitted.frame_actons(duet, 10), fitted.features(duet)
    sequences, rebuilt = fitted.sequences(duet, 10), np.full((2, 200), -1)
    assert [(one["person"], one["start"]) for one in sequences] == [(0, 0), (1, 0), (1, 150)]
    for one in sequences:
        frames = np.repeat(one["tokens"], one["durations"])
        rebuilt[one["person"], one["start"] : one["start"] + len(frames)] = frames
        assert one["seconds"] == pytest.approx(np.array(one["durations"]) / 30, abs=2e-4)
    assert np.array_equal(actons, rebuilt) and np.array_equal(fitted.frame_actons([duet], 10)["duet"], actons)
    shares = [(actons == number).sum() / 350 for number in range(10)]
    np.testing.assert_allclose(fitted.embed(duet, 10, pooling="histogram"), [shares], atol=1e-6)
    np.testing.assert_allclose(fitted.embed([duet]), [np.nanmean(features, (0, 1))], atol=1e-5)


@pytest.mark.parametrize("level", ["actons", "phrases"])
def test_json_lines_hold_the_sequences(fitted, corpus, level, tmp_path):
    acton.write_segments(fitted.tokenize(corpus[:3], level=level), tmp_path / "tokens.jsonl")
    lines = (tmp_path / "tokens.jsonl").read_text().splitlines()
    assert len(lines) == 3 and list(map(json.loads, lines)) == fitted.sequences(corpus[:3], level=level)


def test_added_sizes_are_those_of_a_fit_and_leave_the_others_alone(fitted, corpus, tmp_path):
    Tokenizer.fit(corpus, sizes=[20], parts=["arms"], device="cpu").with_sizes(corpus, [10]).save(tmp_path)
    grown, elsewhere = Tokenizer.load(tmp_path, "cpu"), fitted.with_sizes(corpus[:2], [5, 20])
    assert grown.recipe.lexicon.sizes == grown.sizes == fitted.sizes == [10, 20] and elsewhere.sizes == [5, 10, 20]
    for other in (grown, elsewhere):
        for options in ({"k": 10}, {"k": 20}, {"k": 10, "channel": "arms"}, {"k": 10, "level": "phrases"}):
            pd.testing.assert_frame_equal(other.tokenize(corpus[-1], **options), fitted.tokenize(corpus[-1], **options))


def test_tasks_give_the_same_for_every_form_of_motion(fitted, arrays, tmp_path):
    np.save(file := tmp_path / "array.npy", arrays[0])
    recording = acton.load(arrays[0], **ARRAY)
    expected = acton.compose(fitted, acton.load_corpus(recording), 2).recording.positions
    for form in (arrays[0], torch.tensor(arrays[0], requires_grad=True), file, [recording], {"a": arrays[0]}):
        assert np.array_equal(acton.compose(fitted, form, 2, **ARRAY).recording.positions, expected)
        assert np.array_equal(acton.Excerpt(form, 30, 60, **ARRAY).cut().positions, recording.positions[:, 30:60])


def test_a_live_stream_replays_tensors_files_and_recordings(fitted, arrays, tmp_path):
    millimetres, hints = 1000 * arrays[0][..., [2, 0, 1]], ARRAY | {"units": "mm", "up": "z"}
    np.save(tmp_path / "take.npy", millimetres)

    def streamed(frames):
        live = acton.LiveTokenizer(fitted, **hints)
        return pd.DataFrame(map(asdict, live.push(frames) + live.flush()))

    expected = streamed(millimetres)
    for form in (
        torch.tensor(millimetres, requires_grad=True),
        tmp_path / "take.npy",
        acton.load(millimetres, **hints),
    ):
        pd.testing.assert_frame_equal(streamed(form), expected, atol=1e-3)
    with pytest.raises(ActonError, match="needs fps=30"):
        acton.LiveTokenizer(fitted, fps=60).push(acton.load(arrays[0], **ARRAY))


def test_a_pipeline_is_cross_validated_and_searched_on_a_list_of_arrays(corpus, arrays):
    genres, folds = [take.group for take in corpus], {"groups": [take.subject for take in corpus]}
    model = make_pipeline(MotionVectorizer(10, **ARRAY), StandardScaler(), LogisticRegression())
    assert cross_val_score(model, arrays, genres, cv=GroupKFold(2), error_score="raise", **folds).mean() > 0.8
    grid = {"motionvectorizer__k": np.array([4, 8]), "motionvectorizer__method": ["window_statistics"]}
    search = GridSearchCV(model, grid, cv=GroupKFold(2), error_score="raise").fit(arrays, genres, **folds)
    assert search.best_estimator_[0].tokenizer_.sizes == [search.best_params_["motionvectorizer__k"]]
    assert list(pickle.loads(pickle.dumps(search)).predict(arrays)) == list(search.predict(arrays))


def test_the_transformer_gives_a_row_for_each_sample(fitted, corpus, arrays, tmp_path):
    vectorizer, clips = MotionVectorizer(10, tokenizer=fitted, **ARRAY), np.stack([one[:90] for one in arrays[:3]])
    with pytest.raises(NotFittedError):
        vectorizer.transform(arrays)
    np.save(file := tmp_path / "take.npy", clips[0])
    rows = vectorizer.fit_transform(clips)
    assert rows.shape == (3, 10) and np.array_equal(vectorizer.transform([file, file, clips[2]]), rows[[0, 0, 2]])
    table = vectorizer.set_output(transform="pandas").transform(list(clips))
    assert list(table) == [f"acton_{number}" for number in range(10)]
    assert MotionVectorizer(4, method="raw").fit(corpus.filter(split="test")).tokenizer_.sizes == [4]
