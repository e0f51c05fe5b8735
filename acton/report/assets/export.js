// The Export tab. A sandboxed frame, such as MLflow's preview, has neither storage nor downloads, so there is Copy too.

const KINDS = Object.keys(SHEETS);
const canDownload = !(window.origin === "null" && window !== top);
const unexportedCount = () => KINDS.flatMap(unexported).length;
const lacksOriginal = (kind) => Boolean(data.sheets[kind]) && !originals[kind];

function markExported(kind) {
  for (const key of editedKeys(kind)) store(key, { exported: currentValue(key) });
  emit("edited");
}

function download(kind) {
  // Excel needs the byte order mark to read UTF-8.
  const href = URL.createObjectURL(new Blob(["\ufeff", csv(SHEETS[kind]())], { type: "text/csv" }));
  html("a", { href, download: `${kind}.csv` }).click();
  markExported(kind);
}

function copy(kind) {
  byId(`${kind}-text`).select();
  const copied = document.execCommand("copy"); // navigator.clipboard is denied in a sandbox
  byId(`${kind}-status`).textContent = copied ? "Copied. Paste it into a file." : "Selected. Press Ctrl+C or ⌘C to copy it.";
}

function showSheet(kind) {
  const [text, count] = [csv(SHEETS[kind]()), unexported(kind).length];
  if (byId(`${kind}-text`).value !== text) byId(`${kind}-text`).value = text;
  byId(`${kind}-status`).textContent = count ? `${counted(count, "change")} not exported.` : "";
  byId(`${kind}-download`).hidden = !canDownload;
  byId(`${kind}-own`).hidden = !lacksOriginal(kind);
  if (!lacksOriginal(kind)) return;
  const own = data.sheets[kind].columns.map(([, heading]) => heading || "unnamed").join(", ");
  byId(`${kind}-own-text`).textContent = `Your ${kind}.csv has columns that this page does not hold: ${own}. Choose that file, and they are kept.`;
  byId(`${kind}-download`).textContent = "Download without them";
}

views.export = {
  open() {
    for (const kind of KINDS) {
      byId(`${kind}-download`).onclick = () => download(kind);
      byId(`${kind}-copy`).onclick = () => copy(kind);
      byId(`${kind}-text`).oncopy = ({ target }) => {
        if (target.selectionEnd - target.selectionStart === target.value.length) markExported(kind);
      };
      byId(`${kind}-choose`).onclick = () => byId(`${kind}-file`).click();
      byId(`${kind}-file`).onchange = async ({ target }) => {
        const isRight = await takeOriginal(kind, target.files[0]);
        target.value = "";
        if (isRight) byId(`${kind}-download`).textContent = "Download";
        showSheet(kind);
        if (!isRight) byId(`${kind}-status`).textContent = "That is not the file that this report was made from, or it has changed since.";
      };
    }
    byId("no-folder").hidden = data.sheets.folder;
  },
  draw() {
    KINDS.forEach(showSheet);
    byId("no-storage").hidden = canStore;
  },
};

on("edited", () => {
  byId("unexported").textContent = unexportedCount() ? `${whole(unexportedCount())} not exported` : "";
  if (currentView === views.export) views.export.draw();
});
addEventListener("beforeunload", (event) => canDownload && !canStore && unexportedCount() && event.preventDefault());
