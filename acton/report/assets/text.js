// Numbers as text, and text that must fit a small place.

const whole = (number) => number.toLocaleString("en");
const counted = (number, noun) => `${whole(number)} ${noun}${number === 1 ? "" : "s"}`;
const clockTime = (seconds) => `${Math.floor(seconds / 60)}:${(Math.floor((seconds % 60) * 10) / 10).toFixed(1).padStart(4, "0")}`;
const percent = (share, digits = 1) => `${fixed(100 * share, digits)}%`;
const tidied = (text) => text.normalize().trim().replace(/\s+/g, " ");
const searchText = (id) => tidied(byId(id).value).toLowerCase();

/** An exact half goes to the even digit, as in what the commands print. */
function fixed(number, digits) {
  const isHalf = (Math.abs(number) * 2 ** (digits + 1)) % 2 === 1;
  return (isHalf ? (2 * Math.round((number * 10 ** digits) / 2)) / 10 ** digits : number).toFixed(digits);
}

/** A message's nodes, with what it has between backticks as code. */
const withCode = (message) => message.split(/`([^`]*)`/).map((text, at) => (at % 2 ? html("code", {}, text) : text));
const clipped = (text) => html("span", { className: "clipped", title: text }, text);

/** Loses its middle, since names of files differ at their ends. */
function elided(text, most) {
  const letters = [...text];
  const head = Math.floor((most - 1) / 2);
  return letters.length <= most ? text : [...letters.slice(0, head), "…", ...letters.slice(head + 1 - most)].join("");
}

/** Texts that are too long first lose the words that they all have. */
function toldApart(texts, most) {
  const words = texts.map((text) => text.split(/[_ /]/));
  const isShared = (word) => words.every((own) => own.includes(word));
  const rest = (own) => own.map((word) => (isShared(word) ? "…" : word)).join("_").replace(/_?…(_?…)*_?/g, "…");
  return texts.map((text, at) => elided(text.length <= most || words[at].every(isShared) ? text : rest(words[at]), most));
}

/** Loses its middle at whatever width it is given. */
function clippedInMiddle(text, title = text) {
  const letters = [...text];
  const [head, tail] = [letters.slice(0, -10).join(""), letters.slice(-10).join("")];
  return html("span", { className: "ends", title }, html("span", { className: "clipped" }, head), html("span", {}, tail));
}

/** The whole words that all of `texts` begin with, where those are long enough to be in the way. */
function sharedStart(texts) {
  let [shared] = texts;
  for (const text of texts) while (!text.slice(0, -1).startsWith(shared)) shared = shared.slice(0, -1);
  const words = shared.match(/^.*[-_ ./]/)?.[0] ?? "";
  return texts.length > 1 && words.length >= 8 ? words : "";
}

/** The longest start of `text` that fits `width` on a canvas; empty if hardly any does. */
function fitted(context, text, width) {
  if (context.measureText(text).width <= width) return text;
  const letters = [...text];
  const cut = (count) => `${letters.slice(0, count).join("")}…`;
  const count = firstWhere((at) => context.measureText(cut(at)).width > width, 0, letters.length) - 1;
  return count > 3 ? cut(count) : "";
}
