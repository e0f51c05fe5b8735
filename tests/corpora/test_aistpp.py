import os
import pickle

import numpy as np
import pytest

import acton
from acton.corpora.packed import pack, unpack
from acton.motion.geometry import body_size, core_point, hip_centre
from support import write_aistpp_folder


def test_the_official_files_load_as_upright_adults(shared):
    corpus = acton.load_corpus(shared / "data" / "aistpp_sample")
    assert [(take.subject, take.label, take.split) for take in corpus][-2:] == [
        ("d03", "JS-ch07", "basic"),
        ("d02", "", "train"),
    ]
    for recording in (take.recording for take in corpus):
        poses, skeleton = recording.positions[0], recording.skeleton
        assert recording.fps == 60 and poses.shape[1:] == (17, 3)
        assert 0.75 < np.nanmedian(body_size(poses, skeleton)) < 1.2
        assert np.nanmax((core_point(poses, skeleton, "head") - hip_centre(poses, skeleton))[:, 1]) > 0.4


def test_the_ignore_list_and_the_annotations_level(tmp_path):
    names = sorted(path.stem for path in write_aistpp_folder(tmp_path / "annotations").glob("*/*.pkl"))
    (tmp_path / "annotations" / "ignore_list.txt").write_text(f"{names[0]}\r\n\r\n")
    assert [take.name for take in acton.load_corpus(tmp_path)] == names[1:]


def test_a_pickle_that_would_run_code_is_refused(tmp_path):
    class MakesAFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    (tmp_path / "take.pkl").write_bytes(pickle.dumps({"keypoints3d_optim": MakesAFolder()}))
    with pytest.raises(acton.ActonError, match=r"take\.pkl: .*mkdir"):
        acton.load(tmp_path / "take.pkl")
    assert not (tmp_path / "ran").exists()


def test_a_packed_corpus_is_the_same_corpus(corpus, tmp_path):
    pack(corpus, tmp_path / "packed")
    assert unpack(tmp_path / "packed").fingerprint == corpus.fingerprint
