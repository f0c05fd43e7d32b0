import { printed } from "../data.js";
import { element } from "../dom.js";

const MARGIN = 0.06;

// A linear axis around the finite values. It need not start at zero, so that small gaps can be read.
// `at(value)` is a percentage. Infinite values lie at the ends.
export function axis(values, { ticks: wanted, decimals }) {
  const finite = values.filter(Number.isFinite).sort((a, b) => a - b);
  const [least, most] = [finite[0] ?? 0, finite.at(-1) ?? 0];
  // Differences that are too small to be printed must not look large.
  const span = Math.max(most - least, wanted * 10 ** -decimals) * (1 + 2 * MARGIN);
  const low = (least + most - span) / 2;
  const unit = 10 ** Math.floor(Math.log10(span / wanted));
  const step = unit * [1, 2, 5, 10].find((factor) => span / (unit * factor) <= wanted);
  const digits = Math.min(Math.max(-Math.floor(Math.log10(step) + 1e-9), 0), 15);
  const first = Math.ceil(low / step);
  const count = finite.length > 0 ? Math.floor((low + span) / step) - first + 1 : 0;
  const at = (value) => Math.min(Math.max((100 * (value - low)) / span, 0), 100);
  const tick = (value) => ({ at: at(value), text: printed(value, digits) });
  return { at, ticks: Array.from({ length: count }, (_, index) => tick((first + index) * step)) };
}

// `side` is the CSS property that places each label.
export function tickLabels(ticks, side) {
  const labels = ticks.map(({ at, text }) => element("span", { style: `${side}: ${at}%` }, text));
  return element("div", { class: `ticks from-${side}`, "aria-hidden": true }, labels);
}

export function gridLines(ticks, side) {
  return ticks.map(({ at }) => element("i", { class: `rule from-${side}`, style: `${side}: ${at}%` }));
}
