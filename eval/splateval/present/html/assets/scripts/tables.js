// Tables whose first column stays in sight, and whose order is part of the state.

import { copy } from "./clipboard.js";
import { button, group } from "./controls.js";
import { heading, number } from "./data.js";
import { element, muted } from "./dom.js";
import { methodLabel } from "./methods.js";
import { change, link, state } from "./state.js";

const names = new Intl.Collator("en", { numeric: true });

// The collator reads decimals as whole numbers, and would put 0.004 before 0.0005.
const padded = (name) => name.replace(/(?<=\d\.)\d+/g, (decimals) => decimals.padEnd(12, "0"));

function compare(a, b) {
  if (typeof a === "string") return names.compare(padded(a), padded(b));
  return a === b ? 0 : a - b;
}

// Rows without a value come last in either order.
function sorted(rows, by) {
  const sign = state.order === "descending" ? -1 : 1;
  const known = rows.filter((row) => by(row) !== null);
  return [...known.sort((a, b) => sign * compare(by(a), by(b))), ...rows.filter((row) => by(row) === null)];
}

function headCell({ id, label, by, below, class: kind }) {
  if (!by) return element("th", { scope: "col", class: kind }, label, below);
  const order = state.sort === id ? (state.order ?? "ascending") : null;
  const onclick = () => change({ sort: id, order: order === "ascending" ? "descending" : null });
  const sort = element("button", { onclick, title: "Sort", "data-key": `sort ${id}` }, label);
  return element("th", { scope: "col", class: kind, "aria-sort": order }, sort, below);
}

// What follows a number takes the room of the widest in its column, so that the digits line up.
function alignNumbers(body) {
  for (const kind of [".marks", ".rest"]) {
    const columns = [];
    for (const node of body.querySelectorAll(kind)) {
      const place = node.closest("td").cellIndex;
      columns[place] ??= [];
      columns[place].push(node);
    }
    for (const nodes of Object.values(columns)) {
      const texts = [...new Set(nodes.map((node) => node.textContent))].join("\n");
      for (const node of nodes) node.dataset.room = texts;
    }
  }
}

// A column has a `label` and `show(row)`. With an `id` and `by(row)`, it can be sorted. `above` is a row of headings.
export function table(columns, rows, { above, kind = "" } = {}) {
  const by = columns.find((column) => column.by && column.id === state.sort)?.by;
  const cell = (row, column, place) =>
    element(place ? "td" : "th", { class: column.class, scope: place ? null : "row" }, column.show(row));
  const line = (row) =>
    element(
      "tr",
      {},
      columns.map((column, place) => cell(row, column, place)),
    );
  const head = element("thead", {}, above, element("tr", {}, columns.map(headCell)));
  const body = element("tbody", {}, (by ? sorted(rows, by) : rows).map(line));
  alignNumbers(body);
  const node = element("table", { class: kind, style: `--columns: ${columns.length}` }, head, body);
  return element("div", { class: "scroll", tabindex: 0 }, node);
}

export function cellText({ text, marks, rest, rank }) {
  return [
    element("span", { class: `rank-${rank ?? 0}` }, text),
    element("i", { class: "marks" }, marks),
    element("small", { class: "rest" }, rest),
  ];
}

export const groupTitle = ({ group, scene }) =>
  scene ? element("a", { href: link({ page: "scene", scene }) }, group) : group;

// Runs of columns that belong to one dataset or scene.
export function columnGroups(columns) {
  const groups = [];
  columns.forEach((column, place) => {
    if (groups.at(-1)?.group !== column.group) groups.push({ ...column, places: [] });
    groups.at(-1).places.push(place);
  });
  return groups;
}

function copyButtons(source) {
  const buttons = Object.entries(source.texts).map(([form, text]) =>
    button(`Copy ${source.title || "the table"} as ${form}`, () => copy(text, `the table as ${form}`), { text: form }),
  );
  return element("span", { class: "copy" }, "Copy as ", group(buttons));
}

// A table just as `splateval table` prints it.
export function rankedTable(source, { title = source.title, grouped = !source.flat } = {}) {
  const columns = source.columns.map((column, place) => ({
    id: `${column.group} ${column.label}`,
    label: source.flat ? groupTitle(column) : heading(column),
    by: source.flat && column.scene ? undefined : (row) => number(row.cells[place].value),
    class: source.rows.some((row) => row.cells[place].rest) ? "spread" : null,
    show: (row) => cellText(row.cells[place]),
  }));
  if (source.repeats) columns.push({ label: "n", show: (row) => row.runs });
  const checks = source.checks.map(({ key, label }) => ({
    label,
    show: (row) => row.checks.includes(key) && "\u2713",
  }));
  const corner = [element("td"), checks.map(() => element("td"))];
  const groupCell = (run) =>
    element("th", { colspan: run.places.length, class: "group" }, element("span", {}, groupTitle(run)));
  const above = grouped && element("tr", {}, corner, columnGroups(source.columns).map(groupCell));
  const method = { label: "Method", show: (row) => methodLabel(row.method) };
  return [
    element("div", { class: "caption" }, title && element("h3", {}, title), copyButtons(source)),
    table([method, ...checks, ...columns], source.rows, { above, kind: "ranked" }),
  ];
}

export function legend(sources) {
  const sentences = new Set(sources.flatMap((source) => source.legend));
  const ranked = sources.some((source) => source.rows.some((row) => row.cells.some((cell) => cell.rank)));
  const ranks = ["Best", "second", "third"].map((text, place) => element("span", { class: `rank-${place + 1}` }, text));
  return muted(`${[...sentences].join(" ")} `, ranked && ranks);
}
