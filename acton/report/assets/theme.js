// The style sheet's colours for canvases, and text that stays readable on any colour.

const theme = {};

function readTheme() {
  const style = getComputedStyle(document.documentElement);
  for (const name of ["ink", "panel", "accent"]) theme[name] = style.getPropertyValue(`--${name}`).trim();
}

readTheme();
matchMedia("(prefers-color-scheme: dark)").onchange = () => {
  readTheme();
  currentView.draw?.();
};

/** Whichever has the greater contrast by WCAG's measure, which is then at least 4.5:1. */
function textColourOn(colour) {
  const [red, green, blue] = [1, 3, 5].map((at) => ((parseInt(colour.slice(at, at + 2), 16) / 255 + 0.055) / 1.055) ** 2.4);
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue > 0.179 ? "#000" : "#fff";
}

/** For the nth class of anything but tokens. Unless `strong`, black text is readable on it. */
const classColour = (n, strong = false) => `oklch(${(strong ? 54 : 76) + (strong ? 10 : 6) * (n % 3)}% ${strong ? 0.17 : 0.11} ${(255 + 137.5 * n) % 360})`;

/** A table's cell for a share, shaded by `strength`, from 0 to 1. */
function shareCell(share, strength) {
  const style = `background: rgb(61 116 255 / ${(0.55 * strength).toFixed(3)})`;
  return html("td", { className: share ? "number" : "number faint", style }, fixed(100 * share, 1));
}
