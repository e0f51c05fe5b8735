// Bar charts, drawn at the size of their panels.

function ticks(top, least = 0) {
  const power = 10 ** Math.floor(Math.log10(top / 6));
  const step = Math.max([1, 2, 5, 10].map((factor) => factor * power).find((size) => top / size <= 7), least);
  return Array.from({ length: Math.floor(top / step + 1e-9) + 1 }, (_, index) => Number((index * step).toPrecision(6)));
}

/** Bars have a `value`, `colour`, `title` and perhaps `onclick`; each is `step` wide on the x axis. */
function barChart(holder, bars, { step, across, up, median, counting }) {
  const { clientWidth: width, clientHeight: height } = holder;
  const [left, right, top, bottom] = [54, width - 12, 26, height - 40];
  const highest = 1.05 * Math.max(...bars.map((bar) => bar.value));
  const x = (value) => left + (value / step / bars.length) * (right - left);
  const y = (value) => bottom - (value / highest) * (bottom - top);
  const chart = svg("svg", { height: height - 1 });
  for (const value of ticks(highest, median ? 1 : 0)) {
    chart.append(
      svg("line", { class: "grid", x1: left, x2: right, y1: y(value), y2: y(value) }),
      svg("text", { x: left - 7, y: y(value) + 4, style: "text-anchor: end" }, whole(value)));
  }
  bars.forEach(({ value, colour, title, onclick }, index) => {
    const box = { x: x(index * step), y: y(value), width: (x(step) - left) * 0.88, height: bottom - y(value) };
    const button = onclick ? { class: "pickable", role: "button", "aria-label": title } : {};
    const bar = svg("rect", { ...box, ...button, rx: 1.5, fill: colour }, svg("title", {}, title));
    chart.append(Object.assign(bar, { onclick }));
  });
  for (const value of ticks(step * bars.length, counting ? 1 : 0)) chart.append(svg("text", { x: x(value), y: bottom + 16 }, whole(value)));
  chart.append(
    svg("text", { x: (left + right) / 2, y: bottom + 33 }, across),
    svg("text", { transform: `translate(10 ${(top + bottom) / 2}) rotate(-90)` }, up));
  if (median) {
    chart.append(
      svg("line", { class: "median", x1: x(median), x2: x(median), y1: top - 4, y2: bottom }),
      svg("text", { x: x(median), y: top - 9 }, `median ${whole(Number(median.toFixed(2)))}`));
  }
  holder.replaceChildren(chart);
}

function histogram(name, colour, across, up) {
  const { counts, width: step, open_ended: openEnded, median } = data.histograms[name];
  const edge = (bin) => whole(Number((bin * step).toFixed(2)));
  const bars = counts.map((value, bin) => {
    const range = openEnded && bin === counts.length - 1 ? "or more" : `to under ${edge(bin + 1)}`;
    return { value, colour, title: `${edge(bin)} ${range} ${across}: ${whole(value)} ${up}` };
  });
  const axis = across + (openEnded ? " (the last bar includes all above)" : "");
  barChart(byId(`${name}-chart`), bars, { step, across: axis, up, median, counting: name === "instances" });
}

const resetBars = roving(byId("shares"), ".pickable");

views.histograms = {
  draw() {
    histogram("durations", "#4f7be8", "seconds", "instances");
    histogram("instances", "#27a594", "instances", "actons");
    const bars = body.cards.map((acton) => (
      { value: 100 * acton.share, colour: acton.colour, title: `${called(acton)}: ${percent(acton.share)}`, onclick: () => playExample(acton) }));
    barChart(byId("shares"), bars, { step: 1, across: "rank", up: "% of the time", counting: true });
    this.bars = [...byId("shares").querySelectorAll(".pickable")];
    resetBars(this.bars[body.cards.indexOf(selected)]);
    this.refresh();
  },
  renamed() {
    this.bars.forEach((bar, at) => (bar.ariaLabel = bar.firstChild.textContent = `${called(body.cards[at])}: ${percent(body.cards[at].share)}`));
  },
  refresh() {
    this.bars.forEach((bar, at) => bar.classList.toggle("selected", body.cards[at] === selected));
  },
};
