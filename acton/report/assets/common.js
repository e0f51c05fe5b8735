// The data, and small helpers. Text reaches the page only as text nodes, never as markup.

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);

/**
 * By tab. `open` runs once. While the tab shows, `draw` runs on showing and resizing, `refresh` on a new selection,
 * `renamed` and `relabelled` on those edits, and `tick` at each frame.
 */
const views = {};
let currentView = null;

const listeners = {};
const on = (events, listener) => events.split(" ").forEach((event) => (listeners[event] ??= []).push(listener));
const emit = (event) => listeners[event]?.forEach((listener) => listener());

function unpack(text, Type) {
  if (Uint8Array.fromBase64) return new Type(Uint8Array.fromBase64(text).buffer);
  const characters = atob(text);
  const bytes = new Uint8Array(characters.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = characters.charCodeAt(at);
  return new Type(bytes.buffer);
}

/** The first place from `low` that passes `test`, or else `high`. Every later place must pass too. */
function firstWhere(test, low, high) {
  while (low < high) {
    const middle = (low + high) >> 1;
    if (test(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}

const clamp = (value, least, most) => Math.min(Math.max(value, least), most);
const overlap = (a, b) => Math.max(Math.min(a.end, b.end) - Math.max(a.start, b.start), 0);
const alphabetical = new Intl.Collator("en", { numeric: true }).compare;

function html(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

/** Clears a canvas, and gives a context that draws in CSS pixels, with the width and height. */
function surface(canvas, width = canvas.clientWidth, height = canvas.clientHeight) {
  const [across, down] = [width, height].map((length) => Math.round(length * devicePixelRatio));
  if (canvas.width !== across || canvas.height !== down) Object.assign(canvas, { width: across, height: down });
  const context = canvas.getContext("2d");
  context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  context.clearRect(0, 0, width, height);
  context.lineCap = context.lineJoin = "round";
  return [context, width, height];
}
