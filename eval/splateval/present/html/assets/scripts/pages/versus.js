// One method against another: scene by scene, and the views that it wins and loses.

import { button, chooser, controls } from "../controls.js";
import { data, gap, heading, named, number, printed, sceneMethods, scoresOf, signed, viewTitle } from "../data.js";
import { card, element, message, muted } from "../dom.js";
import { chosenMethod, methodLabel, methodOf, methodOptions, metricTabs } from "../methods.js";
import { change, link, settle, state } from "../state.js";
import { cellText, table } from "../tables.js";

const FIRST_VIEWS = 15;
const UNLIKE = "views, ground truth or convention differ.";

// Why the two cannot be set against each other on this scene, if they cannot.
function obstacle(scene, pair, metric) {
  for (const name of pair) {
    if (!named(scene.results, name)) return named(scene.absent, name).reason;
    if (!scoresOf(scene, name, metric.name)) return `${methodOf(name).short} has no ${metric.label}.`;
  }
  return scoresOf(scene, pair[0], metric.name).peers.includes(pair[1]) ? null : UNLIKE;
}

function contest(metric, [a, b]) {
  const difference = gap(a, b);
  return { values: [a, b], gap: difference, gain: metric.higher ? difference : -difference };
}

function compareScene(scene, pair, metric) {
  const sides = pair.map((name) => scoresOf(scene, name, metric.name));
  const reason = obstacle(scene, pair, metric);
  if (reason) return { scene, sides, reason, views: [], gain: null };
  const valuesAt = (index) => sides.map((side) => number(side.values[index]));
  const views = [...scene.views.keys()]
    .filter((index) => !valuesAt(index).includes(null))
    .map((index) => ({ scene, sides, view: scene.views[index], ...contest(metric, valuesAt(index)) }));
  const means = sides.map((side) => number(side.mean.value));
  return { scene, sides, views, ...contest(metric, means) };
}

// The Overview's means of whole datasets. They have a gap if the Overview ranks them, or each of their scenes has one.
function compareDatasets(rows, pair, metric) {
  const { columns, rows: methods } = data.chartTable;
  return columns.flatMap((column, place) => {
    const cells = pair.map((name) => methods.find(({ method }) => method === name).cells[place]);
    if (state.scene || column.scene || column.metric !== metric.name) return [];
    if (cells.some(({ value }) => value === null)) return [];
    const own = rows.filter(({ scene }) => column.scenes.includes(scene.name));
    const sides = cells.map((mean) => ({ mean, marks: mean.marks }));
    const row = { dataset: column.group, sides, views: own.flatMap(({ views }) => views) };
    const isRanked = methods.some((method) => method.cells[place].rank);
    if (!isRanked && (own.length === 0 || own.some(({ reason }) => reason)))
      return { ...row, reason: UNLIKE, gain: null };
    const means = cells.map(({ value }) => number(value));
    return { ...row, ...contest(metric, means) };
  });
}

// The gap as a number and as a bar. Bars share the scale of `rows`.
function gapColumns(rows, metric, id) {
  const largest = rows.reduce((most, { gain }) => (Number.isFinite(gain) ? Math.max(most, Math.abs(gain)) : most), 0);
  const kind = ({ gain }) => ({ 1: "win", "-1": "loss" })[Math.sign(gain)];
  const width = ({ gain }) => `width: ${Math.min(Math.abs(gain) / largest || 0, 1) * 100}%`;
  const text = (row) => element("span", { class: kind(row) }, row.reason ? "\u2013" : signed(row.gap, metric.decimals));
  return [
    { id, label: "Gap", by: id && ((row) => row.gain), show: text },
    { label: "", class: "bar", show: (row) => kind(row) && element("i", { class: kind(row), style: width(row) }) },
  ];
}

