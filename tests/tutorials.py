"""Following a tutorial as its page is written, so that the page and its test can't drift apart."""

import io
import re
import runpy
import shlex
import subprocess
from contextlib import redirect_stdout
from pathlib import Path

import pandas as pd
from typer.testing import CliRunner

from acton_platform.cli.app import app

PAGES = Path(__file__).parents[1] / "docs" / "tutorials"
BLOCK = re.compile(r"(?:Save this as `(?P<file>\S+)`:\n\n)?^```(?P<language>\w+)\n(?P<text>.*?)^```", re.M | re.S)
LABELS = {"g0-c0": "warm-up", "g0-c1": "solo", "g1-c0": "duet", "g1-c1": "finale"}
NUMBER = re.compile(r"[-+]?\d[\d.]*")


def saved_files(page):
    return {block["file"]: block["text"] for block in _blocks(page) if block["file"]}


def in_this_process(words):
    result = CliRunner().invoke(app, words, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def follow(page, acton=in_this_process, by_hand=None):
    """Takes every step in the working folder, and gives the names that the page's Python defined.

    Each line of a `text` block must have been printed by the block before it. Only its numbers may differ, as they do
    between processors. `by_hand` is what the reader does between commands, by a word of the command that follows.
    """
    names, printed, by_hand = {}, "", dict(by_hand or {})
    for file, language, text in (block.groups() for block in _blocks(page)):
        if file:
            Path(file).write_text(text, encoding="utf-8")
        elif language == "python":
            with redirect_stdout(io.StringIO()) as output:
                exec(text, names)
            printed = output.getvalue()
        elif language == "sh":
            printed = "".join(_run(line, acton, by_hand) for line in text.splitlines())
        else:
            missing = set(map(_shape, text.splitlines())) - set(map(_shape, printed.splitlines()))
            assert language == "text" and not missing, f"{page} shows\n{text}but this was printed:\n{printed}"
    assert not by_hand
    return names


def _blocks(page):
    return BLOCK.finditer((PAGES / page).read_text(encoding="utf-8"))


def _run(line, acton, by_hand):
    program, *words = shlex.split(line)
    for word in by_hand.keys() & set(words):
        by_hand.pop(word)()
    if program == "acton":
        return acton(words)
    if program == "python":
        runpy.run_path(*words)
        return ""
    return subprocess.run([program, *words], capture_output=True, text=True, check=True).stdout


def _shape(line):
    return " ".join(NUMBER.sub("#", line).split())


def name_actons(page, report, names):
    """In a browser's page, as the tutorial on video says: type on each card, and download names.csv."""
    page.goto(Path(report).resolve().as_uri())
    page.wait_for_selector("body[data-ready]")
    for card, name in zip(page.locator(".card input").all(), names, strict=True):
        card.fill(name)
    page.click("[data-view=export]")
    with page.expect_download() as download:
        page.click("#names-download")
    download.value.save_as("names.csv")


def label_two_of_each():
    """As the animator's tutorial says."""
    index = pd.read_csv("library/index.csv", dtype=str)
    index["label"] = index["name"].str[:5].map(LABELS).where(index["name"].str.endswith(("p00", "p01")))
    index.to_csv("library/index.csv", index=False)
