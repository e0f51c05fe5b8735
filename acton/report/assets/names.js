// Naming actons. A sandboxed frame, such as MLflow's preview, has neither storage nor downloads, so copying comes first.

// Names given with --names start afresh, rather than being hidden by older ones that the browser kept.
const STORAGE_KEY = `acton names ${data.lexicon} ${JSON.stringify(data.names)}`;
let canStore = true;
let names = { ...data.names };
try {
  names = JSON.parse(localStorage.getItem(STORAGE_KEY)) ?? names;
} catch {
  canStore = false;
}

const called = (id) => (names[id] ? `${id} ${names[id]}` : `Acton ${id}`);

function nameInput(id) {
  const input = html("input", { value: names[id] ?? "", placeholder: "Name it", maxLength: 80, ariaLabel: `Name of acton ${id}` });
  input.dataset.nameOf = id;
  input.oninput = () => rename(id, input);
  return input;
}

function rename(id, input) {
  const name = input.value.trim().replace(/\s+/g, " ");
  if (name) names[id] = name;
  else delete names[id];
  for (const other of document.querySelectorAll(`[data-name-of="${id}"]`)) {
    if (other !== input) other[other.tagName === "INPUT" ? "value" : "textContent"] = name;
  }
  try {
    localStorage.setItem(STORAGE_KEY, JSON.stringify(names));
  } catch {
    canStore = false;
  }
  countNames();
  currentView.refresh?.();
}

function countNames() {
  const count = Object.keys(names).length;
  document.querySelector('[data-view="names"]').textContent = count ? `Names (${count}${canStore ? "" : ", not saved"})` : "Names";
}

function namesCsv() {
  // The apostrophe keeps a spreadsheet from running the name as a formula; acton takes it off again.
  const cell = (name) => `"${name.replace(/^[=+\-@]/, "'$&").replaceAll('"', '""')}"`;
  const rows = Object.entries(names).map(([id, name]) => `${id},${cell(name)},${data.lexicon}\n`);
  return `acton,name,lexicon\n${rows.join("")}`;
}

views.names = {
  open() {
    byId("download").hidden = window.origin === "null" && window !== top;
    byId("download").onclick = () => {
      // Excel needs the byte order mark to read UTF-8.
      const href = URL.createObjectURL(new Blob(["\ufeff", namesCsv()], { type: "text/csv" }));
      html("a", { href, download: "names.csv" }).click();
    };
    byId("copy").onclick = () => {
      byId("names-text").select();
      const copied = document.execCommand("copy"); // navigator.clipboard is denied in a sandbox
      byId("names-status").textContent = copied ? "Copied. Paste it into a file." : "Selected. Press Ctrl+C or ⌘C to copy it.";
    };
  },
  draw() {
    byId("names-text").value = namesCsv();
    byId("names-status").textContent = canStore ? "" : "This viewer cannot keep your names. Copy them before you leave the page.";
  },
  refresh() {
    this.draw();
  },
};
