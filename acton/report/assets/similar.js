// More like this: subsequence time warping over the page's actons, in which alike actons nearly match.

const MOST_SIMILAR = 50;
const QUERY_STEP_SECONDS = 0.1;
const [FEWEST_STEPS, MOST_STEPS] = [3, 32];
/** For each step at half or twice the query's tempo, where a step that matches nothing costs 1. */
const WARP_COST = 0.15;
const LEAST_SIMILARITY = 0.2;

/** By id, the cost of matching `acton`. The id K stands for frames that are not tracked. */
function matchingCosts(acton) {
  const alike = (data.alike.unpacked ??= [unpack(data.alike.ids, Uint32Array), unpack(data.alike.likeness, Uint8Array)]);
  const [ids, likeness] = alike.map((values) => values.subarray(...[acton, acton + 1].map((row) => (row * values.length) / actons.length)));
  const costs = new Float32Array(actons.length + 1).fill(1);
  ids.forEach((id, at) => (costs[id] = 1 - likeness[at] / 255));
  return costs;
}

/** The acton in the middle of each of `count` steps of `frames` frames. */
function sampled(track, start, frames, count) {
  const ids = new Uint32Array(count);
  let [at, last] = segmentsFrom(body, track, start);
  for (let step = 0; step < count; step++) {
    const frame = start + (step + 0.5) * frames;
    while (at < last && body.ends[at] <= frame) at++;
    ids[step] = at < last && body.starts[at] <= frame ? body.ids[at] : actons.length;
  }
  return ids;
}

/** For each step of `ids`, the least cost of matching the whole query up to it, and the step where that match starts. */
function warp(query, ids) {
  const row = () => ({ costs: new Float32Array(ids.length).fill(Infinity), starts: new Uint32Array(ids.length) });
  let [older, old, now] = [row(), row(), row()];
  query.forEach((costs, place) => {
    [older, old, now] = [old, now, older];
    for (let at = 0; at < ids.length; at++) {
      let [least, start] = [place ? Infinity : 0, at];
      if (place && at) {
        const slower = at > 1 ? old.costs[at - 2] + WARP_COST + costs[ids[at - 1]] / 2 : Infinity;
        const faster = older.costs[at - 1] + WARP_COST + query[place - 1][ids[at]];
        least = Math.min(old.costs[at - 1], slower, faster);
        start = least === old.costs[at - 1] ? old.starts[at - 1] : least === slower ? old.starts[at - 2] : older.starts[at - 1];
      }
      now.costs[at] = least + costs[ids[at]];
      now.starts[at] = start;
    }
  });
  return now;
}

/** Best first, with a `score` of at most 1. None overlaps the query or another. */
function similarSpans(span) {
  const seconds = (span.end - span.start) / span.track.fps;
  const steps = clamp(Math.round(seconds / QUERY_STEP_SECONDS), FEWEST_STEPS, MOST_STEPS);
  const stepSeconds = Math.max(seconds / steps, 1 / 30);
  const query = Array.from(sampled(span.track, span.start, (span.end - span.start) / steps, steps), matchingCosts);
  const found = tracks.flatMap((track) => {
    const frames = stepSeconds * track.fps;
    const { costs, starts } = warp(query, sampled(track, 0, frames, Math.round(track.frames / frames)));
    const candidates = [];
    costs.forEach((cost, at) => {
      const score = 1 - cost / steps;
      if (score < LEAST_SIMILARITY || costs[at - 1] < cost || costs[at + 1] < cost) return;
      const start = Math.min(Math.round(starts[at] * frames), track.frames - 1);
      candidates.push({ track, start, end: clamp(Math.round((at + 1) * frames), start + 1, track.frames), score });
    });
    const own = track === span.track ? [span] : [];
    return (inRows([...own, ...candidates.sort((a, b) => b.score - a.score)], 1)[0] ?? []).filter((each) => each !== span);
  });
  return found.sort((a, b) => b.score - a.score).slice(0, MOST_SIMILAR);
}
