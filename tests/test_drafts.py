import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from acton.files import atomic_write, write_text

WRITER = """
import sys
from pathlib import Path
from acton.files import atomic_write
with atomic_write(Path(sys.argv[1])) as draft:
    draft.write_text("theirs")
    print(flush=True)
    input()
"""
KILLED_BETWEEN_RENAMES = """
import os, sys
from pathlib import Path
from acton.files import atomic_write
with atomic_write(Path(sys.argv[1])) as draft:
    draft.mkdir()
    Path.replace = lambda *_: os._exit(1)
"""


def contents(folder):
    return {path.name: path.read_text() for path in folder.iterdir()}


def test_the_drafts_of_a_killed_command_are_cleared_and_those_of_a_running_one_are_not(tmp_path):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    killed, running = (subprocess.Popen([sys.executable, "-c", WRITER, tmp_path / name], **pipes) for name in "ab")
    assert killed.stdout.readline() and running.stdout.readline()
    killed.kill()
    killed.communicate()
    assert len(list(tmp_path.rglob("[ab]"))) == 2
    write_text(tmp_path / "c", "ours")
    assert [path.name for path in tmp_path.rglob("[ab]")] == ["b"]
    running.communicate(b"\n")
    assert contents(tmp_path) == {"b": "theirs", "c": "ours"}


def test_a_folder_that_a_killed_command_had_moved_aside_comes_back(tmp_path):
    write_text(tmp_path / "model/weights", "old")
    subprocess.run([sys.executable, "-c", KILLED_BETWEEN_RENAMES, tmp_path / "model"])
    assert not (tmp_path / "model").exists()
    write_text(tmp_path / "other", "")
    assert contents(tmp_path / "model") == {"weights": "old"} and len(list(tmp_path.iterdir())) == 2


def test_an_interrupt_between_the_renames_keeps_the_old_folder(tmp_path, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    write_text(tmp_path / "model/weights", "old")
    monkeypatch.setattr(Path, "replace", interrupt)
    with pytest.raises(KeyboardInterrupt), atomic_write(tmp_path / "model") as draft:
        draft.mkdir()
    assert contents(tmp_path / "model") == {"weights": "old"}


def test_many_writers_share_a_folder_and_a_name_may_be_as_long_as_the_file_system_allows(tmp_path):
    names = [str(number).zfill(255) for number in range(200)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda name: write_text(tmp_path / name, name), names))
    write_text(tmp_path / names[0], names[0])
    assert contents(tmp_path) == {name: name for name in names}
