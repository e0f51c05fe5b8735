// The Gallery, Phrases and Parts tabs: a card for each token. Only the cards on screen are drawn.

const COLUMNS = 4;
const TRAIL = [[0.16, 0.07], [0.08, 0.14]]; // seconds ago, and opacity
const CAPTION_LETTERS = 20;

function makeCard(token) {
  const examples = examplesOf(token);
  const canvas = html("canvas", { role: "img", ariaLabel: `Instances of ${numbered(token)}` });
  canvas.onclick = ({ offsetX }) => playExample(token, examples[Math.floor((COLUMNS * offsetX) / canvas.clientWidth)]);
  const captions = toldApart(examples.map(({ by }) => shortName(by)), CAPTION_LETTERS);
  const [input, truth] = [nameInput(token), html("div", { className: "truths" })];
  input.addEventListener("focus", () => (selected !== token || isFollowing()) && playExample(token, undefined, player.running));
  input.addEventListener("keydown", ({ key, isComposing }) => key === "Enter" && !isComposing && element.nextSibling?.querySelector("input").focus());
  const element = html("article", { className: "card" },
    html("div", { className: "title" }, html("button", { ariaLabel: `Play ${numbered(token)}`, onclick: () => playExample(token) }, chip(token)), input),
    html("div", { className: "summary" }, html("span", { title: "Instances · median duration · share of the time" }, factsOf(token))),
    truth,
    html("div", { className: "spelling" }, ...(token.actons ?? []).map((id) => tokenLink(actons[id]))),
    examples.length ? canvas : html("p", { className: "facts" }, "Its motion is not in this file."),
    html("div", { className: "performers" }, ...examples.map(({ by }, at) => html("span", { title: by }, captions[at]))));
  return { token, examples, element, canvas, truth };
}

/** Every instance plays to its end before they all begin again. A bar under each shows how far it is. */
function drawCard({ token, examples, canvas }, clock) {
  const [context, width, height] = surface(canvas);
  const time = clock % (Math.max(...examples.map(({ seconds }) => seconds)) + REST_SECONDS);
  examples.forEach(({ clip, from, seconds, heading }, column) => {
    const poseBefore = (ago) => poseAt(clip, from + clamp(time - ago, 0, seconds));
    const [pose, x] = [poseBefore(0), ((column + 0.5) * width) / COLUMNS];
    if (!pose) return;
    const view = camera(clip, pose.root, heading, x, height - 10, height / 2.2);
    for (const [ago, opacity] of token.channel.joints ? [] : TRAIL) drawBody(context, poseBefore(ago) ?? pose, view, token.colour, opacity);
    drawToken(context, pose, view, token);
    context.fillStyle = `${theme.ink}40`;
    context.fillRect(x - 20, height - 2, 40 * Math.min(time / seconds, 1), 2);
  });
}

/** An id is found as "5", "#5" or "acton 5", and a name or a common label by any part of it. */
function isFound(token, wanted) {
  const [, noun, id] = wanted.match(/^(.*?) ?#?(\d+)$/) ?? [];
  if (id && token.id === Number(id) && token.channel.noun.toLowerCase().includes(noun)) return true;
  if (/^\d+$/.test(wanted)) return nameOf(token).split(" ").includes(wanted);
  return [nameOf(token), ...commonLabels(token)].some((text) => text.toLowerCase().includes(wanted));
}

/** The cards of whichever channel `chosen` gives. */
function cardsView(tab, chosen, caption) {
  const [holder, cards, onScreen] = [byId(`${tab}-cards`), new Map(), new Set()];
  const resetFocus = roving(holder, ".card", { columns: () => getComputedStyle(holder).gridTemplateColumns.split(" ").length });
  let drawnAt = null;
  const watcher = new IntersectionObserver((changes) => {
    for (const { target, isIntersecting } of changes) onScreen[isIntersecting ? "add" : "delete"](cards.get(target));
    drawnAt = null;
  });
  return {
    open() {
      const channel = chosen();
      watcher.disconnect();
      for (const each of [cards, onScreen]) each.clear();
      for (const card of channel.cards.map(makeCard)) cards.set(card.element, card);
      for (const element of cards.keys()) watcher.observe(element);
      const cut = channel.cards.length < channel.inUse ? ` These are the ${channel.cards.length} most used.` : "";
      byId(`${tab}-caption`).textContent = caption(channel) + cut;
      byId(`${tab}-find`).oninput = byId(`${tab}-order`).onchange = () => this.arrange();
      this.arrange();
    },
    arrange() {
      const [wanted, key] = [searchText(`${tab}-find`), byId(`${tab}-order`).value];
      const rank = ({ token }) => (key === "id" ? token.id : -token[key]);
      const found = [...cards.values()].filter(({ token }) => !wanted || isFound(token, wanted)).sort((a, b) => rank(a) - rank(b));
      holder.replaceChildren(...found.map(({ element }) => element));
      if (wanted && !found.length) holder.append(html("p", { className: "empty" }, `No card has the id, name or label “${wanted}”.`));
      holder.querySelectorAll(".name").forEach(showName);
      resetFocus();
      this.draw();
    },
    draw() {
      drawnAt = null;
      this.relabelled();
      this.refresh();
    },
    relabelled() {
      for (const { token, truth } of cards.values()) truth.replaceChildren(...labelSummary(token));
    },
    refresh() {
      for (const { element, token } of cards.values()) element.classList.toggle("selected", token === selected);
    },
    tick(clock) {
      if (clock !== drawnAt) for (const card of onScreen) drawCard(card, clock);
      drawnAt = clock;
    },
  };
}

views.gallery = cardsView("gallery", () => body, ({ inUse }) =>
  `Typical instances of each acton. Click one to see it in its recording.${inUse < actons.length ? ` Not in this data: ${counted(actons.length - inUse, "acton")}.` : ""}`);
views.phrases = cardsView("phrases", () => phrases, ({ inUse, instances }) => inUse
  ? `Runs of actons that recur. With ${counted(inUse, "phrase")}, the ${whole(data.totals.instances)} acton instances become ${whole(instances)} tokens.`
  : "No phrase occurs in this data. Phrases are runs of actons that recurred in the training motion.");
views.parts = cardsView("parts", () => parts[byId("part").selectedIndex], ({ name, inUse }) =>
  `${counted(inUse, "acton")} of the part “${name}”, whose joints are in colour. Each part has its own ids.`);
byId("part").append(...parts.map(({ name }) => html("option", {}, name)));
byId("part").onchange = () => views.parts.open();
