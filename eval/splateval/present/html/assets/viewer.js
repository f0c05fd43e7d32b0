const TRUTH = -1;
const LAYERS = { render: "Image", error: "Error", ssim: "SSIM", lpips: "LPIPS" };
// Kept from view to view. `left` and `right` are methods, or TRUTH.
const viewing = { left: 0, right: TRUTH, layer: "render", grid: false, wipe: 50 };

// Panes that show the same part of their images. `camera.scale` is in screen pixels per image pixel.
class Stage {
  constructor([width, height], onzoom) {
    Object.assign(this, { width, height, onzoom, camera: null });
    this.node = element("div", { class: "stage", tabindex: 0, role: "group", "aria-label": "Images; arrow keys pan" });
    this.node.addEventListener("wheel", (event) => this.wheel(event), { passive: false });
    this.node.onpointerdown = (event) => this.drag(event);
    this.node.ondblclick = () => this.fit();
    new ResizeObserver(() => this.node.isConnected && this.draw()).observe(this.node);
  }

  show(panes) {
    const columns = viewing.grid ? Math.min(panes.length, Math.ceil(Math.sqrt(panes.length + 2))) : 1;
    this.node.classList.toggle("wipe", !viewing.grid);
    this.node.style.gridTemplateColumns = `repeat(${panes.length === 4 ? 2 : columns}, 1fr)`;
    this.node.replaceChildren(
      ...panes.map(({ src, label }) => element("div", { class: "pane" }, element("img", { src, alt: label }), element("span", {}, label))),
      ...(viewing.grid ? [] : [element("div", { class: "divider" })]),
    );
    if (this.node.isConnected) this.draw();
  }

  get box() {
    return this.node.firstChild.getBoundingClientRect();
  }

  get fitted() {
    const scale = Math.min(this.box.width / this.width, this.box.height / this.height) * devicePixelRatio;
    return { scale, x: this.width / 2, y: this.height / 2 };
  }

  draw() {
    const { scale, x, y } = this.camera ?? this.fitted;
    const [box, size] = [this.box, scale / devicePixelRatio];
    const pixels = (length) => `${Math.round(length * devicePixelRatio) / devicePixelRatio}px`;
    const place = { left: pixels(box.width / 2 - x * size), top: pixels(box.height / 2 - y * size), width: pixels(this.width * size) };
    for (const image of this.node.querySelectorAll("img")) Object.assign(image.style, place);
    this.node.classList.toggle("sharp", scale >= 1);
    this.node.style.setProperty("--wipe", `${viewing.wipe}%`);
    this.onzoom(scale);
  }

  fit() {
    this.camera = null;
    this.draw();
  }

  // Keeps the point at (dx, dy) from the pane's centre in place.
  zoom(factor, dx = 0, dy = 0) {
    const old = this.camera ?? this.fitted;
    const scale = Math.min(Math.max(old.scale * factor, Math.min(this.fitted.scale, 1)), Math.max(this.fitted.scale, 64));
    const shift = devicePixelRatio * (1 / old.scale - 1 / scale);
    this.camera = { scale, x: old.x + dx * shift, y: old.y + dy * shift };
    this.pan(0, 0);
  }

  // To the next power of two, at which every pixel has the same size on the screen.
  step(direction) {
    const level = Math.log2((this.camera ?? this.fitted).scale);
    this.zoom(2 ** ((direction > 0 ? Math.floor(level + 1e-6) + 1 : Math.ceil(level - 1e-6) - 1) - level));
  }

  pan(dx, dy) {
    const { scale, x, y } = this.camera ?? this.fitted;
    const within = (value, most) => Math.min(Math.max(value, 0), most);
    const size = scale / devicePixelRatio;
    this.camera = { scale, x: within(x + dx / size, this.width), y: within(y + dy / size, this.height) };
    this.draw();
  }

  wheel(event) {
    event.preventDefault();
    const box = event.target.closest(".pane")?.getBoundingClientRect() ?? this.box;
    const [dx, dy] = [event.clientX - box.x - box.width / 2, event.clientY - box.y - box.height / 2];
    this.zoom(Math.exp(-event.deltaY * (event.deltaMode ? 0.06 : 0.002)), dx, dy);
  }

  drag(start) {
    const wiping = start.target.classList.contains("divider");
    let last = start;
    this.node.setPointerCapture(start.pointerId);
    this.node.onlostpointercapture = () => (this.node.onpointermove = null);
    this.node.onpointermove = (event) => {
      if (wiping) viewing.wipe = Math.min(Math.max((100 * (event.clientX - this.box.x)) / this.box.width, 0), 100);
      wiping ? this.draw() : this.pan(last.clientX - event.clientX, last.clientY - event.clientY);
      last = event;
    };
  }
}

function scoreTable(scene, view) {
  const name = (method) => [element("i", { class: "dot", style: `background: ${data.methods[method].colour}` }), data.methods[method].label];
  const columns = [
    { label: "Method", class: "name", show: name },
    ...data.metrics.map(({ label }, metric) => ({ label, show: (method) => printed(score(scene, method, metric, view), metric) })),
    { label: "", class: "name flag", show: (method) => scene.methods[method].flags[view] },
  ];
  return table(columns, methodsOf(scene));
}

