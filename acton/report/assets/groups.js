// Each group's use of each acton, with the clearest differences first.

const groupsTable = makeTable(byId("groups-table"), ({ token }) => playExample(token));
const groupMenus = [byId("first-group"), byId("second-group")];

/** The places of the two groups that are chosen, or null for all. */
function chosenGroups() {
  const [first, second] = groupMenus.map((menu) => menu.selectedIndex - 1);
  return data.groups.names.length === 2 ? [0, 1] : first >= 0 && second >= 0 && first !== second ? [first, second] : null;
}

function groupColumns(places, pair, isTested) {
  const { names, shares } = data.groups;
  const share = ({ token }, place) => shares[token.id][place];
  const strength = (row, place) => share(row, place) / (Math.max(...places.map((each) => share(row, each))) || 1);
  const probability = (value) => (value < 0.001 ? "< 0.001" : fixed(value, 3));
  return [
    actonColumn,
    ...places.map((place) => ({ title: names[place], isNumber: true, value: (row) => share(row, place), cell: (row) => shareCell(share(row, place), strength(row, place)) })),
    ...(pair ? [numberColumn("Difference", (row) => share(row, pair[0]) - share(row, pair[1]), (value) => fixed(100 * value, 1))] : []),
    ...(isTested ? [
      numberColumn("Effect", (row) => row.effect_size, (value) => fixed(value, 2)),
      numberColumn("p", (row) => row.p, probability),
      numberColumn("q", (row) => row.q, probability),
      { title: "Differs, most in", value: (row) => (row.differs ? row.most_in : ""), cell: (row) => html("b", {}, clipped(row.differs ? row.most_in : "")) },
    ] : []),
  ];
}

views.groups = {
  open() {
    const { names } = data.groups;
    byId("group-choice").hidden = names.length < 3;
    groupMenus.forEach((menu, at) => {
      menu.append(...["All groups", ...names].map((name) => html("option", {}, name)));
      menu.onchange = () => {
        const other = groupMenus[1 - at];
        if (!menu.selectedIndex) other.selectedIndex = 0;
        else if ([0, menu.selectedIndex].includes(other.selectedIndex)) other.selectedIndex = menu.selectedIndex === 1 ? 2 : 1;
        this.draw();
      };
    });
  },
  draw() {
    const [{ names, shares, all, pairs }, pair] = [data.groups, chosenGroups()];
    const hasPerformers = all.differences.length > 0;
    const untested = { lines: ["With so many groups, the page holds no test of each pair. To get one, give `acton usage` the option `--groups` with these two names."], differences: [] };
    const { lines, differences } = pair && names.length > 2 && hasPerformers ? pairs[pair.toSorted((a, b) => a - b).join(" ")] ?? untested : all;
    const places = pair ?? [...names.keys()].slice(0, MOST_TABLE_COLUMNS);
    const gap = ({ id }) => (pair ? Math.abs(shares[id][pair[0]] - shares[id][pair[1]]) : 0);
    const rows = differences.length
      ? differences.map((row) => ({ ...row, token: actons[row.acton] }))
      : body.cards.toSorted((a, b) => gap(b) - gap(a)).map((token) => ({ token }));
    const cut = places.length < names.length && !pair ? [`The table shows the first ${places.length} of ${names.length} groups.`] : [];
    byId("groups-caption").replaceChildren(...withCode(names.length ? [...lines, ...cut].join(" ") : ""));
    groupsTable.show({ columns: groupColumns(places, pair, differences.length), rows: names.length ? rows : [], empty: lines.join(" ") });
    byId("group-key").textContent = !names.length ? "" : [
      hasPerformers ? "Cells are % of a performer's time, as a mean over the group, shaded within each row." : "Cells are % of the group's time, shaded within each row.",
      differences.length ? "p is from permuting groups over performers, and q corrects it for the number of actons." : "",
    ].join(" ");
    this.refresh();
  },
  refresh() {
    groupsTable.highlight(({ token }) => token === selected);
  },
};
