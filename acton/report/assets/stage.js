// Drawing what plays.

const STRIP_SECONDS = 2;
let stageTurn = 0;

/** The pose to show, with its clip and a note. Where the page lacks the motion, the acton's example stands in. */
function staged() {
  const { track, example, seconds, heading } = player;
  if (!track) return { pose: poseAt(example.clip, example.from + seconds), clip: example.clip, heading, token: selected };
  const acton = tokenAt(body, track, playerFrame());
  if (!acton) return { pose: isHeld(track, playerFrame()) && poseAt(track.clip, seconds), clip: track.clip, heading, token: null };
  if (isHeld(track, playerFrame())) return { pose: poseAt(track.clip, seconds), clip: track.clip, heading, token: selected, isOwn: true };
  const [standIn] = examplesOf(acton);
  const pose = poseAt(standIn.clip, seconds % clipSeconds(standIn.clip));
  return { ...standIn, pose, token: selected, note: "This moment is not in this file, so a typical instance plays." };
}

function setText(id, text) {
  if (byId(id).textContent !== text) byId(id).textContent = byId(id).title = text;
}

function drawPlayer() {
  const { track, seconds } = player;
  const { pose, clip, heading, token, isOwn, note = "" } = staged();
  const [context, width, height] = surface(byId("stage"));
  if (pose) {
    const view = camera(clip, pose.root, heading + stageTurn, width / 2, height * 0.91, height / 2.65);
    drawFloor(context, pose.root, view, clip.size);
    for (const other of isOwn ? track.take.tracks : []) {
      const otherPose = other !== track && seconds < clipSeconds(other.clip) && poseAt(other.clip, seconds);
      if (otherPose) drawBody(context, otherPose, view, theme.ink, 0.25);
    }
    drawToken(context, pose, view, token);
  }
  drawStrip();
  setText("stage-title", token ? called(token) : "Not tracked");
  setText("stage-note", note);
  setText("clock", track ? `${clockTime(seconds)} · frame ${playerFrame()}` : `${seconds.toFixed(1)} of ${player.example.seconds.toFixed(1)} s`);
}

/** The tokens around the playhead, and the labels under them. */
function drawStrip() {
  const { track, seconds } = player;
  const [context, width, height] = surface(byId("strip"));
  if (!track) {
    for (const [colour, share] of [[`${theme.ink}22`, 1], [selected.colour, seconds / player.example.seconds]]) {
      context.fillStyle = colour;
      context.fillRect(0, height / 2 - 3, width * share, 6);
    }
    return;
  }
  const strip = { context, track, width, from: (seconds - STRIP_SECONDS) * track.fps, perFrame: width / (2 * STRIP_SECONDS * track.fps) };
  const truth = lanesOf(track).find((lane) => lane.name === "labels" && lane.spans);
  drawTokens(strip, stripChannel(), 1, truth ? 15 : height - 5);
  if (truth) drawSpans(strip, truth.spans, 19, height - 19);
  context.fillStyle = theme.ink;
  context.fillRect(width / 2 - 1, 0, 2, height);
}

const stripChannel = () => player.span?.token?.channel ?? player.channel;

/** The camera follows the hips, so it is the floor that shows travel. */
function drawFloor(context, root, view, size) {
  const tile = size / 2;
  const [x, z] = [root[0], root[2]].map((metres) => Math.round(metres / tile) * tile);
  const lines = data.flat ? [[[x - 9 * tile, 0], [x + 9 * tile, 0]]] : [];
  for (let step = -3; step <= 3 && !data.flat; step++) {
    lines.push([[x + step * tile, z - 3 * tile], [x + step * tile, z + 3 * tile]]);
    lines.push([[x - 3 * tile, z + step * tile], [x + 3 * tile, z + step * tile]]);
  }
  context.strokeStyle = `${theme.ink}1c`;
  context.lineWidth = 1;
  for (const line of lines) {
    trace(context, line.map(([across, deep]) => view([across, view.floor, deep])));
    context.stroke();
  }
}

function turnStage(radians) {
  if (!data.flat) stageTurn += radians;
}

byId("stage").onpointermove = (event) => event.buttons && turnStage(-event.movementX / 80);
byId("strip").onclick = ({ offsetX, target }) => {
  const { track, seconds, running } = player;
  const wanted = seconds + ((2 * offsetX) / target.clientWidth - 1) * STRIP_SECONDS;
  if (track) playMoment(track, clamp(Math.floor(wanted * track.fps), 0, track.frames - 1), stripChannel(), running);
};
