// Reading poses from the packed arrays, and drawing a body.

const hips = unpack(data.reel.hips, Float32Array);
const joints = unpack(data.reel.joints, Int8Array);
const MISSING_JOINT = -128;
const HEADING_SAMPLES = 12;

const clipSeconds = (clip) => clip.poses / clip.rate;
/** A large corpus's motion is not all in the page. */
const isHeld = (track, frame) => (frame + 0.5) / track.fps < clipSeconds(track.clip);

/** Each joint's [x, y, z], and the hips' as `root`; null where the person is not tracked. A missing joint is NaN. */
function poseAt(clip, seconds) {
  const place = Math.min(Math.max(seconds * clip.rate + 1e-3, 0), clip.poses - 1);
  let [before, after] = [Math.floor(place), Math.ceil(place)].map((pose) => clip.first + pose);
  if (isNaN(hips[3 * before])) before = after;
  if (isNaN(hips[3 * after])) after = before;
  if (!clip.poses || isNaN(hips[3 * before])) return null;
  const count = data.body.joints;
  const mixed = (values, width, at) => values[width * before + at] * (1 - (place % 1)) + values[width * after + at] * (place % 1);
  const root = [0, 1, 2].map((axis) => mixed(hips, 3, axis));
  const isMissing = (index) => [before, after].some((pose) => joints[3 * (count * pose + index)] === MISSING_JOINT);
  const offset = (index, axis) => clip.step * mixed(joints, 3 * count, 3 * index + axis);
  const joint = (_, index) => (isMissing(index) ? [NaN, NaN, NaN] : root.map((origin, axis) => origin + offset(index, axis)));
  return Object.assign(Array.from({ length: count }, joint), { root });
}

/** The turn that shows a span's body from the front, as the clips of examples have it. */
function headingOf({ track, start, end }) {
  const [leftShoulder, rightShoulder, rightHip, leftHip] = data.body.torso;
  const left = [0, 0, 0];
  for (let sample = 0.5; sample < HEADING_SAMPLES; sample++) {
    const pose = poseAt(track.clip, (start + ((end - 1 - start) * sample) / HEADING_SAMPLES) / track.fps);
    for (const axis of pose ? [0, 2] : []) {
      left[axis] += pose[leftShoulder][axis] - pose[rightShoulder][axis] + pose[leftHip][axis] - pose[rightHip][axis] || 0;
    }
  }
  return left[2] ? Math.atan2(left[2], left[0]) + data.viewAngle : track.clip.heading;
}

/** Maps a point to the canvas, with the floor under `centre` at (x, y) and `metre` pixels to an adult's metre. */
function camera(clip, centre, heading, x, y, metre) {
  const [cos, sin, scale] = [Math.cos(heading), Math.sin(heading), metre / clip.size];
  const tilt = data.flat ? 0 : 0.16;
  const project = (point) => {
    const [right, forward] = [point[0] - centre[0], point[2] - centre[2]];
    const height = point[1] - clip.floor - tilt * (cos * forward - sin * right);
    return [x + scale * (cos * right + sin * forward), y - scale * height];
  };
  return Object.assign(project, { metre, floor: clip.floor });
}

function trace(context, points) {
  context.beginPath();
  for (const point of points) context.lineTo(...point);
}

/** The body's left side is in `colour`. */
function drawBody(context, pose, view, colour, opacity = 1) {
  const points = pose.map(view);
  const chain = (indices) => indices.map((index) => points[index]);
  context.globalAlpha = opacity;
  context.lineWidth = view.metre * 0.05;
  context.strokeStyle = theme.ink;
  context.fillStyle = `${colour}55`;
  trace(context, chain(data.body.torso));
  context.closePath();
  context.fill();
  context.stroke();
  data.body.limbs.forEach((limb, index) => {
    context.strokeStyle = index < 2 ? theme.ink : colour;
    context.lineWidth = view.metre * 0.06;
    trace(context, chain(limb));
    context.stroke();
  });
  context.fillStyle = theme.ink;
  context.beginPath();
  context.arc(...points[data.body.head], view.metre * 0.095, 0, 2 * Math.PI);
  context.fill();
  context.globalAlpha = 1;
}

function drawShadow(context, pose, view) {
  context.fillStyle = `${theme.ink}12`;
  context.beginPath();
  context.ellipse(...view([pose.root[0], view.floor, pose.root[2]]), 0.42 * view.metre, 0.08 * view.metre, 0, 0, 2 * Math.PI);
  context.fill();
}

/** The part's joints and the bones between them, over a faint body. */
function drawPart(context, pose, view, own, colour) {
  drawBody(context, pose, view, theme.ink, 0.22);
  const { limbs, torso } = data.body;
  context.strokeStyle = context.fillStyle = colour;
  context.lineWidth = view.metre * 0.07;
  for (const chain of [...limbs, [...torso, torso[0]]]) {
    chain.slice(1).forEach((joint, before) => {
      if (!own.includes(joint) || !own.includes(chain[before])) return;
      trace(context, [view(pose[chain[before]]), view(pose[joint])]);
      context.stroke();
    });
  }
  for (const joint of own) {
    context.beginPath();
    context.arc(...view(pose[joint]), view.metre * (joint === data.body.head ? 0.095 : 0.055), 0, 2 * Math.PI);
    context.fill();
  }
}

function drawToken(context, pose, view, token) {
  drawShadow(context, pose, view);
  if (token?.channel.joints) drawPart(context, pose, view, token.channel.joints, token.colour);
  else drawBody(context, pose, view, token?.colour ?? theme.ink);
}

/** A token's typical instances. Each plays `seconds` of a `clip` `from` some time, and is a `span` if the page has it. */
function examplesOf(token) {
  const ofActon = ({ by, track, start, end, clip }) => {
    const span = tracks[track] && end <= tracks[track].frames ? { track: tracks[track], start, end, token } : null;
    return { by, span, clip, from: 0, seconds: (clip.poses - 1) / clip.rate, heading: clip.heading };
  };
  const ofOther = ([index, start, end]) => {
    const span = { track: tracks[index], start, end, token };
    const { take, clip, fps } = span.track;
    return { by: take.subject || take.name, span, clip, from: start / fps, seconds: (end - 1 - start) / fps, heading: headingOf(span) };
  };
  return (token.playable ??= token.examples.map(token.channel === body ? ofActon : ofOther));
}
