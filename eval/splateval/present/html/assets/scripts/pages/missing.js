// An address may come from another build of the report. Nothing else stands in for what it names.

import { data, named, TRUTH } from "../data.js";
import { element, message } from "../dom.js";
import { link, state } from "../state.js";

// What is missing, and the nearest place that exists.
function missing(pages) {
  const overview = { page: "overview" };
  // An address such as #view/0/3 goes by numbers, which may now stand for something else.
  if (!pages.includes(state.page) || Object.keys(state).some((field) => field.includes("/"))) {
    return ["This address", overview];
  }
  const scene = named(data.scenes, state.scene);
  if (!scene && (state.scene || ["scene", "view"].includes(state.page))) {
    return [`The scene ${state.scene ?? ""}`, overview];
  }
  if (state.page === "view" && !named(scene.views, state.view)) {
    return [`The view ${state.view ?? ""} of ${scene.name}`, { page: "scene", scene: scene.name }];
  }
  for (const field of ["method", "against", "base"]) {
    const name = state[field];
    if (name && (name !== TRUTH || field === "base") && !named(data.methods, name))
      return [`The method ${name}`, { ...state, [field]: null }];
  }
  if (state.metric && !named(data.metrics, state.metric))
    return [`The metric ${state.metric}`, { ...state, metric: null }];
  return null;
}

export function missingPage(pages) {
  const found = missing(pages);
  if (!found) return null;
  const [what, nearest] = found;
  const title = "Not in this report";
  const onward = element("p", {}, element("a", { href: link(nearest) }, "Go on without it"));
  return { title, nodes: [element("h1", {}, title), message(`${what} is not in this report.`, "error"), onward] };
}
