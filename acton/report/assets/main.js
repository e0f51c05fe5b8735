// The header, the tabs and the one animation loop.

const FRAME_MILLISECONDS = 28;

function fillHeader() {
  const { recordings, performers, seconds, instances, median } = data.totals;
  const [unit, length] = [["h", 3600], ["min", 60]].find(([, size]) => seconds >= 2 * size) ?? ["s", 1];
  const totals = [
    ["actons in use", inUse.length],
    ["instances", instances],
    ["median duration", `${median.toFixed(2)} s`],
    [recordings > 1 ? "recordings" : "recording", recordings],
    [performers > 1 ? "performers" : "performer", performers],
    ["of motion", `${(seconds / length).toFixed(1)} ${unit}`],
  ];
  document.title = `${data.title}: acton report`;
  byId("title").textContent = data.title;
  byId("subtitle").textContent = `acton report · ${data.method} · K = ${actons.length}${data.synthetic ? " · generated motion" : ""}`;
  for (const [label, value] of totals) {
    if (value) byId("totals").append(html("div", {}, html("dt", {}, label), html("dd", {}, whole(value))));
  }
}

function show(name) {
  for (const tab of document.querySelectorAll("[data-view]")) {
    tab.setAttribute("aria-selected", tab.dataset.view === name);
    byId(tab.dataset.view).hidden = tab.dataset.view !== name;
  }
  currentView = views[name];
  if (!currentView.opened) currentView.open?.();
  currentView.opened = true;
  currentView.draw?.();
}

let [clock, lastFrame] = [0, -Infinity];

function animate(now) {
  requestAnimationFrame(animate);
  if (now - lastFrame < FRAME_MILLISECONDS) return;
  const elapsed = player.running ? Math.min((now - lastFrame) / 1000, 0.1) * player.speed : 0;
  [clock, lastFrame] = [clock + elapsed, now];
  advancePlayer(elapsed);
  drawPlayer();
  currentView.tick?.(clock);
  if (onScreen.size) document.body.dataset.ready ??= "yes";
}

for (const tab of document.querySelectorAll("[data-view]")) tab.onclick = () => show(tab.dataset.view);
addEventListener("resize", () => currentView.draw?.());
fillHeader();
countNames();
playExample(inUse[0].id);
show("gallery");
requestAnimationFrame(animate);
