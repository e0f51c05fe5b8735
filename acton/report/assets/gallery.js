// A card for each acton. Only the cards on screen are drawn.

const COLUMNS = 4;
const TRAIL = [[0.16, 0.07], [0.08, 0.14], [0, 1]]; // seconds ago, and opacity
const cards = new Map();
const onScreen = new Set();

function makeCard(acton) {
  const examples = data.examples[acton.id];
  const canvas = html("canvas", { role: "img", ariaLabel: `Instances of acton ${acton.id}` });
  canvas.onclick = ({ offsetX }) => {
    const example = examples[Math.floor((COLUMNS * offsetX) / canvas.clientWidth)] ?? examples[0];
    playMoment(tracks[example.track], example.frame, acton.id);
  };
  const facts = `${whole(acton.instances)}× · ${acton.seconds.toFixed(2)} s · ${percent(acton.share)}`;
  const element = html("article", { className: "card" },
    html("div", { className: "title" },
      html("button", { onclick: () => playExample(acton.id) }, chip(acton.id)),
      nameInput(acton.id),
      html("span", { className: "facts", title: "Instances · median duration · share of the time" }, facts)),
    canvas,
    html("div", { className: "performers" }, ...examples.map(({ by }) => html("span", { className: "clipped", title: by }, by))));
  element.addEventListener("focusin", () => playExample(acton.id));
  cards.set(element, { acton, examples, canvas });
  return element;
}

function drawCard({ acton, examples, canvas }, clock) {
  const [context, width, height] = surface(canvas);
  const seconds = clock % (Math.max(...examples.map(({ clip }) => clipSeconds(clip))) + REST_SECONDS);
  examples.forEach(({ clip }, column) => {
    const pose = poseAt(clip, seconds);
    if (!pose) return;
    const view = camera(clip, pose.root, clip.heading, ((column + 0.5) * width) / COLUMNS, height - 10, height / 2.2);
    drawShadow(context, pose, view);
    for (const [ago, opacity] of TRAIL) drawBody(context, poseAt(clip, seconds - ago) ?? pose, view, acton.colour, opacity);
  });
}

views.gallery = {
  open() {
    const watcher = new IntersectionObserver((changes) => {
      for (const { target, isIntersecting } of changes) onScreen[isIntersecting ? "add" : "delete"](cards.get(target));
      this.shown = null;
    });
    for (const acton of inUse) watcher.observe(makeCard(acton));
    byId("find").oninput = byId("order").onchange = () => this.arrange();
    const unused = actons.length - inUse.length;
    if (unused) byId("unused").textContent = `Not in this data: ${counted(unused, "acton")}.`;
    this.arrange();
  },
  arrange() {
    const [wanted, key] = [byId("find").value.trim().toLowerCase(), byId("order").value];
    const matches = ({ id }) => !wanted || `${id}` === wanted || names[id]?.toLowerCase().includes(wanted);
    const rank = ([, { acton }]) => (key === "id" ? acton.id : -acton[key]);
    const found = [...cards].filter(([, { acton }]) => matches(acton)).sort((a, b) => rank(a) - rank(b));
    byId("cards").replaceChildren(...found.map(([element]) => element));
    if (!found.length) byId("cards").append("No acton has that id or name.");
  },
  draw() {
    this.shown = null;
    this.refresh();
  },
  refresh() {
    for (const [element, { acton }] of cards) element.classList.toggle("selected", acton.id === selected);
  },
  tick(clock) {
    if (clock !== this.shown) for (const card of onScreen) drawCard(card, clock);
    this.shown = clock;
  },
};
