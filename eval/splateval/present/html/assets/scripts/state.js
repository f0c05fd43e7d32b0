// The one state, from which every page is drawn. The address holds all of it, by names.

import { data, hasImage, named } from "./data.js";

// These follow the reader from page to page.
const KEPT = ["method", "against", "metric", "map", "layout", "hide"];
// Browsers limit how often a page may rewrite its address.
const PAUSE_MS = 300;

export let state = {};

let redraw = () => {};
let written = "";
let timer = null;

function parse(hash) {
  const fields = new URLSearchParams(hash.slice(1));
  return { page: "overview", ...Object.fromEntries(fields), hide: fields.getAll("hide") };
}

function address(fields) {
  const pairs = Object.entries(fields).flatMap(([name, value]) => [value ?? []].flat().map((item) => [name, item]));
  return `#${new URLSearchParams(pairs)}`;
}

export function writeAddress() {
  clearTimeout(timer);
  timer = null;
  // The reader may have gone elsewhere since this state was drawn.
  if (location.hash !== written || address(state) === written) return;
  history.replaceState(null, "", address(state));
  written = location.hash;
}

function readAddress() {
  written = location.hash;
  state = parse(written);
  redraw();
}

// The address of another page, or of another place on it.
export function link(place) {
  const kept = Object.fromEntries(KEPT.map((name) => [name, state[name]]));
  // A link leads neither to a method against itself, nor to a method that its scene or its view lacks.
  const scene = named(data.scenes, place.scene);
  const view = place.view && named(scene?.views ?? [], place.view);
  const lacks = (method) => named(scene?.absent ?? [], method) || (view && !view.missing && !hasImage(view, method));
  if (lacks(kept.method)) kept.method = null;
  if (lacks(kept.against) || kept.against === place.method) kept.against = null;
  return address({ page: place.page, scene: place.scene, view: place.view, ...kept, ...place });
}

// Goes there, and Back returns.
export function go(place) {
  writeAddress();
  history.pushState(null, "", link(place));
  readAddress();
}

export function change(changes) {
  Object.assign(state, changes);
  redraw();
}

// For what is on the screen already, such as the zoom during a pinch.
export function record(changes) {
  Object.assign(state, changes);
  timer ??= setTimeout(writeAddress, PAUSE_MS);
}

// Defaults enter the address too, so that it shows the same after the report is built with other methods.
export function settle(defaults) {
  for (const [name, value] of Object.entries(defaults)) state[name] ??= value;
}

export function start(draw) {
  redraw = () => {
    draw();
    writeAddress();
  };
  addEventListener("popstate", readAddress);
  addEventListener("click", writeAddress, { capture: true });
  addEventListener("pointerup", writeAddress);
  readAddress();
}
