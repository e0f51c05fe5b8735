import json
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import acton
from acton.corpora.corpus import Corpus
from acton.corpora.labels import LabelCleaner
from acton.corpora.sheets import read_segments
from acton.datasets.charades import read_charades_csv
from acton.datasets.official import read_annotations
from acton.datasets.pku_mmd import read_labels, read_split
from official_layouts import write_annotations, write_charades_folder, write_pku_mmd_folder, write_tsu_folder
from support import small_corpus


@pytest.fixture(scope="module")
def dances():
    takes = small_corpus(genres=1, choreographies=1, moves_per_take=2).takes
    assert {take.split for take in takes} == {"train", "test"} and all(take.intervals for take in takes)
    return Corpus("dances", takes)


def facts(takes):
    return sorted((take.name, take.split, take.recording.frames, sorted(take.intervals)) for take in takes)


def test_pku_mmd_in_both_splits_with_its_faulty_labels(dances, tmp_path, caplog):
    written = write_pku_mmd_folder(dances, tmp_path)
    corpus = acton.load_corpus(tmp_path)
    assert facts(corpus) == facts(written) and not caplog.records
    assert {(take.recording.fps, take.recording.dims) for take in corpus} == {(30, 3)}
    (tmp_path / "Label/Train_Label_PKU_final/0002-L.txt").write_text("7 9 3 1\n8 5 99999 2\n9 99990 99999 1\n\n")
    corpus = acton.load_corpus(tmp_path / "Split" / "cross-view.txt")
    assert {(take.group, take.split) for take in corpus} == {("L", "train"), ("M", "test"), ("R", "train")}
    assert all(take.name.startswith(f"{take.subject}-") for take in corpus)
    assert corpus.takes[0].intervals == ((5, corpus.takes[0].recording.frames, "8"),)
    (message,) = caplog.messages
    assert "left out 1 that do not end" in message and "out 1 that lie outside" in message and "cut 1" in message
    assert acton.load_corpus(f"{tmp_path}:cross-view").fingerprint == corpus.fingerprint
    (tmp_path / "Split" / "cross-view.txt").unlink()
    with pytest.raises(acton.ActonError, match="PKU-MMD has no split cross-view; it has cross-subject"):
        acton.load_corpus(f"{tmp_path}:cross-view")


def test_tsu(dances, tmp_path):
    written = write_tsu_folder(dances, tmp_path)
    corpus = acton.load_corpus(tmp_path)
    assert facts(corpus) == facts(written)
    assert {(t.subject == t.name[:3], t.recording.fps, t.recording.dims) for t in corpus} == {(True, 25, 2)}
    write_annotations(tmp_path / "smarthome_CV_51.json", written[:2])
    for source in (tmp_path / "smarthome_CV_51.json", f"{tmp_path}:cross-view", f"{tmp_path}:CV"):
        assert facts(acton.load_corpus(source)) == facts(written[:2])
    with pytest.raises(acton.ActonError, match="file of TSU has no split cross-view; it has cross-subject"):
        acton.load_corpus(f"{tmp_path}/smarthome_CS_51.json:cross-view")


def test_absent_and_unpeopled_recordings_are_counted_and_damaged_ones_stop_it(dances, tmp_path, caplog):
    written = write_tsu_folder(dances, tmp_path)
    (tmp_path / "Annotation").mkdir()
    (tmp_path / "smarthome_CS_51.json").rename(tmp_path / "Annotation" / "smarthome_CS_51.json")
    absent, unpeopled, damaged, *_ = sorted((tmp_path / "Skeleton").iterdir())
    absent.unlink()
    unpeopled.write_text(json.dumps({"njts": 13, "frames": [[], []]}))
    assert len(acton.load_corpus(tmp_path)) == len(written) - 2
    assert "no pose file" in caplog.messages[0] and "shows nobody" in caplog.messages[1]
    damaged.write_text(damaged.read_text()[:500])
    with pytest.raises(acton.ActonError, match=r"v3d\.json: not whole JSON"):
        acton.load_corpus(tmp_path)


@pytest.mark.parametrize("as_csv", [False, True])
def test_charades_counts_seconds(dances, tmp_path, as_csv):
    written = write_charades_folder(dances, tmp_path, as_csv)
    corpus = acton.load_corpus(tmp_path)
    assert facts(corpus) == facts(written)
    np.testing.assert_allclose([take.recording.fps for take in corpus], written[0].recording.fps)


@given(st.lists(st.tuples(st.floats(-5, 50), st.floats(-5, 50), st.just("a"))), st.integers(1, 40))
def test_every_label_fits_or_is_counted(spans, frames):
    cleaner = LabelCleaner()
    kept = cleaner.intervals(spans, frames)
    assert all(0 <= start < end <= frames for start, end, _ in kept)
    assert len(kept) + cleaner.reversed + cleaner.outside == len(spans)
    sharing = [sum(one.start < other.end and other.start < one.end for other in kept) > 1 for one in kept]
    assert cleaner.overlapping == sum(sharing)


def test_a_corpus_folder_counts_overlaps_and_refuses_what_its_owner_can_correct(tmp_path, caplog):
    path, rows = tmp_path / "segments.csv", "name,start,end,label\na,0,9,x\na,2,4,y\na,9,12,x\nb,0,9,x\n"
    described = {"a": "a", "b": "b"}, {"a": 12, "b": 12}
    path.write_text(rows)
    assert len(read_segments(path, *described)["a"]) == 3
    assert caplog.messages == [f"{path}: of 4 labels, kept 2 that overlap another."]
    path.write_text(rows + "a,5,3,x\nb,0,13,x\nb,20,30,x\n")
    with pytest.raises(acton.ActonError, match=r"line 6: .* 1 do not end after they start and 2 run past the end"):
        read_segments(path, *described)


@pytest.mark.parametrize(
    ("read", "text"),
    [
        (read_labels, "1,20,30,1\n2 40 50 2\n"),
        (read_split, "Training videos: \n0002-L, 0002-M, \nValidataion videos: \n0291-L, \n"),
        (read_charades_csv, "id,actions,length\nAB12C,c092 11.90 21.20;c147 0.00 12.60,24.83\nXY34Z,,30.1\n"),
        (
            lambda path: read_annotations(path, "{}"),
            '{"a": {"subset": "testing", "duration": 9, "actions": [[1, 2, 3]]}}',
        ),
    ],
)
@given(st.integers(0, 90), st.integers(0, 4), st.sampled_from(["", ",", ";", '"', "\n", "nan", "e999", "[", "\0"]))
def test_damaged_annotations_give_labels_or_a_message(tmp_path_factory, read, text, at, cut, put):
    path = tmp_path_factory.getbasetemp() / "annotations.txt"
    path.write_text(text)
    assert read(path)
    path.write_text(text[:at] + put + text[at + cut :])
    with suppress(acton.ActonError):
        read(path)
