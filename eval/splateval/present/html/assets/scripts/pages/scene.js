import { curveChart } from "../charts/curves.js";
import { spreadChart } from "../charts/dots.js";
import { chooser, controls } from "../controls.js";
import { data, gap, heading, named, number, printed, scoresOf, viewTitle } from "../data.js";
import { card, element, message, muted } from "../dom.js";
import { chosenMethod, doubts, isVisible, methodKey, methodOf, methodOptions, metricTabs } from "../methods.js";
import { change, link, settle, state } from "../state.js";
import { legend, rankedTable, table } from "../tables.js";
import { notableViews, thumbnail } from "../thumbnails.js";

const labels = (names) => names.map((name) => methodOf(name).short).join(", ");

// A method's values, or their differences from those of `base`.
function seriesOf(scene, name, base) {
  const { values, marks, worst } = scoresOf(scene, name, state.metric);
  const value = (own, index) => {
    const other = base ? number(base.values[index]) : 0;
    return own === null || other === null ? null : gap(number(own), other);
  };
  return { method: methodOf(name), marks, values: values.map(value), worst: base ? null : worst };
}

function charts(scene) {
  const metric = named(data.metrics, state.metric);
  const names = scene.results.map((result) => result.name);
  const hasViews = (name) => scoresOf(scene, name, metric.name)?.spread;
  const [having, lacking] = [names.filter(hasViews), names.filter((name) => !hasViews(name))];
  const base = having.includes(state.base) && scoresOf(scene, state.base, metric.name);
  const unlike = base ? having.filter((name) => !base.peers.includes(name)) : [];
  const shown = having.filter((name) => isVisible(name) && !unlike.includes(name));
  const series = shown
    .map((name) => seriesOf(scene, name, base))
    .filter(({ values }) => values.some((v) => v !== null));
  const bases = [["", "Values"], ...having.map((name) => [name, `Difference from ${methodOf(name).short}`])];
  const repeated = scene.results.some((result) => result.runs > 1);
  return card(
    "Over the views",
    controls(
      metricTabs(),
      having.length > 1 && chooser("Show", bases, base ? state.base : "", (name) => change({ base: name || null })),
    ),
    state.base && !base && message(`${labels([state.base])} has no ${metric.label} values to take differences from.`),
    lacking.length > 0 && message(`There are no ${metric.label} values of single views for ${labels(lacking)}.`),
    unlike.length > 0 && message(`Not drawn, since views, ground truth or convention differ: ${labels(unlike)}.`),
    having.length > 1 && methodKey(having),
    series.length > 0 && [curveChart(scene, metric, series, base && state.base), spreadChart(scene, metric, shown)],
    muted(
      !base && "A ring marks each method's worst view. ",
      "Boxes span the quartiles.",
      repeated && " Each value is the mean over the repeated runs.",
    ),
  );
}

function viewList(scene, method) {
  const result = named(scene.results, method);
  const choice = controls(chooser("Method", methodOptions(), method, (name) => change({ method: name })));
  if (!result) return card("Views", choice, message(named(scene.absent, method).reason));
  const anchor = (index) => {
    const view = scene.views[index];
    const href = link({ page: "view", scene: scene.name, view: view.name, method });
    return element("a", { href, class: "view" }, thumbnail(view), viewTitle(view));
  };
  const metricColumn = (metric) => {
    const scores = named(result.metrics, metric.name);
    const by = (index) => number(scores?.values[index]);
    const show = (index) => printed(by(index), metric.decimals) + (by(index) === null ? "" : scores.marks);
    return { id: metric.name, label: heading(metric), by, show };
  };
  const flag = (index) => result.flags[index];
  const columns = [
    { id: "view", label: "View", by: (index) => index, show: anchor },
    ...data.metrics.map(metricColumn),
    ...(result.flags.some(Boolean)
      ? [{ id: "flag", label: "Metrics disagree", class: "text flag", by: flag, show: flag }]
      : []),
  ];
  return card("Views", choice, table(columns, [...scene.views.keys()]));
}

export function scenePage() {
  const scene = named(data.scenes, state.scene);
  const method = chosenMethod(scene.results[0]?.name ?? data.methods[0].name);
  settle({ method, metric: data.metrics[0]?.name });
  const hasViews = scene.views.length > 0;
  const means = card("Means", rankedTable(scene.table, { title: "", grouped: false }), legend([scene.table]));
  const nodes = [
    element("h1", {}, scene.name),
    doubts(scene),
    element("div", { class: "beside" }, means, notableViews([scene])),
    hasViews && state.metric && charts(scene),
    hasViews ? viewList(scene, method) : muted("These results hold no values of single views."),
  ];
  return { title: scene.name, nodes };
}
