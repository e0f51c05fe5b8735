"""The manual leads nowhere dead, leaves nothing out, and keeps up with the code."""

import re
import shlex
import threading
import tomllib
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pandas as pd
import pytest
import typer
from typer.testing import CliRunner

from acton.recipe import Recipe
from acton.settings import parse_overrides
from acton_platform.cli.app import app
from acton_platform.cli.arguments import source_hints_and_overrides
from acton_platform.cli.commands._examples import EXAMPLES
from docs.tools import reference, site
from support import ROOT, browser_page, import_file

README = ROOT / "README.md"
PAGES = [README, ROOT / "CHANGELOG.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").rglob("*.md"))]
COMMANDS = typer.main.get_command(app).commands


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text("utf-8"), flags=re.MULTILINE | re.DOTALL)


def links(page):
    """(file, anchor) of each relative link."""
    found = re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", prose(page))
    return [((page.parent / file).resolve() if file else page.resolve(), anchor) for file, anchor in found]


def anchors(page):
    """As GitHub makes them from headings."""
    headings = re.findall(r"^#+ (.+)", prose(page), flags=re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_resolve_in_the_repository(page):
    for file, anchor in links(page):
        assert file.exists()
        assert not anchor or anchor in anchors(file), file.name


def test_the_readme_and_the_sites_menu_reach_every_page():
    assert not {page.resolve() for page in PAGES if page != README} - {file for file, _ in links(README)}
    menu = tomllib.loads((ROOT / "docs/tools" / site.CONFIG).read_text("utf-8"))["project"]["nav"]
    assert {ROOT / page for page in re.findall(r"[\w/-]+\.md", str(menu))} == set(PAGES)


def test_the_generated_pages_are_current():
    stale = [path.name for path, text in reference.pages().items() if path.read_text("utf-8") != text]
    assert not stale, "run `make docs`"


def test_the_readmes_table_is_that_of_the_results():
    results = (ROOT / "docs/results.md").read_text("utf-8")
    rows = re.findall(r"^\| ([\w ]+) \|((?: [\d. ]*\|){6})$", prose(README), flags=re.MULTILINE)
    assert len(rows) > 4
    for name, row in rows:
        cells = [cell.strip() for cell in row.split("|")[:6]]
        joined = [ours + f" ({paper})" * bool(paper) for paper, ours in zip(cells[::2], cells[1::2], strict=True)]
        assert f"| {name} | {' | '.join(joined)} |" in results


def test_every_command_ends_its_help_with_examples():
    assert EXAMPLES.keys() == COMMANDS.keys()
    for name in COMMANDS:
        assert re.search(
            rf"\nExamples:\n(  # .+\n  acton {name}\b.*\n)+$", CliRunner().invoke(app, [name, "-h"]).stdout
        )


def test_every_command_line_in_the_manual_parses():
    """The page of commands has those of every help."""
    scripts = [text for page in PAGES for text in re.findall(r"```sh\n(.*?)```", page.read_text("utf-8"), re.DOTALL)]
    lines = [shlex.split(line, comments=True) for line in "".join(scripts).splitlines() if line.startswith("acton ")]
    assert {words[1] for words in lines} == COMMANDS.keys()
    for _, name, *words in lines:
        parsed = COMMANDS[name].make_context(name, words).params
        if name == "fit":
            Recipe.resolve(parse_overrides(source_hints_and_overrides(parsed["data"])[2]))


def test_every_shipped_sweep_is_listed():
    (table,) = re.findall(r"^\| Shipped sweep .*?\n\n", prose(ROOT / "docs/sweeps.md"), flags=re.MULTILINE | re.DOTALL)
    listed = {name for row in table.splitlines() if row for name in re.findall(r"`(\w+)`", row.split("|")[1])}
    assert listed == {file.stem for file in (ROOT / "sweeps").rglob("*.yaml")}


def test_the_site_can_be_searched_and_asks_nothing_of_other_hosts(tmp_path):
    assert site.build(tmp_path) == 0
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        address, asked = f"http://127.0.0.1:{server.server_port}/", []
        with browser_page() as page:
            page.on("request", lambda request: asked.append(request.url))
            page.goto(address)
            assert page.locator("article img").first.evaluate("picture => picture.naturalWidth")
            page.locator(".md-search__button").click()
            page.get_by_placeholder("Search").fill("BlazePose")
            page.locator("a[href*='docs/video/'][href*='BlazePose']").first.wait_for()
        server.shutdown()
    assert asked and all(url.startswith((address, "blob:", "data:")) for url in asked)


def test_a_broken_link_fails_the_build(tmp_path, monkeypatch, capfd):
    (tools := tmp_path / "docs/tools").mkdir(parents=True)
    (ROOT / "docs/tools" / site.CONFIG).copy_into(tools)
    (tmp_path / "README.md").write_text("# Home\n\n[Gone](docs/gone.md)\n")
    monkeypatch.setattr(site, "SOURCES", ("README.md", "docs"))
    assert site.build(tmp_path / "site", tmp_path) and not (tmp_path / "site").exists()
    assert "page does not exist" in "".join(capfd.readouterr())


@pytest.mark.slow
def test_the_learning_curve_rises_with_k_as_far_as_the_motion_allows(corpus, tmp_path, monkeypatch):
    curve = import_file(ROOT / "examples/learning_curve.py")
    monkeypatch.setattr(curve, "SHARES", (1 / 2,))
    monkeypatch.setattr(curve, "SIZES", (3, 20, 1000))
    table = curve.means(pd.DataFrame(curve.measure(corpus)))
    assert table["k"].tolist() == [3, 20] and table["transfer"].is_monotonic_increasing
    curve.plot(table, tmp_path / "curve.png")
