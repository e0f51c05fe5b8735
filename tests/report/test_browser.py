"""Looking at motion in the page: its tabs, the player, the keyboard and the address."""

import shutil
import subprocess
from dataclasses import replace

import numpy as np
import pytest
from playwright.sync_api import expect

import acton
from acton.motion.proportions import core_poses
from acton.report import playback
from acton.report.clips import GalleryClip
from acton.report.groups import group_use
from acton.report.page import write_report
from report.pages import (
    LONG_NAME,
    assert_moves,
    data_of,
    drag,
    every_tab,
    marked,
    opened,
    pause,
    point,
    shown_table,
    variant,
    visit,
)
from support import require_program, wait_until

HOSTILE = "</script><!--<img src=x onerror=window.ran=1>{{7*7}}'\"\u2028é"


def test_the_page_holds_each_persons_poses_and_tokens(page, report, duets, fitted):
    frame, recording = opened(page, report), duets.takes[0].recording
    for person in range(2):
        expected = np.stack(list(core_poses(recording.positions[person], recording.skeleton).values()), 1)[50]
        shown = frame.evaluate(f"[...poseAt(tracks[{person}].clip, 50 / 30)]")
        np.testing.assert_allclose(shown, expected, atol=0.006)
    assert frame.evaluate("[poseAt(tracks[0].clip, 115 / 30), tokenAt(body, tracks[0], 115)]") == [None, None]
    assert frame.locator(".card canvas").last.get_attribute("width") is None  # never drawn

    for place, (tab, level, channel) in enumerate(
        [("gallery", "actons", "body"), ("phrases", "phrases", "body"), ("parts", "actons", "arms")]
    ):
        rows = fitted.tokenize(recording, 30, channel, level).query("person == 1")
        shown = frame.evaluate(
            f"{rows['start'].tolist()}.map(frame => tokenAt(channels[{place}], tracks[1], frame).id)"
        )
        assert shown == rows[level[:-1]].tolist()
        visit(frame, tab)
        frame.locator(f"#{tab} canvas").first.click()
        assert_moves(frame.locator(f"#{tab} canvas").first)
    visit(frame, "map")
    x, y = frame.evaluate("views.map.points[700].at")
    frame.click("#points", position={"x": x, "y": y})
    expect(frame.locator("#playing")).to_contain_text("from frame")


def test_a_card_plays_its_whole_phrase_and_faces_front(page, report, duets, tmp_path):
    lanes, recording = data_of(report)["lanes"], duets.takes[1].recording
    lanes[0]["cards"][0]["examples"] = [[2, 0, 240]]  # the second take's track, for 8 s
    opened(page, variant(report, tmp_path / "long.html", lanes=lanes), "phrases")
    pictures = page.evaluate(
        """[1, 4.5, 7.9, 1 + 239 / 30 + 0.5].map(clock => {
          views.phrases.tick(clock);
          return document.querySelector("#phrases canvas").toDataURL();
        })"""
    )
    assert len(set(pictures[:3])) == 3 and pictures[3] == pictures[0]

    shown = page.evaluate(
        """parts[0].cards.flatMap(examplesOf).filter(({ span }) => span.track.index === 2)
          .map(({ span, heading }) => [span.start, span.end, heading])"""
    )
    expected = [GalleryClip.of(recording, 0, start, end, 1).heading for start, end, _ in shown]
    np.testing.assert_allclose([heading for *_, heading in shown], expected, atol=0.05)
    assert np.ptp(expected) > 0.2  # so no one turn for the whole recording would do


def test_the_keyboard_reaches_and_plays_everything(page, report):
    def press(*keys):
        for key in keys:
            page.keyboard.press(key)
        return page.evaluate("document.activeElement.id")

    opened(page, report)
    assert press("Tab", "Tab", "Tab") == "play"
    stops = [press("Tab") for _ in range(45)]
    assert "label" in stops  # beyond all the cards
    for tab in page.evaluate("tabs.map(tab => tab.dataset.view)")[:-1]:
        page.focus(f"#{tab}-tab")
        press("Enter")
        page.evaluate("say('')")
        assert page.evaluate(f"byId('{tab}').contains(document.activeElement)")
        press("ArrowDown")
        assert "frame" in page.inner_text("#playing") and page.inner_text("#play") == "Pause", tab
        press("k")
        assert page.inner_text("#play") == "Play"
    page.focus("#groups-tab")
    assert press("ArrowRight") == "export-tab" and page.is_visible("#export")

    page.focus("#timelines-tab")
    press("Enter", "ArrowDown", "ArrowRight")
    name, start, end = marked(page)
    press("Shift+ArrowRight")
    assert marked(page)[:2] == [name, start] and marked(page)[2] > end
    assert press("l") == "label"
    page.keyboard.type("my kick")
    assert press("Enter") == "lines" and press("n") == "" and press("Escape") == "lines"
    assert f"{name},{start},{marked(page)[2]},my kick" in page.evaluate("csv(SHEETS.segments())")


