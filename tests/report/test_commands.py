import shlex
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import pandas as pd
import pytest
from PIL import Image
from typer.testing import CliRunner

from acton import ActonError
from acton.report.figures import write_figures
from acton.report.names import lexicon_id, read_names
from acton.report.results import read_results
from acton.report.survey import Survey
from acton_platform.cli.app import app


def run(command):
    return CliRunner().invoke(app, shlex.split(command), catch_exceptions=False)


@pytest.fixture(autouse=True)
def workplace(fitted, corpus_folder, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    fitted.save("model")
    Path("data").symlink_to(corpus_folder)


@pytest.fixture
def names_file(fitted):
    def write(text):
        Path("names.csv").write_text(text.format(ten=lexicon_id(fitted, 10), thirty=lexicon_id(fitted, 30)), "utf-8")
        return "names.csv"

    return write


def test_the_command_writes_the_page_and_the_figures(names_file):
    names_file("acton,name,lexicon\n" + "".join(f"{acton},$\\x <b>wave,{{ten}}\n" for acton in range(10)))
    assert "K = 10" in run("report model data --out r.html --names names.csv --figures figures").output
    assert "wave" in Path("r.html").read_text("utf-8")
    pictures = sorted(Path("figures").glob("*.png"))
    assert [path.name[:7] for path in pictures] == ["figure4", "figure5", "figure7", "figure8"]
    for path in pictures:
        assert len(Image.open(path).getcolors(1 << 24)) > 100
        ElementTree.parse(path.with_suffix(".svg"))
    assert "K = 450" in pictures[0].with_suffix(".svg").read_text("utf-8")
    assert "wave" in pictures[1].with_suffix(".svg").read_text("utf-8")


def test_too_little_motion_for_450_actons_is_said(fitted, corpus, caplog):
    take = corpus.takes[0]
    brief = replace(take.recording, name="a\x01$\\x$", positions=take.recording.positions[:, :3])
    survey = Survey.of(fitted, replace(corpus, takes=(replace(take, recording=brief, label=""),)))
    ElementTree.parse(write_figures(survey, Path("figures"), {})[-1])
    assert "Figure 4 is at K = 30" in caplog.text


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--out r.csv", "names an .html file"),
        ("--out mine.html", "add --overwrite"),
        ("--out model/r.html", "inside the model"),
        ("--out r.html --figures mine.html", "names a folder"),
        ("--out r.html --k 7", "lexicons of 10, 30"),
        ("--out r.html --names absent.csv", "absent.csv: "),
        ("--out r.html --hits absent.csv", "absent.csv: "),
        ("--out r.html --tags data/index.csv", "index.csv: no row is a header with name, label and score"),
        ("--out r.html --embed-video", "no recording is a video"),
    ],
)
def test_bad_requests_lose_nothing(words, message):
    Path("mine.html").write_text("<p>mine")
    with pytest.raises(ActonError, match=message):
        run(f"report model data {words}")
    assert Path("mine.html").read_text() == "<p>mine" and not Path("r.html").exists()


def test_tokenize_writes_names_beside_the_ids(names_file, fitted, corpus):
    names_file("acton,name,lexicon\n0,'=1+1,{ten}\n2,a <turn>,{ten}\n")
    for suffix in ("csv", "csv", "eaf"):
        run(f"tokenize model data --names names.csv --out tokens.{suffix}")
    tokens = pd.read_csv("tokens.csv", keep_default_na=False)
    assert list(tokens)[3:5] == ["acton", "acton_name"]
    assert tokens["acton"].tolist() == fitted.tokenize(corpus, 10)["acton"].tolist()
    assert tokens["acton_name"].tolist() == [{0: "'=1+1", 2: "a <turn>"}.get(acton, "") for acton in tokens["acton"]]
    assert {"1", "2 a <turn>"} <= {value.text for value in ElementTree.parse("tokens.eaf").iter("ANNOTATION_VALUE")}
    with pytest.raises(ActonError, match="this is an input"):
        run("tokenize model data --names names.csv --out names.csv --overwrite")


