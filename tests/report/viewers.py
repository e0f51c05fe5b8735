"""The report under axe-core, in Firefox and in MLflow's viewer: `make test-viewers`."""

import itertools
import json
import re
import subprocess
from contextlib import contextmanager

import pytest
from axe_playwright_python.sync_playwright import Axe
from mlflow import MlflowClient
from playwright.sync_api import expect
from websockets.sync.client import connect

from acton.report.names import lexicon_id, read_names
from acton_platform.cluster.local import free_port
from report.pages import LONG_NAME, assert_moves, data_of, every_tab, opened, variant, visit
from support import kill_tree, mlflow_ui, require_program, wait_until

FIREFOX_PREFERENCES = {
    "network.dns.disabled": True,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.trr.mode": 5,
    "datareporting.policy.dataSubmissionEnabled": False,
    "browser.download.folderList": 2,
}


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_axe_finds_nothing_serious(page, report, tmp_path, theme):
    data, found = data_of(report), []
    names = {data["lexicon"]: {0: LONG_NAME, 1: "sway"}}
    videos = [{"name": "moved.mp4", "takes": list(range(len(data["takes"]))), "link": "./moved.mp4"}]
    sheets = data["sheets"] | {"index": {"columns": [[6, "notes"]], "separator": ",", "checksum": 0}}
    page.emulate_media(color_scheme=theme)
    opened(page, variant(report, tmp_path / "r.html", names=names, videos=videos, sheets=sheets))
    page.locator(".card input").first.fill("one that the file lacks")
    page.reload()
    expect(page.locator("#conflicts")).not_to_be_empty()
    expect(page.locator("#video-problem")).to_be_visible()
    page.evaluate(Axe().axe_script)
    for tab in every_tab(page):
        result = page.evaluate("axe.run({ resultTypes: ['violations'] })")
        assert result["passes"]
        serious = [each for each in result["violations"] if each["impact"] in ("serious", "critical")]
        found += [(tab, each["id"], each["nodes"][0]["html"], each["nodes"][0]["failureSummary"]) for each in serious]
    assert not found, "\n".join(map(str, found))


def test_naming_and_labelling_in_mlflows_viewer(browser, report, fitted, tmp_path):
    client = MlflowClient(f"sqlite:///{tmp_path / 'mlflow.db'}")
    experiment = client.create_experiment("reports", (tmp_path / "artifacts").as_uri())
    run = client.create_run(experiment).info.run_id
    client.log_artifact(run, report)
    page = browser.new_page(viewport={"width": 1500, "height": 1000})
    with mlflow_ui(tmp_path, free_port()) as address:
        page.goto(
            f"{address}/#/experiments/{experiment}/runs/{run}/artifacts/report.html?workflowType=machine_learning"
        )
        frame = page.wait_for_selector("iframe[sandbox]", timeout=120_000).content_frame()
        frame.wait_for_selector("body[data-ready]")
        assert_moves(frame.locator(".card canvas").first)
        frame.fill("[aria-label='Name of Acton 1']", "wave")
        visit(frame, "timelines")
        frame.press("#lines", "ArrowDown")
        frame.fill("#label", "kick")
        frame.press("#label", "Enter")
        assert list(every_tab(frame))[-1] == "export"
        expect(frame.locator("#no-storage")).to_be_visible()
        assert ",kick\n" in frame.input_value("#segments-text")
        assert f"1,wave,{lexicon_id(fitted, 30)}" in frame.input_value("#names-text")
        frame.click("#names-copy")
        expect(frame.locator("#unexported")).to_have_text("1 not exported")


