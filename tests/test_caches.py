import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

import acton
from acton import ActonError, sources
from acton.caches import CACHES, CORPORA, DATASETS, PARSED, SEARCH
from acton.corpora.parse_cache import Slot
from acton.files import write_text
from acton.readers.raw import Hints
from acton.tasks.search.index_stamp import source_fingerprint
from acton_platform.cli.app import app
from support import ROOT

STORED = ROOT / "tests" / "stored"
OWN_METHOD = """
from acton.methods.raw import Raw

class Edited(Raw):
    def encode(self, motion):
        return super().encode(motion){}
"""


def run(command):
    return CliRunner().invoke(app, command.split(), catch_exceptions=False).stdout


def paths(cache):
    return [entry.path for entry in cache.entries()]


def age(cache):
    """Uses that follow within one tick of the file system's clock would tie."""
    for entry in cache.entries():
        os.utime(entry.path, ns=(0, entry.last_used - 10**9))


@pytest.fixture(autouse=True)
def workplace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("ACTON_CACHE", str(tmp_path / "cache"))
    for name in "abc":
        write_text(Path(name, "corpus.yaml"), "{fps: 30, layout: coco17, units: m, up: y}")
        shutil.copy(STORED / "generated_dance.npy", f"{name}/take.npy")


def test_the_parse_cache_drops_the_least_recently_used(monkeypatch):
    recording, slots = acton.load("a/take.npy"), []
    monkeypatch.setenv("ACTON_CACHE_GB", str(2.5 * recording.positions.nbytes / 1e9))
    for name in "abc":
        Path(f"{name}.bvh").touch()
        os.utime(f"{name}.bvh", (1e9, 1e9))
        slots.append(Slot.of(Path(f"{name}.bvh"), Hints()))
    for slot in slots:
        assert slot.store(recording)
        age(PARSED)
        assert slots[0].is_current()
    assert [slot.is_current() for slot in slots] == [True, False, True]


def test_many_small_entries_never_pass_the_limit(monkeypatch):
    monkeypatch.setenv("ACTON_CACHE_GB", "0.0001")
    for number in range(400):
        (path := PARSED.folder() / f"{number:032x}").write_bytes(bytes(300))
        PARSED.added(path)
        assert number < 320 or 95_000 < sum(entry.size for entry in PARSED.entries()) <= 100_000


def test_the_search_cache_drops_the_least_recently_used(monkeypatch):
    def reused(data):
        age(SEARCH)
        return "reused" in run(f"search model a/take.npy@1-2 {data} --out hits.csv")

    shutil.copytree(STORED / "v1/raw", "model")
    assert not reused("a")
    monkeypatch.setenv("ACTON_CACHE_GB", str(2.5 * SEARCH.entries()[0].size / 1e9))
    assert [reused(data) for data in "bacab"] == [False, True, False, True, False]


