import os

import numpy as np
import psutil
import pytest

from acton import ActonError
from acton.corpora import parse_cache, reading
from acton.corpora.reading import read_many
from acton.readers.loading import read_recording
from acton.readers.raw import Hints
from support import ROOT, import_file

write_bvh = import_file(ROOT / "benchmarks" / "takes.py").write_bvh


@pytest.fixture
def parsed(monkeypatch, tmp_path):
    """The files that this process has parsed, with an empty cache."""
    paths = []
    monkeypatch.setenv("ACTON_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(
        reading, "read_recording", lambda *request: paths.append(request[0]) or read_recording(*request)
    )
    return paths


def old_take(path, frames=300, seed=0):
    os.utime(write_bvh(path, frames, seed=seed), (1e9, 1e9))
    return path, path.stem, Hints()


def assert_is_read_from(recording, request):
    direct = read_recording(*request)
    assert (recording.name, recording.source, recording.skeleton) == (direct.name, direct.source, direct.skeleton)
    assert recording.fingerprint == direct.fingerprint


@pytest.mark.parametrize("frames", [5, 300])
def test_a_file_is_parsed_once(parsed, tmp_path, frames):
    request = old_take(tmp_path / "a.bvh", frames)
    for recording in read_many([request]) + read_many([request]):
        assert_is_read_from(recording, request)
    assert len(parsed) == 1


def test_mapped_recordings_hold_no_file_open(parsed, tmp_path):
    request = old_take(tmp_path / "a.bvh")
    read_many([request])
    before = psutil.Process().num_fds()
    recordings = read_many([request] * 20)
    assert psutil.Process().num_fds() <= before and np.isfinite(recordings[0].positions).all()


def test_the_cache_is_never_stale(parsed, tmp_path, monkeypatch):
    path, name, hints = request = old_take(tmp_path / "a.bvh")
    read_many([request])
    path.write_text(path.read_text().replace("Time: 0.0166667", "Time: 0.0333333"))
    os.utime(path, (1e9, 1e9))
    assert read_many([request])[0].fps == 30
    assert read_many([(path, name, Hints(fps=24, fps_overrides=True))])[0].fps == 24
    monkeypatch.setattr(parse_cache, "_readers_code", lambda: "another release")
    read_many([request])
    assert len(parsed) == 4 and len(list(tmp_path.glob("cache/parsed/[!.]*"))) == 2
    assert parse_cache.Slot.of(write_bvh(path, 5), hints) is None


def test_a_damaged_or_unusable_cache_costs_only_time(parsed, tmp_path, monkeypatch):
    request = old_take(tmp_path / "a.bvh")
    read_many([request])
    (slot,) = tmp_path.glob("cache/parsed/[!.]*")
    slot.write_bytes(slot.read_bytes()[:-4])
    assert_is_read_from(read_many([request])[0], request)
    monkeypatch.setenv("ACTON_CACHE", str(slot))
    assert_is_read_from(read_many([request])[0], request)


def test_workers_keep_the_order_and_report_bad_files(tmp_path, monkeypatch):
    monkeypatch.setattr(reading, "BYTES_PER_WORKER", 1)
    monkeypatch.setattr(reading, "MOST_WORKERS", 2)
    monkeypatch.setattr(reading, "BATCH_BYTES", 2 * reading.OVERHEAD_BYTES)
    requests = [old_take(tmp_path / f"{seed}.bvh", 20, seed) for seed in range(5)]
    read_many(requests[1:2])
    requests[3][0].touch()
    steps = []
    *recordings, error = read_many([*requests, (tmp_path / "gone.bvh", "gone", Hints())], lambda *s: steps.append(s))
    for recording, request in zip(recordings, requests, strict=True):
        assert_is_read_from(recording, request)
    assert isinstance(error, ActonError) and "gone.bvh" in str(error) and steps[-1] == (6, 6)