class Firefox:
    """Its first tab, through WebDriver BiDi. Playwright drives only its own build."""

    def __init__(self, socket):
        self.socket, self.ids, self.errors = socket, itertools.count(1), []
        self.send("session.new", capabilities={})
        self.send("session.subscribe", events=["log.entryAdded"])
        self.tab = self.send("browsingContext.getTree")["contexts"][0]["context"]
        self.send("browsingContext.setViewport", context=self.tab, viewport={"width": 1280, "height": 720})

    def send(self, method, **params):
        self.socket.send(json.dumps({"id": (id := next(self.ids)), "method": method, "params": params}))
        while (reply := json.loads(self.socket.recv(120))).get("id") != id:
            self.errors += [reply["params"]["text"]] * (reply["params"].get("level") == "error")
        assert reply["type"] == "success", reply
        return reply["result"]

    def evaluate(self, code):
        expression, target = f"JSON.stringify(({code}) ?? null)", {"context": self.tab}
        result = self.send("script.evaluate", expression=expression, target=target, awaitPromise=False)
        assert result["type"] == "success", result
        return json.loads(result["result"]["value"])

    def open(self, path):
        self.send("browsingContext.navigate", context=self.tab, url="about:blank", wait="complete")
        self.send("browsingContext.navigate", context=self.tab, url=path.as_uri(), wait="complete")
        wait_until(lambda: self.evaluate("document.body.dataset.ready"), "the page", 60)

    def press(self, selector, *shares):
        """Clicks an element's middle, or drags between shares of its width."""
        box = self.evaluate(f"document.querySelector({selector!r}).getBoundingClientRect()")
        y = round(box["y"] + min(box["height"] / 2, 12))
        first, *others = (
            {"type": "pointerMove", "x": round(box["x"] + at * box["width"]), "y": y} for at in shares or [0.5]
        )
        actions = [first, {"type": "pointerDown", "button": 0}, *others, {"type": "pointerUp", "button": 0}]
        self.send(
            "input.performActions", context=self.tab, actions=[{"type": "pointer", "id": "mouse", "actions": actions}]
        )

    def type(self, text):
        actions = [{"type": kind, "value": key} for key in text for kind in ("keyDown", "keyUp")]
        self.send("input.performActions", context=self.tab, actions=[{"type": "key", "id": "keys", "actions": actions}])


@contextmanager
def firefox(folder):
    (profile := folder / "profile").mkdir()
    preferences = FIREFOX_PREFERENCES | {"browser.download.dir": str(folder)}
    (profile / "user.js").write_text("".join(f"user_pref({json.dumps(item)[1:-1]});\n" for item in preferences.items()))
    command = [require_program("firefox-esr"), "--headless", "--profile", profile, "--remote-debugging-port", "0"]
    with (log := folder / "firefox.log").open("w") as output:
        process = subprocess.Popen(command, stdout=output, stderr=output)
    try:
        address = wait_until(lambda: re.search(r"ws://127\.0\.0\.1:\d+", log.read_text()), "Firefox")[0]
        with connect(f"{address}/session", proxy=None, max_size=None) as socket:
            yield Firefox(socket)
    finally:
        kill_tree(process)


def test_playing_naming_and_labelling_in_firefox(report, fitted, duets, tmp_path):
    with firefox(tmp_path) as tab:
        tab.open(report)
        before = tab.evaluate("byId('stage').toDataURL()")
        wait_until(lambda: tab.evaluate("byId('stage').toDataURL()") != before, "the figure to move", 20)
        tab.press(".card input")
        tab.type("wave")
        named = tab.evaluate("selected.id")
        tab.press("#timelines-tab")
        tab.press("#find-track")
        tab.type(duets.names[1])
        tab.press(".line canvas", 0.1, 0.2, 0.3)
        tab.type("lkick\ue007")  # L goes to the label, and the last is Enter
        start, end, frames = tab.evaluate("[marked.start, marked.end, lineSeconds * 30]")
        assert (start, end) == pytest.approx((0.1 * frames, 0.3 * frames), abs=2)
        tab.press("#more-like-this")
        assert tab.evaluate("document.querySelectorAll('#lists tbody tr').length") > 3

        tab.open(report)
        for name in tab.evaluate("tabs.map(tab => tab.dataset.view)"):
            tab.press(f"#{name}-tab")
            assert tab.evaluate(f"byId('{name}').innerText.length") > 50
        assert f"{duets.names[1]},{start},{end},kick" in tab.evaluate("byId('segments-text').value")
        tab.press("#names-download")
        wait_until(
            lambda: (tmp_path / "names.csv").exists() and (tmp_path / "names.csv").stat().st_size, "the file", 30
        )
        assert read_names(tmp_path / "names.csv", fitted).names == {lexicon_id(fitted, 30): {named: "wave"}}
        assert not tab.errors
