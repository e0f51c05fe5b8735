"""Naming and labelling in the page, and taking the work back to the commands."""

import json
import shutil

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect
from typer.testing import CliRunner

import acton
from acton.report.names import lexicon_id, read_names
from acton.report.takes import corpus_folder as folder_of
from acton.report.takes import described_takes
from acton.tasks.labels import classes_of, label_flags
from acton_platform.cli.app import app
from report.pages import (
    assert_moves,
    data_of,
    download,
    drag,
    label,
    marked,
    opened,
    pause,
    point,
    shown_table,
    variant,
    visit,
)


def field(page, token):
    return page.locator(f".card [aria-label='Name of {token}']")


def names_in(page):
    return page.evaluate("Object.fromEntries(actons.filter(nameOf).map(acton => [acton.id, nameOf(acton)]))")


def test_two_open_reports_lose_no_name(page, report, tmp_path):
    other = page.context.new_page()
    opened(page, report)
    opened(other, shutil.copy(report, tmp_path / "other.html"))
    for acton_id in range(6):
        field([page, other][acton_id % 2], f"Acton {acton_id}").fill(f"name {acton_id}")
    expect(field(page, "Acton 5")).to_have_value("name 5")
    page.reload()
    assert names_in(page) == {str(acton_id): f"name {acton_id}" for acton_id in range(6)}


def test_names_that_an_earlier_release_stored_are_kept(page, report):
    key = f"acton names {data_of(report)['lexicon']} {{}}"
    opened(page, report).evaluate(
        "([key, text]) => localStorage.setItem(key, text)", [key, json.dumps({3: "a", 4: "b"})]
    )
    page.reload()
    field(page, "Acton 4").fill("")
    page.reload()
    assert names_in(page) == {"3": "a"}


def test_a_name_goes_to_what_the_stage_shows(page, report, survey, fitted, tmp_path):
    segments = survey.segments.query("track == 2")
    first = segments.iloc[0]
    opened(page, report, "timelines").fill("#find-track", first["name"])
    page.mouse.click(*point(page, 1))
    page.wait_for_function(f"() => playerFrame() > {first['end']} && selected.id !== {first['acton']}")
    page.click("#selected input")  # which pauses
    shown = segments.query(f"start <= {page.evaluate('playerFrame()')}")["acton"].iloc[-1]
    page.keyboard.type("shown")
    expect(page.locator("#stage-title")).to_have_text(f"Acton {shown}: shown")

    expected = {lexicon_id(fitted, 30): {shown: "shown"}}
    for tab, channel, level in [("phrases", "body", "phrases"), ("parts", "arms", "actons")]:
        visit(page, tab)
        card = page.locator(f"#{tab} .card").nth(1)
        card.locator("canvas").click()
        page.fill("#selected input", tab)
        expect(card.locator("input")).to_have_value(tab)
        expected[lexicon_id(fitted, 30, channel, level)] = {int(card.locator(".chip").first.inner_text()): tab}
    assert read_names(download(page, "names", tmp_path), fitted).names == expected


@pytest.mark.parametrize(("choice", "expected"), [("Keep this browser's", ["b", "c"]), ("Use the file's", ["a"])])
def test_names_that_differ_from_the_file_are_a_choice(page, report, fitted, tmp_path, choice, expected):
    field(opened(page, report), "Acton 1").fill("a")
    expect(page.locator("#unexported")).to_have_text("1 not exported")
    given = read_names(download(page, "names", tmp_path), fitted).names
    expect(page.locator("#unexported")).to_be_empty()
    visit(page, "gallery")
    field(page, "Acton 1").fill("b")
    field(page, "Acton 2").press("c")

    opened(page, variant(report, tmp_path / "named.html", names=given))
    expect(page.locator("#conflicts")).to_contain_text("Acton 1 has “b” here and “a” in the file")
    expect(page.locator("#conflicts")).to_contain_text("Acton 2 has “c” here and none in the file")
    page.get_by_role("button", name=choice).click()
    page.reload()
    assert list(names_in(page).values()) == expected and page.inner_text("#conflicts") == ""
    assert page.text_content("#unexported") == ("2 not exported" if len(expected) == 2 else "")


def test_in_a_sandbox_names_are_copied(page, report, fitted, tmp_path):
    frame = opened(page, report, sandboxed=True)
    frame.click("#play")
    assert_moves(frame.locator("#stage"))
    field(frame, "Acton 1").fill('=wave, "big" é')
    frame.fill("#gallery-find", "WAVE")
    expect(frame.locator(".card input")).to_have_value('=wave, "big" é')
    visit(frame, "export")
    expect(frame.locator("#names-download")).to_be_hidden()
    expect(frame.locator("#no-storage")).to_be_visible()
    frame.click("#names-copy")
    expect(frame.locator("#unexported")).to_be_empty()
    page.locator("textarea").press("ControlOrMeta+v")
    (tmp_path / "names.csv").write_text(page.input_value("textarea"), "utf-8")
    assert "\"'=wave" in page.input_value("textarea")
    assert read_names(tmp_path / "names.csv", fitted).names == {lexicon_id(fitted, 30): {1: '=wave, "big" é'}}


