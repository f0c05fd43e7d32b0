const main = document.querySelector("main");
let keys = {};

const template = (id) => document.getElementById(id).content.cloneNode(true);

function pageAt(kind, [place, view, left, right]) {
  const scene = data.scenes[place];
  if (kind === "view" && scene?.views[view] !== undefined) return { ...viewPage(place, view, left, right), link: `#scene/${place}` };
  if (kind === "scene" && scene) return { nodes: [template(`scene-${place}`), viewList(place)], link: `#scene/${place}` };
  if (kind === "versus" && data.methods.length > 1) return { nodes: versusPage(), link: "#versus" };
  return { nodes: [template("overview")], link: "#overview" };
}

function route() {
  const [kind, ...numbers] = location.hash.slice(1).split("/");
  const page = pageAt(kind, numbers.map(Number));
  keys = page.keys ?? {};
  main.replaceChildren(...page.nodes);
  main.querySelectorAll(".thumbnails").forEach(fillThumbnails);
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.hash === page.link ? "page" : null;
  scrollTo(0, 0);
}

addEventListener("hashchange", () => {
  route();
  main.focus({ preventScroll: true });
});

addEventListener("keydown", (event) => {
  const action = keys[event.key.toLowerCase()];
  const belongsToControl = event.key.startsWith("Arrow") && event.target.matches("select, input");
  if (!action || belongsToControl || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  action();
});

const darkSystem = matchMedia("(prefers-color-scheme: dark)");
darkSystem.onchange = () => document.documentElement.classList.toggle("dark", darkSystem.matches);
darkSystem.onchange();
document.getElementById("theme").onclick = () => document.documentElement.classList.toggle("dark");
route();
