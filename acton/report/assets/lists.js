// The Instances and Lists tabs: spans to go through one by one.

const PREVIEW = { width: 102, height: 40, poses: 3 };

/** A span's first, middle and last pose. */
function preview(span) {
  const { track, start, end } = span;
  if (!isHeld(track, end - 1)) return "";
  const canvas = html("canvas", { className: "preview" });
  const [context, width, height] = surface(canvas, PREVIEW.width, PREVIEW.height);
  const heading = headingOf(span);
  for (let place = 0; place < PREVIEW.poses; place++) {
    const pose = poseAt(track.clip, (start + ((end - 1 - start) * place) / (PREVIEW.poses - 1)) / track.fps);
    const view = pose && camera(track.clip, pose.root, heading, ((place + 0.5) * width) / PREVIEW.poses, height - 2, height / 2.05);
    if (pose) drawToken(context, pose, view, span.token ?? { channel: body, colour: theme.accent });
  }
  return canvas;
}

const textColumn = (title, value) => ({ title, value, cell: (row) => clipped(value(row) ?? "") });
const numberColumn = (title, value, format) => ({ title, value, isNumber: true, cell: (row) => (value(row) == null ? "" : format(value(row))) });
const spanSeconds = ({ track, start, end }) => (end - start) / track.fps;

function spanColumns(more, { withFrames = true, withTruth = true } = {}) {
  return [
    { title: "Recording", value: ({ track }) => trackName(track), cell: ({ track }) => html("button", { className: "link" }, trackLabel(track)) },
    { title: "Poses", cell: preview },
    ...more,
    ...(withTruth && labels.source ? [textColumn("True label", labelOver)] : []),
    ...(data.totals.performers ? [textColumn("Performer", ({ track }) => track.take.subject)] : []),
    ...(withFrames ? [numberColumn("Start", ({ start }) => start, String), numberColumn("End", ({ end }) => end, String)] : []),
    numberColumn("Length", spanSeconds, (seconds) => `${seconds.toFixed(2)} s`),
  ];
}

/** `content` gives the `spans`, their `columns`, a `caption`, and what to say if they are `empty`. */
function spansView(tab, content) {
  const table = makeTable(byId(`${tab}-table`), playSpan);
  const isPlaying = ({ track, start, end }) => track === player.track && start === player.span?.start && end === player.span.end;
  const view = {
    open() {
      byId(`${tab}-find`).oninput = () => this.draw();
    },
    draw() {
      const [{ spans, columns, caption, empty }, wanted] = [content(), searchText(`${tab}-find`)];
      const texts = (span) => [trackName(span.track), span.track.take.subject, span.track.take.group, span.label ?? labelOver(span)];
      const rows = wanted ? spans.filter((span) => texts(span).some((text) => text.toLowerCase().includes(wanted))) : spans;
      byId(`${tab}-caption`).replaceChildren(...[caption].flat(), wanted && ` ${whole(rows.length)} found.`);
      table.show({ columns, rows, empty: spans.length ? `No recording, performer, group or label has “${wanted}”.` : empty });
      table.highlight(isPlaying);
      // Next and Previous keep to what is listed.
      const at = table.rows.findIndex(isPlaying);
      if (at >= 0) player.queue = { spans: table.rows, at };
      showPlace();
    },
    relabelled: () => view.draw(),
    moved: () => table.highlight(isPlaying, true),
  };
  return view;
}

let listedToken = null;

views.instances = spansView("instances", () => {
  const spans = instancesOf((listedToken = selected));
  const recordings = counted(new Set(spans.map(({ track }) => track.take)).size, "recording");
  const beyond = selected.instances > spans.length ? ` Another ${whole(selected.instances - spans.length)} are beyond this file's limits.` : "";
  const unlike = spans.some((span) => span.unlike) ? [textColumn("Unlike training", (span) => (span.unlike ? "unlike" : ""))] : [];
  const caption = [chip(selected), ` ${called(selected)} · ${counted(spans.length, "instance")} in ${recordings}.${beyond}`];
  return { spans, columns: spanColumns(unlike), caption, empty: "None is in this file's timelines." };
});
// While a recording plays on, the list would flicker from one acton to the next.
views.instances.tick = () => listedToken !== selected && !(isFollowing() && player.running) && views.instances.draw();

/** By name, those that the Lists tab offers. */
const lists = new Map();

function offerList(name, title, content) {
  if (!lists.has(name)) byId("list").append(html("option", { value: name }, title));
  lists.set(name, content);
}

for (const { kind, title, columns, spans, total } of results) {
  const column = (name) => {
    const value = ({ cells }) => cells.get(name);
    const text = (cell) => (typeof cell === "number" ? String(Number(cell.toFixed(3))) : clipped(cell));
    const isNumber = spans.every((span) => typeof (value(span) ?? 0) === "number");
    return { ...numberColumn(name, value, text), isNumber };
  };
  const beyond = total > spans.length ? ` Another ${whole(total - spans.length)} are in recordings that have no timeline here.` : "";
  const caption = `${counted(spans.length, "row")}. Click one to play it.${beyond}`;
  offerList(kind, title, () => ({ spans, columns: spanColumns(columns.map(column), { withFrames: kind !== "tags" }), caption, empty: "The table has no rows." }));
}

const labelledSpans = (track) => labels.spans.get(track.take).map((truth) => ({ ...truth, track, truth }));

offerList("labels", "Labelled spans", () => {
  const spans = takes.flatMap(({ tracks: [track] }) => (track ? labelledSpans(track) : []));
  const columns = spanColumns([textColumn("Label", ({ label }) => label)], { withTruth: false });
  return { spans, columns, caption: `${counted(spans.length, "labelled span")}.`, empty: "Drag along a timeline, and give that span a label." };
});

if (body.unlike.length) {
  offerList("unlike", "Unlike the training motion", () => {
    const spans = segmentsWhere(body, (at) => body.unlike[at]);
    const caption = `${whole(spans.length)} of ${counted(body.ids.length, "segment")} are further from the training motion than 95% of it is from itself, so their actons may mean little.`;
    return { spans, columns: spanColumns([{ ...actonColumn, cell: ({ token }) => chip(token) }]), caption, empty: "All of this motion is like the training motion." };
  });
}

let similarTo = null;

/** Each is offered the query's label, so that one key accepts it. */
function findSimilar(query) {
  const label = query.truth?.label ?? query.label;
  const spans = similarSpans((similarTo = query)).map((span) => ({ ...span, label }));
  const caption = `Spans whose actons are like those of ${shortName(trackName(query.track))}, frames ${query.start} to ${query.end}.`;
  const score = numberColumn("Similarity", (span) => span.score, (value) => value.toFixed(2));
  offerList("similar", "More like this", () => ({ spans, columns: spanColumns([score]), caption, empty: "Nothing else is like it." }));
}

function showSimilar(query) {
  findSimilar(query);
  byId("list").value = "similar";
  byId("lists-find").value = "";
  show("lists", true);
}

views.lists = spansView("lists", () => lists.get(byId("list").value)());
byId("list").onchange = () => {
  byId("lists-table").scrollTop = 0;
  views.lists.draw();
};
