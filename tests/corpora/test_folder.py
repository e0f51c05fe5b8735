import csv
import shutil

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import acton
from acton import ActonError
from acton.corpora.corpus import Interval
from acton.corpora.sheets import read_index, read_segments
from acton.settings import from_yaml
from support import ROOT, import_file

write_bvh = import_file(ROOT / "benchmarks" / "takes.py").write_bvh


@pytest.fixture
def folder(corpus, corpus_folder, tmp_path):
    """a.npy and b.npy of 50 frames, which corpus.yaml describes."""
    folder = tmp_path / "takes"
    (folder / "motion").mkdir(parents=True)
    shutil.copy(corpus_folder / "corpus.yaml", folder)
    for name, take in zip("ab", corpus, strict=False):
        np.save(folder / "motion" / f"{name}.npy", take.recording.positions[0, :50])
    return folder


def test_a_folder_mixes_formats_and_tells_equal_names_apart(folder):
    for name in ("motion/a.bvh", "monday/b.bvh", "c.BVH"):
        write_bvh(folder / name, 20, fps=120)
    for stray in (".DS_Store", "._c.bvh", "README.txt"):
        (folder / stray).write_text("not motion")
    rates = {take.name: take.recording.fps for take in acton.load_corpus(folder, fps=25)}
    assert rates == {"c": 120, "monday/b": 120, "motion/a.bvh": 120, "motion/a.npy": 25, "motion/b": 25}


@pytest.mark.parametrize(
    "index",
    [
        "name,file,split,fps\na,motion/a.npy,train,29.97\nb,motion/b.npy,test,\n",
        "\ufeffMy takes;;\r\n\r\nFile Name;SPLIT;Frame rate\r\nmotion\\a.npy;Training;29,97\r\nmotion\\b.npy;TEST\r\n",
        "name\tsplit\tfps\tnotes\na\ttrain\t29.97\tgood\na\ttrain\t29.97\nb\ttesting\tn/a\n",
    ],
)
def test_an_index_as_people_save_it(folder, index):
    (folder / "Index.csv").write_bytes(index.encode())
    takes = [(take.name, take.split, take.recording.fps) for take in acton.load_corpus(folder, fps=50)]
    assert takes == [("a", "train", 29.97), ("b", "test", 50)]


@pytest.mark.parametrize(
    ("file", "text", "message"),
    [
        ("index.csv", "name,split\na,trian", "line 2: split is 'trian'"),
        ("index.csv", "name,splits\na,train", "line 1: .*Did you mean split"),
        ("index.csv", "name,file\nx,motion/a.npy\nx,motion/b.npy", "lines 2 and 3 differ"),
        ("index.csv", "name,file,split\nx,motion/a.npy,train\ny,motion/a.npy,test", "lines 2 and 3 put a.npy in two"),
        ("index.csv", "name\nc", "line 2 gives no file"),
        ("index.csv", "name,fps\na,0", "line 2: fps is 0"),
        ("index.csv", "name,file", "it lists no files"),
        ("segments.csv", "name,start,end,label\naa,0,5,x", "line 2: no recording is named 'aa'. Did you mean a"),
        ("segments.csv", "name,start,end,label\na,5,5,x", r"line 2: end \(5\) must be after"),
        ("segments.csv", "name,start,end,label\na,0,51,x", "line 2: end is 51, but a has 50"),
        ("segments.csv", "name,start,end,label\na,0.5,2,x", "line 2: start is '0.5'"),
        ("segments.csv", "name,start,end,label\na,0,2.000,x", "line 2: end is '2.000'"),
        ("segments.csv", "name,start,end,label\na,-1,2,x", "line 2: start is '-1'"),
        ("segments.csv", "name,start,end\na,0,2", "line 1: the header has no label"),
        ("segments.csv", 'name,start,end,label\na,0,2,"x\nb,0,2,y', "line 2.*quote"),
        ("corpus.yaml", "fsp: 30", "fsp: "),
        ("corpus.yaml", "mapping:\n\thead: top", "line 2: YAML takes spaces"),
    ],
)
def test_a_wrong_description_is_refused_with_its_line(folder, file, text, message):
    (folder / file).write_text(text)
    with pytest.raises(ActonError, match=f"{file}: {message}"):
        acton.load_corpus(folder)


def test_what_may_be_a_slip_is_warned_of(folder, caplog):
    (folder / "index.csv").write_text("name\na")
    (folder / "segments.csv").write_text("name,start,end,label\na.npy,0,5,Kick\na,5,9,kick\na,5,9,kick")
    assert acton.load_corpus(folder).takes[0].intervals == ((0, 5, "Kick"), (5, 9, "kick"))
    assert "does not list" in caplog.text and "'Kick' and 'kick'" in caplog.text


