// A line for each person of each recording, with lanes under it; long ones wrap. Only the lines on screen exist.

const [ACTON_PIXELS, LANE_PIXELS, GAP_PIXELS] = [26, 15, 10];
const [FEWEST_LINE_SECONDS, MOST_USUAL_SECONDS] = [2, 60];
const SCORED_ROWS = 2;
const trackSeconds = (track) => track.frames / track.fps;
const lengths = tracks.map(trackSeconds).sort((a, b) => a - b);
// A few long recordings must not squeeze all the others.
const unwrapped = lengths.findLast((seconds) => seconds <= 2 * lengths[Math.floor(lengths.length * 0.7)]);
const usualLineSeconds = Math.min(Math.ceil(unwrapped), MOST_USUAL_SECONDS);
let lineSeconds = usualLineSeconds;

const madeLanes = new Map();
on("relabelled", () => madeLanes.clear());

/** From the top. Each has a `name`, a `top` and a `height`, and a `channel` or a row of `spans`. */
function lanesOf(track) {
  if (madeLanes.has(track)) return madeLanes.get(track);
  const rows = (name, spans, most) => inRows(spans, most).map((row) => ({ name, spans: row }));
  const best = (spans = []) => spans.toSorted((a, b) => b.score - a.score);
  const lanes = [
    { name: "", channel: body },
    ...rows("labels", labelledSpans(track)),
    ...results.flatMap(({ kind, byTrack }) => rows(kind, best(byTrack.get(track)), SCORED_ROWS)),
    ...(byId("with-lanes").checked ? channels.slice(1).map((channel) => ({ name: channel.name, channel })) : []),
  ];
  lanes.forEach((lane, at) => Object.assign(lane, at ? { top: ACTON_PIXELS + LANE_PIXELS * (at - 1) + 4, height: LANE_PIXELS - 1 } : { top: 0, height: ACTON_PIXELS }));
  madeLanes.set(track, lanes);
  return lanes;
}

const lanesHeight = (track) => ACTON_PIXELS + 4 + LANE_PIXELS * (lanesOf(track).length - 1);
const lineFrames = (track) => lineSeconds * track.fps;

function makeLine(line) {
  const { track, from, top } = line;
  const { take } = track;
  const facts = from ? [`from ${clockTime(from / track.fps)}`] : [labelOfTake(take), take.subject, take.group, clockTime(trackSeconds(track))];
  const lanes = lanesOf(track).slice(1);
  const heading = html("div", { className: "heading", onclick: () => playSpan(takeSpan(track)) },
    trackLabel(track), clipped([...new Set(facts)].filter(Boolean).join(" · ")),
    ...lanes.map(({ name }, at) => html("small", { className: "clipped" }, name === lanes[at - 1]?.name ? "" : name)));
  const [canvas, marker, playhead] = [html("canvas", { line }), html("i", { className: "marker" }), html("i", { className: "playhead" })];
  const element = html("div", { className: "line", style: `top: ${top}px; height: ${lanesHeight(track)}px` },
    heading, html("div", { className: "lanes" }, canvas, marker, playhead));
  return { ...line, element, canvas, marker, playhead };
}

function drawLine({ track, from, canvas }, only) {
  const [context, width] = surface(canvas);
  const strip = { context, track, from, width, perFrame: width / lineFrames(track) };
  for (const { channel, spans, top, height } of lanesOf(track)) {
    if (channel) drawTokens(strip, channel, top, height, only);
    else drawSpans(strip, spans, top, height);
  }
}

/** Lays `element` over the part of a line that `span` covers. */
function overlay(element, { track, from }, span) {
  const [left, right] = span?.track === track ? [span.start, span.end].map((frame) => clamp((frame - from) / lineFrames(track), 0, 1)) : [0, 0];
  element.style.cssText = right > left ? `left: ${100 * left}%; width: ${100 * (right - left)}%` : "display: none";
}