function meanTable(scenes, pair, metric) {
  const rows = [...compareDatasets(scenes, pair, metric), ...scenes];
  const anchor = ({ scene, dataset }) =>
    dataset
      ? element("b", {}, dataset)
      : element("a", { href: link({ page: "scene", scene: scene.name }) }, scene.name);
  const mean = (name, side) => ({
    label: methodLabel(name),
    class: "wrap mean",
    show: ({ sides }) => cellText({ text: "\u2013", ...sides[side]?.mean, marks: sides[side]?.marks, rank: 0 }),
  });
  const won = ({ reason, views }) => {
    if (reason) return element("span", { class: "flag" }, `Not compared: ${reason}`);
    return views.length > 0 && `${views.filter((view) => view.gain > 0).length} of ${views.length}`;
  };
  const columns = [
    { label: "Scene", show: anchor },
    ...pair.map(mean),
    ...gapColumns(rows, metric, "gap"),
    { label: rows.some(({ views }) => views.length > 0) && "Views won", class: "text", show: won },
  ];
  // A caveat starts with its mark, unless it holds for the whole report.
  const marks = rows.flatMap(({ sides }) => sides.map((side) => side?.marks)).join("");
  const caveats = data.caveats.filter((sentence) => /^\w/.test(sentence) || marks.includes(sentence[0]));
  return card(heading(metric), table(columns, rows), caveats.length > 0 && muted(caveats.join(" ")));
}

function viewTable(title, sign, views, [method, against], metric) {
  const own = views.filter(({ gain }) => gain * sign > 0).sort((a, b) => gap(Math.abs(b.gain), Math.abs(a.gain)));
  const anchor = ({ scene, view }) => {
    const href = link({ page: "view", scene: scene.name, view: view.name, method, against });
    return element("a", { href }, `${scene.name} ${viewTitle(view)}`);
  };
  const value = (label, side) => ({
    label: `${label} ${metric.arrow}`,
    show: ({ values, sides }) => printed(values[side], metric.decimals) + sides[side].marks,
  });
  const columns = [{ label: "View", show: anchor }, ...["This", "Other"].map(value), ...gapColumns(views, metric)];
  const all = state.rows === "all";
  const more = button(`Show all ${title.toLowerCase()}`, () => change({ rows: all ? null : "all" }), { pressed: all });
  return card(
    `${title} (${own.length} of ${views.length})`,
    own.length > 0 ? table(columns, all ? own : own.slice(0, FIRST_VIEWS)) : muted("None."),
    own.length > FIRST_VIEWS && controls(more),
  );
}

export function versusPage() {
  const title = "Two methods";
  if (data.metrics.length === 0 || data.methods.length < 2) {
    return { title, nodes: [element("h1", {}, title), message("This needs two methods, and a metric to compare by.")] };
  }
  const names = [...new Set([...sceneMethods, ...data.methods.map(({ name }) => name)])];
  const method = chosenMethod(names[1]);
  const others = names.filter((name) => name !== method);
  const pair = [method, others.includes(state.against) ? state.against : others[0]];
  Object.assign(state, { method, against: pair[1] });
  settle({ metric: data.metrics[0].name });
  const metric = named(data.metrics, state.metric);
  const scenes = data.scenes.filter(({ name }) => !state.scene || name === state.scene);
  const rows = scenes.map((scene) => compareScene(scene, pair, metric));
  const views = rows.flatMap((row) => row.views);
  const swap = () => change({ method: pair[1], against: pair[0] });
  const choose = (field) => (name) => (pair.includes(name) ? swap() : change({ [field]: name }));
  const sceneOptions = [["", "All"], ...data.scenes.map(({ name }) => [name, name])];
  const nodes = [
    element("h1", {}, title),
    controls(
      chooser("This method", methodOptions(), pair[0], choose("method")),
      chooser("Against", methodOptions(), pair[1], choose("against")),
      button("Swap", swap),
      chooser("Scene", sceneOptions, state.scene, (scene) => change({ scene: scene || null })),
      metricTabs(),
    ),
    meanTable(rows, pair, metric),
    views.length > 0 &&
      element(
        "div",
        { class: "halves" },
        viewTable("Best wins", 1, views, pair, metric),
        viewTable("Worst losses", -1, views, pair, metric),
      ),
  ];
  return { title: pair.map((name) => methodOf(name).short).join(" against "), nodes };
}
