"""Draws the pictures of the README and the tutorials again: `python -m docs.tools.pictures [NAME...]`.

It needs Chromium, the pose model and ACTON_SHARED. examples/learning_curve.py draws its own picture.
"""

import sys
from collections.abc import Iterator
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from PIL import Image, ImageDraw

import acton
from acton.colours import colour
from acton.writers import animation

sys.path.insert(0, str(Path(__file__).parents[2] / "tests"))
from support import SHARED, browser_page, run_acton
from tutorials import follow, label_two_of_each, name_actons, saved_files

IMAGES = Path(__file__).parents[1] / "images"
PIXELS, RATE, MARGIN, ROW = 280, 20, 14, 26
SHOWN = ("Seq1_3", "Seq1_6", "Seq1_9")
"""Three test performers' takes of the first sequence of actions."""


def tokens() -> None:
    corpus = acton.load_corpus(SHARED / "data" / "precog")
    tokenizer = acton.Tokenizer.fit(corpus, sizes=[20])
    recordings = [animation.on_the_floor(corpus[name].recording) for name in SHOWN]
    seconds = max(recording.frames / recording.fps for recording in recordings)
    panels = [_panels(recording, tokenizer.tokenize(recording), seconds) for recording in recordings]
    pictures = []
    for row in zip(*panels, strict=True):
        pictures.append(picture := Image.new("RGB", (PIXELS * len(row), row[0].height)))
        for place, panel in enumerate(row):
            picture.paste(panel, (place * PIXELS, 0))
    pictures[0].save(IMAGES / "tokens.gif", save_all=True, append_images=pictures[1:], duration=1000 / RATE, loop=0)


def _panels(recording: acton.Recording, segments: pd.DataFrame, seconds: float) -> Iterator[Image.Image]:
    """A figure in its acton's colour, above the actons so far."""
    scale = (PIXELS - 2 * MARGIN) / seconds
    for index, figure in enumerate(animation.pictures(recording, PIXELS, RATE, seconds, height=2)):
        begun = list(segments[segments["start_seconds"] <= index / RATE].itertuples())
        now = colour(begun[-1].acton)
        figure.putpalette(animation.PALETTE[: 3 * animation.LEFT] + 2 * bytes.fromhex(now[1:]))
        panel = Image.new("RGB", (PIXELS, PIXELS + ROW + MARGIN), "white")
        panel.paste(figure)
        pen = ImageDraw.Draw(panel)
        pen.fontmode = "1"
        pen.text((MARGIN, MARGIN), f"acton {begun[-1].acton}", now, font_size=22)
        for segment in begun:
            left = MARGIN + scale * segment.start_seconds
            right = MARGIN + scale * min(segment.end_seconds, index / RATE)
            pen.rectangle((left, PIXELS, right, PIXELS + ROW), colour(segment.acton), "white")
            if right - left > 14:
                pen.text(((left + right) / 2, PIXELS + ROW / 2), str(segment.acton), "black", anchor="mm", font_size=11)
        yield panel


def video() -> None:
    def name_them() -> None:
        with browser_page() as page:
            page.set_viewport_size({"width": 1600, "height": 700})
            name_actons(page, "report.html", ["standing", "squatting", "rising"])
            page.click("[data-view=gallery]")
            page.wait_for_timeout(500)
            last = page.locator(".card").last.bounding_box()
            cards = {"x": 0, "y": 0, "width": last["x"] + last["width"] + 10, "height": last["y"] + last["height"] + 10}
            page.screenshot(path=IMAGES / "video-report.png", clip=cards)

    (SHARED / "data" / "video" / "two_squats.mp4").copy("clip.mp4")
    follow("video.md", by_hand={"names.csv": name_them})
    plot = Image.open("repetitions.png")
    plot.resize((plot.width * 2 // 3, plot.height * 2 // 3)).save(IMAGES / "video-repetitions.png")


def library() -> None:
    follow("animation.md", by_hand={"tags.csv": label_two_of_each})
    Path("hero.gif").copy(IMAGES / "animation-hero.gif")
    with browser_page() as page:
        page.set_viewport_size({"width": 1200, "height": 640})
        page.goto(Path("report.html").resolve().as_uri() + "#tab=timelines")
        page.wait_for_selector("body[data-ready]")
        page.wait_for_timeout(500)
        page.screenshot(path=IMAGES / "animation-timelines.png")


def python() -> None:
    timeline = acton.draw_timeline(follow("python.md")["segments"])
    with browser_page() as page:
        page.set_content(timeline._repr_html_())
        page.locator("svg").screenshot(path=IMAGES / "python-timeline.png")


def experiments() -> None:
    for name, text in saved_files("experiments.md").items():
        Path(name).write_text(text, encoding="utf-8")
    run_acton("sweep", "mine.yaml", cwd=".", check=True)
    Path("results/mine/transfer_against_k.png").copy(IMAGES / "experiments-transfer.png")


if __name__ == "__main__":
    drawers = {draw.__name__: draw for draw in (tokens, video, library, python, experiments)}
    for name in sys.argv[1:] or drawers:
        with TemporaryDirectory() as folder, chdir(folder):
            drawers[name]()