function colourBar(layer) {
  const { label, good, bad } = data.scales[layer];
  return [`${label}:`, element("b", {}, `${good}`), element("i", { style: `background: linear-gradient(90deg, ${data.palette})` }), element("b", {}, `${bad}`)];
}

// Returns the page's nodes, and what each key does.
function viewPage(place, view, left, right) {
  const scene = data.scenes[place];
  const images = scene.images[view];
  const title = element("h1", {}, element("a", { href: `#scene/${place}` }, scene.title), ` / ${scene.views[view]} `, element("small", {}, images?.reason));
  if (!images) {
    const remedy = "This report holds no images of this view. --all-views includes every view whose files still exist.";
    return { nodes: [title, element("p", { class: "message" }, remedy), scoreTable(scene, view)] };
  }
  const methods = Object.keys(images.methods).map(Number);
  const sources = [...methods, TRUTH];
  const layers = Object.keys(LAYERS).filter((layer) => layer in images.methods[methods[0]]);
  const pick = (...wishes) => wishes.find((source) => sources.includes(source));
  viewing.left = pick(left, viewing.left, methods[0]);
  viewing.right = pick(right, left === undefined ? viewing.right : TRUTH, TRUTH);
  if (!layers.includes(viewing.layer)) viewing.layer = "render";

  const slider = element("input", { type: "range", class: "slider", "aria-label": "Wipe", step: 1 });
  const zoomLabel = element("button", { title: "Fit (0)", onclick: () => stage.fit() });
  const stage = new Stage(images.methods[methods[0]].size, (scale) => {
    zoomLabel.textContent = `${Math.round(scale * 100)}%`;
    slider.value = viewing.wipe;
  });
  slider.oninput = () => {
    viewing.wipe = Number(slider.value);
    stage.draw();
  };
  const options = [...methodOptions(methods), [TRUTH, "Ground truth"]];
  const sides = Object.fromEntries(
    [["left", "Left"], ["right", "Right"]].map(([side, label]) => [side, chooser(label, options, viewing[side], (value) => change({ [side]: Number(value) }))]),
  );
  const layerButtons = layers.map((layer) => element("button", { onclick: () => change({ layer }) }, LAYERS[layer]));
  const gridButton = element("button", { onclick: () => change({ grid: !viewing.grid }) }, "Side by side");
  const scale = element("div", { class: "scale" });

  function pane(source) {
    if (source !== TRUTH) return { src: images.methods[source][viewing.layer], label: data.methods[source].label };
    // Methods may have been scored on different ground truth, so it is that of the method beside it.
    const beside = [viewing.left, viewing.right, methods[0]].find((method) => method !== TRUTH);
    return { src: images.methods[beside].gt, label: "Ground truth" };
  }

  function change(changes) {
    Object.assign(viewing, changes);
    stage.show((viewing.grid ? sources : [viewing.left, viewing.right]).map(pane));
    for (const side in sides) sides[side].lastChild.value = viewing[side];
    layerButtons.forEach((button, index) => (button.ariaPressed = layers[index] === viewing.layer));
    gridButton.ariaPressed = slider.hidden = viewing.grid;
    scale.replaceChildren(...(viewing.layer === "render" ? [] : colourBar(viewing.layer)));
  }

  const shown = [...scene.images.keys()].filter((index) => scene.images[index]);
  const go = (step) => (location.hash = `#view/${place}/${shown.at((shown.indexOf(view) + step) % shown.length)}`);
  const flip = () => change({ left: viewing.right, right: viewing.left });
  const button = (label, hint, onclick) => element("button", { title: hint, "aria-label": hint, onclick }, label);
  const controls = element(
    "div", { class: "controls" }, sides.left, sides.right,
    element("span", {}, button("Flip", "Flip", flip), gridButton),
    element("span", {}, layerButtons),
    element("span", {}, button("\u2212", "Zoom out", () => stage.step(-1)), zoomLabel, button("+", "Zoom in", () => stage.step(1))),
    element("span", {}, button("\u2039", "Previous view", () => go(-1)), button("\u203a", "Next view", () => go(1))),
  );
  const hints = [["F", "flip"], ["1\u20139", "left image"], ["G", "side by side"], ["M", "maps"], ["+ \u2212 0", "zoom"], ["arrows", "pan"], ["P N", "views"], ["Esc", "scene"]];
  const help = element("p", { class: "muted" }, hints.flatMap(([keys, action]) => [element("kbd", {}, keys), ` ${action}\u2003`]));
  change({});
  const keys = {
    f: flip, g: gridButton.onclick, p: () => go(-1), n: () => go(1), escape: () => (location.hash = `#scene/${place}`),
    m: () => change({ layer: layers[(layers.indexOf(viewing.layer) + 1) % layers.length] }),
    "+": () => stage.step(1), "=": () => stage.step(1), "-": () => stage.step(-1), 0: () => stage.fit(),
    arrowleft: () => stage.pan(-60, 0), arrowright: () => stage.pan(60, 0), arrowup: () => stage.pan(0, -60), arrowdown: () => stage.pan(0, 60),
    ...Object.fromEntries(sources.slice(0, 9).map((source, index) => [index + 1, () => change({ left: source })])),
  };
  return { nodes: [title, controls, stage.node, slider, scale, scoreTable(scene, view), help], keys };
}
