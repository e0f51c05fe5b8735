import shutil
from collections import Counter
from itertools import product
from pathlib import Path

import pytest

import acton
from acton.corpora.resolver import resolve
from acton.datasets.ntu import find_ntu
from acton.datasets.smarthome import find_smarthome
from official_layouts import write_ntu_folder, write_smarthome_folder
from support import small_corpus


@pytest.fixture(scope="module")
def dances():
    return small_corpus(genres=1, choreographies=1, moves_per_take=3)


@pytest.fixture(scope="module")
def written(dances, tmp_path_factory):
    folder = tmp_path_factory.mktemp("ntu")
    return folder, write_ntu_folder(dances, folder)


@pytest.fixture
def ntu(written, tmp_path):
    return shutil.copytree(written[0], tmp_path / "ntu")


def facts(takes):
    return sorted((take.name, take.label, take.split, take.recording.frames) for take in takes)


def touch(folder, names):
    for name in names:
        (folder / name).touch()


def sides(clips, part):
    return {side: {part(c) for c in clips.by_name.values() if c.split == side} for side in ("train", "test")}


def test_ntu_in_both_splits(written):
    folder, clips = written
    for source in (folder, folder / "nturgb+d_skeletons", f"{folder}/:Cross_Subject"):
        assert facts(acton.load_corpus(source)) == facts(clips)
    corpus = acton.load_corpus(f"{folder}:cross-view")
    assert corpus.name == "ntu60-cross-view" and all(take.subject == take.name[8:12] for take in corpus)
    assert {(take.group, take.split) for take in corpus} == {("C001", "test"), ("C002", "train"), ("C003", "train")}
    assert resolve(f"{folder}:cv").names == [take.name for take in corpus]


def test_ntu_120_halves_its_performers_and_setups_and_holds_the_60(tmp_path):
    setups = {person: person % 17 + 1 if person <= 40 else person % 15 + 18 for person in range(1, 107)}
    touch(tmp_path, (f"S{setup:03}C00{p % 3 + 1}P{p:03}R001A001.skeleton" for p, setup in setups.items()))
    for split, name, half in (("cross-subject", "ntu120", 53), ("cross-subject-60", "ntu60", 20)):
        clips = find_ntu(tmp_path, split)
        assert clips.name == f"{name}-cross-subject"
        assert Counter(clip.split for clip in clips.by_name.values()) == {"train": half, "test": half}
    by_setup = sides(find_ntu(tmp_path, "cross-setup"), lambda clip: int(clip.path.name[1:4]))
    assert by_setup == {"train": set(range(2, 33, 2)), "test": set(range(1, 33, 2))}
    with pytest.raises(acton.ActonError, match=r"120 has no split cross-view; it has .*cross-view-60"):
        find_ntu(tmp_path, "cross-view")


def test_clips_with_no_body_or_listed_as_missing_are_counted_and_damaged_ones_stop_it(ntu, caplog):
    no_frames, no_bodies, listed, damaged, *others = sorted(ntu.glob("*/*"))
    no_frames.write_text("0\r\n")
    no_bodies.write_text("2\r\n0\r\n0\r\n")
    (ntu / "NTU_RGBD_samples_with_missing_skeletons.txt").write_text(f"1 sample is incomplete.\n\n{listed.stem}\n")
    for folder in (ntu, listed.parent):
        caplog.clear()
        assert len(acton.load_corpus(folder)) == len(others) + 1
        assert "1 clips that are listed" in caplog.messages[0] and caplog.messages[1].count(".skeleton") == 2
        assert "shows nobody" in caplog.messages[1]
    damaged.write_text(damaged.read_text()[:500])
    with pytest.raises(acton.ActonError, match=damaged.name):
        acton.load_corpus(ntu)
    errors = []
    assert len(acton.load_corpus(ntu, on_error=errors.append)) == len(others) and len(errors) == 1


@pytest.mark.parametrize("change", ["renamed", "described", "other motion", "one side"])
def test_a_plain_folder_of_skeleton_files_stays_a_corpus_folder(ntu, change):
    archive = ntu / "nturgb+d_skeletons"
    if change == "renamed":
        archive.rename(ntu / "mine")
    elif change == "described":
        (ntu / "corpus.yaml").write_text("person: 0")
    elif change == "other motion":
        shutil.copy(next(archive.iterdir()), ntu / "mine.skeleton")
    elif change == "one side":
        for path in archive.glob("*P00[1245]R*"):
            path.unlink()
    corpus = acton.load_corpus(ntu)
    assert len(corpus.training_takes()) == len(list(ntu.rglob("*.skeleton"))) and not corpus.has_splits
    if change == "renamed":
        assert acton.load_corpus(f"{ntu}:cross-subject").has_splits
    if change == "one side":
        with pytest.raises(acton.ActonError, match="none of its clips is on the train side of cross-subject"):
            acton.load_corpus(f"{ntu}:cross-subject")


def test_smarthome(dances, tmp_path):
    clips = write_smarthome_folder(dances, tmp_path)
    corpus = acton.load_corpus(tmp_path)
    assert facts(corpus) == facts(clips) and {(t.recording.fps, t.recording.dims) for t in corpus} == {(20, 2)}
    assert acton.load_corpus(f"{tmp_path}:CV2").name == "smarthome-cross-view-2"
    shutil.copy(tmp_path / "json" / f"{clips[0].name}.json", tmp_path / f"{clips[0].name}_pose3d.json")
    with pytest.raises(acton.ActonError, match="holds the same clip"):
        acton.load_corpus(tmp_path)


@pytest.mark.parametrize(("split", "cameras"), [("cross-view-1", "1"), ("cross-view-2", "13467")])
def test_smarthomes_cross_view_splits_choose_cameras_and_classes(tmp_path, split, cameras):
    touch(tmp_path, (f"{kind}_p02_r00_v01_c0{at}.json" for kind, at in product(["Walk", "WatchTV"], range(1, 8))))
    clips = find_smarthome(tmp_path, split)
    assert sides(clips, lambda clip: clip.camera[-1]) == {"train": set(cameras), "test": {"2"}}
    assert len(clips.by_name) == len(cameras) + 2 and {clip.label for clip in clips.by_name.values()} == {"Walk"}
    with pytest.raises(acton.ActonError, match="no split cross-view; it has cross-subject, cross-view-1, cross-view-2"):
        find_smarthome(tmp_path, "cross-view")


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("ntu:cross-setup", "ntu: this copy of NTU RGB.D has no split cross-setup; it has cross-subject, cross-view"),
        ("absent:cross-view", "absent: no such file"),
        ("synthetic:cross-view", "synthetic: it has no split cross-view"),
        ("empty:cross-view", "empty: it has no split cross-view"),
        ("indexed:cross-view", "indexed: its index.csv gives its only split"),
        ("at 12:30", "at 12:30: no motion files"),
    ],
)
def test_a_split_that_is_not_there_is_named(ntu, monkeypatch, source, message):
    monkeypatch.chdir(ntu.parent)
    for name in ("empty", "indexed", "at 12:30"):
        Path(name).mkdir()
    Path("indexed/index.csv").touch()
    with pytest.raises(acton.ActonError, match=message):
        acton.load_corpus(source)


def test_hints_leave_a_dataset_its_splits_and_labels(ntu):
    plain, hinted = acton.load_corpus(ntu), acton.load_corpus(ntu, fps=30, person=0)
    assert hinted.has_splits and [(t.name, t.split, t.label) for t in hinted] == [
        (t.name, t.split, t.label) for t in plain
    ]
    assert {take.recording.people for take in hinted} == {1}
