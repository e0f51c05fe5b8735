// The recordings, and their tokens. A channel is one way of cutting them: into actons, phrases or a part's actons.
// A track is one person of a take. A span is a track's frames from `start` to before `end`.

const takes = data.takes.map((take) => ({ ...take, tracks: [] }));
const tracks = data.tracks.map((track, index) => {
  const take = takes[track.take];
  // Labels may lie where nobody is tracked, so a take's first track is as long as the take.
  take.tracks.push({ ...track, index, take, fps: take.fps, frames: take.tracks.length ? track.frames : take.frames });
  return take.tracks.at(-1);
});

const namesStart = sharedStart(takes.map((take) => take.name));
const shortName = (name) => (namesStart && name.startsWith(namesStart) ? `…${name.slice(namesStart.length)}` : name);
const trackName = ({ take, person }) => take.name + (person === null ? "" : `, person ${person}`);
const trackLabel = (track) => clippedInMiddle(shortName(trackName(track)), trackName(track));

function makeChannel({ name, lexicon, joints, segments, counts, colours, cards, inUse, instances }, noun) {
  const [starts, ends, ids] = segments.map((text) => unpack(text, Uint32Array));
  const firsts = [0];
  for (const count of counts) firsts.push(firsts.at(-1) + count);
  const channel = { name, noun, lexicon, joints, starts, ends, ids, firsts, inUse, instances };
  channel.tokens = colours.map((colour, id) => ({ channel, id, colour, text: textColourOn(colour), examples: [] }));
  channel.cards = cards.map((card) => Object.assign(channel.tokens[card.id], card));
  return channel;
}

const usedActons = data.actons.map((acton, id) => ({ ...acton, id, examples: data.examples[id] })).filter((acton) => acton.instances);
const body = makeChannel({
  name: "body",
  lexicon: data.lexicon,
  segments: data.segments,
  counts: tracks.map((track) => track.count),
  colours: data.actons.map((acton) => acton.colour),
  cards: usedActons.sort((a, b) => b.share - a.share),
  inUse: usedActons.length,
}, "Acton");
const actons = body.tokens;
body.unlike = unpack(data.unlike, Uint8Array);

const channels = [body, ...data.lanes.map((lane) => makeChannel(lane, lane.joints ? `${lane.name} acton` : "Phrase"))];
const parts = channels.filter((channel) => channel.joints);
const phrases = channels.slice(1).find((channel) => !channel.joints);
// Among phrases, an id below K is that acton alone.
for (const acton of phrases ? actons : []) phrases.tokens[acton.id] = acton;

/** The track's first segment that ends after `frame`, and the place after its last. */
function segmentsFrom(channel, track, frame) {
  const last = channel.firsts[track.index + 1];
  return [firstWhere((at) => channel.ends[at] > frame, channel.firsts[track.index], last), last];
}

function tokenAt(channel, track, frame) {
  const [at, last] = segmentsFrom(channel, track, frame);
  return at < last && channel.starts[at] <= frame ? channel.tokens[channel.ids[at]] : null;
}

function segmentSpan(channel, track, at) {
  const { starts, ends, ids, tokens, unlike } = channel;
  return { track, start: starts[at], end: ends[at], token: tokens[ids[at]], unlike: Boolean(unlike?.[at]) };
}

/** The spans of those of a channel's segments whose places pass `test`, in the corpus's order. */
function segmentsWhere(channel, test) {
  const spans = [];
  for (const track of tracks) {
    for (let at = channel.firsts[track.index]; at < channel.firsts[track.index + 1]; at++) {
      if (test(at)) spans.push(segmentSpan(channel, track, at));
    }
  }
  return spans;
}

const instancesOf = (token) => (token.spans ??= segmentsWhere(token.channel, (at) => token.channel.ids[at] === token.id));