def test_tokenize_writes_the_names_of_phrases_and_parts(names_file, fitted, corpus):
    take, arms, phrases = corpus[0], lexicon_id(fitted, 10, "arms"), lexicon_id(fitted, 10, level="phrases")
    phrase = fitted.tokenize(take, 10, level="phrases")["phrase"].max()
    arm = fitted.tokenize(take, 10, "arms")["acton"][0]
    names_file(f"acton,name,lexicon\n{arm},reach,{arms}\n{phrase},bow,{phrases}\n")
    command = f"tokenize model data/motion/{take.name}.npy --names names.csv --out t.csv"
    for option, column, expected in [
        ("--channel arms", "acton", {arm: "reach"}),
        ("--level phrases", "phrase", {phrase: "bow"}),
    ]:
        run(f"{command} {option}")
        assert dict(pd.read_csv("t.csv").dropna()[[column, "acton_name"]].to_numpy()) == expected
    with pytest.raises(ActonError, match="names none of the actons of channel=body"):
        run(command)


def test_tables_are_read_as_people_save_them(corpus, caplog):
    name = corpus.names[1]
    Path("t.csv").write_text(
        f"\ufeffHits\r\n\r\nScore;Name;start;END;note\r\n0,5;{name};3;9;'=a\r\n1;other;0;1\r\n", "utf-8"
    )
    frame = pd.DataFrame({"score": [0.5], "name": name, "start": 3.0, "end": 9, "note": "=a"})
    expected = {"hits": {"columns": ["score", "name", "start", "end", "note"], "rows": [[0.5, 1, 3, 9, "=a"]]}}
    assert read_results(corpus, {"hits": "t.csv", "tags": None}) == expected == read_results(corpus, {"hits": frame})
    assert "left out 1 row" in caplog.text


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("{},1.5,4,1", "line 2: it runs from 1.5 to 4, but start and end are whole frames"),
        ("{},4,4,1", "line 2: it runs from 4 to 4"),
        ("{},4,99999,1", "line 2: it runs from 4 to 99999"),
        ("{},1.000,4,1", "write digits alone"),
        ("{},1,4,high", "line 2: score is 'high'"),
        ("other,1,4,1", "none of its recordings, such as 'other'"),
    ],
)
def test_tables_that_do_not_fit_are_refused(corpus, row, message):
    Path("t.csv").write_text(f"name,start,end,score\n{row.format(corpus.names[0])}\n")
    with pytest.raises(ActonError, match=rf"t\.csv: .*{message}"):
        read_results(corpus, {"hits": "t.csv"})


@pytest.mark.parametrize(
    "text",
    [
        'acton,name,lexicon\n3,"é, then",{ten}\n',
        "\ufeffMy names\r\n\r\nLexicon;Name;ACTON;notes\r\n;;;\r\n{ten};é, then;3;x\r\n{ten};;4\r\n",
        "acton\tname\tlexicon\n3.0\t é,  then \t{ten}\n3\té, then\n",
    ],
)
def test_names_are_read_as_people_save_them(names_file, fitted, text):
    names = read_names(names_file(text), fitted)
    assert (names.size, names.names) == (10, {lexicon_id(fitted, 10): {3: "é, then"}})


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("", "names no acton"),
        ("1,a,k10-0123456789ab", "for another lexicon"),
        ("1,a,{thirty}", "for K = 30, not K = 10"),
        ("1,a,{ten}\n2,b,{thirty}", "mixes names"),
        ("1,a,", "no lexicon column"),
        ("10,a,{ten}", "line 2: acton is '10'"),
        (",a,{ten}", "line 2: acton is ''"),
        ("1,a,{ten}\n1,b,{ten}", "line 3: acton 1 has a second name"),
        ('1,a,{ten}\n2,"b,{ten}\n3,"c",{ten}', "quote"),
    ],
)
def test_doubtful_names_are_refused(names_file, fitted, rows, message):
    with pytest.raises(ActonError, match=rf"names\.csv: .*{message}"):
        read_names(names_file(f"acton,name,lexicon\n{rows}\n"), fitted, 10)


def test_names_do_not_fit_other_centroids_of_the_same_size(names_file, fitted):
    other = replace(fitted, lexicons={10: replace(fitted.lexicons[10], centroids=fitted.lexicons[10].centroids[::-1])})
    with pytest.raises(ActonError, match="another lexicon"):
        read_names(names_file("acton,name,lexicon\n1,a,{ten}\n"), other)