def test_one_file_is_read_as_its_folder_says_unless_told_otherwise(folder):
    take = write_bvh(folder / "take.bvh", 20, fps=120)
    (folder / "index.csv").write_text("name,file,fps,split\nsolo,take.bvh,100,test\nfirst,motion/a.npy,,train")
    assert (acton.load(take).name, acton.load(take).fps, acton.load(take, fps=np.float32(50)).fps) == ("solo", 100, 50)
    assert acton.load(folder / "motion/a.npy").fingerprint == acton.load_corpus(folder).takes[1].recording.fingerprint
    assert acton.load(folder / "motion/b.npy").name == "b"
    assert [take.name for take in acton.load_corpus(take).training_takes()] == ["solo"]


def test_somebody_elses_index_above_a_file_is_no_obstacle(tmp_path):
    (tmp_path / "index.csv").write_text("date,price\n1,2")
    assert acton.load(write_bvh(tmp_path / "takes" / "waltz.bvh", 20)).frames == 20


def test_rows_take_the_people_of_one_file(folder):
    both = np.stack([np.load(folder / f"motion/{name}.npy") for name in "ab"])
    np.save(folder / "pair.npy", both)
    (folder / "index.csv").write_text("name,file,person\nann,pair.npy,0\nben,pair.npy,1")
    whole = acton.load(folder / "pair.npy")
    for person, take in enumerate(acton.load_corpus(folder)):
        np.testing.assert_allclose(take.recording.positions[0], whole.positions[person], atol=1e-5)
    assert acton.load(folder / "pair.npy", person=1).name == "ben"


def test_a_bad_file_raises_or_is_reported(folder):
    (folder / "broken.bvh").write_text("HIERARCHY")
    with pytest.raises(ActonError, match=r"broken\.bvh"):
        acton.load_corpus(folder)
    errors = []
    assert len(acton.load_corpus(folder, on_error=errors.append)) == 2 and len(errors) == 1


def test_yaml_as_windows_and_pasting_leave_it(folder):
    (folder / "corpus.yaml").write_bytes(
        f"\ufeffFPS:\xa012\r\nJoints: {from_yaml(folder / 'corpus.yaml')['joints']}".encode()
    )
    assert acton.load(folder / "motion/a.npy").fps == 12


WORDS = st.text('abé ,;"|1', min_size=1, max_size=6).map(lambda text: " ".join(f"x{text}".split()))


@given(
    st.dictionaries(WORDS, st.tuples(WORDS, st.integers(0, 10**6), st.integers(1, 99)), min_size=1, max_size=5),
    st.sampled_from(",;\t"),
    st.sampled_from([str.lower, str.upper, str.title]),
    st.lists(st.sampled_from([[], ["Takes of May"], ["", ""]]), max_size=3),
)
def test_tables_survive_any_way_of_saving(tmp_path_factory, rows, separator, case, titles):
    path = tmp_path_factory.getbasetemp() / "table.csv"
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file, delimiter=separator)
        writer.writerows([*titles, map(case, ["label", "name", "start", "end"])])
        for name, (label, start, length) in rows.items():
            writer.writerows([[label, name, start, f"{start + length}.0"], []])
    assert {row.name: row.facts["label"] for row in read_index(path).values()} == {n: r[0] for n, r in rows.items()}
    expected = {name: (Interval(start, start + length, label),) for name, (label, start, length) in rows.items()}
    assert read_segments(path, {name: name for name in rows}, {}) == expected


@given(st.text('a1e-.,;"\n\0', max_size=40))
def test_no_table_crashes_its_reader(tmp_path_factory, body):
    path = tmp_path_factory.getbasetemp() / "table.csv"
    path.write_text(f"name,start,end,label,fps,person\na,{body}")
    for read in (read_index, lambda path: read_segments(path, {"a": "a"}, {"a": 5})):
        try:
            read(path)
        except ActonError as error:
            assert str(error).startswith(f"{path}: ")


def test_real_folders(shared):
    rows = read_index(shared / "data/dance190/index.csv").values()
    assert len(rows) == 190 and {row.facts["split"] for row in rows} == {"train", "test", "unused"}
    medley = acton.load_corpus(shared / "data/dance190_medley")
    borrowed = medley.takes[0].recording
    assert "../dance190/" in borrowed.origin and all(take.intervals for take in medley)
    assert borrowed.fingerprint == acton.load(borrowed.origin).fingerprint