def test_instances_are_listed_stepped_looped_and_filtered(page, report, survey):
    acton_id = survey.actons.query("instances >= 4")["recordings"].idxmin()
    own = survey.segments.query("acton == @acton_id")
    opened(page, report).click(f"[aria-label='Play Acton {acton_id}']")
    page.click("#list-instances")
    listed = shown_table(page, "instances")
    assert listed[["Start", "End"]].astype(int).to_numpy().tolist() == own[["start", "end"]].to_numpy().tolist()
    spans = own[["name", "start", "end"]].to_numpy().tolist()
    page.locator("#instances tbody tr").first.click()
    for button, place in [("next", 1), ("previous", 0), ("previous", len(own) - 1)]:
        page.click(f"#{button}")
        assert marked(page) == spans[place] and page.inner_text("#place") == f"{place + 1} of {len(own)}"
    _, start, end = spans[-1]
    frames = page.evaluate("Array.from({ length: 300 }, () => (advancePlayer(1 / 60), playerFrame()))")
    assert set(frames) == set(range(start, end)) and min(np.diff(frames)) == start + 1 - end
    page.uncheck("#loop")
    expect(page.locator("#play")).to_have_text("Play")
    page.click("#previous-frame")
    expect(page.locator("#clock")).to_contain_text(f"frame {end - 2}")

    page.click("#filter-timelines")
    shown = page.evaluate("[...new Set(views.timelines.lines.map(line => line.track.index))]")
    assert shown == own["track"].unique().tolist() and len(shown) < len(survey.tracks)
    page.uncheck("#only")
    page.fill("#find-track", survey.corpus.names[1])
    width = point(page, 30)[0] - point(page, 0)[0]
    page.click("#zoom-in")
    assert point(page, 30)[0] - point(page, 0)[0] == pytest.approx(2 * width)
    names = page.locator(".line .ends").all_text_contents()
    assert len(names) > 1 and set(names) == {survey.corpus.names[1]}  # lines that wrap keep their name


