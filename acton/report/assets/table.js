// A table whose columns sort, and whose rows are made as they are scrolled to.

const ROWS_AT_ONCE = 60;

/**
 * Gives a function that shows `rows` in `holder`. A column has a `title`, a `value` to sort by, or a `cell` to show, or
 * both. The first cell holds the row's button. `pick` is called with the row, and with all rows in their order.
 */
function makeTable(holder, pick) {
  const table = { rows: [], sorted: null, elements: new Map() };
  const resetRows = roving(holder, "tbody tr");
  const resetHeadings = roving(holder, "th:has(button)", { activate: false });

  function makeRow(row) {
    const cells = table.columns.map(({ value, cell = value, isNumber }) => {
      const content = cell(row) ?? "";
      return content.tagName === "TD" ? content : html("td", { className: isNumber ? "number" : "" }, content);
    });
    cells[0].firstChild.tabIndex = -1;
    table.elements.set(row, html("tr", { onclick: () => pick(row, table.rows) }, ...cells));
    return table.elements.get(row);
  }

  function extend(count = table.elements.size + ROWS_AT_ONCE) {
    const more = table.rows.slice(table.elements.size, count);
    for (const row of more) holder.querySelector("tbody").append(makeRow(row));
  }

  function heading(column) {
    const sort = () => {
      table.sorted = { title: column.title, sign: table.sorted?.title === column.title ? -table.sorted.sign : column.isNumber ? -1 : 1 };
      holder.scrollTop = 0;
      table.show(table.given);
      holder.querySelector("th[aria-sort] button").focus();
    };
    const ariaSort = table.sorted?.title === column.title ? (table.sorted.sign > 0 ? "ascending" : "descending") : null;
    const text = html("span", { title: column.title }, elided(column.title, 44).replaceAll("_", "_\u200b"));
    return html("th", { scope: "col", className: column.isNumber ? "number" : "", ariaSort }, column.value ? html("button", { onclick: sort }, text) : text);
  }

  table.show = ({ columns, rows, empty }) => {
    const [scrolled, made] = [holder.scrollTop, table.elements.size];
    const focused = [...table.elements.values()].findIndex((element) => element.contains(document.activeElement));
    const column = columns.find(({ title }) => title === table.sorted?.title);
    const keyed = rows.map((row) => [column?.value(row) ?? "", row]);
    // Empty cells come last either way.
    const order = ([a], [b]) => (a === "") - (b === "") || table.sorted.sign * (typeof a === "number" && typeof b === "number" ? a - b : alphabetical(a, b));
    Object.assign(table, { given: { columns, rows, empty }, columns, rows: (column ? keyed.sort(order) : keyed).map(([, row]) => row) });
    table.elements.clear();
    if (!rows.length) return holder.replaceChildren(html("p", { className: "empty" }, ...withCode(empty)));
    holder.replaceChildren(html("table", {}, html("thead", {}, html("tr", {}, ...columns.map(heading))), html("tbody", {})));
    extend(scrolled ? Math.max(made, ROWS_AT_ONCE) : ROWS_AT_ONCE);
    holder.scrollTop = scrolled;
    resetRows();
    resetHeadings();
    table.elements.get(table.rows[focused])?.querySelector("button").focus();
  };

  /** Marks the row that passes `test`, and brings it into view if asked to. */
  table.highlight = (test, reveal = false) => {
    const at = table.rows.findIndex(test);
    if (reveal && at < table.elements.size + 10 * ROWS_AT_ONCE) extend(at + 2);
    holder.querySelector("tr.selected")?.classList.remove("selected");
    table.elements.get(table.rows[at])?.classList.add("selected");
    if (reveal) scrollWithin(holder, table.elements.get(table.rows[at]));
  };

  holder.onscroll = () => holder.scrollTop + 3 * holder.clientHeight > holder.scrollHeight && extend();
  return table;
}

/** Unlike scrollIntoView, it leaves a phone's page where it is. */
function scrollWithin(holder, element) {
  if (!element) return;
  const [outer, inner] = [holder, element].map((each) => each.getBoundingClientRect());
  const headings = holder.querySelector("thead")?.offsetHeight ?? 0;
  holder.scrollTop += Math.min(inner.top - outer.top - headings, Math.max(inner.bottom - outer.bottom + 2, 0));
}

const actonColumn = {
  title: "Acton",
  value: ({ token }) => token.id,
  cell: ({ token }) => html("button", { className: "link" }, chip(token), nameText(token)),
};
