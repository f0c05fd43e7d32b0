// What surrounds every page: the navigation, "Copy link" and the theme.

import { copy } from "./clipboard.js";
import { chooser } from "./controls.js";
import { data } from "./data.js";
import { element, nodesOf } from "./dom.js";
import { go, link, state, writeAddress } from "./state.js";

const THEME = "splateval-theme";

export function drawNavigation() {
  const pages = [
    ["Overview", { page: "overview" }],
    ...(data.methods.length > 1 ? [["Two methods", { page: "versus" }]] : []),
  ];
  const scenes = data.scenes.map(({ name }) => [name, { page: "scene", scene: name }]);
  const places = [...pages, ...scenes];
  const page = state.page === "view" ? "scene" : state.page;
  const current = places.find(([, place]) => place.page === page && (!place.scene || place.scene === state.scene));
  const anchor = (entry) =>
    element("a", { href: link(entry[1]), "aria-current": entry === current ? "page" : null }, entry[0]);
  const options = places.map(([title], index) => [index, title]);
  const nodes = [
    pages.map(anchor),
    scenes.length > 0 && element("h2", {}, "Scenes"),
    scenes.map(anchor),
    chooser("Go to", options, places.indexOf(current), (index) => go(places[index][1])),
  ];
  document.getElementById("places").replaceChildren(...nodesOf(nodes));
}

// Browsers may deny a page its storage. The theme then lasts until the page is closed.
function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}

function startTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)");
  const root = document.documentElement.classList;
  const apply = () => {
    const chosen = withStorage((storage) => storage.getItem(THEME));
    root.toggle("dark", chosen ? chosen === "dark" : system.matches);
  };
  system.addEventListener("change", apply);
  addEventListener("storage", apply);
  document.getElementById("theme").addEventListener("click", () => {
    const theme = root.toggle("dark") ? "dark" : "light";
    withStorage((storage) => storage.setItem(THEME, theme));
  });
  apply();
}

export function startFrame() {
  startTheme();
  document.getElementById("link").addEventListener("click", () => {
    writeAddress();
    copy(location.href, "the link");
  });
}
