"""Opening reports in Chromium, and acting in them as a user does."""

import json
import re
from contextlib import contextmanager

import pandas as pd

from acton.report.page import render
from support import wait_until

# As MLflow's artifact viewer does it.
EMBED = """text => {
  const frame = Object.assign(document.createElement("iframe"), { sandbox: "allow-scripts", width: 1000, height: 600 });
  frame.src = URL.createObjectURL(new Blob([text], { type: "text/html" }));
  document.body.append(frame, document.createElement("textarea"));
}"""
LONG_NAME = "a right side kick with a long follow-through"


@contextmanager
def watched(context):
    """Any error in its pages fails the test, and so does any request that could leave the machine."""
    problems = []
    context.set_default_timeout(20_000)
    context.on("weberror", lambda error: problems.append(error.error.stack))
    context.on("console", lambda message: message.type == "error" and problems.append(message.text))
    context.on("request", lambda request: request.url.startswith(("file:", "blob:")) or problems.append(request.url))
    yield context
    context.close()
    assert [problem for problem in problems if "ERR_FILE_NOT_FOUND" not in problem] == []  # a video that has moved


def data_of(path):
    return json.loads(re.search(r'id="data" type="application/json">(.*?)</script>', path.read_text("utf-8"))[1])


def variant(path, target, **changes):
    """The same page with other data, which takes far less time than building one."""
    target.write_text(render(data_of(path) | changes), "utf-8")
    return target


def opened(page, path, tab=None, sandboxed=False):
    if sandboxed:
        page.evaluate(EMBED, path.read_text("utf-8"))
        frame = page.locator("iframe").element_handle().content_frame()
    else:
        page.goto(path.as_uri() + f"#tab={tab}" * bool(tab))
        frame = page.main_frame
    frame.wait_for_selector("body[data-ready]")
    return frame


def visit(frame, *tabs):
    for tab in tabs:
        frame.click(f"[data-view={tab}]")


def every_tab(frame):
    for tab in frame.evaluate("tabs.map(tab => tab.dataset.view)"):
        frame.dispatch_event(f"[data-view={tab}]", "click")
        yield tab


def picture(canvas):
    return canvas.evaluate("canvas => canvas.toDataURL()")


def assert_moves(canvas):
    before = picture(canvas)
    wait_until(lambda: picture(canvas) != before, "the picture to change", 20)


def pause(frame):
    if frame.inner_text("#play") == "Pause":
        frame.click("#play")


def point(page, frame, lane="", line=0):
    """Where a frame is in a lane of one of the timelines on screen."""
    return page.evaluate(
        """([frame, name, place]) => {
          const { canvas, track, from } = [...views.timelines.shown.values()].sort((a, b) => a.top - b.top)[place];
          const [box, lane] = [canvas.getBoundingClientRect(), lanesOf(track).find(lane => lane.name === name)];
          return [box.left + box.width * (frame + 0.5 - from) / (lineSeconds * track.fps), box.top + lane.top + 7];
        }""",
        [int(frame), lane, line],
    )


def drag(page, start, end):
    page.mouse.move(*point(page, start))
    page.mouse.down()
    page.mouse.move(*point(page, end - 1), steps=2)
    page.mouse.up()


def label(page, name, start, end, text):
    page.fill("#find-track", name)
    drag(page, start, end)
    page.fill("#label", text)
    page.press("#label", "Enter")


def marked(frame):
    return frame.evaluate("[marked.track.take.name, +byId('mark-start').value, +byId('mark-end').value]")


def shown_table(frame, tab):
    """All of its rows, as text."""
    header, *rows = frame.evaluate(
        """holder => {
          for (let rows = 0; rows < (rows = byId(holder).querySelectorAll("tr").length); byId(holder).onscroll()) {
            byId(holder).scrollTop = 1e9;
          }
          return [...byId(holder).querySelectorAll("tr")].map(row => [...row.cells].map(cell => cell.textContent));
        }""",
        f"{tab}-table",
    )
    return pd.DataFrame(rows, columns=[title.replace("\u200b", "") for title in header])


def download(page, kind, folder):
    visit(page, "export")
    with page.expect_download() as started:
        page.click(f"#{kind}-download")
    started.value.save_as(folder / started.value.suggested_filename)
    return folder / f"{kind}.csv"