def test_the_corpus_of_a_running_sweep_stays_until_the_sweep_is_killed(monkeypatch):
    monkeypatch.setenv("ACTON_CACHE_GB", "1e-9")
    first, second = (CORPORA.folder() / (digit * 16) for digit in "01")
    for folder in (first, second):
        write_text(folder / "positions.f32", "motion")
    code = "import sys, pathlib, acton.caches as c; c.pin(pathlib.Path(sys.argv[1])); print(flush=True); input()"
    with subprocess.Popen([sys.executable, "-c", code, first], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as sweep:
        assert sweep.stdout.readline()
        CORPORA.added(second)
        assert set(paths(CORPORA)) == {first, second}
        assert "corpora is in use" in run("cache --clear") and paths(CORPORA) == [first]
        sweep.kill()
    write_text(second / "positions.f32", "motion")
    CORPORA.added(second)
    assert paths(CORPORA) == [second] and not list(CORPORA.folder().glob("*.pin"))


def test_a_sweep_pins_its_corpus_and_makes_room_for_it(monkeypatch):
    from acton_platform.tracking.corpora import keep_on_this_node

    monkeypatch.setenv("ACTON_CACHE_GB", "1e-9")
    write_text(CORPORA.folder() / ("0" * 16) / "positions.f32", "motion")
    corpus = acton.load_corpus("a")
    kept = keep_on_this_node(corpus, corpus.fingerprint)
    assert paths(CORPORA) == [kept] and not CORPORA.shrink(0)


def test_the_command_shows_and_clears_caches_but_no_dataset_unasked_and_no_file_of_the_users():
    (PARSED.folder() / ("0" * 32)).write_bytes(bytes(2_500_000))
    write_text(DATASETS.folder() / "aistpp/keypoints3d/dance.pkl", "dance")
    theirs = [cache.folder() / "mine.csv" for cache in CACHES.values()]
    for path in theirs:
        path.write_text("mine")
    rows = {line.split()[0]: line.split()[1:6] for line in run("cache").splitlines()}
    assert rows["parsed"] == ["1", "2.5", "MB", "10.0", "GB"] and rows["datasets"][::3] == ["1", "none"]
    assert "Freed 2.5 MB" in run("cache --clear") and not paths(PARSED) and paths(DATASETS)
    run("cache --clear Datasets")
    assert not paths(DATASETS) and all(path.exists() for path in theirs)
    with pytest.raises(ActonError, match="the caches are parsed"):
        run("cache --clear ..")


@pytest.mark.parametrize("limit", ["10GB", "0", "-1", "nan"])
def test_a_bad_limit_is_named(monkeypatch, limit):
    monkeypatch.setenv("ACTON_CACHE_GB", limit)
    with pytest.raises(ActonError, match=f"ACTON_CACHE_GB={limit}: expected a number"):
        run("cache")


def test_an_index_is_stale_once_its_methods_code_has_changed(tmp_path, monkeypatch):
    def edit(ending):
        """As a new process would find it."""
        Path("edited_method.py").write_text(OWN_METHOD.format(ending))
        sys.modules.pop("edited_method", None)
        sources.code_fingerprint.cache_clear()
        sources._parsed.cache_clear()

    def load():
        return acton.SearchIndex.load("kept", acton.Tokenizer.load("model", "cpu"))

    edit("")
    monkeypatch.syspath_prepend(tmp_path)
    run("fit a method=edited_method:Edited lexicon.sizes=[4] --out model")
    command, query = "search model b/take.npy@1-2 a --out hits.csv", acton.Excerpt(acton.load("b/take.npy"), 30, 60)
    assert "newly" in run(command) and "newly" in run(f"{command} --index kept")
    hits, table = load().search(query), Path("hits.csv").read_text()
    edit('  # a comment\n    """A docstring."""')
    assert "reused" in run(command) and not load().stale
    edit(" * 1")
    assert load().stale and load().search(query).equals(hits)
    edit(" * -1")  # the same distances within one index, and very different ones across two
    load().save("kept")
    with pytest.raises(ActonError, match="code has changed"):
        load().search(query)
    assert load().refreshed(acton.load_corpus("a")).search(query).equals(hits)
    for index in ("", "--index kept"):
        assert "1 newly" in run(f"{command} {index}") and Path("hits.csv").read_text() == table
        assert "reused" in run(f"{command} {index}")


def test_an_index_is_stale_once_its_method_encodes_otherwise_though_no_file_has_changed(monkeypatch):
    tokenizer = acton.Tokenizer.load(STORED / "v1/raw", "cpu")
    acton.SearchIndex.build(tokenizer, acton.load_corpus("a")).save("kept")
    assert not acton.SearchIndex.load("kept", tokenizer).stale
    encode = type(tokenizer.method).encode
    monkeypatch.setattr(type(tokenizer.method), "encode", lambda self, motion: -encode(self, motion))
    assert acton.SearchIndex.load("kept", tokenizer).stale


def test_an_index_depends_on_the_code_that_encodes_and_not_on_lexicons_readers_or_messages(monkeypatch):
    parsed, hashed = sources._parsed, set()
    monkeypatch.setattr(sources, "_parsed", lambda module, path: hashed.add(module) or parsed(module, path))
    sources.code_fingerprint.cache_clear()
    source_fingerprint(acton.Tokenizer.load(STORED / "v1/raw", "cpu"))
    assert {"acton.methods.raw", "acton.methods.encoding", "acton.motion.body", "acton.tasks.search.features"} <= hashed
    assert {module.split(".")[1] for module in hashed} <= {
        "methods",
        "networks",
        "motion",
        "tasks",
        "hardware",
        "training",
    }


def test_a_fingerprint_follows_code_and_its_strings_but_no_docstring_or_comment(tmp_path, monkeypatch):
    def fingerprint(text):
        Path("hashed_module.py").write_text(text)
        sources.code_fingerprint.cache_clear()
        sources._parsed.cache_clear()
        return sources.code_fingerprint("hashed_module")

    Path("hashed_module.py").touch()
    monkeypatch.syspath_prepend(tmp_path)
    plain = "class A:\n    side = 'left'\n    def f(self):\n        return 'left'\n"
    documented = (
        '"""Module."""\nclass A:\n    """Class."""\n    side = "left"  # why\n    """Field."""\n\n'
        '    def f(self):\n        """Method."""\n        return "left"\n'
    )
    assert fingerprint(plain) == fingerprint(documented)
    edits = [plain, plain.replace("= 'left'", "= 'right'"), plain.replace("return 'left'", "return 'right'")]
    assert len(set(map(fingerprint, edits))) == 3
