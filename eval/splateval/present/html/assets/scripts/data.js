// The results, as document.py wrote them, and how their numbers are printed.

export const data = JSON.parse(document.getElementById("data").textContent);

// Stands for the ground truth where the address expects a method.
export const TRUTH = "*gt*";

export const named = (items, name) => items.find((item) => item.name === name);

// Without those whose numbers are only quoted means.
export const sceneMethods = data.methods
  .map(({ name }) => name)
  .filter((name) => data.scenes.some((scene) => named(scene.results, name)));

// One method's values of one metric on a scene, with their marks. Undefined if it has none.
export const scoresOf = (scene, method, metric) => named(named(scene.results, method)?.metrics ?? [], metric);

// The ground truth is there if any method's images are.
export const hasImage = (view, method) =>
  method === TRUTH ? !view.missing : Boolean(named(view.images, method)?.render);

// JSON has no infinity, so such a value arrives as text.
export const number = (value) => (value === null || value === undefined ? null : Number(value));

export const heading = (metric) => `${metric.label} ${metric.arrow}`.trim();

const formats = new Map();

// Intl rounds ties as the tables do, which `toFixed` does not.
export function printed(value, decimals) {
  if (value === null) return "\u2013";
  if (!Number.isFinite(value)) return value > 0 ? "inf" : "-inf";
  if (!formats.has(decimals)) {
    const digits = { minimumFractionDigits: decimals, maximumFractionDigits: decimals };
    formats.set(decimals, new Intl.NumberFormat("en", { ...digits, useGrouping: false }));
  }
  const text = formats.get(decimals).format(value);
  return Number(text) === 0 ? text.replace("-", "") : text;
}

export const signed = (value, decimals) => (value > 0 ? "+" : "") + printed(value, decimals);

// Two infinite values are equally good.
export const gap = (a, b) => (a === b ? 0 : a - b);

export function timeStamp(seconds) {
  const hundredths = Math.round(seconds * 100);
  return `${Math.floor(hundredths / 6000)}:${((hundredths % 6000) / 100).toFixed(2).padStart(5, "0")}`;
}

export const viewTitle = (view) => (view.time === null ? view.name : `${view.name} at ${timeStamp(view.time)}`);
