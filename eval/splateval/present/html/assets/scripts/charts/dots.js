// Charts with one line for each method, so that no point hides another.

import { data, heading, number, printed, scoresOf, viewTitle } from "../data.js";
import { element } from "../dom.js";
import { marker, methodLabel, methodOf } from "../methods.js";
import { link } from "../state.js";
import { cellText, columnGroups, groupTitle, table } from "../tables.js";
import { axis, gridLines, tickLabels } from "./axis.js";
import { withTooltip } from "./tooltip.js";

const phone = matchMedia("(max-width: 760px)");

const track = (scale, ...children) => element("div", { class: "track" }, gridLines(scale.ticks, "left"), children);

function point(scale, value, place, text, child) {
  const style = `left: ${scale.at(value)}%`;
  return element("a", { class: "point", href: link(place), style, ...withTooltip(text) }, child);
}

function stretch(scale, kind, method, [low, high]) {
  const style = `left: ${scale.at(low)}%; right: ${100 - scale.at(high)}%; color: ${method.colour}`;
  return element("i", { class: kind, style });
}

// A scene's point opens the scene. A dataset's sets the method against its best rival.
function placeOf(source, place, row) {
  const { scene, metric } = source.columns[place];
  const chosen = { method: row.method, ...(data.metrics.some(({ name }) => name === metric) && { metric }) };
  const rivals = source.rows.filter((other) => other !== row);
  if (scene) return { page: "scene", scene, ...chosen };
  const rank = (other) => other.cells[place].rank ?? source.rows.length;
  return { page: "versus", ...chosen, against: rivals.sort((a, b) => rank(a) - rank(b))[0].method };
}

function meanColumns(source, place) {
  const column = source.columns[place];
  const reach = ({ value, deviation }) => [number(value) - deviation, number(value) + deviation];
  const cells = source.rows.map((row) => row.cells[place]).filter((cell) => cell.value !== null);
  const scale = axis(cells.flatMap(reach), { ticks: 5, decimals: column.decimals });
  const show = (row) => {
    const [cell, method] = [row.cells[place], methodOf(row.method)];
    if (cell.value === null) return track(scale);
    const text = `${method.label}, ${column.group}: ${column.label} ${cell.text}${cell.marks}${cell.rest}`;
    const dot = point(scale, number(cell.value), placeOf(source, place, row), text, marker(method));
    return track(scale, cell.deviation !== null && stretch(scale, "whisker", method, reach(cell)), dot);
  };
  const [id, by] = [`${column.group} ${column.label}`, (row) => number(row.cells[place].value)];
  return [
    { id, by, label: heading(column), below: tickLabels(scale.ticks, "left"), class: "plot", show },
    { label: "", class: "value", show: (row) => cellText({ ...row.cells[place], rest: "" }) },
  ];
}

// The means of a table, by dataset. A column with a single number has no gap to show.
export function meanCharts(source) {
  const method = { label: "", show: (row) => methodLabel(row.method) };
  const hasGap = (place) => source.rows.filter((row) => row.cells[place].value !== null).length > 1;
  return columnGroups(source.columns).flatMap((run) => {
    const [places, lines] = [run.places.filter(hasGap), []];
    while (places.length > 0) {
      const columns = places.splice(0, phone.matches ? 1 : 3).flatMap((place) => meanColumns(source, place));
      lines.push(table([method, ...columns], source.rows, { kind: "dots" }));
    }
    return lines.length > 0 ? [element("h3", {}, groupTitle(run)), lines] : [];
  });
}

// How each method's views spread on a scene, with a link to its worst.
export function spreadChart(scene, metric, methods) {
  const rows = methods.map((name) => ({ method: methodOf(name), ...scoresOf(scene, name, metric.name) }));
  const scale = axis(
    rows.flatMap((row) => row.spread.map(number)),
    { ticks: 6, decimals: metric.decimals },
  );
  const worst = ({ method, values, worst: index, marks }) => {
    const [view, value] = [scene.views[index], number(values[index])];
    const place = { page: "view", scene: scene.name, view: view.name, method: method.name };
    return { value, place, title: viewTitle(view), text: printed(value, metric.decimals) + marks };
  };
  const box = (row) => {
    const [least, q1, median, q3, most] = row.spread.map(number);
    const { value, place, title, text } = worst(row);
    const ring = element("i", { class: "ring", style: `color: ${row.method.colour}` });
    return track(
      scale,
      stretch(scale, "whisker", row.method, [least, most]),
      stretch(scale, "box", row.method, [q1, q3]),
      stretch(scale, "median", row.method, [median, median]),
      point(scale, value, place, `${row.method.label}, ${title}: ${metric.label} ${text}`, ring),
    );
  };
  const worstLink = (row) => element("a", { href: link(worst(row).place) }, worst(row).title);
  const columns = [
    { label: "", show: (row) => methodLabel(row.method.name, row.marks) },
    { label: heading(metric), below: tickLabels(scale.ticks, "left"), class: "plot", show: box },
    { label: "Worst", class: "value", show: (row) => worst(row).text },
    { label: "View", class: "value text", show: worstLink },
  ];
  return table(columns, rows, { kind: "dots" });
}
