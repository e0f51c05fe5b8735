"""What Jupyter shows, and the example notebook in a real kernel."""

import base64
import io
import re
from dataclasses import replace
from xml.etree import ElementTree

import nbformat
import pandas as pd
from nbclient import NotebookClient
from PIL import Image

import acton
from support import ROOT

MARKUP = "<script>&\"'"


def shapes(html, tag):
    return list(ElementTree.fromstring(re.search("<svg.*</svg>", html)[0]).iter(tag))


def test_the_example_notebook_runs_and_its_models_learn(tmp_path, monkeypatch):
    for name in ("IPYTHONDIR", "JUPYTER_RUNTIME_DIR"):
        monkeypatch.setenv(name, str(tmp_path))
    notebook = nbformat.read(ROOT / "examples/arrays_to_tokens.ipynb", 4)
    NotebookClient(notebook, timeout=300, resources={"metadata": {"path": tmp_path}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    table, player, timeline = (each.data["text/html"] for each in outputs if "text/html" in each.get("data", ()))
    assert "<table" in table and "image/gif" in player and len(shapes(timeline, "rect")) > 50
    printed = "".join(each.text for each in outputs if each.get("name") == "stdout")
    accuracy, bits, guessing = map(float, re.findall(r"\d\.\d+", printed))
    assert accuracy > 0.8 and bits < 0.7 * guessing


def test_a_long_recording_plays_its_opening_and_its_name_stays_text(corpus):
    slow = replace(corpus[0].recording, name=MARKUP, fps=5)
    html = slow._repr_html_()
    gif = Image.open(io.BytesIO(base64.b64decode(re.search('base64,([^"]*)', html)[1])))
    assert gif.n_frames == 300 and "Frames 0 to 75" in html and "<script" not in html
    assert "<script" not in acton.load_corpus(slow)._repr_html_()


def test_bars_lie_where_their_segments_do_and_overlapping_labels_get_lanes():
    table = pd.DataFrame({"name": MARKUP, "label": ["a", MARKUP], "start_seconds": [0, 1], "end_seconds": [1, 4]})
    first, second = shapes(acton.draw_timeline(table), "rect")
    assert first.get("y") == second.get("y") and float(second.get("width")) / float(first.get("width")) == 3
    assert abs(float(first.get("x")) + float(first.get("width")) - float(second.get("x"))) < 0.1
    first, second = shapes(acton.draw_timeline(table.assign(start_seconds=0)), "rect")
    assert first.get("y") != second.get("y")


def test_segments_are_a_plain_table_that_can_still_be_shown_once_changed(tokenizer, corpus):
    segments = tokenizer.tokenize(corpus[0])
    assert type(segments) is pd.DataFrame and len(shapes(segments._repr_html_(), "rect")) == len(segments)
    del segments["acton"]
    assert "<table" in segments._repr_html_() and "<svg" not in segments._repr_html_()
