// True labels, of spans and of whole takes, and how far each token agrees with them.

const COMMON_SHARE = 0.1;
const takeKey = (take) => editKey("index", take.key);
const spanKey = (take, { start, end, label }) => editKey("segments", take.key, start, end, label);
const labelOfTake = (take) => currentValue(takeKey(take));

for (const take of takes) {
  take.spans = take.spans.map(([start, end, label, ...lines]) => ({ start, end, label, lines }));
  for (const span of take.spans) given.set(spanKey(take, span), "labelled");
  if (take.label) given.set(takeKey(take), take.label);
}

const classes = new Map();

function labelColour(label, strong) {
  if (!classes.has(label)) classes.set(label, classes.size);
  return classColour(classes.get(label), strong);
}

/** `spans` by take, with the edits; the `names` in use; and which `source` the shares are of, spans or takes. */
const labels = { chosenSource: null };

function gatherLabels() {
  const kept = (take) => take.spans.filter((span) => !edits.size || currentValue(spanKey(take, span)));
  labels.spans = new Map(takes.map((take) => [take, kept(take)]));
  for (const key of editedKeys("segments").filter((key) => currentValue(key) && !given.has(key))) {
    const [, owner, start, end, label] = JSON.parse(key);
    labels.spans.get(owners.get(owner)).push({ start, end, label });
  }
  for (const spans of labels.spans.values()) spans.sort((a, b) => a.start - b.start || a.end - b.end);
  const distinct = (names) => [...new Set(names)].filter(Boolean).sort(alphabetical);
  labels.names = { spans: distinct([...labels.spans.values()].flat().map((span) => span.label)), takes: distinct(takes.map(labelOfTake)) };
  labels.source = [labels.chosenSource, "spans", "takes"].find((source) => labels.names[source]?.length) ?? null;
  labels.shares = new Map();
  for (const label of [...labels.names.spans, ...labels.names.takes]) labelColour(label);
}

/** The take's labels from the current source, as spans. */
function truthOf(take) {
  if (labels.source === "spans") return labels.spans.get(take);
  return labelOfTake(take) ? [{ start: 0, end: take.frames, label: labelOfTake(take) }] : [];
}

/** The label that covers most of a span, if one covers half. */
function labelOver(span) {
  let [best, most] = ["", (span.end - span.start) / 2];
  for (const truth of truthOf(span.track.take)) if (overlap(span, truth) >= most) [best, most] = [truth.label, overlap(span, truth)];
  return best;
}

/** Calls `count` with the id and the seconds of each segment's part of `spans`, which are in order and may overlap. */
function eachCovered(channel, track, spans, count) {
  let reached = 0;
  for (const { start, end } of spans) {
    const from = Math.max(start, reached);
    reached = Math.max(reached, end);
    for (let [at, last] = segmentsFrom(channel, track, from); from < end && at < last && channel.starts[at] < end; at++) {
      count(channel.ids[at], (Math.min(channel.ends[at], end) - Math.max(channel.starts[at], from)) / track.fps);
    }
  }
}

/** By id: the token's `seconds` in recordings that have labels, how many are `covered`, and how many `byLabel`. */
function agreement(channel) {
  if (labels.shares.has(channel)) return labels.shares.get(channel);
  const found = channel.tokens.map(() => ({ seconds: 0, covered: 0, byLabel: new Map() }));
  for (const track of tracks) {
    const spans = truthOf(track.take);
    if (!spans.length) continue;
    eachCovered(channel, track, [{ start: 0, end: track.frames }], (id, seconds) => (found[id].seconds += seconds));
    eachCovered(channel, track, spans, (id, seconds) => (found[id].covered += seconds));
    for (const [label, own] of Map.groupBy(spans, (span) => span.label)) {
      eachCovered(channel, track, own, (id, seconds) => found[id].byLabel.set(label, (found[id].byLabel.get(label) ?? 0) + seconds));
    }
  }
  labels.shares.set(channel, found);
  return found;
}

/** [label, share]s, commonest first. */
function commonestLabels(token) {
  const { seconds, byLabel } = agreement(token.channel)[token.id];
  return [...byLabel].map(([label, own]) => [label, own / seconds]).sort((a, b) => b[1] - a[1]);
}

const commonLabels = (token) => commonestLabels(token).filter(([, share]) => share >= COMMON_SHARE).map(([label]) => label);
const swatch = (colour) => html("i", { className: "swatch", style: `background: ${colour}` });

/** The two commonest, for a card. */
function labelSummary(token) {
  if (!labels.source) return [];
  const shown = commonestLabels(token).filter(([, share], at) => at < 2 && share >= (at ? COMMON_SHARE : 0.01));
  const entry = ([label, share]) => html("span", { className: "truth" }, swatch(labelColour(label)), `${percent(share, 0)} `, clipped(label));
  return shown.length ? shown.map(entry) : ["No label"];
}

gatherLabels();
on("relabelled", gatherLabels);
