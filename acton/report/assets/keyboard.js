// Shortcuts, and lists that take one stop of the Tab key.

const isField = (element) => element.matches('input:not([type="checkbox"]), textarea, select');

/**
 * Of the `selector` items in `container`, only one is reached by Tab, and the arrow keys reach the rest. They `activate`
 * the item's button too, unless told not to. Gives a function that makes the first item the one, for new content.
 */
function roving(container, selector, { columns = () => 1, activate = true } = {}) {
  const controls = (item) => (item.matches("button, [role=button]") ? [item] : [...item.querySelectorAll("button, input")]);
  const items = () => [...container.querySelectorAll(selector)];
  let current = null;
  const makeCurrent = (item) => {
    for (const control of current ? controls(current) : []) control.tabIndex = -1;
    for (const control of item ? controls(item) : []) control.tabIndex = 0;
    current = item;
  };
  container.addEventListener("focusin", ({ target }) => target.closest(selector) && makeCurrent(target.closest(selector)));
  container.addEventListener("keydown", (event) => {
    const { key, target } = event;
    const [item, all] = [target.closest(selector), items()];
    if (!item || isField(target) || event.altKey || event.metaKey) return;
    const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns(), ArrowDown: columns(), Home: -Infinity, End: Infinity }[key];
    const isPress = target instanceof SVGElement && (key === "Enter" || key === " ");
    if (!step && !isPress) return;
    event.preventDefault();
    const [control] = controls(all[clamp(all.indexOf(item) + (step ?? 0), 0, all.length - 1)]);
    control.focus();
    if (activate) control.dispatchEvent(new MouseEvent("click", { bubbles: true }));
  });
  return (first = items()[0]) => {
    for (const control of items().flatMap(controls)) control.tabIndex = -1;
    makeCurrent(container.contains(current) && current.contains(document.activeElement) ? current : first);
  };
}

let lastInView = null;
byId("views").addEventListener("focusin", ({ target }) => (lastInView = target));

const shownSection = () => document.querySelector("section:not([hidden])");

function viewContent() {
  const stops = [...shownSection().querySelectorAll('[tabindex="0"], button')].filter((stop) => stop.tabIndex === 0 && stop.checkVisibility());
  return stops.find((stop) => stop.hasAttribute("tabindex") && !stop.closest("thead")) ?? stops[0];
}

/** To where the keyboard last was in this tab, or else to its content. */
function returnToView() {
  (shownSection().contains(lastInView) ? lastInView : viewContent())?.focus({ preventScroll: true });
}

const SHORTCUTS = {
  " ": () => byId("play").click(),
  k: () => byId("play").click(),
  ",": () => stepFrames(-1),
  ".": () => stepFrames(1),
  "[": () => playNext(-1),
  "]": () => playNext(1),
  i: markStart,
  o: markEnd,
  t: () => turnStage(Math.PI / 4),
  n: () => selectedName.focus(),
  l: () => labelField.disabled || (labelField.focus(), labelField.select()),
  m: () => byId("more-like-this").click(),
  "?": () => byId("keys").togglePopover(),
};

addEventListener("keydown", (event) => {
  const { target } = event;
  const [key, command] = [event.key?.toLowerCase(), (event.ctrlKey && !event.altKey) || event.metaKey];
  const isNaming = target.matches("input.name");
  if (event.defaultPrevented || event.isComposing) return;
  if (target === selectedName && key === "enter") returnToView();
  else if (key === "escape" && target.closest("aside, #player")) return returnToView();
  else if (command && ["z", "y"].includes(key) && (isNaming || !isField(target))) (key === "y" || event.shiftKey ? redo : undo)();
  else if (command || isField(target) || !Object.hasOwn(SHORTCUTS, key)) return;
  else if (key === " " && target.matches("button, input")) return;
  else SHORTCUTS[key]();
  event.preventDefault();
});
