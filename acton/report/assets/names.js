// The names of actons and phrases, and the elements that show them.

const nameKey = (token) => (token.key ??= editKey("names", token.channel.lexicon, token.id));
const nameOf = (token) => currentValue(nameKey(token));
const numbered = (token) => `${token.channel.noun} ${token.id}`;
const called = (token) => (nameOf(token) ? `${numbered(token)}: ${nameOf(token)}` : numbered(token));

for (const [lexicon, names] of Object.entries(data.names)) {
  for (const [id, name] of Object.entries(names)) given.set(editKey("names", lexicon, Number(id)), name);
}

// Reports of release 0.3 stored all of a lexicon's names under one key, which ends with the names that they were given.
withStorage((storage) => {
  const prefix = `acton names ${data.lexicon} `;
  for (const stored of Object.keys(storage).filter((name) => name.startsWith(prefix))) {
    const [original, typed] = [stored.slice(prefix.length), storage.getItem(stored)].map((text) => JSON.parse(text));
    for (const acton of actons) {
      const value = typed[acton.id];
      if (value && value !== original[acton.id] && !edits.has(nameKey(acton))) store(nameKey(acton), { value });
    }
  }
});

const chip = (token) => html("span", { className: "chip", style: `background: ${token.colour}; color: ${token.text}` }, token.id);

function showName(element) {
  element.title = nameOf(element.token);
  if (element.tagName !== "INPUT") element.textContent = element.title;
  else if (tidied(element.value) !== element.title) element.value = element.title;
  return element;
}

const nameText = (token) => showName(html("span", { className: "name clipped", token }));

function tokenLink(token) {
  return html("button", { className: "link", onclick: () => playExample(token) }, chip(token), nameText(token));
}

function nameInput(token) {
  const input = html("input", { className: "name", token, placeholder: "Name it", maxLength: 80, ariaLabel: `Name of ${numbered(token)}` });
  let run = null;
  input.onfocus = () => (run = {});
  input.oninput = () => change(`the name of ${numbered(input.token)}`, [[nameKey(input.token), tidied(input.value)]], run);
  return showName(input);
}

on("renamed", () => document.querySelectorAll(".name").forEach(showName));
