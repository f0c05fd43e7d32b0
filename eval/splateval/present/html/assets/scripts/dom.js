// Builds elements. Strings become text nodes, so no name is ever read as markup.

const isShown = (child) => child !== null && child !== undefined && child !== false && child !== "";

export const nodesOf = (children) => children.flat(Infinity).filter(isShown);

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value === undefined || value === null) continue;
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else node.setAttribute(name, value);
  }
  node.append(...nodesOf(children));
  return node;
}

export function element(tag, attributes = {}, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

export function svg(tag, attributes = {}, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

// Unlike `replaceChildren`, it does not touch the nodes that stay, so they keep their focus and pointers.
export function setChildren(parent, nodes) {
  for (const child of [...parent.children]) {
    if (!nodes.includes(child)) child.remove();
  }
  nodes.forEach((node, place) => {
    if (parent.children[place] !== node) parent.insertBefore(node, parent.children[place] ?? null);
  });
}

export const card = (title, ...children) =>
  element("section", { class: "card", "aria-label": title }, element("h2", {}, title), children);

export const message = (text, kind = "warning") => element("p", { class: `message ${kind}` }, text);

export const muted = (...children) => element("p", { class: "muted" }, children);
