// Panes that show the same part of their images, under a wipe or in a grid. The stage outlives each drawing of the page.

import { element, setChildren } from "../dom.js";
import { record, state } from "../state.js";
import { cameraFields, cameraFrom, Geometry, within } from "./camera.js";
import { listenToGestures } from "./gestures.js";
import { paneNode } from "./panes.js";

const WIPE_STEP = 5;

// The number of columns at which the images are largest.
function bestColumns(count, frame, { clientWidth, clientHeight }) {
  const size = (columns) =>
    Math.min(clientWidth / columns / frame[0], clientHeight / Math.ceil(count / columns) / frame[1]);
  return Array.from({ length: count }, (_, index) => index + 1).reduce((a, b) => (size(b) > size(a) ? b : a), 1);
}

export class Stage {
  camera = null;
  frame = null;
  panes = [];
  latest = null;
  zoomLabel = element("span", {}, "Fit");

  // `onswipe` gets 1 for the next view, and -1 for the previous.
  constructor(onswipe) {
    this.onswipe = onswipe;
    this.node = element("div", {
      class: "stage",
      tabindex: 0,
      role: "group",
      "aria-label": "Images",
      "data-key": "stage",
    });
    const onkeydown = (event) => this.wipeByKey(event);
    this.divider = element("div", { class: "divider", tabindex: 0, role: "slider", "aria-label": "Wipe", onkeydown });
    this.divider.dataset.key = "wipe";
    listenToGestures(this);
    new ResizeObserver(() => this.draw()).observe(this.node);
  }

  // The old images stay until the new ones are ready.
  async show(panes, frame) {
    if (!this.node.isConnected) this.replace([], frame);
    this.camera = cameraFrom(state);
    this.node.ariaBusy = true;
    const request = Promise.all(panes.map((pane) => paneNode(pane, frame)));
    this.latest = request;
    const nodes = await request;
    if (this.latest !== request) return;
    this.node.ariaBusy = false;
    this.replace(nodes, frame);
  }

  replace(panes, frame) {
    Object.assign(this, { panes, frame });
    const wiping = state.layout !== "grid" && panes.length === 2;
    this.node.classList.toggle("wipe", wiping);
    this.node.classList.toggle("grid", state.layout === "grid");
    if (frame) this.node.style.setProperty("--aspect", frame[0] / frame[1]);
    setChildren(this.node, wiping ? [...panes, this.divider] : panes);
    this.draw();
  }

  // Null while there is no image.
  get geometry() {
    const box = this.panes[0]?.getBoundingClientRect();
    return this.frame && box?.width ? new Geometry(this.frame, [box.width, box.height]) : null;
  }

  get isZoomedIn() {
    return this.geometry?.isZoomedIn(this.camera) ?? false;
  }

  get wipe() {
    return within(Number(state.wipe ?? 50) || 0, 0, 100);
  }

  draw() {
    const { classList, style } = this.node;
    const columns = classList.contains("grid") ? bestColumns(this.panes.length, this.frame ?? [3, 2], this.node) : 1;
    style.setProperty("--columns", columns);
    style.setProperty("--wipe", `${this.wipe}%`);
    this.divider.ariaValueNow = this.wipe;
    classList.toggle("zoomed", this.isZoomedIn);
    const { geometry, camera, frame } = this;
    if (!geometry) return;
    const { zoom, x, y } = geometry.bounded(camera);
    // CSS fits the image by itself, so that it also fits the page when it is printed.
    const fitted = `min(100cqw / ${frame[0]}, 100cqh / ${frame[1]})`;
    style.setProperty("--pixel", camera ? `${zoom / devicePixelRatio}px` : fitted);
    style.setProperty("--x", x - frame[0] / 2);
    style.setProperty("--y", y - frame[1] / 2);
    classList.toggle("sharp", zoom >= 1);
    this.zoomLabel.textContent = `${Math.round(zoom * 100)}%`;
  }

  // `next` gives the new camera.
  move(next) {
    const { geometry } = this;
    if (!geometry) return;
    this.camera = next(geometry);
    record(cameraFields(this.camera));
    this.draw();
  }

  fit() {
    this.move(() => null);
  }

  step(direction) {
    this.move((geometry) => geometry.stepped(this.camera, direction));
  }

  pan(dx, dy) {
    this.move((geometry) => geometry.panned(this.camera, dx, dy));
  }

  zoomAt({ x, y }, factor) {
    const boxes = this.panes.map((pane) => pane.getBoundingClientRect());
    const box = boxes.find(({ right, bottom }) => x <= right && y <= bottom) ?? boxes.at(-1);
    this.move((geometry) =>
      geometry.zoomed(this.camera, factor, x - box.x - box.width / 2, y - box.y - box.height / 2),
    );
  }

  toggleZoom(point) {
    const fit = this.geometry?.fit;
    if (this.camera || !fit) this.fit();
    else this.zoomAt(point, 2 ** Math.max(Math.ceil(Math.log2(fit * 2)), 0) / fit);
  }

  setWipe(percent) {
    record({ wipe: Math.round(within(percent, 0, 100) * 10) / 10 });
    this.draw();
  }

  wipeTo({ x }) {
    const { left, width } = this.node.getBoundingClientRect();
    if (this.divider.isConnected) this.setWipe((100 * (x - left)) / width);
  }

  wipeByKey(event) {
    const target = { ArrowLeft: this.wipe - WIPE_STEP, ArrowRight: this.wipe + WIPE_STEP, Home: 0, End: 100 }[
      event.key
    ];
    if (target === undefined) return;
    event.preventDefault();
    this.setWipe(target);
  }
}
