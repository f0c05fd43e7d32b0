// What each pane of the viewer shows: its label, and its layers or the reason why it has none.

import { data, named, number, printed, scoresOf, TRUTH } from "../data.js";
import { element } from "../dom.js";
import { isVisible, methodLabel, methodOf } from "../methods.js";
import { state } from "../state.js";
import { loadImage } from "./images.js";

// The size that the view's images are drawn at: that of the largest.
export function frameOf(view) {
  return view.images.flatMap(({ size }) => (size ? [size] : [])).sort((a, b) => b[0] - a[0])[0];
}

// What was not scored is dimmed, and the rest is outlined.
function scoredRegion({ box, mask }) {
  if (state.region === "off") return [];
  return [...(mask ? [{ source: mask, box }] : []), ...(box ? [{ box }] : [])];
}

function whyNoMap() {
  if (!named(data.maps, state.map)) return `This report has no ${state.map} maps.`;
  return "This map did not fit into the report. Build it with a larger --budget, or --all-views.";
}

function methodPane(scene, index, name) {
  const view = scene.views[index];
  const mapped = data.metrics.find((metric) => metric.name.toLowerCase().startsWith(state.map));
  const metric = mapped ?? named(data.metrics, state.metric) ?? data.metrics[0];
  const scores = scoresOf(scene, name, metric?.name);
  const value = number(scores?.values[index]);
  const score = value !== null && element("b", {}, `${metric.label} ${printed(value, metric.decimals)}${scores.marks}`);
  const runs = named(scene.results, name)?.runs;
  const mean = score && runs > 1 && element("span", {}, `mean of ${runs} runs`);
  const pane = { label: [methodLabel(name), score, mean], alt: methodOf(name).label };
  const images = named(view.images, name);
  if (!images?.render) return { ...pane, missing: named(scene.absent, name)?.reason ?? images?.missing };
  const map = state.map && named(images.maps, state.map);
  if (state.map && !map?.source) return { ...pane, missing: map?.missing ?? whyNoMap() };
  const below = !map || map.box ? [{ source: images.render }] : [];
  const above = map ? [{ source: map.source, box: map.box }] : [];
  return { ...pane, size: images.size, layers: [...below, ...above, ...scoredRegion(images)] };
}

// Methods may have been scored on different ground truth. The label then says whose it is.
function truthPane(view, images) {
  const several = new Set(view.images.map(({ gt }) => gt).filter(Boolean)).size > 1;
  const label = several && images.gt ? `Ground truth of ${methodOf(images.name).short}` : "Ground truth";
  const pane = { label: element("span", { class: "method" }, label), alt: label };
  if (!images.gt) return { ...pane, missing: "This view was scored without a ground truth." };
  return { ...pane, size: images.size, layers: [{ source: images.gt }, ...scoredRegion(images)] };
}

// Panes that lack their image for the same reason become one, which leaves the room to the images.
function merged(panes) {
  const notices = [...new Set(panes.map(({ missing }) => missing).filter(Boolean))].map((missing) => {
    const alike = panes.filter((pane) => pane.missing === missing);
    return alike.length > 1 ? { missing, label: element("span", {}, `${alike.length} methods`) } : alike[0];
  });
  return [...panes.filter(({ missing }) => !missing), ...notices];
}

export function panesOf(scene, index) {
  const view = scene.views[index];
  if (view.missing) return [{ missing: view.missing }];
  const loaded = view.images.filter((images) => images.render);
  if (state.layout === "grid") {
    const names = scene.results.map(({ name }) => name).filter(isVisible);
    const truths = loaded.filter(({ name, gt }) => gt && (names.includes(name) || names.length === 0));
    const distinct = truths.filter((images) => truths.find(({ gt }) => gt === images.gt) === images);
    return merged([
      ...names.map((name) => methodPane(scene, index, name)),
      ...distinct.map((images) => truthPane(view, images)),
    ]);
  }
  const sides = [...new Set([state.method, state.against])];
  const beside = loaded.find(({ name }) => sides.includes(name)) ?? loaded[0];
  return sides.map((name) => (name === TRUTH ? truthPane(view, beside) : methodPane(scene, index, name)));
}

export const sourcesOf = (panes) => panes.flatMap(({ layers = [] }) => layers.flatMap(({ source }) => source ?? []));

async function layerNode({ source, box }, [width, height], alt) {
  const node = source ? (await loadImage(source)).cloneNode() : element("i", { class: "outline" });
  if (source) Object.assign(node, { alt, decoding: "sync" });
  const [left, top, across, down] = (box ?? [0, 0, width, height]).map((n, i) => (100 * n) / (i % 2 ? height : width));
  node.style.cssText = `left: ${left}%; top: ${top}%; width: ${across}%; height: ${down}%`;
  return node;
}

async function picture({ layers, size, alt }, frame) {
  const nodes = await Promise.all(layers.map((layer, place) => layerNode(layer, size, place ? "" : alt)));
  const scale = Math.min(frame[0] / size[0], frame[1] / size[1]);
  return element(
    "div",
    { class: "picture", style: `--width: ${size[0] * scale}; --height: ${size[1] * scale}` },
    nodes,
  );
}

// Resolves once the pane can be painted whole.
export async function paneNode(pane, frame) {
  const notice = (text) => element("p", { class: "notice" }, text);
  const content = pane.layers
    ? await picture(pane, frame).catch((error) => notice(error.message))
    : notice(pane.missing);
  return element("div", { class: "pane" }, content, pane.label && element("div", { class: "label" }, pane.label));
}
