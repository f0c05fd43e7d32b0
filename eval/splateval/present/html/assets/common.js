const data = JSON.parse(document.getElementById("data").textContent);

// Strings become text nodes, so no name is ever read as markup.
function element(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node[name] = value;
    else if (value !== undefined) node.setAttribute(name, value);
  }
  node.append(...children.flat().filter((child) => child !== null && child !== undefined));
  return node;
}

// `options` holds pairs of a value and its label.
function chooser(label, options, chosen, onchange) {
  const select = element("select", { "aria-label": label }, options.map(([value, text]) => element("option", { value }, text)));
  select.value = chosen;
  select.onchange = () => onchange(select.value);
  return element("label", {}, label, select);
}

const methodsOf = (scene) => Object.keys(scene.methods).map(Number);
const methodOptions = (places) => places.map((place) => [place, data.methods[place].label]);

function score(scene, method, metric, view) {
  const value = scene.methods[method]?.scores[metric][view] ?? null;
  return value === null ? null : Number(value);
}

function printed(value, metric) {
  if (value === null) return "\u2013";
  return Number.isFinite(value) ? value.toFixed(data.metrics[metric].decimals) : value > 0 ? "\u221e" : "-\u221e";
}

// Each column has a `label`, `show(row)` and perhaps `by(row)`, which makes it sortable.
function table(columns, rows, order = { column: null, sign: 1 }) {
  const body = element("tbody");
  const heads = columns.map((column, place) => {
    const sort = () => {
      Object.assign(order, { sign: order.column === place ? -order.sign : 1, column: place });
      fill();
    };
    return element("th", { class: column.class }, column.by ? element("button", { onclick: sort }, column.label) : column.label);
  });
  function fill() {
    const by = columns[order.column]?.by;
    const compare = (a, b) => (a === null) - (b === null) || order.sign * ((a > b) - (a < b));
    const sorted = by ? [...rows].sort((a, b) => compare(by(a), by(b))) : rows;
    heads.forEach((head, place) => {
      head.ariaSort = place !== order.column ? null : order.sign > 0 ? "ascending" : "descending";
    });
    body.replaceChildren(
      ...sorted.map((row) => element("tr", {}, columns.map((column) => element("td", { class: column.class }, column.show(row))))),
    );
  }
  fill();
  return element("div", { class: "scroll" }, element("table", {}, element("thead", {}, element("tr", {}, heads)), body));
}
