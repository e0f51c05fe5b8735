// The features in two dimensions.

const MAP_MARGIN = 30;
const REACH_PIXELS = 24;
const MOST_LEGEND_ENTRIES = 30;

views.map = {
  open() {
    const [xs, ys] = [data.map.x, data.map.y].map((text) => unpack(text, Float32Array));
    const [owners, frames, ids] = [data.map.track, data.map.frame, data.map.acton].map((text) => unpack(text, Uint32Array));
    this.points = Array.from(xs, (x, at) => ({ place: [x, ys[at]], track: tracks[owners[at]], frame: frames[at], id: ids[at] }));
    for (const [value, noun] of [["group", "group"], ["subject", "performer"], ["name", "recording"]]) {
      if (tracks.some((track) => track[value])) byId("colouring").append(html("option", { value }, `Colour by ${noun}`));
    }
    byId("colouring").onchange = () => this.draw();
    byId("points").onclick = (event) => {
      const point = this.nearest(event);
      if (point) playMoment(point.track, point.frame, point.id);
    };
    byId("points").onpointermove = (event) => {
      const point = this.nearest(event);
      event.target.title = point ? [called(point.id), point.track && trackName(point.track)].filter(Boolean).join(" in ") : "";
    };
  },
  nearest({ offsetX, offsetY }) {
    const distance = ({ at }) => Math.hypot(at[0] - offsetX, at[1] - offsetY);
    const best = this.points.reduce((a, b) => (distance(b) < distance(a) ? b : a));
    return distance(best) < REACH_PIXELS ? best : null;
  },
  /** Fills the legend, and gives each point's colour. */
  colouring(key) {
    const values = key === "acton" ? [] : [...new Set(this.points.map(({ track }) => track?.[key]))].filter(Boolean).sort();
    const colours = new Map(values.map((value, index) => [value, `hsl(${220 + (360 * index) / values.length} 70% ${index % 2 ? 62 : 42}%)`]));
    const entry = ([value, colour]) => html("span", {}, html("i", { style: `background: ${colour}` }), value);
    byId("legend").replaceChildren(...(colours.size > MOST_LEGEND_ENTRIES ? [] : [...colours].map(entry)));
    return ({ id, track }) => (key === "acton" ? actons[id].colour : (colours.get(track?.[key]) ?? "#bbb"));
  },
  draw() {
    const colourOf = this.colouring(byId("colouring").value);
    const [context, width, height] = surface(byId("points"));
    const pixel = ([x, y]) => [MAP_MARGIN + x * (width - 2 * MAP_MARGIN), MAP_MARGIN + y * (height - 2 * MAP_MARGIN)];
    for (const { id, colour } of inUse) {
      context.fillStyle = byId("colouring").value === "acton" ? `${colour}30` : `${INK}0a`;
      context.beginPath();
      context.arc(...pixel(data.map.centroids[id]), 12, 0, 2 * Math.PI);
      context.fill();
    }
    context.globalAlpha = 0.7;
    for (const point of this.points) {
      point.at = pixel(point.place);
      context.fillStyle = colourOf(point);
      context.beginPath();
      context.arc(...point.at, 2.5, 0, 2 * Math.PI);
      context.fill();
    }
    Object.assign(context, { globalAlpha: 1, textAlign: "center", fillStyle: INK, strokeStyle: "#fff", lineWidth: 3 });
    const taken = [];
    const first = ({ id }) => (id === selected ? 2 : names[id] ? 1 : 0);
    for (const { id } of [...inUse].sort((a, b) => first(b) - first(a))) {
      const [x, y] = pixel(data.map.centroids[id]);
      context.font = first({ id }) ? "bold 12px sans-serif" : "11px sans-serif";
      const half = context.measureText(names[id] ?? id).width / 2 + 3;
      if (taken.some((other) => Math.abs(other.x - x) < other.half + half && Math.abs(other.y - y) < 14)) continue;
      taken.push({ x, y, half });
      for (const paint of ["strokeText", "fillText"]) context[paint](names[id] ?? id, x, y - 8);
    }
    Object.assign(context, { strokeStyle: INK, lineWidth: 2 });
    context.beginPath();
    context.arc(...pixel(data.map.centroids[selected]), 28, 0, 2 * Math.PI);
    context.stroke();
  },
  refresh() {
    this.draw();
  },
};
