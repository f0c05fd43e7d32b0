// A metric over the views of a scene. The nearest point names itself, and a click opens its view.

import { hasImage, heading, printed, signed, timeStamp, viewTitle } from "../data.js";
import { element, svg } from "../dom.js";
import { marker, methodLabel } from "../methods.js";
import { go } from "../state.js";
import { axis, gridLines, tickLabels } from "./axis.js";
import { hideTooltip, showTooltip } from "./tooltip.js";

// With more views than this, markers would hide the lines.
const MOST_MARKED_VIEWS = 60;
const MOST_VIEW_LABELS = 4;

const position = ({ x, y }) => `left: ${x}%; bottom: ${y}%`;

function line({ method, points }, dashed) {
  const steps = points.map(
    ({ x, y, index }, place) => `${points[place - 1]?.index === index - 1 ? "L" : "M"}${x} ${100 - y}`,
  );
  return svg("path", { d: steps.join(""), stroke: method.colour, class: dashed ? "marked" : null });
}

function rings(curves, views, metric) {
  const worst = curves.flatMap((curve) => curve.points.filter((point) => point.index === curve.worst));
  const ring = (point) =>
    element("i", { class: "ring", style: `${position(point)}; color: ${point.curve.method.colour}` });
  const lowest = worst.toSorted((a, b) => (metric.higher ? a.y - b.y : b.y - a.y))[0];
  const time = lowest ? views[lowest.index].time : null;
  const side = lowest?.x > 80 ? "stamp before" : "stamp";
  return [worst.map(ring), time !== null && element("span", { class: side, style: position(lowest) }, timeStamp(time))];
}

function viewTicks(views, at) {
  const every = Math.ceil(views.length / MOST_VIEW_LABELS);
  const text = (view) => (view.time === null ? view.name.replace(/\.\w+$/, "") : timeStamp(view.time));
  const shown = [...views.keys()].filter((index) => index % every === Math.floor((every - 1) / 2));
  return shown.map((index) => ({ at: at(index), text: text(views[index]) }));
}

function nearest(points, distance) {
  return points.reduce((best, point) => (distance(point) < distance(best) ? point : best));
}

// The arrow keys move along a curve, and from curve to curve.
function neighbour(curves, point, key) {
  const { points } = point.curve;
  const along = { ArrowLeft: -1, ArrowRight: 1 }[key];
  if (along) return points[points.indexOf(point) + along] ?? point;
  const other = curves.at((curves.indexOf(point.curve) + (key === "ArrowUp" ? -1 : 1)) % curves.length);
  return nearest(other.points, ({ index }) => Math.abs(index - point.index));
}

function listen(plot, curves, describe, open) {
  const points = curves.flatMap((curve) => curve.points);
  const cursor = plot.appendChild(element("i", { class: "cursor", hidden: "" }));
  let chosen = null;
  let touched = false;
  const choose = (point) => {
    chosen = point;
    cursor.hidden = !point;
    for (const curve of curves) curve.path.classList.toggle("faint", point !== null && point.curve !== curve);
    if (!point) return hideTooltip();
    cursor.style.cssText = `${position(point)}; color: ${point.curve.method.colour}`;
    return showTooltip(cursor, describe(point));
  };
  const under = ({ clientX, clientY }) => {
    const { left, bottom, width, height } = plot.getBoundingClientRect();
    return nearest(points, ({ x, y }) =>
      Math.hypot(left + (x * width) / 100 - clientX, bottom - (y * height) / 100 - clientY),
    );
  };
  plot.addEventListener("pointerdown", (event) => {
    touched = event.pointerType === "touch";
  });
  plot.addEventListener("pointermove", (event) => event.pointerType !== "touch" && choose(under(event)));
  plot.addEventListener("pointerleave", (event) => event.pointerType !== "touch" && choose(null));
  plot.addEventListener("blur", () => choose(null));
  // A finger cannot hover, so its first tap only names the point.
  plot.addEventListener("click", (event) => {
    if (touched && under(event) !== chosen) choose(under(event));
    else open(chosen ?? under(event));
  });
  plot.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && chosen) open(chosen);
    if (!event.key.startsWith("Arrow")) return;
    event.preventDefault();
    choose(chosen ? neighbour(curves, chosen, event.key) : points[0]);
  });
}

// Each of `series` has a `method`, its `marks`, one of `values` for each view, and the index of its `worst`.
// With a `base`, the values are differences from that method.
export function curveChart(scene, metric, series, base) {
  const { views } = scene;
  const scale = axis(
    series.flatMap(({ values }) => values),
    { ticks: 7, decimals: metric.decimals },
  );
  const across = (index) => (100 * (index + 0.5)) / views.length;
  const curves = series.map((own, place) => {
    // Each method stands a little aside, so that equal values do not hide each other.
    const aside = Math.min(0.3 / series.length, views.length / 500) * (place - (series.length - 1) / 2);
    const curve = { ...own };
    const points = own.values.map((value, index) => ({
      curve,
      index,
      value,
      x: across(index + aside),
      y: scale.at(value),
    }));
    curve.points = points.filter(({ value }) => value !== null);
    // A mark that all methods share sets none of them apart.
    curve.path = line(curve, own.marks && series.some(({ marks }) => marks !== own.marks));
    return curve;
  });
  const markers = ({ method, points }) => points.map((point) => marker(method, position(point)));
  const label = `${heading(metric)} of each view. The arrow keys choose a point, and Enter opens it.`;
  const plot = element(
    "div",
    { class: "area", tabindex: 0, role: "application", "aria-label": label },
    gridLines(scale.ticks, "bottom"),
    svg(
      "svg",
      { viewBox: "0 0 100 100", preserveAspectRatio: "none" },
      curves.map((curve) => curve.path),
    ),
    views.length <= MOST_MARKED_VIEWS && curves.map(markers),
    rings(curves, views, metric),
  );
  const describe = ({ curve, index, value }) => [
    methodLabel(curve.method.name),
    element("div", {}, viewTitle(views[index])),
    element("b", {}, `${metric.label} ${(base ? signed : printed)(value, metric.decimals)}${curve.marks}`),
    !hasImage(views[index], curve.method.name) && element("div", { class: "muted" }, "no image in this report"),
  ];
  const open = ({ curve, index }) => {
    const method = curve.method.name;
    const rival = base && base !== method && { against: base };
    go({ page: "view", scene: scene.name, view: views[index].name, method, ...rival });
  };
  listen(plot, curves, describe, open);
  const labels = [tickLabels(scale.ticks, "bottom"), plot, tickLabels(viewTicks(views, across), "left")];
  return element("figure", { class: "curves" }, labels);
}
