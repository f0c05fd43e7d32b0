// Draws the page that the state names.

import { hideTooltip } from "./charts/tooltip.js";
import { data } from "./data.js";
import { nodesOf, setChildren } from "./dom.js";
import { drawNavigation, startFrame } from "./frame.js";
import { missingPage } from "./pages/missing.js";
import { overviewPage } from "./pages/overview.js";
import { scenePage } from "./pages/scene.js";
import { versusPage } from "./pages/versus.js";
import { viewPage } from "./pages/view.js";
import { start, state } from "./state.js";

// Each gives its `title`, its `nodes`, and perhaps what its `keys` do.
const PAGES = { overview: overviewPage, scene: scenePage, versus: versusPage, view: viewPage };

const main = document.querySelector("main");
let page = null;
let place = null;

function draw() {
  const focused = document.activeElement?.dataset.key;
  const scrolled = [...main.querySelectorAll(".scroll")].map((node) => node.scrollLeft);
  const before = place;
  hideTooltip();
  page = missingPage(Object.keys(PAGES)) ?? PAGES[state.page]();
  place = state.page === "versus" ? state.page : `${state.page} ${state.scene}`;
  document.title = `${page.title} \u00b7 ${data.title}`;
  main.className = `page-${state.page}`;
  setChildren(main, nodesOf(page.nodes));
  drawNavigation();
  if (place === before) {
    main.querySelectorAll(".scroll").forEach((node, index) => {
      node.scrollLeft = scrolled[index] ?? 0;
    });
  } else if (before) {
    scrollTo(0, 0);
  }
  const control = [...document.querySelectorAll("[data-key]")].find((node) => node.dataset.key === focused);
  if (before) (control ?? main).focus({ preventScroll: true });
}

// An action that returns false leaves the key to the browser.
function press(event) {
  if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey || event.target.closest("dialog"))
    return;
  if (event.target.matches("select") && ["ArrowUp", "ArrowDown"].includes(event.key)) return;
  const action = page.keys?.[event.key.toLowerCase()];
  if (action && action(event) !== false) event.preventDefault();
}

addEventListener("keydown", press);
startFrame();
start(draw);