def test_true_labels_stand_beside_the_actons(page, report, survey, duets):
    classes = classes_of(duets)
    frames = np.zeros((30, len(classes)))
    for take, start, end, acton_id in survey.segments[["take", "start", "end", "acton"]].to_numpy():
        frames[acton_id] += label_flags(duets.takes[take], classes)[start:end].sum(0)
    shares = (
        frames
        / survey.segments.eval("end - start")
        .groupby(survey.segments["acton"])
        .sum()
        .reindex(range(30))
        .to_numpy()[:, None]
    )
    card = opened(page, report).locator(".card", has=page.locator("[aria-label='Play Acton 0']"))
    expect(card.locator(".truth").first).to_have_text(f"{shares[0].max():.0%} {classes[shares[0].argmax()]}")
    visit(page, "labels")
    shown = shown_table(page, "labels")
    np.testing.assert_allclose(shown[classes].astype(float), 100 * shares[shown["Acton"].astype(int)], atol=0.0501)

    visit(page, "map")
    page.select_option("#colouring", "label")
    assert set(page.locator("#legend span").all_text_contents()) - {"no label"} == set(classes)
    visit(page, "timelines")
    start, end, move = duets.takes[1].intervals[2]
    page.fill("#find-track", duets.names[1])
    page.mouse.click(*point(page, (start + end) // 2, "labels"))
    assert marked(page) == [duets.names[1], start, end] and page.input_value("#label") == move
    visit(page, "labels")
    page.select_option("#label-source", "takes")
    assert list(shown_table(page, "labels"))[3:] == sorted({take.label for take in duets})


def test_edits_are_undone_and_lose_nothing_of_the_folders_tables(page, report, corpus_folder, tmp_path):
    folder = shutil.copytree(corpus_folder, tmp_path / "takes")
    index = pd.read_csv(folder / "index.csv").assign(Notes='private; "quoted"', fps=30)
    index.to_csv(folder / "index.csv", sep=";", index=False, lineterminator="\r\n", encoding="utf-8-sig")
    segments = pd.read_csv(folder / "segments.csv").assign(rater=lambda table: "private\n" + table.index.astype(str))
    segments.assign(name=segments["name"] + ".npy").to_csv(folder / "segments.csv", index=False)
    corpus = acton.load_corpus(folder)
    path = variant(report, tmp_path / "r.html", **described_takes(corpus, len(corpus), folder_of(folder)))
    assert "private" not in json.dumps(data_of(path)["takes"])

    name, rows = corpus.names[1], segments.index[segments["name"] == corpus.names[1]]
    opened(page, path, "timelines")
    label(page, name, 10, 50, "=new, é")
    for row, action in [(rows[2], "#remove-label"), (rows[3], "#remove-label"), (rows[1], "#apply-label")]:
        page.mouse.click(*point(page, segments["end"][row] - 3, "labels"))
        page.fill("#label", "renamed")
        page.click(action)
        if row == rows[3]:
            page.keyboard.press("ControlOrMeta+z")
    page.click(".line .heading")
    page.fill("#label", "whole")
    page.click("#apply-label")
    page.click("#undo")
    assert page.evaluate("labelOfTake(takes[1])") == corpus[1].label
    page.click("#redo")
    pause(page)

    page.reload()
    page.get_by_role("button", name="Keep this browser's").first.click()
    visit(page, "export")
    expect(page.locator("#index-own")).to_contain_text("does not hold: Notes")
    page.set_input_files("#index-file", folder / "segments.csv")
    expect(page.locator("#index-status")).to_contain_text("not the file")
    for kind in ("index", "segments"):
        page.set_input_files(f"#{kind}-file", folder / f"{kind}.csv")
        expect(page.locator(f"#{kind}-own")).to_be_hidden()
        download(page, kind, folder)
    index.loc[1, "label"], segments.loc[rows[1], "label"] = "whole", "renamed"
    segments.loc[len(segments)] = [name, 10, 50, "'=new, é", None]
    pd.testing.assert_frame_equal(pd.read_csv(folder / "index.csv"), index, check_like=True)
    for_comparing = [
        table.fillna("").to_numpy().tolist() for table in (pd.read_csv(folder / "segments.csv"), segments.drop(rows[2]))
    ]
    assert sorted(for_comparing[0]) == sorted(for_comparing[1])
    assert (10, 50, "=new, é") in acton.load_corpus(folder)[name].intervals


def test_labels_from_the_page_come_back_as_detections(page, fitted, corpus, corpus_folder, tmp_path, monkeypatch):
    def run(command):
        assert CliRunner().invoke(app, command.split(), catch_exceptions=False).exit_code == 0

    monkeypatch.chdir(tmp_path)
    fitted.save("model")
    folder = shutil.copytree(
        corpus_folder, tmp_path / "takes", ignore=shutil.ignore_patterns("*.csv", "g1-*", "*-c1-*")
    )
    *taught, unseen = corpus.filter(label=corpus[0].label)
    run("report model takes --k 30 --out first.html")
    opened(page, tmp_path / "first.html", "timelines")
    for take in taught:
        for place, text in [(0, "bow"), (2, "turn")]:
            label(page, take.name, *take.intervals[place][:2], text)
    drag(page, 5, 20)  # marked, and left without a label
    page.click("#whole-take")
    page.fill("#label", "waltz")
    page.click("#apply-label")
    assert len(pd.read_csv(download(page, "segments", folder))) == 6
    download(page, "index", folder)
    assert [take.label for take in acton.load_corpus(folder)] == ["", "", "waltz", ""]

    run("detect model takes --k 30 --out found.csv")
    run("report model takes --k 30 --detections found.csv --out second.html")
    opened(page, tmp_path / "second.html", "lists")
    assert page.inner_text("#conflicts") == page.text_content("#unexported") == ""
    found = shown_table(page, "lists").astype({"Start": int, "End": int, "score": float})
    assert len(found) == len(pd.read_csv("found.csv")) and set(found["Recording"]) == {unseen.name}
    for place, text in [(0, "bow"), (2, "turn")]:
        best = found.loc[found["score"][found["label"] == text].idxmax()]
        move = unseen.intervals[place].label
        assert any(
            start < (best["Start"] + best["End"]) / 2 < end for start, end, own in unseen.intervals if own == move
        )
