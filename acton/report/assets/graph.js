// Which acton follows which.

const GRAPH_MARGIN = 34;
const NAME_LETTERS = [28, 16, 9];
const NAME_HEIGHT = 14;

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

/** Each name goes beside its circle where it covers no circle and no other name, and is shortened until it does. */
function placedNames(circles, width, height) {
  const ruler = Object.assign(document.createElement("canvas").getContext("2d"), { font: `bold 12px ${getComputedStyle(document.body).fontFamily}` });
  const taken = [...circles.values()].map(({ x, y, radius }) => ({ x, y, across: radius, down: radius }));
  const isFree = (box) => Math.abs(box.x - width / 2) + box.across < width / 2 && Math.abs(box.y - height / 2) + box.down < height / 2
    && taken.every((other) => Math.abs(other.x - box.x) >= other.across + box.across || Math.abs(other.y - box.y) >= other.down + box.down);
  return [...circles].filter(([id]) => nameOf(actons[id])).flatMap(([id, { x, y, radius }]) => {
    const name = [...nameOf(actons[id])];
    const box = NAME_LETTERS.flatMap((most) => {
      const text = name.length > most ? `${name.slice(0, most - 1).join("")}…` : name.join("");
      const [across, down] = [ruler.measureText(text).width / 2 + 1, NAME_HEIGHT / 2];
      const sides = [[0, radius + down + 1], [0, -radius - down - 1], [radius + across + 2, 0], [-radius - across - 2, 0]];
      return sides.map(([right, below]) => ({ text, x: x + right, y: y + below, across, down }));
    }).find(isFree);
    if (box) taken.push(box);
    return box ? [svg("text", { x: box.x, y: box.y, dy: "0.35em" }, box.text)] : [];
  });
}

const resetNodes = roving(byId("graph"), ".node");

views.transitions = {
  open() {
    const { nodes, edges, share } = data.graph;
    const which = nodes.length < body.inUse ? `the ${nodes.length} most used actons` : "each acton";
    byId("graph-caption").textContent = edges.length
      ? `Arrows lead from ${which} to the two that follow most often: ${percent(share, 0)} of all transitions. Larger circles take more of the time, and thicker arrows are commoner. Click an acton to see it.`
      : "None of these actons is ever followed by another. Larger circles take more of the time. Click an acton to see it.";
  },
  draw() {
    const { clientWidth: width, clientHeight: height } = byId("graph");
    const largest = Math.min(Math.sqrt((width * height) / data.graph.nodes.length) / 3.8, 26);
    const along = (share, length) => GRAPH_MARGIN + share * (length - 2 * GRAPH_MARGIN);
    const circles = new Map(data.graph.nodes.map((id, index) => {
      const [x, y] = data.graph.places[index];
      const radius = largest * Math.max(Math.sqrt(actons[id].share / body.cards[0].share), 0.58);
      return [id, { x: along(x, width), y: along(y, height), radius }];
    }));
    const most = Math.max(...data.graph.edges.map(([, , count]) => count));
    this.edges = data.graph.edges.map(([source, target, count]) => {
      const edge = arrow(circles.get(source), circles.get(target), 0.7 + (3.3 * count) / most);
      edge.append(svg("title", {}, `${source} to ${target}: ${counted(count, "time")}`));
      return [edge, [actons[source], actons[target]]];
    });
    this.nodes = [...circles].map(([id, { x, y, radius }]) => {
      const acton = actons[id];
      const node = svg("g", { class: "node pickable", role: "button", transform: `translate(${x} ${y})` },
        svg("title", {}),
        svg("circle", { r: radius, fill: acton.colour }),
        svg("text", { dy: "0.35em", style: `fill: ${acton.text}; font-size: ${Math.min(0.85 * radius, 12)}px` }, radius > 7 ? id : ""));
      return [Object.assign(node, { onclick: () => playExample(acton) }), [acton]];
    });
    this.placeNames = () => placedNames(circles, width, height);
    byId("graph").replaceChildren(svg("svg", {}, ...[...this.edges, ...this.nodes].map(([element]) => element), svg("g", { id: "node-names" })));
    resetNodes(this.nodes.find(([, [acton]]) => acton === selected)?.[0]);
    this.renamed();
    this.refresh();
  },
  renamed() {
    for (const [node, [acton]] of this.nodes) node.firstChild.textContent = node.ariaLabel = called(acton);
    byId("node-names").replaceChildren(...this.placeNames());
  },
  refresh() {
    for (const [element, own] of [...this.edges, ...this.nodes]) element.classList.toggle("selected", own.includes(selected));
  },
};
