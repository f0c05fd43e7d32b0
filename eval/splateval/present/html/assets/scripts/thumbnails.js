import { viewTitle } from "./data.js";
import { element } from "./dom.js";
import { link } from "./state.js";

export function thumbnail(view) {
  const blank = element("span", { class: "thumbnail" }, "no image");
  if (!view.thumbnail) return blank;
  const onerror = (event) => event.target.replaceWith(blank);
  return element("img", { class: "thumbnail", src: view.thumbnail, alt: "", loading: "lazy", onerror });
}

// The views that were chosen for a reason, such as being the worst.
export function notableViews(scenes) {
  const tile = (scene, view) => {
    const href = link({
      page: "view",
      scene: scene.name,
      view: view.name,
      ...(view.method && { method: view.method }),
    });
    const name = (scenes.length > 1 ? `${scene.name}, ` : "") + viewTitle(view);
    return element("a", { href }, thumbnail(view), element("b", {}, name), element("small", {}, view.reason));
  };
  const tiles = scenes.flatMap((scene) => scene.views.filter((view) => view.reason).map((view) => tile(scene, view)));
  return tiles.length > 0 && element("div", { class: "tiles" }, tiles);
}
