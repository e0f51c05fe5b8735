import subprocess
import sys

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
