// What is selected and what plays. Events: "selected" for a new token, "moved" for a jump or a pause.

const REST_SECONDS = 0.5;
const STILL = matchMedia("(prefers-reduced-motion: reduce)").matches;

/**
 * Plays a `span` of a `track`, or all of it, or else an `example` whose recording is not in the page. Unless a span has
 * a token of its own, the selection follows the playhead along `channel`. Next and Previous go through `queue`.
 */
const player = { track: null, span: null, example: null, channel: body, queue: null, seconds: 0, rest: 0, running: !STILL, speed: 1, heading: 0 };
let selected = null;

const playerFrame = () => Math.floor(player.seconds * player.track.fps + 1e-3);
const isFollowing = () => player.track && !player.span?.token;
const say = (text) => (byId("playing").textContent = byId("playing").title = text);

function select(token) {
  if (!token || token === selected) return;
  selected = token;
  emit("selected");
}

function jump(state, caption, token, running = true) {
  Object.assign(player, { track: null, span: null, example: null, queue: null, channel: body, rest: 0, running }, state);
  select(token ?? tokenAt(player.channel, player.track, playerFrame()));
  say(caption);
  emit("moved");
}

/** `queue` is the list of spans that this is one of; by default, its token's instances. */
function playSpan(span, queue = null, running = true) {
  const { track, start, end, token } = span;
  const spans = queue ?? (token ? instancesOf(token) : []);
  const at = queue ? queue.indexOf(span) : spans.findIndex((each) => each.track === track && each.start === start);
  const state = { track, span, seconds: start / track.fps, heading: headingOf(span), queue: at < 0 ? null : { spans, at } };
  jump(state, `${shortName(trackName(track))}, frames ${start} to ${end}.`, token, running);
  mark(span);
}

function playMoment(track, frame, channel = body, running = true) {
  const state = { track, channel, seconds: frame / track.fps, heading: player.track === track ? player.heading : track.clip.heading };
  jump(state, `${shortName(trackName(track))}, from frame ${frame}.`, null, running);
  if (marked?.track !== track) mark(null);
}

function playExample(token, example = examplesOf(token)[0], running = true) {
  const span = example ? example.span : instancesOf(token)[0];
  if (span && (!example || isHeld(span.track, span.end - 1))) return playSpan(span, null, running);
  if (!example) return say(`${numbered(token)} does not occur in this file's timelines.`);
  jump({ example, seconds: 0, heading: example.heading }, `A typical instance, from ${shortName(example.by)}.`, token, running);
  mark(null);
}

/** Outside any list, it is the selected token's instances. `at` is a half where the playhead is between two. */
function currentQueue() {
  if (player.queue) return player.queue;
  const spans = instancesOf(selected);
  if (!player.track) return { spans, at: -0.5 };
  const [index, frame] = [player.track.index, playerFrame()];
  const at = firstWhere((place) => (spans[place].track.index - index || spans[place].end - frame) > 0, 0, spans.length);
  return { spans, at: spans[at]?.track === player.track && spans[at].start <= frame ? at : at - 0.5 };
}

function playNext(direction) {
  const { spans, at } = currentQueue();
  const next = direction > 0 ? Math.floor(at + 1) : Math.ceil(at - 1);
  if (spans.length) playSpan(spans.at(next % spans.length), spans);
}

/** A step out of the span goes on into its recording. */
function stepFrames(count) {
  if (!player.track) player.seconds = clamp(player.seconds + count / player.example.clip.rate, 0, player.example.seconds);
  else {
    const frame = clamp(playerFrame() + count, 0, player.track.frames - 1);
    if (frame < player.span?.start || frame >= player.span?.end) playMoment(player.track, frame, player.span.token?.channel, false);
    player.seconds = frame / player.track.fps;
    follow();
  }
  setRunning(false);
}

function setRunning(running) {
  const { track, span } = player;
  if (running && track && !byId("loop").checked && playerFrame() >= (span?.end ?? track.frames) - 1) {
    playMoment(track, (playerFrame() + 1) % track.frames, span?.token?.channel ?? player.channel);
  }
  Object.assign(player, { running, rest: 0 });
  emit("moved");
}

function follow() {
  if (isFollowing()) select(tokenAt(player.channel, player.track, playerFrame()));
}

function advancePlayer(elapsed) {
  const { track, span, example } = player;
  const [first, last] = track ? [span?.start ?? 0, (span?.end ?? track.frames) - 1].map((frame) => frame / track.fps) : [0, example.seconds];
  const videoSeconds = syncVideo();
  if (!player.running) return;
  if (player.rest) {
    player.rest = Math.max(player.rest - elapsed, 0);
    if (!player.rest) player.seconds = first;
  } else {
    player.seconds = clamp(videoSeconds ?? player.seconds + elapsed, first, last);
    if (player.seconds === last && byId("loop").checked) player.rest = REST_SECONDS;
    else if (player.seconds === last) setRunning(false);
    if (videoSeconds !== null) film.seconds = player.seconds;
  }
  follow();
}

function showPlace() {
  const { spans, at } = currentQueue();
  byId("play").textContent = player.running ? "Pause" : "Play";
  byId("place").textContent = `${Number.isInteger(at) ? whole(at + 1) : "–"} of ${whole(spans.length)}`;
}

byId("play").onclick = () => setRunning(!player.running);
byId("speed").onchange = (event) => (player.speed = Number(event.target.value));
for (const [id, direction] of [["previous", -1], ["next", 1]]) {
  byId(id).onclick = () => playNext(direction);
  byId(`${id}-frame`).onclick = () => stepFrames(direction);
}
on("moved selected", showPlace);
