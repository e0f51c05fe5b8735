// The Labels tab: actons against labels.

const MOST_TABLE_COLUMNS = 40;
const agreementTable = makeTable(byId("labels-table"), ({ token }) => playExample(token));

function agreementColumns(rows) {
  const totals = new Map();
  for (const { byLabel } of rows) for (const [label, seconds] of byLabel) totals.set(label, (totals.get(label) ?? 0) + seconds);
  const shown = [...totals.keys()].sort((a, b) => totals.get(b) - totals.get(a)).slice(0, MOST_TABLE_COLUMNS).sort(alphabetical);
  const shares = (title, value) => ({ title, value, isNumber: true, cell: (row) => shareCell(value(row), value(row)) });
  const columns = [
    actonColumn,
    textColumn("Commonest label", ({ token }) => commonLabels(token)[0]),
    numberColumn("Seconds", ({ seconds }) => seconds, (seconds) => seconds.toFixed(1)),
    ...shown.map((label) => shares(label, ({ byLabel, seconds }) => (byLabel.get(label) ?? 0) / seconds)),
    ...(labels.source === "spans" ? [shares("No label", ({ covered, seconds }) => Math.max(1 - covered / seconds, 0))] : []),
  ];
  return [columns, totals.size];
}

views.labels = {
  draw() {
    const rows = body.cards.map((token) => ({ token, ...agreement(body)[token.id] })).filter(({ seconds }) => seconds);
    const [columns, count] = agreementColumns(rows);
    const cut = count > MOST_TABLE_COLUMNS ? ` These are the ${MOST_TABLE_COLUMNS} commonest of ${whole(count)} labels.` : "";
    byId("labels-caption").textContent = rows.length ? `Cells are % of an acton's time, counted in the recordings that have labels.${cut}` : "";
    byId("label-source").hidden = !(labels.names.spans.length && labels.names.takes.length);
    byId("label-source").value = labels.source;
    const empty = "There are no labels yet. Drag along a timeline and label that span, or give the folder a `segments.csv`, or a `label` column in its `index.csv`.";
    agreementTable.show({ columns, rows, empty });
    this.refresh();
  },
  relabelled() {
    this.draw();
  },
  refresh() {
    agreementTable.highlight(({ token }) => token === selected);
  },
};
byId("label-source").onchange = ({ target }) => {
  labels.chosenSource = target.value;
  emit("relabelled");
};
