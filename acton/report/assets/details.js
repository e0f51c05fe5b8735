// The side panel's account of the selected token.

const selectedName = nameInput(actons[0]);
byId("selected-title").append(selectedName);
// A name must go to the token that the stage shows, so the selection must not move on while it is typed.
selectedName.addEventListener("focus", () => isFollowing() && setRunning(false));

function factsOf(token) {
  const count = token.instances ?? instancesOf(token).length;
  return token.share ? `${whole(count)}× · ${token.seconds.toFixed(2)} s · ${percent(token.share)}` : `${whole(count)}×`;
}

function showSelected() {
  const token = selected;
  byId("selected-chip").replaceChildren(chip(token));
  byId("selected-kind").textContent = token.channel === body ? "" : token.channel.noun;
  showName(Object.assign(selectedName, { token, ariaLabel: `Name of ${numbered(token)}` }));
  byId("selected-facts").textContent = factsOf(token);
  byId("selected-labels").replaceChildren(...labelSummary(token));

  const section = (title, rows) => (rows?.length ? [html("h2", {}, title), ...rows] : []);
  const neighbour = ([id, share]) =>
    html("div", { className: "neighbour" }, tokenLink(actons[id]), html("i", { style: `width: ${100 * share}%` }), percent(share, 0));
  const performers = data.totals.performers ? `, by ${counted(token.performers ?? 0, "performer")}` : "";
  byId("selected-more").replaceChildren(
    token.recordings ? html("p", { className: "facts" }, `In ${counted(token.recordings, "recording")}${performers}.`) : "",
    ...section("Made of", token.actons?.map((id) => html("div", { className: "neighbour" }, tokenLink(actons[id])))),
    ...section("Followed by", token.after?.map(neighbour)),
    ...section("Preceded by", token.before?.map(neighbour)),
  );
}

on("selected relabelled", showSelected);
byId("list-instances").onclick = () => show("instances", true);
byId("filter-timelines").onclick = () => {
  show("timelines", true);
  views.timelines.keepOnly(selected);
};
