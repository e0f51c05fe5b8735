// The marked span, and giving it a label. A span that is one of the labels has that as its `truth`.

let marked = null;
const labelField = byId("label");

function mark(span) {
  const isNew = span?.truth !== marked?.truth || span?.label !== marked?.label || span?.isTake || marked?.isTake;
  // A label that was typed stays, since the next span is often of the same class.
  if (isNew && (span?.label || span?.isTake || marked?.label)) labelField.value = span?.label ?? "";
  marked = span;
  showMarked();
  emit("marked");
}

const markedTruth = () => marked?.truth && currentValue(spanKey(marked.track.take, marked.truth)) ? marked.truth : null;

function showMarked() {
  for (const side of ["start", "end"]) Object.assign(byId(`mark-${side}`), { value: marked?.[side] ?? "", disabled: !player.track });
  const hasLabel = marked?.isTake ? labelOfTake(marked.track.take) : markedTruth();
  labelField.disabled = byId("apply-label").disabled = byId("more-like-this").disabled = !marked;
  labelField.placeholder = marked ? `Label this ${marked.isTake ? "take" : "span"}` : "Drag along a timeline";
  byId("apply-label").textContent = hasLabel ? "Relabel" : "Label";
  byId("remove-label").disabled = !hasLabel;
  byId("whole-take").disabled = !player.track;
  byId("whole-take").ariaPressed = Boolean(marked?.isTake);
}

const takeSpan = (track) => ({ track, start: 0, end: track.frames, isTake: true, label: labelOfTake(track.take) });

/** Moves one end of the marked span, and the other only if it must. */
function withSide(side, frame) {
  const { track } = player;
  const own = marked?.track === track && !marked.isTake ? marked : { start: 0, end: 0 };
  const [start, end] = side === "start" ? [clamp(frame, 0, track.frames - 1), own.end] : [own.start, clamp(frame, 1, track.frames)];
  const bounds = side === "start" ? { start, end: Math.max(end, start + 1) } : { start: Math.min(start, end - 1), end };
  return { track, truth: own.truth, label: own.label, ...bounds };
}

/** The recording plays on, so that its end can be marked as it passes. */
function markStart() {
  if (!player.track) return;
  const frame = playerFrame();
  playMoment(player.track, frame, stripChannel(), player.running);
  mark({ track: player.track, start: frame, end: frame + 1 });
}

function markEnd() {
  if (player.track) playSpan(withSide("end", playerFrame() + 1), null, player.running);
}

/** An empty label removes the one that the span has. */
function applyLabel(label) {
  const { track, start, end, isTake } = marked;
  const [old, truth] = [markedTruth(), label ? { start, end, label } : null];
  const where = isTake ? shortName(track.take.name) : `frames ${start} to ${end} of ${shortName(track.take.name)}`;
  const ofSpan = [...(old ? [[spanKey(track.take, old), ""]] : []), ...(truth ? [[spanKey(track.take, truth), "labelled"]] : [])];
  marked = { ...marked, truth: isTake ? null : truth };
  change(`the label of ${where}`, isTake ? [[takeKey(track.take), label]] : ofSpan);
  say(label ? `Labelled “${label}”: ${where}.` : `Removed the label of ${where}.`);
}

function offerLabels() {
  const known = new Set([...labels.names.spans, ...labels.names.takes]);
  byId("known-labels").replaceChildren(...[...known].slice(0, 1000).map((value) => html("option", { value })));
}

// A sandboxed frame can't submit a form, so there is none.
byId("apply-label").onclick = () => (tidied(labelField.value) ? applyLabel(tidied(labelField.value)) : labelField.focus());
labelField.onkeydown = (event) => {
  if (event.key !== "Enter" || event.isComposing) return;
  byId("apply-label").click();
  if (tidied(labelField.value)) returnToView();
  event.preventDefault();
};
byId("remove-label").onclick = () => applyLabel("");
byId("whole-take").onclick = () => playSpan(takeSpan(player.track));
byId("more-like-this").onclick = () => showSimilar(marked);
for (const side of ["start", "end"]) {
  byId(`mark-${side}`).onchange = ({ target }) => {
    if (target.value === "") return showMarked();
    playSpan(withSide(side, Math.round(target.valueAsNumber)), null, player.running);
  };
}
on("moved relabelled", showMarked);
on("relabelled", offerLabels);
offerLabels();
