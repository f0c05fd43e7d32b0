// The viewer: one view of a scene, with its images, maps and scores.

import { button, chooser, controls, group, tabs } from "../controls.js";
import { data, hasImage, heading, named, number, printed, scoresOf, TRUTH, viewTitle } from "../data.js";
import { card, element, muted } from "../dom.js";
import { doubts, methodKey, methodLabel, methodOptions } from "../methods.js";
import { change, link, settle, state } from "../state.js";
import { cellText, table } from "../tables.js";
import { thumbnail } from "../thumbnails.js";
import * as actions from "../viewer/actions.js";
import { preload } from "../viewer/images.js";
import { frameOf, panesOf, sourcesOf } from "../viewer/panes.js";

const STRIP_VIEWS = 9;
const { stage } = actions;

function header(scene, index) {
  const view = scene.views[index];
  const back = element("a", { href: link({ page: "scene", scene: scene.name }) }, scene.name);
  const steps = group(
    button("Previous view", () => actions.stepView(-1), { text: "\u2039", shortcut: "P" }),
    element("output", {}, `${index + 1} of ${scene.views.length}`),
    button("Next view", () => actions.stepView(1), { text: "\u203a", shortcut: "N" }),
  );
  const title = element("h1", {}, back, ` / ${viewTitle(view)} `, element("small", {}, view.reason));
  return element("header", {}, title, steps);
}

function side(label, field) {
  return chooser(label, [...methodOptions(), [TRUTH, "Ground truth"]], state[field], (name, typed) => {
    change({ [field]: name });
    // After a choice with the mouse, the arrow keys belong to the image again.
    if (!typed) stage.node.focus({ preventScroll: true });
  });
}

function toolbar(view) {
  const grid = state.layout === "grid";
  const maps = [["", "Image"], ...data.maps.map(({ name, title }) => [name, title])];
  const partial = view.images.some(({ box, mask }) => box || mask);
  return controls(
    !grid && [
      side("Left", "method"),
      button("Flip", actions.flip, { text: "\u21c4", shortcut: "F" }),
      side("Right", "against"),
    ],
    button("Side by side", actions.toggleGrid, { pressed: grid, shortcut: "G" }),
    tabs(maps, state.map ?? "", (map) => change({ map: map || null })),
    group(
      button("Zoom out", () => stage.step(-1), { text: "\u2212", shortcut: "-" }),
      button("Fit", () => stage.fit(), { text: stage.zoomLabel, shortcut: "0" }),
      button("Zoom in", () => stage.step(1), { text: "+", shortcut: "+" }),
    ),
    partial && button("Scored region", actions.toggleRegion, { pressed: state.region !== "off", shortcut: "R" }),
  );
}

function colourBar() {
  const map = named(data.maps, state.map);
  const bar = element("i", { style: `background: linear-gradient(90deg, ${data.palette})` });
  return (
    map &&
    element("span", { class: "scale" }, `${map.label}:`, element("b", {}, map.good), bar, element("b", {}, map.bad))
  );
}

function belowStage(scene) {
  const extras = controls(
    button("Copy as figure row", actions.copyFigureRow, { shortcut: "C" }),
    document.fullscreenEnabled && button("Full screen", actions.toggleFullScreen, { shortcut: "Z" }),
  );
  const caveats = scene.caveats.length > 0 && element("span", { class: "flag" }, scene.caveats.join(" "));
  const key = state.layout === "grid" && methodKey(scene.results.map(({ name }) => name));
  return element("div", { class: "below" }, colourBar(), caveats, extras, key);
}

function filmStrip({ name, views }, index) {
  const first = Math.max(Math.min(index - (STRIP_VIEWS - 1) / 2, views.length - STRIP_VIEWS), 0);
  const frame = (view) => {
    // The link is older than the last pan or zoom.
    const onclick = (event) => {
      event.currentTarget.href = link({ ...state, view: view.name });
    };
    const current = view === views[index] ? "true" : null;
    const attributes = { title: viewTitle(view), "aria-label": viewTitle(view), "aria-current": current, onclick };
    const href = link({ ...state, scene: name, view: view.name });
    return element("a", { ...attributes, href, "data-key": `view ${view.name}` }, thumbnail(view));
  };
  return views.length > 1 && element("div", { class: "strip" }, views.slice(first, first + STRIP_VIEWS).map(frame));
}

function scoreTable(scene, index) {
  const metricColumn = (metric) => {
    const scores = (result) => scoresOf(scene, result.name, metric.name);
    const by = (result) => number(scores(result)?.values[index]);
    const show = (result) => {
      const own = scores(result);
      if (by(result) === null) return cellText({ text: "\u2013", marks: "" });
      const text = printed(by(result), metric.decimals);
      const rivals = own.peers.map((name) => by({ name })).filter((value) => value !== null);
      const best = printed((metric.higher ? Math.max : Math.min)(...rivals), metric.decimals);
      return cellText({ text, marks: own.marks, rank: own.ranked && text === best ? 1 : 0 });
    };
    return { id: metric.name, label: heading(metric), by, show };
  };
  const choose = ({ name }) =>
    element("button", { onclick: () => change({ method: name }), "data-key": `left ${name}` }, methodLabel(name));
  const columns = [
    { label: "Method", show: choose },
    ...data.metrics.map(metricColumn),
    { label: "", class: "text flag", show: (result) => result.flags[index] },
  ];
  const repeated = scene.results.some((result) => result.runs > 1);
  const runs =
    repeated && muted("Each value is the mean over the repeated runs. The images are those of the first run.");
  return card("Scores of this view", table(columns, scene.results), runs, doubts(scene));
}

async function showImages(scene, index) {
  const view = scene.views[index];
  await stage.show(panesOf(scene, index), frameOf(view));
  if (state.page !== "view" || state.scene !== scene.name || state.view !== view.name) return;
  const count = scene.views.length;
  await preload([1, count - 1].flatMap((step) => sourcesOf(panesOf(scene, (index + step) % count))));
}

export function viewPage() {
  const scene = named(data.scenes, state.scene);
  const view = named(scene.views, state.view);
  const index = scene.views.indexOf(view);
  const all = scene.results.map(({ name }) => name);
  const names = view.missing ? all : all.filter((name) => hasImage(view, name));
  const other = (taken, sources) => sources.find((name) => name !== taken) ?? taken;
  settle({ method: other(state.against, names) });
  settle({ against: other(state.method, view.reference ? [TRUTH, ...names] : names) });
  showImages(scene, index);
  const hints = actions.HINTS.map(([keys, action]) => element("span", {}, element("kbd", {}, keys), ` ${action}`));
  const nodes = [
    header(scene, index),
    toolbar(view),
    stage.node,
    belowStage(scene),
    filmStrip(scene, index),
    scoreTable(scene, index),
    element("p", { class: "muted hints" }, hints),
  ];
  return { title: `${scene.name} / ${view.name}`, nodes, keys: actions.KEYS };
}
