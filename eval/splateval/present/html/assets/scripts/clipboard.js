import { element } from "./dom.js";

const TOAST_MS = 2500;
let timer = null;

function toast(text) {
  const node = document.getElementById("toast");
  node.textContent = text;
  clearTimeout(timer);
  timer = setTimeout(() => node.replaceChildren(), TOAST_MS);
}

// A page that is served over plain HTTP has no clipboard.
function offer(text, what) {
  const field = element("textarea", { readonly: "", rows: 10, "aria-label": what }, text);
  const close = element("form", { method: "dialog" }, element("button", {}, "Close"));
  const dialog = element("dialog", { onclose: () => dialog.remove() }, element("p", {}, `Copy ${what}:`), field, close);
  document.body.append(dialog);
  dialog.showModal();
  field.select();
}

export async function copy(text, what) {
  try {
    await navigator.clipboard.writeText(text);
    toast(`Copied ${what}.`);
  } catch {
    offer(text, what);
  }
}
