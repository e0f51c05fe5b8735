from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import acton
from acton.report.page import write_page
from acton.report.results import read_results
from acton.report.survey import Survey
from report.pages import watched
from support import browser_page


@pytest.fixture(scope="package")
def fitted(corpus):
    return acton.Tokenizer.fit(
        corpus, method="window_statistics", device="cpu", lexicon={"sizes": [10, 30]}, parts=["arms"]
    )


@pytest.fixture(scope="package")
def duets(corpus):
    """The first take has a second person, and a gap in the first."""
    first, *others = corpus.takes
    dancer = first.recording.positions[0]
    positions = np.stack([dancer, dancer[::-1] + np.float32([1, 0, 0])])
    positions[0, 100:130] = np.nan
    return replace(corpus, takes=(replace(first, recording=replace(first.recording, positions=positions)), *others))


@pytest.fixture(scope="package")
def survey(fitted, duets):
    return Survey.of(fitted, duets, 30)


@pytest.fixture(scope="package")
def tables(duets):
    first, second = duets.names[1:3]
    return {
        "detections": pd.DataFrame(
            {"name": first, "start": [10, 20], "end": [40, 70], "label": "bow", "score": [0.2, 0.9]}
        ),
        "hits": pd.DataFrame({"name": duets.names[0], "start": [5], "end": 25, "score": 0.7, "person": 1}),
        "tags": pd.DataFrame({"name": [first, second], "label": ["waltz", None], "score": [0.8, None], "copy_of": "x"}),
        "repetitions": pd.DataFrame({"name": first, "bout": 0, "start": [80, 110], "end": [110, 140], "side": "left"}),
    }


@pytest.fixture(scope="package")
def report(survey, tables, tmp_path_factory):
    path = tmp_path_factory.mktemp("report") / "report.html"
    write_page(survey, path, {}, read_results(survey.corpus, tables))
    return path


@pytest.fixture(scope="module")
def browser():
    """Not for longer, since a process can run only one Playwright at a time."""
    with browser_page() as page:
        yield page.context.browser


@pytest.fixture
def page(browser):
    """With storage of its own. Pages start paused in it."""
    with watched(browser.new_context(viewport={"width": 1280, "height": 720}, reduced_motion="reduce")) as context:
        yield context.new_page()
