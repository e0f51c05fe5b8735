import shlex
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.linalg import sqrtm
from sklearn.metrics import adjusted_rand_score, silhouette_samples
from typer.testing import CliRunner

import acton
from acton import ActonError
from acton.corpora.corpus import Corpus
from acton.evaluation.tagging import COPIES, TaggingConfig, calibration_gap, score_tagging, taggable_takes
from acton.motion.geometry import hip_centre, turned
from acton.report.results import read_results
from acton.tasks.tagging import catalogue, classifier, grouping, space
from acton.tasks.tagging.classes import UNLIKE, classes_of
from acton.tasks.tagging.summary import _root_of_moments, summarise
from acton_platform.cli.app import app
from support import small_corpus, write_corpus_folder

K = 20


@pytest.fixture(scope="module")
def library():
    return small_corpus(genres=4, choreographies=1, performers=6, moves_per_take=4)


@pytest.fixture(scope="module")
def fitted(library):
    return acton.Tokenizer.fit(library, device="cpu", sizes=[K])


@pytest.fixture(scope="module")
def examples(library):
    return {take.name: take.label for take in library.filter(subject=["p00", "p01"])}


@pytest.fixture(scope="module")
def points(fitted, library):
    return space.Space.of([summarise(fitted, take.recording, K) for take in library])


def copy(recording, kind, seed=0):
    return COPIES[kind](recording, np.random.default_rng(seed))


def truths(library, table):
    return [library[name].label for name in table["name"]]


def test_unseen_performers_get_their_labels(fitted, library, examples):
    tags = acton.tag_takes(fitted, library, examples)
    assert tags.table["name"].tolist() == [name for name in library.names if name not in examples]
    assert tags.table["label"].tolist() == truths(library, tags.table)
    assert tags.accuracy == 1 and tags.table["score"].between(0.7, 1).all()
    assert len(set(tags.next_to_label) - set(examples)) == 5 and not tags.catalogue["duplicate_of"].any()
    first, segments = tags.catalogue.iloc[0], fitted.tokenize(library[0].recording)
    frames = (segments["end"] - segments["start"]).groupby(segments["acton"]).sum()
    assert first["actons"].split()[0] == str(frames.idxmax())
    assert first["seconds"] == pytest.approx(library[0].recording.frames / 30, abs=1e-3)


def test_a_wrong_example_is_pointed_out(fitted, library):
    labels = {take.name: take.label for take in library} | {library[0].name: library[-1].label}
    tags = acton.tag_takes(fitted, library, labels)
    odd = tags.catalogue.iloc[0]
    assert tags.table.empty and tags.accuracy == pytest.approx(23 / 24)
    assert (odd["label"], odd["nearest"]) == (library[-1].label, library[0].label) and odd["score"] < 0.1


def test_the_class_without_examples_is_doubted_and_asked_for(fitted, library, examples):
    missing = library[0].label
    tags = acton.tag_takes(fitted, library, {name: label for name, label in examples.items() if label != missing})
    is_missing = np.array(truths(library, tags.table)) == missing
    assert tags.table["score"][is_missing].max() < tags.table["score"][~is_missing].min()
    assert library[tags.next_to_label[0]].label == missing


def test_foreign_motion_is_unlike_every_class_and_unusual(fitted, library, examples):
    recording = library[0].recording
    statue = replace(recording, name="statue", positions=recording.positions[:, [0] * 60])
    table = acton.tag_takes(fitted, [library, statue], examples).table.set_index("name")
    assert table.index[table["label"] == UNLIKE].tolist() == ["statue"] == [table["unusual"].idxmax()]
    assert table["score"]["statue"] < 0.4 and table["nearest"]["statue"] in examples.values()


def test_a_single_class_is_told_from_the_rest(fitted, library):
    wanted = library.filter(label=library[0].label)
    tags = acton.tag_takes(fitted, library, {take.name: "it" for take in wanted[:2]})
    found = tags.table[tags.table["label"] == "it"]
    assert found["name"].tolist() == wanted.names[2:]
    assert tags.accuracy is None and ((tags.table["score"] > 0.5) == (tags.table["label"] == "it")).all()


def travelling(recording, radians):
    poses = recording.positions[0] - hip_centre(recording.positions[0], recording.skeleton).mean(0) * [1, 0, 1]
    angles = np.linspace(0, radians, len(poses))
    path = np.cumsum(np.stack([np.sin(angles), 0 * angles, np.cos(angles)], 1), 0) / recording.fps
    return replace(recording, positions=(turned(poses, angles) + path[:, None])[None].astype(np.float32))


VERSIONS = {
    "turn": lambda recording: [travelling(recording, radians) for radians in (-2, 0, 2)],
    "side": lambda recording: [recording, copy(recording, "mirrored")],
    "order": lambda recording: [recording, replace(recording, positions=recording.positions[:, ::-1].copy())],
}


