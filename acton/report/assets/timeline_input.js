// The pointer and the keyboard in the timelines.

const DRAG_PIXELS = 5;

/** The line, lane and frame at a point of the screen. Beyond its line's ends, the frame is held to its track. */
function timelinePoint(canvas, { clientX, clientY }) {
  const [{ track, from }, box] = [canvas.line, canvas.getBoundingClientRect()];
  const frame = Math.floor(from + ((clientX - box.left) / box.width) * lineFrames(track));
  const lane = lanesOf(track).findLast(({ top }) => top <= clientY - box.top) ?? lanesOf(track)[0];
  const span = lane.spans?.[spanFrom(lane.spans, frame)];
  return { track, lane, frame: clamp(frame, 0, track.frames - 1), isInside: frame < track.frames, span: span?.start <= frame ? span : null };
}

function describePoint({ track, lane, frame, isInside, span }) {
  if (span) return `${spanTexts(span)[0]}: frames ${span.start} to ${span.end}`;
  const token = lane.channel && isInside && tokenAt(lane.channel, track, frame);
  const unlike = token && lane.channel.unlike?.[segmentsFrom(lane.channel, track, frame)[0]];
  return token ? `${called(token)} at ${clockTime(frame / track.fps)}${unlike ? ", unlike the training motion" : ""}` : "";
}

let press = null;
const timelinesHolder = byId("lines");

timelinesHolder.onpointerdown = (event) => {
  if (!event.target.line || event.button) return;
  press = { canvas: event.target, x: event.clientX, ...timelinePoint(event.target, event) };
  timelinesHolder.setPointerCapture(event.pointerId);
};
timelinesHolder.onpointermove = (event) => {
  if (!press && event.target.line) event.target.title = describePoint(timelinePoint(event.target, event));
  if (!press) return;
  // A drag may go on into another line of the same track.
  const under = document.elementFromPoint(event.clientX, event.clientY);
  const isFar = Math.abs(event.clientX - press.x) >= DRAG_PIXELS || (under?.line?.track === press.track && under !== press.canvas);
  if (under?.line?.track === press.track) press.canvas = under;
  if (!press.canvas.isConnected || !(isFar || views.timelines.dragged)) return;
  const { frame } = timelinePoint(press.canvas, event);
  views.timelines.dragged = { track: press.track, start: Math.min(frame, press.frame), end: Math.max(frame, press.frame) + 1 };
};
timelinesHolder.onpointerup = () => {
  if (views.timelines.dragged) playSpan(views.timelines.dragged);
  else if (press?.span) playSpan(press.span, press.lane.spans);
  else if (press?.isInside) playMoment(press.track, press.frame, press.lane.channel);
  press = views.timelines.dragged = null;
};
timelinesHolder.onpointercancel = () => (press = views.timelines.dragged = null);

let wheeled = 0;
timelinesHolder.addEventListener("wheel", (event) => {
  if (!event.ctrlKey) return;
  event.preventDefault();
  if (Math.abs((wheeled += event.deltaY)) < 40) return;
  const point = event.target.line && timelinePoint(event.target, event);
  views.timelines.zoom(wheeled > 0 ? 2 : 1 / 2, point && { ...point, offset: event.target.line.top - timelinesHolder.scrollTop });
  wheeled = 0;
}, { passive: false });

/** The segment beside the one that plays, or with `extend` the marked span with one more or one fewer. */
function stepSegment(direction, extend) {
  const { track, span } = player;
  const own = span && !span.isTake ? span : null;
  const [here, last] = segmentsFrom(body, track, own ? (extend || direction > 0 ? own.end - 1 : own.start) : playerFrame());
  const next = segmentSpan(body, track, clamp(here + direction, body.firsts[track.index], last - 1));
  const start = own?.start ?? body.starts[Math.min(here, last - 1)];
  playSpan(extend && next.end > start ? { track, start, end: next.end } : next);
}

/** The segment at the same place in another line. */
function stepLine(direction) {
  const { lines } = views.timelines;
  const frame = player.track && (player.span ? (player.span.start + player.span.end) / 2 : playerFrame());
  const line = views.timelines.lineAt(player.track, frame);
  const { track, from } = lines[line ? clamp(lines.indexOf(line) + direction, 0, lines.length - 1) : 0];
  const along = line && !player.span?.isTake ? (frame - line.from) / lineFrames(line.track) : 0;
  const [at, last] = segmentsFrom(body, track, from + along * lineFrames(track));
  const span = segmentSpan(body, track, Math.min(at, last - 1));
  if (views.timelines.lineAt(track, (span.start + span.end) / 2).from === from) playSpan(span);
  else playMoment(track, Math.min(Math.floor(from + along * lineFrames(track)), track.frames - 1));
}

timelinesHolder.onkeydown = (event) => {
  const view = views.timelines;
  const isListed = Boolean(view.lineAt(player.track, 0));
  const sideways = (direction) => () => (isListed ? stepSegment(direction, event.shiftKey) : stepLine(0));
  const action = {
    ArrowLeft: sideways(-1),
    ArrowRight: sideways(1),
    ArrowUp: () => stepLine(-1),
    ArrowDown: () => stepLine(1),
    Enter: () => (isListed ? playMoment(player.track, playerFrame()) : stepLine(0)),
    "+": () => view.zoom(1 / 2),
    "=": () => view.zoom(1 / 2),
    "-": () => view.zoom(2),
  }[event.key];
  if (!action || !view.lines.length || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  action();
  view.reveal();
};
