import subprocess
import sys

import numpy as np
import pandas as pd

import acton

PROGRAM = """
import os, torch, acton
from acton import process
from acton.corpora.synthetic import SyntheticConfig, generate_corpus

calls = []
process._call_glibc = lambda name, *arguments: calls.append(name)
state = lambda: (dict(os.environ), torch.get_num_threads(), torch.get_rng_state().tolist())
import faiss, sklearn  # these set variables of their own when imported

corpus, before = generate_corpus(SyntheticConfig(genres=1, choreographies=2, performers=2)), state()
acton.Tokenizer.fit(corpus, method="tan", size="tiny", device="cpu").tokenize(corpus)
after = state()
assert after[1:] == before[1:] and "mallopt" not in calls
assert not {"LRU_CACHE_CAPACITY", "ONEDNN_PRIMITIVE_CACHE_CAPACITY"} & (after[0].keys() - before[0].keys())
process.tune_process()
assert "mallopt" in calls
"""


def test_a_fit_leaves_the_callers_process_as_it_found_it():
    subprocess.run([sys.executable, "-c", PROGRAM], check=True)


def test_the_default_method_tokenizes_without_torch_and_as_it_does_with_it(corpus, corpus_folder, tmp_path):
    fitted = acton.Tokenizer.fit(corpus[:6], sizes=[10], parts=["arms"], device="cpu")
    fitted.save(tmp_path / "model")
    program = "import sys; sys.modules['torch'] = None; from acton_platform.cli.app import main; main()"
    words = "tokenize", tmp_path / "model", corpus_folder, "--out", tmp_path / "tokens.csv"
    subprocess.run([sys.executable, "-c", program, *words], check=True)
    columns = ["name", "start", "end", "acton"]
    found, expected = pd.read_csv(tmp_path / "tokens.csv"), fitted.tokenize(corpus_folder)
    assert np.array_equal(found[columns], expected[columns])

    loaded, recording = acton.Tokenizer.load(tmp_path / "model"), corpus[7].recording
    assert np.array_equal(loaded.features(recording, "arms"), fitted.features(recording, "arms"))
    assert all(
        value.cpu().equal(fitted.method.state_dict()[name]) for name, value in loaded.method.state_dict().items()
    )
    loaded.save(tmp_path / "again")
    for file in (tmp_path / "model").iterdir():
        assert file.read_bytes() == (tmp_path / "again" / file.name).read_bytes()