@pytest.mark.parametrize("aspect", VERSIONS)
def test_classes_may_differ_only_in(aspect, fitted, library):
    takes = library.filter(label=library[0].label)
    motion = {
        f"{take.subject}-{way}": each for take in takes for way, each in enumerate(VERSIONS[aspect](take.recording))
    }
    table = acton.tag_takes(fitted, motion, {name: name[-1] for name in motion if name < "p03"}).table
    assert table["label"].tolist() == table["name"].str[-1].tolist()


def test_a_mirror_image_has_its_class_unless_another_claims_it(fitted, library, examples):
    motion = {t.name: t.recording if t.name in examples else copy(t.recording, "mirrored") for t in library}
    table = acton.tag_takes(fitted, motion, examples).table
    assert table["label"].tolist() == truths(library, table)


def test_without_labels_each_group_is_named_by_one_of_its_takes(fitted, library):
    tags = acton.tag_takes(fitted, library, {})
    assert adjusted_rand_score(tags.table["label"], truths(library, tags.table)) == 1
    assert [library[name].label for name in tags.table["label"]] == truths(library, tags.table)
    assert set(tags.next_to_label) == set(tags.table["label"]) and tags.accuracy is None
    assert acton.tag_takes(fitted, library, {}, groups=2).table["label"].nunique() == 2


@pytest.mark.parametrize("kind", COPIES)
def test_copies_are_traced_to_their_originals(kind, fitted, library):
    copies = {f"copy of {take.name}": copy(take.recording, kind, seed) for seed, take in enumerate(library[::6])}
    table = acton.tag_takes(fitted, [library[::2], copies], {}).table
    found = table[table["duplicate_of"] != ""]
    assert found["name"].tolist() == list(copies) == ("copy of " + found["duplicate_of"]).tolist()
    assert set(found["changes"]) == {"" if kind in ("turned", "rig") else kind}


def test_the_original_is_the_whole_take_and_else_the_labelled_one(fitted, library):
    take = library[0].recording
    part = copy(copy(take.between(20, 120), "mirrored"), "retimed")
    table = acton.tag_takes(fitted, {"part": part, "same": take, "known": take}, {"known": "a"}).table
    assert table[["duplicate_of", "changes"]].to_numpy().tolist() == [
        ["known", "trimmed retimed mirrored"],
        ["known", ""],
    ]