def test_tables_are_lanes_and_lists(page, report, survey):
    first = survey.corpus.names[1]
    opened(page, report, "timelines").fill("#find-track", first)
    assert [name for name in page.locator(".line small").all_text_contents() if name] == [
        *("labels", "detections", "tags", "repetitions", "phrases", "arms")
    ]
    for lane, frame, span in [("detections", 30, [20, 70]), ("repetitions", 120, [110, 140])]:
        page.mouse.click(*point(page, frame, lane))
        assert marked(page) == [first, *span]
    pause(page)
    visit(page, "lists")
    for kind, columns, expected in [
        ("detections", ["label", "score", "Start"], [["bow", "0.2", "10"], ["bow", "0.9", "20"]]),
        ("hits", ["Recording", "score"], [[f"{survey.corpus.names[0]}, person 1", "0.7"]]),
        ("repetitions", ["bout", "side", "End"], [["0", "left", "110"], ["0", "left", "140"]]),
        ("tags", ["label", "score", "copy_of"], [["waltz", "0.8", "x"], ["", "", "x"]]),
    ]:
        page.select_option("#list", kind)
        assert shown_table(page, "lists")[columns].to_numpy().tolist() == expected
    page.locator("#lists tbody tr").first.click()
    page.click("#apply-label")  # accepts the tag
    assert page.evaluate("labelOfTake(takes[1])") == "waltz"

    unlike = survey.segments.query("unlikeness > 0.95")
    page.select_option("#list", "unlike")
    assert len(unlike) and shown_table(page, "lists")["Start"].astype(int).tolist() == unlike["start"].tolist()
    visit(page, "timelines")
    page.fill("#find-track", unlike["name"].iloc[-1])
    page.mouse.move(*point(page, (unlike["start"].iloc[-1] + unlike["end"].iloc[-1]) // 2))
    assert "unlike the training motion" in page.locator(".line canvas").first.get_attribute("title")


def test_more_like_this_finds_the_same_move_by_others(page, report, duets):
    take = duets.takes[1]
    start, end, move = take.intervals[1]
    opened(page, report, "timelines").fill("#find-track", take.name)
    drag(page, start, end)
    page.click("#more-like-this")
    found = shown_table(page, "lists")
    assert found["True label"][0] == move and found[:5].query("`True label` == @move")["Performer"].nunique() > 1
    assert found["Similarity"].astype(float).is_monotonic_decreasing
    own = found.query("Recording == @take.name")[["Start", "End"]].astype(int)
    assert not ((own["Start"] < end) & (own["End"] > start)).any()


def test_groups_are_picked_sorted_and_rounded_once(page, report, survey, tmp_path):
    takes = tuple(replace(take, group="abc"[place % 3]) for place, take in enumerate(survey.corpus))
    three = replace(survey, corpus=replace(survey.corpus, takes=takes))
    groups = group_use(three)
    groups["shares"][0] = [0.283549, 0.28346, 0.0625]
    opened(page, variant(report, tmp_path / "r.html", groups=groups), "groups")
    assert shown_table(page, "groups").set_index("Acton").loc["0", list("abc")].tolist() == ["28.4", "28.3", "6.2"]
    page.select_option("#first-group", "c")
    page.select_option("#second-group", "a")
    usage = acton.compare_usage(survey.tokenizer, three.corpus.filter(group=["a", "c"]), 30)
    shown = shown_table(page, "groups").set_index("Acton").drop("0")
    assert list(shown)[:3] == ["c", "a", "Difference"]
    assert shown["c"].tolist() == [f"{share:.1%}"[:-1] for share in usage.by_group["c"][shown.index.astype(int)]]
    assert shown["p"].tolist() == [f"{p:.3f}" for p in usage.differences.query("acton > 0")["p"].dropna()]
    for is_sorted in ("is_monotonic_decreasing", "is_monotonic_increasing"):
        page.click("#groups th:nth-child(3) button")
        assert getattr(shown_table(page, "groups")["a"].astype(float), is_sorted)

    takes = tuple(replace(take, subject=take.name, group="ab"[place // 8]) for place, take in enumerate(survey.corpus))
    groups = group_use(replace(survey, corpus=replace(survey.corpus, takes=takes)))
    opened(page, variant(report, tmp_path / "none_differ.html", groups=groups), "groups")
    expect(page.locator("#groups-caption code").last).to_have_text("--k 10")  # a size that the model has


def test_long_names_keep_what_tells_them_apart(page, report, tmp_path):
    data = data_of(report)
    for take in data["takes"]:
        take |= {"name": f"dataset-2_session_{take['name']}_walk-turn-left_active_{take['subject']}", "subject": ""}
    for example in (each for examples in data["examples"] for each in examples):
        example["by"] = data["takes"][data["tracks"][example["track"]]["take"]]["name"]
    names = {data["lexicon"]: dict.fromkeys(range(30), LONG_NAME)}
    opened(page, variant(report, tmp_path / "r.html", takes=data["takes"], examples=data["examples"], names=names))
    field = page.locator(".card input").first
    assert field.evaluate("field => [getComputedStyle(field).textOverflow, field.title]") == ["ellipsis", LONG_NAME]
    assert field.bounding_box()["width"] > 220
    captions = page.locator(".card").first.locator(".performers span").all_text_contents()
    assert len(set(captions)) == page.evaluate("new Set(body.cards[0].examples.map(each => each.by)).size") > 1
    assert not any("dataset" in caption for caption in captions)
    visit(page, "timelines")
    end, heading = page.locator(".line .ends span:last-child").last, page.locator(".line .heading").last
    assert end.inner_text().startswith("active_p")
    assert sum(map(end.bounding_box().get, ("x", "width"))) <= sum(map(heading.bounding_box().get, ("x", "width"))) + 1

    visit(page, "transitions")
    boxes = "selector => [...document.querySelectorAll(selector)].map(each => each.getBoundingClientRect().toJSON())"
    texts, circles = page.evaluate(boxes, "#node-names text"), page.evaluate(boxes, ".node circle")
    assert len(texts) > 20
    for text in texts:
        for other in [*circles, *(each for each in texts if each is not text)]:
            sides = ("left", "right"), ("top", "bottom")
            assert min(min(text[b], other[b]) - max(text[a], other[a]) for a, b in sides) < 2


def test_searches_and_empty_tabs_say_what_they_found(page, report, tmp_path):
    graph = data_of(report)["graph"] | {"edges": [], "share": 0}
    opened(page, variant(report, tmp_path / "r.html", graph=graph))
    for words in ("5", "acton 5", " Acton #5"):
        page.fill("#gallery-find", words)
        assert page.locator(".card .title .chip").all_text_contents() == ["5"]
    for tab, field in [("gallery", "gallery-find"), ("timelines", "find-track"), ("instances", "instances-find")]:
        visit(page, tab)
        page.fill(f"#{field}", "nothing")
        expect(page.locator(f"#{tab} .empty")).to_contain_text("“nothing”")
    visit(page, "transitions")
    assert "rrow" not in page.inner_text("#graph-caption")


def test_the_address_keeps_the_tab_and_the_selection(page, report, duets):
    state = "[currentView.name, byId('selected-title').textContent, byId('place').textContent]"
    opened(page, report, "parts").locator("#parts canvas").nth(2).click()
    visit(page, "instances")
    before = page.evaluate(state), marked(page)
    page.reload()
    assert (page.evaluate(state), marked(page)) == before and before[0][1].startswith("arms acton")
    page.go_back()
    expect(page.locator("#parts")).to_be_visible()

    page.goto(f"{report.as_uri()}#tab=timelines&recording={duets.names[0]}&person=1&frame=77")
    page.click("#next-frame")
    page.wait_for_url("**frame=78")
    page.reload()
    expect(page.locator("#playing")).to_have_text(f"{duets.names[0]}, person 1, from frame 78.")
    page.goto(f"{report.as_uri()}#tab=constructor&id=999&recording=x&span=9-1&like=0-5-1&only=7-7&channel=9")
    expect(page.locator("#gallery")).to_be_visible()
    # A save that falls between a change of address and its event must not undo the change.
    page.evaluate("location.hash = 'tab=map'; saveAddress()")
    expect(page.locator("#map")).to_be_visible()


def test_the_theme_follows_the_system_and_chips_are_readable(page, report):
    def luminance(colour):
        channels = np.array([int(value) for value in colour[4:-1].split(",")]) / 255
        return ((channels + 0.055) / 1.055) ** 2.4 @ [0.2126, 0.7152, 0.0722] + 0.05

    brightest = """() => {
      const { data } = byId("stage").getContext("2d").getImageData(0, 0, byId("stage").width, byId("stage").height);
      return Math.max(...data.filter((value, at) => at % 4 === 0 && data[at + 3] === 255 && data[at + 2] > value));
    }"""
    opened(page, report)
    style = "each => [getComputedStyle(each).color, getComputedStyle(each).backgroundColor]"
    pairs = np.vectorize(luminance)(page.locator(".chip").evaluate_all(f"all => all.map({style})"))
    assert len(pairs) >= 30 and (pairs.max(1) / pairs.min(1)).min() >= 4.5
    light = page.evaluate(brightest)
    page.emulate_media(color_scheme="dark")
    text, background = map(luminance, page.locator("body").evaluate(style))
    assert background < 0.1 < 0.8 < text
    wait_until(lambda: page.evaluate(brightest) > max(light, 220), "the figure to be drawn in light ink", 20)


def test_a_video_plays_in_step_and_can_be_found_again(page, fitted, corpus, tmp_path):
    """Each frame's grey tells its number, modulo 8."""

    def assert_in_step():
        wait_until(lambda: page.evaluate("video.readyState > 1 && !video.seeking && !film.wasMoving"), "the video", 20)
        frame, seconds = page.evaluate("[playerFrame(), video.currentTime]")
        assert int(seconds * 30) == frame
        return frame

    pytest.importorskip("av")
    (video := tmp_path / "my clips" / "é #1?.mp4").parent.mkdir()
    source = "color=size=64x48:rate=30:duration=4,geq=lum='32+mod(N,8)*24':cb=128:cr=128"
    subprocess.run([require_program("ffmpeg"), "-v", "error", "-f", "lavfi", "-i", source, f"file:{video}"], check=True)
    recording = corpus.takes[0].recording.between(0, 120)
    recording = replace(recording, source=replace(recording.source, path=str(video), playback_fps=30.0))
    (tmp_path / "pages").mkdir()
    for name, embed in [("linked", False), ("embedded", True)]:
        write_report(fitted, recording, tmp_path / "pages" / f"{name}.html", 10, embed_video=embed)
    linked = tmp_path / "pages" / "linked.html"
    assert data_of(linked)["videos"] == [
        {"name": video.name, "takes": [0], "link": "./../my%20clips/%C3%A9%20%231%3F.mp4"}
    ]

    opened(page, linked, "timelines")
    page.mouse.click(*point(page, 20))
    page.wait_for_function(
        "() => !video.paused && playerFrame() > 30 && Math.abs(video.currentTime - player.seconds) < 0.1"
    )
    pause(page)
    frame = assert_in_step()
    page.click("#previous-frame")
    wait_until(lambda: page.evaluate("film.seconds === player.seconds"), "the step", 20)
    assert assert_in_step() == frame - 1

    moved = shutil.move(video, tmp_path / "moved.mp4")
    page.reload()
    expect(page.locator("#video-message")).to_contain_text("é #1?.mp4 has moved")
    with page.expect_file_chooser() as chooser:
        page.click("#choose-video")
    chooser.value.set_files(moved)
    expect(page.locator("#video-problem")).to_be_hidden()
    assert_in_step()

    page.goto(f"{(tmp_path / 'pages' / 'embedded.html').as_uri()}#recording={recording.name}&frame=45")
    wait_until(lambda: page.evaluate("film.seconds !== null"), "the video", 20)
    assert assert_in_step() == 45
    grey = "(([c]) => (c.drawImage(video, 0, 0), c.getImageData(9, 9, 1, 1).data[0]))(surface(html('canvas'), 64, 48))"
    wait_until(lambda: abs(page.evaluate(grey) - (16 + 45 % 8 * 24) * 255 / 219) < 8, "that frame's picture", 20)


def test_hostile_names_stay_text(page, fitted, corpus, tmp_path):
    takes = [
        replace(
            take,
            recording=replace(take.recording, name=take.name + HOSTILE),
            intervals=tuple(each._replace(label=HOSTILE) for each in take.intervals),
            **{fact: HOSTILE + getattr(take, fact) for fact in ("subject", "group", "label")},
        )
        for take in corpus.takes[::3]
    ]
    names = dict.fromkeys(range(10), HOSTILE)
    write_report(fitted, replace(corpus, name=HOSTILE + "\udcff", takes=tuple(takes)), tmp_path / "r.html", 10, names)
    frame = opened(page, tmp_path / "r.html")
    assert len(list(every_tab(frame))) == 12
    for selector in ("#title", ".truths", ".line", "#labels-table", "#lists-table", "#groups-table", ".node"):
        assert HOSTILE in frame.locator(selector).first.text_content()
    assert frame.locator("img").count() == 0 and frame.evaluate("window.ran") is None


def test_2d_motion_without_labels_beyond_the_limits(page, duets, tmp_path, monkeypatch):
    takes = [type(take)(replace(take.recording, positions=take.recording.positions[..., :2].copy())) for take in duets]
    flat = replace(duets, takes=tuple(takes[:4]))
    tokenizer = acton.Tokenizer.fit(flat, method="raw", device="cpu", lexicon={"sizes": [3]})
    takes[1].recording.positions[:, :40, takes[1].recording.skeleton.joints.index("left_wrist")] = np.nan
    for limit, value in {"MOST_POSES": 90, "MOST_POSES_AT_FULL_RATE": 90, "MOST_TRACKS": 3}.items():
        monkeypatch.setattr(playback, limit, value)
    write_report(tokenizer, flat, tmp_path / "r.html")
    frame = opened(page, tmp_path / "r.html")
    assert frame.evaluate("tracks.map(track => [track.clip.poses, track.clip.rate])") == [[30, 15]] * 3
    assert frame.evaluate("poseAt(tracks[2].clip, 0.5).filter(([x]) => isNaN(x)).length") == 1  # the rest is drawn
    for tab in every_tab(frame):
        assert "`" not in frame.inner_text(f"#{tab}")
    expect(frame.locator("#groups-table code")).to_have_text(["subject", "group"])
    visit(frame, "timelines")
    expect(frame.locator("#notes p")).to_contain_text(["cover the first", "To keep this file small"])
    frame.fill("#find-track", flat.names[0])
    for at, note in [(180, "This moment is not in this file, so a typical instance plays."), (5, "")]:
        page.mouse.click(*point(page, at))
        expect(frame.locator("#playing")).to_contain_text("person 0, from frame")
        expect(frame.locator("#stage-note")).to_have_text(note)
        assert_moves(frame.locator("#stage"))
