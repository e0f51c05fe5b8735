// Drawing segments and spans along a line of time. A `strip` is a canvas's `context`, and the `track`, `from` frame,
// `width` and pixels `perFrame` that it shows.

const stripX = (strip, frame) => (frame - strip.from) * strip.perFrame;

/** Writes the first of `texts` that fits in the part that shows, or else the start of the last. */
function drawBlock(strip, { start, end }, top, height, colour, textColour, texts) {
  const { context, width } = strip;
  const [left, right] = [Math.max(stripX(strip, start), 0), Math.min(stripX(strip, end), width + 1)];
  const span = right - left;
  context.fillStyle = colour;
  context.fillRect(left, top, span > 4 ? span - 1 : span, height);
  if (span < 16 || !texts.length) return;
  const text = texts.find((each) => context.measureText(each).width <= span - 6) ?? fitted(context, texts.at(-1), span - 6);
  context.fillStyle = textColour;
  context.fillText(text, left + span / 2, top + height / 2 + 3.5);
}

/** All but the token `only` are faint, and segments whose motion is not in the page are paler. */
function drawTokens(strip, channel, top, height, only = null) {
  const { context, track } = strip;
  Object.assign(context, { font: "bold 10px sans-serif", textAlign: "center" });
  for (let [at, last] = segmentsFrom(channel, track, strip.from); at < last && stripX(strip, channel.starts[at]) < strip.width; at++) {
    const span = segmentSpan(channel, track, at);
    const { token } = span;
    const texts = nameOf(token) ? [`${token.id} ${nameOf(token)}`, `${token.id}`] : [`${token.id}`];
    if (nameOf(token)) texts.splice(1, 0, fitted(context, texts[0], (span.end - span.start) * strip.perFrame - 6) || texts[1]);
    context.globalAlpha = only?.channel === channel && token !== only ? 0.18 : isHeld(track, span.start) ? 1 : 0.55;
    if (token.channel === channel) drawBlock(strip, span, top, height, token.colour, token.text, texts);
    else drawBlock(strip, span, top, height, `${theme.ink}1c`, theme.ink, []);
    if (span.unlike) drawDots(strip, span, top + height + 2);
  }
  context.globalAlpha = 1;
}

/** Marks motion that is unlike the training motion. */
function drawDots(strip, { start, end }, y) {
  strip.context.fillStyle = theme.ink;
  for (let x = Math.max(stripX(strip, start), 0); x < Math.min(stripX(strip, end), strip.width) - 1; x += 4) strip.context.fillRect(x, y - 1, 2, 2);
}

/** The fullest first. */
function spanTexts({ label, score, captions }) {
  return captions ?? [[label, score?.toFixed(2)].filter(Boolean).join(" "), ...(label ? [label] : [])];
}

/** `spans` are in order, and do not overlap. */
function drawSpans(strip, spans, top, height) {
  Object.assign(strip.context, { font: "10px sans-serif", textAlign: "center" });
  for (let at = spanFrom(spans, strip.from); at < spans.length && stripX(strip, spans[at].start) < strip.width; at++) {
    const span = spans[at];
    drawBlock(strip, span, top, height, span.label ? labelColour(span.label) : "#b9c3d6", "#000", spanTexts(span));
  }
}

const spanFrom = (spans, frame) => firstWhere((at) => spans[at].end > frame, 0, spans.length);

/** Rows within which no spans overlap. Earlier spans get the upper rows, and those that fit none of `most` are left out. */
function inRows(spans, most = Infinity) {
  const rows = [];
  for (const span of spans) {
    const row = rows.find((each) => !(each[spanFrom(each, span.start)]?.start < span.end));
    if (row) row.splice(spanFrom(row, span.start), 0, span);
    else if (rows.length < most) rows.push([span]);
  }
  return rows;
}
