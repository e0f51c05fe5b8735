// The features in two dimensions.

const MAP_MARGIN = 30;
const REACH_PIXELS = 24;
const MOST_LEGEND_ENTRIES = 30;
const UNCOLOURED = "#9098a866";

/** By what the menu calls it, a point's class. */
const COLOURINGS = {
  label: ({ track, frame }) => track && labelOver({ track, start: frame, end: frame + 1 }),
  group: ({ track }) => track?.take.group,
  performer: ({ track }) => track?.take.subject,
  recording: ({ track }) => track?.take.name,
};

views.map = {
  open() {
    const [xs, ys] = [data.map.x, data.map.y].map((text) => unpack(text, Float32Array));
    const [places, frames, ids] = [data.map.track, data.map.frame, data.map.acton].map((text) => unpack(text, Uint32Array));
    this.points = Array.from(xs, (x, at) => ({ place: [x, ys[at]], track: tracks[places[at]], frame: frames[at], acton: actons[ids[at]] }));
    const canvas = byId("points");
    byId("colouring").append(...Object.keys(COLOURINGS).map((value) => html("option", { value }, `Colour by ${value}`)));
    byId("colouring").onchange = () => this.draw();
    canvas.onclick = (event) => {
      const point = this.nearest(event);
      if (point?.track) playMoment(point.track, point.frame);
      else if (point) playExample(point.acton);
    };
    canvas.onpointermove = (event) => {
      const point = this.nearest(event);
      canvas.title = point ? [called(point.acton), point.track && trackName(point.track), COLOURINGS.label(point)].filter(Boolean).join(" · ") : "";
    };
    canvas.onkeydown = (event) => {
      const step = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1, Enter: 0 }[event.key];
      if (step === undefined || event.altKey || event.metaKey) return;
      event.preventDefault();
      const across = body.cards.toSorted((a, b) => data.map.centroids[a.id][0] - data.map.centroids[b.id][0]);
      playExample(across.at((Math.max(across.indexOf(selected), 0) + step) % across.length));
    };
  },
  nearest({ offsetX, offsetY }) {
    const distance = ({ at }) => Math.hypot(at[0] - offsetX, at[1] - offsetY);
    const best = this.points.reduce((a, b) => (distance(b) < distance(a) ? b : a));
    return distance(best) < REACH_PIXELS ? best : null;
  },
  /** Fills the legend, and gives each point's colour. */
  colours() {
    const menu = byId("colouring");
    for (const option of [...menu.options].slice(1)) option.hidden = option.disabled = !this.points.some(COLOURINGS[option.value]);
    if (menu.selectedOptions[0].disabled) menu.value = "acton";
    const values = menu.value === "acton" ? [] : this.points.map(COLOURINGS[menu.value]);
    const distinct = [...new Set(values)].filter(Boolean).sort(alphabetical);
    const colours = new Map(distinct.map((value, at) => [value, menu.value === "label" ? labelColour(value, true) : classColour(at, true)]));
    const entry = ([value, colour]) => html("span", { title: value }, swatch(colour), elided(shortName(value), 40));
    const entries = [...colours, ...(values.some((value) => !value) ? [[`no ${menu.value}`, UNCOLOURED]] : [])].map(entry);
    byId("legend").replaceChildren(...(colours.size > MOST_LEGEND_ENTRIES ? [`${whole(colours.size)} colours. Point at a dot to see its own.`] : entries));
    return this.points.map(({ acton }, at) => (menu.value === "acton" ? acton.colour : (colours.get(values[at]) ?? UNCOLOURED)));
  },
  draw() {
    const colours = this.colours();
    const [context, width, height] = surface(byId("points"));
    this.pixel = ([x, y]) => [MAP_MARGIN + x * (width - 2 * MAP_MARGIN), MAP_MARGIN + y * (height - 2 * MAP_MARGIN)];
    const dot = (at, radius, colour) => {
      context.fillStyle = colour;
      context.beginPath();
      context.arc(...at, radius, 0, 2 * Math.PI);
      context.fill();
    };
    const byActon = byId("colouring").value === "acton";
    for (const { id, colour } of body.cards) dot(this.pixel(data.map.centroids[id]), 12, byActon ? `${colour}30` : `${theme.ink}0a`);
    context.globalAlpha = 0.75;
    this.points.forEach((point, at) => dot((point.at = this.pixel(point.place)), 2.5, colours[at]));
    Object.assign(context, { globalAlpha: 1, textAlign: "center", fillStyle: theme.ink, strokeStyle: theme.panel, lineWidth: 3 });
    const taken = [];
    for (const acton of body.cards.toSorted((a, b) => !nameOf(a) - !nameOf(b))) {
      context.font = nameOf(acton) ? "bold 12px sans-serif" : "11px sans-serif";
      const text = fitted(context, nameOf(acton) || `${acton.id}`, 130);
      const [[centre, y], half] = [this.pixel(data.map.centroids[acton.id]), context.measureText(text).width / 2 + 3];
      const x = clamp(centre, half, width - half);
      if (taken.some((other) => Math.abs(other.x - x) < other.half + half && Math.abs(other.y - y) < 14)) continue;
      taken.push({ x, y, half });
      for (const paint of ["strokeText", "fillText"]) context[paint](text, x, y - 8);
    }
    this.refresh();
  },
  renamed() {
    this.draw();
  },
  relabelled() {
    this.draw();
  },
  refresh() {
    const [x, y] = this.pixel(data.map.centroids[selected.id] ?? [0, 0]);
    byId("ring").style.cssText = selected.channel === body ? `left: ${x}px; top: ${y}px` : "display: none";
  },
};
