// The three CSV files that the page writes. The page does not hold the user's own columns, which may be private, so it
// copies them from the original file once that is chosen.

/** By kind, the rows of the original file by their lines. */
const originals = {};

function csv(rows) {
  // The apostrophe keeps a spreadsheet from running text as a formula; acton takes it off again.
  const inert = (text) => (/^[=+\-@]/.test(text) && isNaN(text) ? `'${text}` : text);
  const cell = (value) => (/[",;|\t\r\n]/.test(value) ? `"${inert(value).replaceAll('"', '""')}"` : inert(value));
  return rows.map((row) => `${row.map((value) => cell(String(value ?? ""))).join(",")}\n`).join("");
}

function rowsByLine(text, separator) {
  const cell = new RegExp(` *(?:"((?:[^"]|"")*)"|)([^${separator}\\r\\n]*)([${separator}]|\\r\\n?|\\n|$)`, "gy");
  const rows = new Map();
  let [line, row] = [1, null];
  for (const [all, quoted = "", plain, end] of text.matchAll(cell)) {
    if (!row) rows.set(line, (row = []));
    row.push(quoted.replaceAll('""', '"') + plain);
    line += all.match(/\r\n?|\n/g)?.length ?? 0;
    if (end !== separator) row = null;
  }
  return rows;
}

function adler32(bytes) {
  let [a, b] = [1, 0];
  for (const byte of bytes) b = (b + (a = (a + byte) % 65521)) % 65521;
  return b * 65536 + a;
}

/** Only the very file that the report was made from will do, since its rows are known by their lines. */
async function takeOriginal(kind, file) {
  const bytes = new Uint8Array(await file.arrayBuffer());
  const { checksum, separator } = data.sheets[kind];
  if (adler32(bytes) === checksum) originals[kind] = rowsByLine(new TextDecoder().decode(bytes), separator);
  return adler32(bytes) === checksum;
}

const ownColumns = (kind) => (originals[kind] ? data.sheets[kind].columns : []);
const ownCells = (kind, line) => ownColumns(kind).map(([at]) => originals[kind].get(line)?.[at]);
const withHeader = (kind, header, rows) => [[...header, ...ownColumns(kind).map(([, heading]) => heading)], ...rows];

/** A span that was moved or relabelled keeps the lines of the one that it replaced. */
function linesOf(take, span) {
  const isReplaced = (old) => !currentValue(spanKey(take, old)) && overlap(old, span)
    && (old.label === span.label || (old.start === span.start && old.end === span.end));
  const { lines = [] } = span.lines ? span : take.spans.find(isReplaced) ?? {};
  return originals.segments && lines.length ? lines : [null];
}

/** By kind, the header and rows. */
const SHEETS = {
  names() {
    const named = channels.flatMap((channel) => channel.tokens.filter((token) => token.channel === channel && nameOf(token)));
    return [["acton", "name", "lexicon"], ...named.map((token) => [token.id, nameOf(token), token.channel.lexicon])];
  },
  segments() {
    const rows = (take, span) => linesOf(take, span).map((line) => [take.name, span.start, span.end, span.label, ...ownCells("segments", line)]);
    return withHeader("segments", ["name", "start", "end", "label"], [...labels.spans].flatMap(([take, spans]) => spans.flatMap((span) => rows(take, span))));
  },
  index() {
    const cells = takes.map((take) => ({ ...take, ...take.cells, label: labelOfTake(take) }));
    const isUsed = (column) => column === "label" || cells.some((row) => (row[column] ?? "") !== "");
    const hints = ["fps", "units", "up", "layout", "person"].filter((hint) => takes.some((take) => (take.cells?.[hint] ?? "") !== ""));
    const facts = ["name", "file", "subject", "group", "label", "split"].filter(isUsed);
    const row = (take, at) => [...facts.map((fact) => cells[at][fact]), ...hints.map((hint) => take.cells?.[hint]), ...ownCells("index", take.line)];
    return withHeader("index", [...facts, ...hints], takes.map(row));
  },
};
