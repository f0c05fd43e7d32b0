// What the viewer's buttons and keys do.

import { copy } from "../clipboard.js";
import { data, hasImage, named, sceneMethods, TRUTH } from "../data.js";
import { change, go, state } from "../state.js";
import { Stage } from "./stage.js";

const PAN_PIXELS = 60;

export const stage = new Stage((step) => stepView(step));

const scene = () => named(data.scenes, state.scene);

// Zoom, spot and all else stay.
export const openView = (view) => go({ ...state, view: view.name });

export function stepView(step, { withImages = false } = {}) {
  const views = scene().views.filter((view) => !withImages || hasImage(view, state.method) || view.name === state.view);
  const index = views.findIndex((view) => view.name === state.view);
  if (views.length > 1) openView(views.at((index + step) % views.length));
}

export const flip = () => change({ method: state.against, against: state.method });

export const toggleGrid = () => change({ layout: state.layout === "grid" ? null : "grid" });

export const toggleRegion = () => change({ region: state.region === "off" ? null : "off" });

export function toggleFullScreen() {
  if (document.fullscreenElement) document.exitFullscreen();
  else stage.node.requestFullscreen?.();
}

// In the form of `rows` in configs/figure.yaml. Without a zoom, `splateval figure` picks the boxes.
export function copyFigureRow() {
  const fields = [`scene: ${JSON.stringify(state.scene)}`, `view: ${JSON.stringify(state.view)}`];
  if (stage.isZoomedIn) fields.push(`boxes: [[${stage.geometry.visibleBox(stage.camera).join(", ")}]]`);
  copy(`  - {${fields.join(", ")}}\n`, "a row for a figure's config");
}

function nextMap() {
  const maps = [null, ...data.maps.map(({ name }) => name)];
  change({ map: maps[(maps.indexOf(state.map ?? null) + 1) % maps.length] });
}

function stepMethod(step) {
  const names = scene().results.map(({ name }) => name);
  change({ method: names.at((names.indexOf(state.method) + step) % names.length) });
}

const sideways = (step) => () => (stage.isZoomedIn ? stage.pan(step * PAN_PIXELS, 0) : stepView(step));
const upright = (step) => () => stage.isZoomedIn && stage.pan(0, step * PAN_PIXELS);
const leftImages = [...sceneMethods, TRUTH].slice(0, 9);

export const KEYS = {
  ...Object.fromEntries(leftImages.map((method, index) => [index + 1, () => change({ method })])),
  j: () => stepMethod(1),
  k: () => stepMethod(-1),
  f: flip,
  g: toggleGrid,
  m: nextMap,
  r: toggleRegion,
  c: copyFigureRow,
  z: toggleFullScreen,
  p: (event) => stepView(-1, { withImages: event.shiftKey }),
  n: (event) => stepView(1, { withImages: event.shiftKey }),
  "+": () => stage.step(1),
  "=": () => stage.step(1),
  "-": () => stage.step(-1),
  0: () => stage.fit(),
  arrowleft: sideways(-1),
  arrowright: sideways(1),
  arrowup: upright(-1),
  arrowdown: upright(1),
  escape: () => go({ page: "scene", scene: state.scene }),
};

export const HINTS = [
  ["P N", "views"],
  ["Shift+N", "next with images"],
  ["1\u20139 J K", "left image"],
  ["F", "flip"],
  ["G", "side by side"],
  ["M", "maps"],
  ["+ \u2212 0", "zoom"],
  ["arrows", "pan"],
  ["Z", "full screen"],
  ["C", "figure row"],
  ["Esc", "scene"],
];
