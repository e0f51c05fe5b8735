// Each group's use of each acton, with the clearest differences first.

function shareCell(share, rowMost) {
  const strength = rowMost ? share / rowMost : 0;
  const style = `background: rgb(47 95 224 / ${0.03 + 0.85 * strength}); color: ${strength > 0.7 ? "#fff" : share ? INK : "#a5aebf"}`;
  return html("td", { style }, (100 * share).toFixed(1));
}

views.groups = {
  open() {
    const { names: groups, shares, lines, differences } = data.groups;
    byId("group-summary").textContent = lines.join(" ");
    if (!groups.length) return;
    const tested = differences.length > 0;
    const probability = (value) => (value < 0.001 ? "< 0.001" : value.toFixed(3));
    const row = ({ acton, differs, effect_size: effect, p, q, most_in: mostIn }) => {
      const results = tested ? [effect?.toFixed(2) ?? "", probability(p), probability(q), differs ? mostIn : ""] : [];
      return html("tr", {},
        html("td", {}, actonLink(acton)),
        ...shares[acton].map((share) => shareCell(share, Math.max(...shares[acton]))),
        ...results.map((text) => html("td", { className: differs ? "clipped differs" : "clipped" }, text)));
    };
    const headings = ["Acton", ...groups, ...(tested ? ["Effect", "p", "q", "Most in"] : [])];
    byId("group-table").append(html("table", {},
      html("thead", {}, html("tr", {}, ...headings.map((text) => html("th", { className: "clipped", title: text }, text)))),
      html("tbody", {}, ...(tested ? differences : inUse.map(({ id }) => ({ acton: id }))).map(row))));
    byId("group-key").textContent = tested
      ? "Cells are % of a performer's time, as a mean over the group, shaded within each row. p is from permuting groups over performers, and q corrects it for the number of actons. Bold rows differ."
      : "Cells are % of the group's time, shaded within each row.";
  },
};
