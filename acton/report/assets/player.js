// The side panel: a recording as it plays, and the selected acton.

const STRIP_SECONDS = 2;
const REST_SECONDS = 0.5;
const STILL = matchMedia("(prefers-reduced-motion: reduce)").matches;

/** Plays a whole `track`, or else repeats the `clip` of one example. */
const player = { track: null, clip: null, acton: null, seconds: 0, turn: 0, running: !STILL, speed: 1 };

function playExample(id, caption = "") {
  const [example] = data.examples[id];
  select(id);
  if (!example) return;
  Object.assign(player, { track: null, clip: example.clip, acton: id, seconds: 0 });
  byId("playing").textContent = `${caption}A typical instance, from ${example.by}.`;
}

function playMoment(track, frame, id = actonAt(track, frame)) {
  setRunning(true);
  if (!track || frame / track.fps >= clipSeconds(track.clip)) {
    if (id !== null) playExample(id, "That moment is not in this file. ");
    return;
  }
  Object.assign(player, { track, clip: track.clip, seconds: frame / track.fps });
  byId("playing").textContent = `${trackName(track)}, from frame ${frame}.`;
  if (id !== null) select(id);
}

function setRunning(running) {
  player.running = running;
  byId("play").textContent = running ? "Pause" : "Play";
}

function advancePlayer(elapsed) {
  player.seconds = (player.seconds + elapsed) % (clipSeconds(player.clip) + REST_SECONDS);
}

function drawPlayer() {
  const { track, clip } = player;
  const seconds = Math.min(player.seconds, (clip.poses - 1) / clip.rate);
  const frame = track && Math.floor(seconds * track.fps + 1e-3);
  const id = track ? actonAt(track, frame) : player.acton;
  const [context, width, height] = surface(byId("stage"));
  const pose = poseAt(clip, seconds);
  if (pose) {
    const view = camera(clip, pose.root, clip.heading + player.turn, width / 2, height * 0.87, height / 2.6);
    drawFloor(context, pose.root, view, clip.size);
    for (const other of tracks) {
      const beside = track && other !== track && other.take === track.take && seconds < clipSeconds(other.clip);
      const otherPose = beside && poseAt(other.clip, seconds);
      if (otherPose) drawBody(context, otherPose, view, INK, 0.25);
    }
    drawShadow(context, pose, view);
    drawBody(context, pose, view, id === null ? INK : actons[id].colour);
  }
  context.fillStyle = INK;
  context.font = "bold 13px sans-serif";
  context.fillText(id === null ? "Not tracked" : called(id), 12, 22, width - 24);
  byId("clock").value = track ? `${clockTime(seconds)} · frame\u00a0${frame}` : `${seconds.toFixed(1)} of ${clipSeconds(clip).toFixed(1)} s`;
  if (track) return drawSegments(byId("strip"), track, player.seconds - STRIP_SECONDS, player.seconds + STRIP_SECONDS);
  const [strip, stripWidth] = surface(byId("strip"));
  for (const [colour, share] of [[`${INK}14`, 1], [actons[id].colour, player.seconds / clipSeconds(clip)]]) {
    strip.fillStyle = colour;
    strip.fillRect(0, 10, stripWidth * share, 6);
  }
}

/** The camera follows the hips, so it is the floor that shows travel. */
function drawFloor(context, root, view, size) {
  const tile = size / 2;
  const [x, z] = [root[0], root[2]].map((metres) => Math.round(metres / tile) * tile);
  const lines = data.flat ? [[[x - 9 * tile, 0], [x + 9 * tile, 0]]] : [];
  for (let step = -3; step <= 3 && !data.flat; step++) {
    lines.push([[x + step * tile, z - 3 * tile], [x + step * tile, z + 3 * tile]]);
    lines.push([[x - 3 * tile, z + step * tile], [x + 3 * tile, z + step * tile]]);
  }
  context.strokeStyle = `${INK}1c`;
  context.lineWidth = 1;
  for (const line of lines) {
    trace(context, line.map(([across, deep]) => view([across, view.floor, deep])));
    context.stroke();
  }
}

function select(id) {
  if (id === selected) return;
  selected = id;
  const acton = actons[id];
  const performers = data.totals.performers ? `, by ${counted(acton.performers, "performer")}` : "";
  const neighbour = ([other, share]) =>
    html("div", { className: "neighbour" }, actonLink(other), html("i", { style: `width: ${100 * share}%` }), percent(share, 0));
  const neighbours = (title, list) => (list.length ? [html("h3", {}, title), ...list.map(neighbour)] : []);
  byId("selected").replaceChildren(
    html("div", { className: "title" }, chip(id), nameInput(id)),
    html("p", { className: "facts" },
      `${counted(acton.instances, "instance")} in ${counted(acton.recordings, "recording")}${performers}. `,
      `${percent(acton.share)} of the time; median ${acton.seconds.toFixed(2)} s.`),
    ...neighbours("Followed by", acton.after),
    ...neighbours("Preceded by", acton.before),
  );
  currentView?.refresh?.();
}

setRunning(player.running);
byId("play").onclick = () => setRunning(!player.running);
byId("speed").onchange = (event) => (player.speed = Number(event.target.value));
byId("stage").onpointermove = (event) => {
  if (event.buttons && !data.flat) player.turn -= event.movementX / 80;
};
byId("strip").onclick = ({ offsetX, target }) => {
  const seconds = player.seconds + ((2 * offsetX) / target.clientWidth - 1) * STRIP_SECONDS;
  if (player.track) playMoment(player.track, Math.max(Math.floor(seconds * player.track.fps), 0));
};
