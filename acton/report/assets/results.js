// The tables of other commands.

const RESULT_TITLES = { detections: "Detections", hits: "Search hits", tags: "Tags", repetitions: "Repetitions" };

/** Each row is a span, with the table's `cells`. A tag spans its whole take, and a row without a person its first. */
const results = Object.entries(data.results).map(([kind, { columns, rows }]) => {
  const spans = rows.map((row) => {
    const cells = new Map(columns.map((column, at) => [column, row[at]]));
    const own = takes[cells.get("name")]?.tracks ?? [];
    const track = own.find(({ person }) => person === cells.get("person")) ?? own[0];
    const where = kind === "tags" ? { start: 0, end: track?.frames, isTake: true } : { start: cells.get("start"), end: cells.get("end") };
    return { track, ...where, label: cells.get("label"), score: cells.get("score"), cells };
  }).filter((span) => span.track);
  const others = columns.filter((column) => !["name", "start", "end", "person"].includes(column));
  return { kind, title: RESULT_TITLES[kind], columns: others, spans, total: rows.length, byTrack: Map.groupBy(spans, (span) => span.track) };
});

for (const spans of results.find(({ kind }) => kind === "repetitions")?.byTrack.values() ?? []) {
  for (const bout of Map.groupBy(spans, (span) => span.cells.get("bout")).values()) {
    bout.sort((a, b) => a.start - b.start).forEach((span, at) => (span.captions = [`${at + 1} of ${bout.length}`, `${at + 1}`]));
  }
}
