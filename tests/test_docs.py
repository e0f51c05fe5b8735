"""The manual leads nowhere dead, and leaves nothing out."""

import pkgutil
import re

import pytest

from acton_platform.cli import commands
from support import ROOT

README = ROOT / "README.md"
PAGES = [README, ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]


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


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_resolve(page):
    for file, anchor in links(page):
        assert file.exists()
        assert not anchor or anchor in anchors(file), file.name


def test_the_readme_reaches_every_page():
    assert not {page.resolve() for page in PAGES if page != README} - {file for file, _ in links(README)}


def test_every_command_is_in_the_docs():
    manual = "\n".join(page.read_text("utf-8") for page in PAGES if page.parent.name == "docs")
    names = {module.name for module in pkgutil.iter_modules(commands.__path__)}
    assert names and not names - set(re.findall(r"(?:^|`)acton (\w+)", manual, flags=re.MULTILINE))


def test_every_shipped_sweep_is_listed():
    (table,) = re.findall(r"^\| Shipped sweep .*?\n\n", prose(ROOT / "docs/sweeps.md"), flags=re.MULTILINE | re.DOTALL)
    listed = {name for row in table.splitlines() if row for name in re.findall(r"`(\w+)`", row.split("|")[1])}
    assert listed == {file.stem for file in (ROOT / "sweeps").rglob("*.yaml")}
