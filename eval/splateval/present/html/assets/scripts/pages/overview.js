import { meanCharts } from "../charts/dots.js";
import { copy } from "../clipboard.js";
import { button, controls } from "../controls.js";
import { data, named } from "../data.js";
import { card, element, message, muted } from "../dom.js";
import { methodLabel, methodOf, metricTabs } from "../methods.js";
import { link, settle, state } from "../state.js";
import { legend, rankedTable, table } from "../tables.js";
import { notableViews } from "../thumbnails.js";

// A row of the verdict starts with its scene, method, metric and view.
function verdictCell(row, place) {
  const [name, method, , view] = row;
  const scene = named(data.scenes, name);
  const shown = place === 3 && scene && named(scene.results, method);
  if (!shown) return row[place];
  const target = named(scene.views, view) ? { page: "view", view } : { page: "scene" };
  return element("a", { href: link({ ...target, scene: name, method }) }, view);
}

function verdict({ headings, sections, doubts, accept }) {
  const columns = headings.map((label, place) => ({
    label,
    class: place < 4 ? "text" : "",
    show: (row) => verdictCell(row, place),
  }));
  const copyCommand = button("Copy the command", () => copy(accept, "the command"));
  return [
    doubts.map((text) => message(text)),
    sections.map(([title, rows]) => card(title, table(columns, rows))),
    notableViews(data.scenes),
    accept && card("If the change is meant", element("p", { class: "wrap" }, element("code", {}, accept)), copyCommand),
  ];
}

// Where each metric has a table of its own, those of one metric are shown at a time.
function sceneTables() {
  const metrics = data.metrics.filter(({ name }) => data.sceneTables.some((source) => source.metric === name));
  settle({ metric: metrics[0]?.name });
  const hidden = metrics.map(({ name }) => name).filter((name) => name !== state.metric);
  const sources = data.sceneTables.filter((source) => !hidden.includes(source.metric));
  const tables = sources.map((source) => rankedTable(source));
  return card("Each scene", metrics.length > 1 && controls(metricTabs(metrics)), tables, legend(sources));
}

function signatures() {
  const users = (names) =>
    names.length > 1 && names.length === data.methods.length
      ? "all"
      : names.map((name) => methodOf(name).short).join(", ");
  const columns = [
    { label: "Metric", show: (row) => row.metric },
    { label: "Signature", class: "text wrap", show: (row) => element("code", {}, row.signature) },
    { label: "Methods", class: "text wrap", show: (row) => users(row.methods) },
  ];
  return card("Signatures", table(columns, data.signatures));
}

function fullNames() {
  const shortened = data.methods.filter((method) => method.short !== method.label);
  const columns = [
    { label: "Shown as", show: (method) => methodLabel(method.name) },
    { label: "Full name", class: "text wrap", show: (method) => method.label },
  ];
  return shortened.length > 0 && card("Methods", table(columns, shortened));
}

export function overviewPage() {
  const { tables, chartTable, gate } = data;
  const title = gate?.headline ?? "Overview";
  const doubts = data.scenes.flatMap((scene) => scene.doubts.map((text) => `${scene.name}, ${text}`));
  // A verdict has the doubts among its own messages.
  const warnings = gate ? data.notes : [...data.notes, ...doubts];
  const charts = chartTable ? meanCharts(chartTable) : [];
  const nodes = [
    element("h1", {}, title),
    data.errors.map((text) => message(text, "error")),
    gate && verdict(gate),
    tables.length > 0 &&
      card(
        "Results",
        tables.map((source) => rankedTable(source)),
        legend(tables),
      ),
    warnings.length > 0 &&
      card(
        "Warnings",
        warnings.map((text) => message(text)),
      ),
    charts.length > 0 && card("Gaps between the methods", charts),
    data.sceneTables.length > 0 && sceneTables(),
    fullNames(),
    data.signatures.length > 0 && signatures(),
    muted(data.footer),
  ];
  return { title, nodes };
}
