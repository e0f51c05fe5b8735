// Where what the browser remembers differs from the file that the report was given, the user chooses between them.

const LISTED_CONFLICTS = 3;

function describeConflict(key) {
  const [kind, owner, ...rest] = JSON.parse(key);
  const [quoted, own] = [(text) => (text ? `“${elided(text, 30)}”` : "none"), owners.get(owner)];
  if (kind === "segments") return `${quoted(rest[2])} in ${shortName(own.name)} was ${currentValue(key) ? "added" : "removed"} here`;
  const what = kind === "names" ? numbered({ channel: own, id: rest[0] }) : shortName(own.name);
  return `${what} has ${quoted(currentValue(key))} here and ${quoted(givenValue(key))} in the file`;
}

function askAboutConflicts(kind) {
  const differs = (key) => currentValue(key) !== givenValue(key) && edits.get(key).keptOver !== givenValue(key);
  const keys = editedKeys(kind).filter(differs);
  if (!keys.length || !given.keys().some((key) => kindOf(key) === kind)) return;
  const choice = (text, choose) => html("button", { className: "action", onclick: () => (choose(), notice.remove(), currentView.draw?.()) }, text);
  const listed = keys.slice(0, LISTED_CONFLICTS).map(describeConflict).join("; ");
  const more = keys.length > LISTED_CONFLICTS ? `; and ${whole(keys.length - LISTED_CONFLICTS)} more` : "";
  const notice = html("div", { className: "note bar", role: "alert" },
    html("p", {}, `This browser remembers ${counted(keys.length, kind === "names" ? "name" : "label")} that the report's ${kind} file does not have: ${listed}${more}.`),
    choice("Keep this browser's", () => keys.forEach((key) => store(key, { keptOver: givenValue(key) }))),
    choice("Use the file's", () => {
      for (const key of keys) store(key, { exported: givenValue(key) });
      change(`using the ${kind} file's`, keys.map((key) => [key, givenValue(key)]));
    }));
  byId("conflicts").append(notice);
}
