// The header, the tabs and the one animation loop.

const FRAME_MILLISECONDS = 28;

function fillHeader() {
  const { recordings, performers, seconds, instances, median } = data.totals;
  const [unit, length] = [["h", 3600], ["min", 60]].find(([, size]) => seconds >= 2 * size) ?? ["s", 1];
  const totals = [
    ["actons in use", body.inUse],
    ["instances", instances],
    ["median duration", `${median.toFixed(2)} s`],
    [recordings > 1 ? "recordings" : "recording", recordings],
    [performers > 1 ? "performers" : "performer", performers],
    ["of motion", `${(seconds / length).toFixed(1)} ${unit}`],
  ];
  document.title = `${data.title}: acton report`;
  byId("title").textContent = byId("title").title = data.title;
  byId("subtitle").textContent = `acton report · ${data.method} · K = ${actons.length}${data.synthetic ? " · generated motion" : ""}`;
  for (const [label, value] of totals) {
    if (value) byId("totals").append(html("div", {}, html("dt", {}, label), html("dd", {}, whole(value))));
  }
}

for (const [name, exists] of [["phrases", phrases], ["parts", parts.length]]) if (!exists) byId(`${name}-tab`).remove();
const tabs = [...document.querySelectorAll("[data-view]")];
const resetTabs = roving(byId("tabs"), "[data-view]");

function showView(name) {
  for (const tab of tabs) {
    tab.ariaSelected = tab.dataset.view === name;
    byId(tab.dataset.view).hidden = tab.dataset.view !== name;
  }
  resetTabs(byId(`${name}-tab`));
  byId("tabs").scrollLeft = byId(`${name}-tab`).offsetLeft - byId("tabs").clientWidth / 2;
  currentView = Object.assign(views[name], { name });
  if (!currentView.opened) currentView.open?.();
  currentView.opened = true;
  currentView.draw?.();
}

/** With `enter`, the keyboard goes to the tab's content. */
function show(name, enter = false) {
  const isNew = currentView.name !== name;
  if (isNew) saveAddress();
  showView(name);
  saveAddress(isNew);
  if (enter) viewContent()?.focus({ preventScroll: true });
}

let [clock, lastFrame, framesDrawn] = [0, -Infinity, 0];

function animate(now) {
  requestAnimationFrame(animate);
  if (now - lastFrame < FRAME_MILLISECONDS) return;
  const elapsed = player.running ? Math.min((now - lastFrame) / 1000, 0.1) * player.speed : 0;
  [clock, lastFrame] = [clock + elapsed, now];
  advancePlayer(elapsed);
  currentView.tick?.(clock);
  drawPlayer();
  if (++framesDrawn === 2) document.body.dataset.ready = "yes"; // cards are drawn once they are known to be on screen
}

for (const tab of tabs) {
  tab.onclick = () => show(tab.dataset.view);
  tab.onkeydown = (event) => {
    if (event.key !== "Enter") return;
    event.preventDefault();
    show(tab.dataset.view, true);
  };
}
for (const [event, method] of Object.entries({ selected: "refresh", moved: "moved", renamed: "renamed", relabelled: "relabelled" })) {
  on(event, () => currentView?.[method]?.());
}
addEventListener("resize", () => currentView.draw?.());
fillHeader();
KINDS.forEach(askAboutConflicts);
select(body.cards[0]);
emit("edited");
restoreAddress();
requestAnimationFrame(animate);
