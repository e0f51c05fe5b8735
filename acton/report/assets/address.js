// The page's address keeps the tab and the selection, for a reload, the Back button or a link.

const ADDRESS_DELAY_MILLISECONDS = 120;
const framesText = ({ start, end }) => `${start}-${end}`;

function address() {
  const { track, span } = player;
  const channel = span?.token || !track ? selected.channel : player.channel;
  const fields = {
    tab: currentView.name,
    channel: channel === body ? null : channels.indexOf(channel),
    id: span?.token || !track ? selected.id : null,
    recording: track?.take.name,
    person: track?.person,
    span: span && (span.isTake ? "all" : framesText(span)),
    frame: track && !span ? playerFrame() : null,
    list: currentView === views.lists ? byId("list").value : null,
    like: similarTo && `${similarTo.track.index}-${framesText(similarTo)}`,
    only: views.timelines.only && `${channels.indexOf(views.timelines.only.channel)}-${views.timelines.only.id}`,
    part: currentView === views.parts ? byId("part").value : null,
  };
  return `#${new URLSearchParams(Object.entries(fields).filter(([, value]) => value != null))}`;
}

let [addressTimer, knownHash] = [null, null];

function saveAddress(isNewEntry = false) {
  clearTimeout(addressTimer);
  if (location.hash !== knownHash) return; // a link or Back has changed it, and its hashchange is still to come
  try {
    history[isNewEntry ? "pushState" : "replaceState"](null, "", address());
    knownHash = location.hash;
  } catch {
    // A sandboxed frame may have no address of its own.
  }
}

/** Whatever the address names that this report lacks is passed over. */
function restoreAddress() {
  knownHash = location.hash;
  const fields = new URLSearchParams(knownHash.slice(1));
  const numbers = (name) => (fields.get(name) ?? "").split("-").map((text) => (/^\d+$/.test(text) ? Number(text) : NaN));
  const within = (track, [start, end]) => (track && start < end && end <= track.frames ? { track, start, end } : null);
  const channel = channels[numbers("channel")[0]] ?? body;
  const token = channel.tokens[numbers("id")[0]];
  const own = takes.find(({ name }) => name === fields.get("recording"))?.tracks ?? [];
  const track = own.find(({ person }) => person === numbers("person")[0]) ?? own[0];
  const [span, [frame]] = [within(track, numbers("span")), numbers("frame")];

  if (span) playSpan({ ...span, token: token === tokenAt(channel, track, span.start) ? token : null }, null, player.running);
  else if (track && fields.get("span") === "all") playSpan(takeSpan(track), null, player.running);
  else if (frame < track?.frames) playMoment(track, frame, channel, false);
  else playExample(token && (token.examples.length || instancesOf(token).length) ? token : body.cards[0], undefined, player.running);

  const [like, ...frames] = numbers("like");
  if (within(tracks[like], frames)) findSimilar(within(tracks[like], frames));
  if (lists.has(fields.get("list"))) byId("list").value = fields.get("list");
  if (parts.some(({ name }) => name === fields.get("part")) && byId("part").value !== fields.get("part")) {
    byId("part").value = fields.get("part");
    views.parts.opened = false;
  }
  views.timelines.only = channels[numbers("only")[0]]?.tokens[numbers("only")[1]] ?? null;
  byId("only").checked = Boolean(views.timelines.only);
  showView(tabs.find((tab) => tab.dataset.view === fields.get("tab"))?.dataset.view ?? "gallery");
}

function saveAddressSoon() {
  clearTimeout(addressTimer);
  addressTimer = setTimeout(saveAddress, ADDRESS_DELAY_MILLISECONDS);
}

on("moved", saveAddressSoon);
byId("views").addEventListener("change", saveAddressSoon);
addEventListener("hashchange", restoreAddress);
