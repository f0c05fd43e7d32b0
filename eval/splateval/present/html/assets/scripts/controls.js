// A page is drawn anew after each change. `data-key` lets the focus return to the same control.

import { element } from "./dom.js";

export const controls = (...children) => element("div", { class: "controls" }, children);

export const group = (...children) => element("span", { class: "joined" }, children);

export function button(label, onclick, { text = label, shortcut, pressed } = {}) {
  const title = shortcut ? `${label} (${shortcut})` : label;
  return element("button", { onclick, title, "aria-label": label, "aria-pressed": pressed, "data-key": label }, text);
}

// `options` holds pairs of a value and its label.
export function tabs(options, chosen, onchange) {
  return group(options.map(([value, label]) => button(label, () => onchange(value), { pressed: value === chosen })));
}

// `onchange` also learns whether the choice was made with the keyboard.
export function chooser(label, options, chosen, onchange) {
  let typed = false;
  const attributes = {
    "aria-label": label,
    "data-key": label,
    onkeydown: () => {
      typed = true;
    },
    onpointerdown: () => {
      typed = false;
    },
    onchange: (event) => onchange(event.target.value, typed),
  };
  const select = element(
    "select",
    attributes,
    options.map(([value, text]) => element("option", { value }, text)),
  );
  select.value = chosen ?? "";
  return element("label", {}, element("span", {}, label), select);
}
