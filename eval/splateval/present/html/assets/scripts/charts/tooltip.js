import { nodesOf } from "../dom.js";

const node = document.getElementById("tooltip");
const GAP = 14;

// Beside the `anchor` element, and inside the window.
export function showTooltip(anchor, ...content) {
  node.replaceChildren(...nodesOf(content));
  node.hidden = false;
  const [point, own] = [anchor.getBoundingClientRect(), node.getBoundingClientRect()];
  const left = Math.min(point.x + point.width / 2 - own.width / 2, document.body.clientWidth - own.width - 4);
  const top = point.top > own.height + GAP ? point.top - own.height - GAP / 2 : point.bottom + GAP;
  node.style.translate = `${Math.max(left, 4) + scrollX}px ${top + scrollY}px`;
}

export function hideTooltip() {
  node.hidden = true;
}

// Attributes for an element that names itself.
export function withTooltip(text) {
  const show = (event) => showTooltip(event.target, text);
  return { "aria-label": text, onpointerenter: show, onfocus: show, onpointerleave: hideTooltip, onblur: hideTooltip };
}
