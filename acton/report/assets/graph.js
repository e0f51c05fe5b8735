// Which acton follows which.

const GRAPH_MARGIN = 34;

/** A curve that bends to its right, so that the way back does not hide it, and its arrowhead. */
function arrow(from, to, thickness) {
  const bend = { x: (from.x + to.x) / 2 - (to.y - from.y) * 0.15, y: (from.y + to.y) / 2 + (to.x - from.x) * 0.15 };
  const angle = Math.atan2(bend.y - to.y, bend.x - to.x);
  const back = (distance, turn = 0) => `${to.x + distance * Math.cos(angle + turn)} ${to.y + distance * Math.sin(angle + turn)}`;
  const base = to.radius + 6 + thickness;
  const spread = (2.2 + thickness / 2) / base;
  return svg("g", { class: "edge" },
    svg("path", { d: `M ${from.x} ${from.y} Q ${bend.x} ${bend.y} ${back(base)}`, fill: "none", "stroke-width": thickness }),
    svg("path", { d: `M ${back(to.radius + 1)} L ${back(base, spread)} L ${back(base, -spread)} Z`, stroke: "none" }));
}

views.transitions = {
  open() {
    const { nodes, share } = data.graph;
    const which = nodes.length < inUse.length ? `the ${nodes.length} most used actons` : "each acton";
    byId("graph-caption").textContent =
      `Arrows lead from ${which} to the two that follow most often: ${percent(share, 0)} of all transitions. ` +
      "Larger circles take more of the time, and thicker arrows are commoner. Click an acton to see it.";
  },
  draw() {
    const { clientWidth: width, clientHeight: height } = byId("graph");
    const largest = Math.min(Math.sqrt((width * height) / data.graph.nodes.length) / 3.8, 26);
    const along = (share, length) => GRAPH_MARGIN + share * (length - 2 * GRAPH_MARGIN);
    const circles = new Map(data.graph.nodes.map((id, index) => {
      const [x, y] = data.graph.places[index];
      const radius = largest * Math.max(Math.sqrt(actons[id].share / inUse[0].share), 0.58);
      return [id, { x: along(x, width), y: along(y, height), radius }];
    }));
    const most = Math.max(...data.graph.edges.map(([, , count]) => count));
    this.parts = data.graph.edges.map(([source, target, count]) => {
      const edge = arrow(circles.get(source), circles.get(target), 0.7 + (3.3 * count) / most);
      edge.append(svg("title", {}, `${source} to ${target}: ${counted(count, "time")}`));
      return [edge, [source, target]];
    });
    for (const [id, { x, y, radius }] of circles) {
      const { colour } = actons[id];
      const node = svg("g", { class: "node pickable", transform: `translate(${x} ${y})` },
        svg("circle", { r: radius, fill: colour }),
        svg("text", { dy: "0.35em", style: `fill: ${textColourOn(colour)}; font-size: ${Math.min(0.85 * radius, 12)}px` }, radius > 7 ? id : ""),
        svg("text", { y: radius + 13, class: "name", "data-name-of": id }, names[id] ?? ""));
      this.parts.push([Object.assign(node, { onclick: () => playExample(id) }), [id]]);
    }
    byId("graph").replaceChildren(svg("svg", {}, ...this.parts.map(([element]) => element)));
    this.refresh();
  },
  refresh() {
    for (const [element, ids] of this.parts) element.classList.toggle("selected", ids.includes(selected));
  },
};
