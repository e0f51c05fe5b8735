// What the user has changed, over what the report was given. Each name or label is stored under a key of its own, so
// that pages which are open at once can't undo each other's work.

const STORAGE_PREFIX = "acton edit ";
/** A key is a kind (names, index or segments), its owner (a lexicon or a take), and what else tells it from others. */
const editKey = (...parts) => JSON.stringify(parts);
const kindOf = (key) => key.slice(2, key.indexOf('"', 2));
const owners = new Map([...channels.map((channel) => [channel.lexicon, channel]), ...takes.map((take) => [take.key, take])]);

/** By key, the value in the report's own data. An empty value means none. */
const given = new Map();
/** By key: the `value`, the one last `exported`, and the given one that it was knowingly `keptOver`. */
const edits = new Map();
const changes = { done: [], undone: [] };
let canStore = true;

const givenValue = (key) => given.get(key) ?? "";
const currentValue = (key) => edits.get(key)?.value ?? givenValue(key);
const editedKeys = (kind) => [...edits.keys()].filter((key) => kindOf(key) === kind);
const unexported = (kind) => editedKeys(kind).filter((key) => currentValue(key) !== (edits.get(key).exported ?? givenValue(key)));

/** A sandboxed frame, such as MLflow's preview, has no storage, and a browser's can be full. */
function withStorage(use) {
  try {
    use(localStorage);
  } catch {
    canStore = false;
  }
}

function loadEdits() {
  withStorage((storage) => {
    for (const stored of Object.keys(storage).filter((name) => name.startsWith(STORAGE_PREFIX))) {
      const key = stored.slice(STORAGE_PREFIX.length);
      if (owners.has(JSON.parse(key)[1])) edits.set(key, JSON.parse(storage.getItem(stored)));
    }
  });
}

function store(key, fields) {
  edits.set(key, { ...edits.get(key), ...fields });
  withStorage((storage) => storage.setItem(STORAGE_PREFIX + key, JSON.stringify(edits.get(key))));
}

function announceEdits(keys) {
  if (keys.some((key) => kindOf(key) === "names")) emit("renamed");
  if (keys.some((key) => kindOf(key) !== "names")) emit("relabelled");
  emit("edited");
}

/** Gives the values that it replaced. */
function setValues(values) {
  const before = values.map(([key]) => [key, currentValue(key)]);
  for (const [key, value] of values) store(key, { value });
  announceEdits(values.map(([key]) => key));
  return before;
}

/** Sets [key, value]s, as one step to undo. Steps in a row that share a `run`, as keystrokes do, count as one. */
function change(description, values, run = null) {
  const before = values.map(([key]) => [key, currentValue(key)]);
  if (!run || changes.done.at(-1)?.run !== run) changes.done.push({ description, values: before, run });
  changes.undone = [];
  setValues(values);
}

function travel(from, to, verb) {
  const step = changes[from].pop();
  if (!step) return;
  changes[to].push({ description: step.description, values: setValues(step.values) });
  say(`${verb}: ${step.description}.`);
  emit("edited");
}

const undo = () => travel("done", "undone", "Undone");
const redo = () => travel("undone", "done", "Done again");

byId("undo").onclick = undo;
byId("redo").onclick = redo;
on("edited", () => {
  byId("undo").disabled = !changes.done.length;
  byId("redo").disabled = !changes.undone.length;
});
addEventListener("storage", ({ key }) => {
  if (!key?.startsWith(STORAGE_PREFIX)) return;
  const [own, stored] = [key.slice(STORAGE_PREFIX.length), localStorage.getItem(key)];
  if (!stored || !owners.has(JSON.parse(own)[1])) return;
  edits.set(own, JSON.parse(stored));
  announceEdits([own]);
});
loadEdits();
