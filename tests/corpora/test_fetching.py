import threading
import zipfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from typer.testing import CliRunner

import acton
from acton import downloads
from acton.datasets import fetching
from acton_platform.cli.app import app
from support import write_aistpp_folder


class Mirror(SimpleHTTPRequestHandler):
    def copyfile(self, source, outputfile):
        outputfile.write(source.read(1000 if "cut" in self.path else -1))

    def log_request(self, *_):
        self.server.asked.append(self.path)


@pytest.fixture(scope="module")
def dances(tmp_path_factory):
    return sorted(write_aistpp_folder(tmp_path_factory.mktemp("aistpp")).glob("*/*.pkl"))[:3]


@pytest.fixture
def mirror(dances, tmp_path, monkeypatch):
    served = tmp_path / "served"
    served.mkdir()
    (served / "cut").symlink_to(served)
    (served / "ignore_list.txt").write_text(dances[0].stem)
    with zipfile.ZipFile(served / "keypoints3d.zip", "w") as archive:
        for dance, folder in zip(dances, ("keypoints3d", "annotations/keypoints3d", "../../.."), strict=True):
            archive.writestr(f"{folder}/{dance.name}", dance.read_bytes())
        archive.writestr("../../../escaped.txt", "")
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Mirror, directory=served)) as server:
        server.asked, server.url, server.folder = [], f"http://127.0.0.1:{server.server_port}", served
        monkeypatch.setenv("ACTON_CACHE", str(tmp_path / "cache"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(fetching, "AISTPP_URL", server.url)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def fetch(*words, answer=""):
    return CliRunner().invoke(app, ["fetch", "aistpp", *words], input=answer)


@pytest.mark.parametrize("answer", ["n\n", "\n", ""])
def test_nothing_is_asked_of_the_server_until_the_terms_are_accepted(mirror, answer):
    result = fetch(answer=answer)
    assert "CC BY 4.0" in result.output and "--yes" in str(result.exception)
    assert not mirror.asked and fetching.aistpp_folder() is None


def test_the_fetched_copy_is_the_corpus_named_aistpp(mirror, dances, tmp_path):
    assert "3 dances" in fetch("--from", mirror.url + "/", answer="y\n").output
    assert [take.name for take in acton.load_corpus("aistpp")] == [dance.stem for dance in dances[1:]]
    assert {path.parent for path in tmp_path.rglob("g*.pkl")} == {fetching.aistpp_folder() / "keypoints3d"}
    assert not list(tmp_path.rglob("escaped.txt"))
    assert fetch().exit_code == 0 and len(mirror.asked) == 2


def test_progress_reaches_the_total(mirror):
    reports = []
    fetching.fetch_aistpp(mirror.url, lambda done, total: reports.append(done / total))
    assert len(reports) > 1 and reports[0] < reports[-1] == 1


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("cut", "download failed"),
        ("absent", "answered 404"),
        ("garbled", "not a whole zip"),
        ("LARGEST_DOWNLOAD_BYTES", "larger than the limit"),
        ("LARGEST_UNPACKED_BYTES", "unpack to more than the limit"),
    ],
)
def test_a_failed_fetch_leaves_the_earlier_copy_and_nothing_else(mirror, tmp_path, monkeypatch, fault, message):
    assert fetch("--yes").exit_code == 0
    before = sorted((tmp_path / "cache").rglob("*"))
    if fault == "garbled":
        (mirror.folder / "keypoints3d.zip").write_text("<html>")
    if fault.isupper():
        monkeypatch.setattr(downloads if "DOWNLOAD" in fault else fetching, fault, 300_000)
    url = f"{mirror.url}/{fault}" if fault in ("cut", "absent") else mirror.url
    error = fetch("--yes", "--again", "--from", url).exception
    assert isinstance(error, acton.ActonError) and message in str(error)
    assert sorted((tmp_path / "cache").rglob("*")) == before