views.timelines = {
  lines: [],
  shown: new Map(),
  only: null,
  open() {
    byId("notes").append(...data.notes.map((note) => html("p", { className: "note" }, note)));
    byId("lane-kinds").textContent = parts.length ? "Phrases and parts" : "Phrases";
    byId("with-lanes").parentElement.hidden = channels.length === 1;
    byId("unlike-key").hidden = !body.unlike.includes(1);
    byId("find-track").oninput = () => this.arrange(null);
    byId("with-lanes").onchange = () => (madeLanes.clear(), this.arrange());
    byId("only").onchange = ({ target }) => this.keepOnly(target.checked ? selected : null);
    byId("zoom-in").onclick = () => this.zoom(1 / 2);
    byId("zoom-out").onclick = () => this.zoom(2);
    byId("lines").onscroll = () => this.fill();
  },
  draw() {
    this.arrange();
    this.reveal();
  },
  relabelled() {
    this.arrange();
  },
  renamed() {
    this.shown.forEach((line) => drawLine(line, this.only));
  },
  refresh() {
    byId("only-token").replaceChildren(chip(this.only ?? selected));
  },
  /** The filter keeps to this token, however the selection moves on. */
  keepOnly(token) {
    byId("only").checked = Boolean((this.only = token));
    this.arrange(null);
  },
  zoom(factor, anchor = this.anchor()) {
    const wanted = lineSeconds * factor;
    if (factor < 1 ? wanted >= FEWEST_LINE_SECONDS : lineSeconds < lengths.at(-1)) lineSeconds = wanted;
    this.arrange(anchor);
  },
  /** A moment to keep at its height: the playhead if it is on screen, and otherwise the start of the top line. */
  anchor() {
    const { scrollTop, clientHeight } = byId("lines");
    const playing = this.lineAt(player.track, player.track && playerFrame());
    const isSeen = playing?.top >= scrollTop && playing.top < scrollTop + clientHeight;
    const line = isSeen ? playing : this.lines.find(({ top }) => top >= scrollTop);
    return line && { track: line.track, frame: isSeen ? playerFrame() : line.from, offset: line.top - scrollTop };
  },
  lineAt(track, frame) {
    if (!track) return null;
    const isLater = (at) => (this.lines[at].track.index - track.index || this.lines[at].from - frame) > 0;
    const line = this.lines[firstWhere(isLater, 0, this.lines.length) - 1];
    return line?.track === track ? line : null;
  },
  arrange(anchor = this.anchor()) {
    const [wanted, sheet] = [searchText("find-track"), byId("sheet")];
    const texts = ({ take }) => [take.name, take.subject, take.group, labelOfTake(take), ...labels.spans.get(take).map(({ label }) => label)];
    const having = this.only && new Set(instancesOf(this.only).map(({ track }) => track));
    const kept = tracks.filter((track) => (having?.has(track) ?? true) && texts(track).some((text) => text.toLowerCase().includes(wanted)));
    let top = GAP_PIXELS;
    this.lines = kept.flatMap((track) => Array.from({ length: Math.ceil(track.frames / lineFrames(track)) }, (_, line) => {
      top += lanesHeight(track) + GAP_PIXELS;
      return { track, from: line * lineFrames(track), top: top - lanesHeight(track) - GAP_PIXELS };
    }));
    this.shown.clear();
    sheet.replaceChildren(kept.length ? "" : html("p", { className: "empty" }, `No recording${this.only ? ` with ${numbered(this.only)}` : ""} is found${wanted && ` by “${wanted}”`}.`));
    sheet.style.height = `${top}px`;
    byId("lines").scrollTop = anchor ? (this.lineAt(anchor.track, anchor.frame)?.top ?? 0) - anchor.offset : 0;
    const count = kept.length < tracks.length ? `${whole(kept.length)} of ${counted(tracks.length, "timeline")}. ` : "";
    byId("line-length").textContent = `${count}A full line is ${Number(lineSeconds.toFixed(1))} s.`;
    this.refresh();
    this.fill();
  },
  fill() {
    const { scrollTop, clientHeight } = byId("lines");
    const [first, end] = [scrollTop, scrollTop + clientHeight].map((y) => firstWhere((at) => this.lines[at].top > y, 0, this.lines.length));
    const wanted = this.lines.slice(Math.max(first - 3, 0), end + 2);
    for (const [line, { element }] of this.shown) {
      if (wanted.includes(line)) continue;
      element.remove();
      this.shown.delete(line);
    }
    const made = wanted.filter((line) => !this.shown.has(line)).map((line) => this.shown.set(line, makeLine(line)).get(line));
    byId("sheet").append(...made.map(({ element }) => element));
    for (const line of made) drawLine(line, this.only);
    this.tick();
  },
  reveal() {
    const [line, holder] = [this.lineAt(player.track, player.track && playerFrame()), byId("lines")];
    if (line) holder.scrollTop = clamp(holder.scrollTop, line.top + lanesHeight(line.track) + GAP_PIXELS - holder.clientHeight, line.top - GAP_PIXELS);
  },
  moved() {
    const { track, span } = player;
    // A pause is no reason to scroll away from what the user is reading.
    if (span !== this.revealed?.span || track !== this.revealed?.track) this.reveal();
    this.revealed = { track, span };
  },
  tick() {
    const frame = player.track && player.seconds * player.track.fps;
    for (const line of this.shown.values()) {
      overlay(line.marker, line, this.dragged ?? marked);
      overlay(line.playhead, line, { track: player.track, start: frame, end: frame + 0.01 });
    }
  },
};
