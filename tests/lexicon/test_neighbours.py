import sys
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from scipy.spatial.distance import cdist

from acton.lexicon import neighbours
from acton.lexicon.kmeans import cluster
from acton.lexicon.neighbours import Neighbours
from acton.tasks.search.candidates import Candidates
from support import DEVICES, ROOT

RNG = np.random.default_rng(0)
KEYS = RNG.normal(size=(20, 100, 8)).cumsum(1).reshape(-1, 8).astype(np.float32)
QUERIES = KEYS[::40] + RNG.normal(size=(50, 8)).astype(np.float32)
NO_ROOM = "Error: 'err == cudaSuccess' failed: StandardGpuResources: alloc fail (cudaMalloc error out of memory [2])"


def assert_exact(searcher):
    squares, rows = searcher.search(QUERIES, KEYS, 3)
    distances = cdist(QUERIES, KEYS, "sqeuclidean")
    assert np.array_equal(rows, distances.argsort(1)[:, :3])
    np.testing.assert_allclose(squares, np.sort(distances)[:, :3], atol=1e-2)


@pytest.fixture
def faiss():
    return pytest.importorskip("faiss")


@pytest.mark.parametrize("device", DEVICES)
def test_neighbours_are_exact(device):
    assert_exact(Neighbours(torch.device(device)))


def test_macos_gets_the_same_results_without_faiss(monkeypatch):
    def results():
        centroids = dict(cluster(KEYS, [12], 0, torch.device("cpu")))[12]()
        flags = Candidates(KEYS).near(KEYS[500:530], 2, np.zeros(len(KEYS), bool))
        return cdist(KEYS, centroids, "sqeuclidean").min(1).sum(), flags

    inertia, flags = results()
    monkeypatch.setattr(neighbours, "sys", SimpleNamespace(platform="darwin"))
    monkeypatch.setitem(sys.modules, "faiss", None)  # importing it now fails
    assert_exact(Neighbours())
    assert results()[0] == pytest.approx(inertia, rel=0.01) and np.array_equal(results()[1], flags)
    sources = (path for package in ("acton", "platform") for path in (ROOT / package).rglob("*.py"))
    assert [path.name for path in sources if b"import faiss" in path.read_bytes()] == ["neighbours.py"]


@pytest.mark.parametrize(
    ("capability", "free_megabytes", "attempts"),
    [((6, 1), 8000, 0), ((10, 0), 8000, 0), ((12, 0), 8000, 0), ((8, 6), 100, 0), ((7, 0), 8000, 1), ((9, 0), 8000, 1)],
)
def test_the_cpu_takes_over_from_a_card_that_faiss_lacks_or_that_is_full(
    faiss, capability, free_megabytes, attempts, monkeypatch
):
    """A stand-in for the card, which runs out of memory if it is tried."""
    tried = []

    def to_gpu(*_):
        tried.append(True)
        raise RuntimeError(NO_ROOM)

    resources = SimpleNamespace(setTempMemory=lambda _: None)
    stand_ins = {"get_num_gpus": lambda: 1, "StandardGpuResources": lambda: resources, "index_cpu_to_gpu": to_gpu}
    for name, stand_in in stand_ins.items():
        monkeypatch.setattr(faiss, name, stand_in, raising=False)
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda _: capability)
    monkeypatch.setattr(torch.cuda, "mem_get_info", lambda _: (free_megabytes << 20, 8000 << 20))
    searcher = Neighbours(torch.device("cuda"))
    assert_exact(searcher)
    assert_exact(searcher)
    assert len(tried) == attempts


def test_faiss_is_left_with_the_threads_that_it_had(faiss):
    found, callers = faiss.omp_get_max_threads(), torch.get_num_threads() + 3
    faiss.omp_set_num_threads(callers)
    list(cluster(KEYS, [4], 0, torch.device("cpu")))
    Candidates(KEYS).near(KEYS[:30], 2, np.zeros(len(KEYS), bool))
    left = faiss.omp_get_max_threads()
    faiss.omp_set_num_threads(found)
    assert left == callers