@pytest.mark.parametrize("settings", [{}, {"dims": 2}, {"method": "raw", "body": "all"}], ids=str)
def test_any_input_gets_a_row(settings, fitted, library):
    tokenizer = acton.Tokenizer.fit(library[:2], device="cpu", sizes=[4], **settings) if settings else fitted
    one, other = library[0].recording.between(0, 90), library[-1].recording.between(0, 90)
    waiting = one.positions[:, [0] * 90] + np.float32([2, 0, 0])
    motion = {
        "one": one,
        "other": other,
        "behind a bystander": replace(other, positions=np.concatenate([waiting, other.positions])),
        "gap": replace(one, positions=np.where(np.arange(90)[:, None, None] // 20 == 2, np.nan, one.positions)),
        "flat": replace(one, positions=one.positions[..., :2].copy()),
        "at 5 fps": replace(one, positions=one.positions[:, ::6].copy(), fps=5.0),
        "still": replace(one, positions=waiting),
    } | {f"{frames} frames": one.between(0, frames) for frames in (1, 2, 7)}
    for labels in ({}, {"one": "a"}, {"one": "a", "other": "b"}):
        table = acton.tag_takes(tokenizer, motion, labels).table.set_index("name")
        assert len(table) == len(motion) - len(labels) and table["score"].between(0, 1).all()
        assert np.isfinite(table["unusual"]).all() and table["label"].all()
    assert table["label"][["behind a bystander", "gap", "flat"]].tolist() == ["b", "a", "a"]
    assert acton.tag_takes(tokenizer, one.between(0, 1)).table["label"].tolist() == [one.name]


def test_spellings_of_one_label_are_one_class(caplog):
    names, classes = classes_of(
        ["Walk", "walk ", "walk", "big  kick", "Big kick", " ", "3", "3.0", "3.10", "'=1", UNLIKE]
    )
    assert [names[each] if each >= 0 else "" for each in classes] == [
        *["walk"] * 3, "big  kick", "big  kick", "", "3", "3", "3.10", "=1", ""
    ]  # fmt: skip
    assert "'Walk' and 'walk'" in caplog.text


def test_what_cannot_be_done_is_refused(fitted, library, monkeypatch):
    for arguments, cause in [
        ({"labels": {"nobody": "a"}}, "no recording is named 'nobody'"),
        ({"groups": 2}, "groups are for takes without any labels"),
        ({"labels": {}, "groups": 25}, "from 1 to 24 groups"),
    ]:
        with pytest.raises(ActonError, match=cause):
            acton.tag_takes(fitted, library, **arguments)
    monkeypatch.setattr(catalogue, "MOST_TAKES", 20)
    with pytest.raises(ActonError, match="at most 20 are tagged"):
        acton.tag_takes(fitted, library)


def test_the_command_writes_a_table_that_the_report_reads(fitted, library, examples, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = dict(zip(sorted(set(examples.values())), ["=1+1", "007", "a, b", "NA"], strict=True))
    takes = tuple(replace(take, label=names[take.label] if take.name in examples else "") for take in library)
    folder = write_corpus_folder(Corpus("takes", takes), tmp_path / "takes")
    fitted.save("model")

    def run(options=""):
        done = CliRunner().invoke(app, shlex.split(f"tag model takes --out tags.csv {options}"), catch_exceptions=False)
        return done, pd.read_csv("tags.csv", dtype=str, keep_default_na=False)

    done, table = run()
    assert done.exit_code == 0 and "Leave-one-out accuracy: 100% (8 of 8)." in done.stdout
    assert "Label these next: " in done.stdout and list(table)[:3] == ["name", "label", "score"]
    assert set(table["label"]) == {"'=1+1", "007", "a, b", "NA"}
    shown = read_results(library, {"tags": "tags.csv"})["tags"]
    rows = pd.DataFrame(shown["rows"], columns=shown["columns"])
    assert rows["label"].tolist() == rows["nearest"].tolist() == [names[label] for label in truths(library, table)]

    (folder / "motion" / f"{table['name'][0]}.npy").write_bytes(b"cut short")
    done, table = run("--all")
    assert done.exit_code == 1 and "1 left out" in done.stdout
    assert table["labelled"].value_counts().to_dict() == {"False": 15, "True": 8}


def test_the_mirror_images_distances_are_those_of_a_mirrored_recording(fitted, library):
    recordings = [library[0].recording, library[9].recording, copy(library[9].recording, "mirrored")]
    points = space.Space.of(
        [summarise(fitted, travelling(each, turn), K) for each, turn in zip(recordings, (1, 2, -2), strict=True)]
    )
    straight, in_mirror = points.distances(points)
    assert in_mirror[1, 2] < 1e-3 < straight[1, 2] and in_mirror[0, 1] == pytest.approx(straight[0, 2], rel=0.01)


@pytest.mark.parametrize("rows", [3, 12])
def test_the_root_of_the_moments_is_scipys(rows):
    changes = np.random.default_rng(0).normal(size=(rows, 6))
    np.testing.assert_allclose(_root_of_moments(changes), sqrtm(changes.T @ changes + 1e-12 * np.eye(6)), atol=1e-4)


def test_leaving_out_is_fitting_without(points):
    classes = np.arange(len(points)) % 3
    whole = classifier.Classifier.fit(points, classes)
    without = classifier.Classifier(points[1:], classes[1:], whole.weights)
    np.testing.assert_allclose(whole.left_out[:1], without._votes(points[:1])[0], atol=1e-3)


def test_silhouettes_are_scikit_learns(points):
    distances, groups = points.distances(points).min(0), np.append(np.arange(len(points) - 1) % 3, 3)
    np.fill_diagonal(distances, 0)
    expected = silhouette_samples(distances, groups, metric="precomputed")
    np.testing.assert_allclose(grouping._silhouettes_within(distances, groups), expected, atol=1e-4)


def test_a_library_too_large_for_one_batch_gets_the_same_answers(fitted, library, examples, monkeypatch):
    for module, name in ((space, "WIDTH"), (grouping, "SAMPLE")):
        monkeypatch.setattr(module, name, 16)
    for module, name in ((space, "BLOCK"), (grouping, "BLOCK"), (classifier, "BATCH")):
        monkeypatch.setattr(module, name, 7)
    for tags in (acton.tag_takes(fitted, library, examples), acton.tag_takes(fitted, library, {}, groups=4)):
        assert adjusted_rand_score(tags.table["label"], truths(library, tags.table)) == 1


def test_the_calibration_gap_is_by_bin():
    scores, is_right = np.array([0.1, 0.1, 0.9, 0.9, 1.0]), np.array([True, False, True, False, True])
    assert calibration_gap(scores, is_right) == pytest.approx((2 * abs(0.1 - 0.5) + 3 * abs(2.8 / 3 - 2 / 3)) / 5)


def test_the_experiment_scores_only_labels_that_training_has(fitted, library):
    train, test = library.filter(split="train"), library.filter(split="test")
    offered, scored = taggable_takes(
        "library", train.filter(lambda take: take.label != test[0].label).takes, test[:4].takes
    )
    assert test[0] not in scored
    scores, table = score_tagging(fitted, offered, scored, TaggingConfig(examples=1, draws=2))
    assert len(table) == 2 * len(scored) and scores["tag_accuracy"] == scores["tag_found"] == 1
    with pytest.raises(ActonError, match="two or more labels"):
        taggable_takes("library", [], test.takes)
