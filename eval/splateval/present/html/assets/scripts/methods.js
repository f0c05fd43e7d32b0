// How a method is named, coloured, marked and chosen, on every page alike.

import { button, tabs } from "./controls.js";
import { data, heading, named, TRUTH } from "./data.js";
import { element, message } from "./dom.js";
import { change, state } from "./state.js";

export const methodOf = (name) => named(data.methods, name);

export const methodOptions = () => data.methods.map((method) => [method.name, method.short]);

export const isVisible = (name) => !state.hide.includes(name);

// The viewer may have put the ground truth in the method's place, where other pages need a method.
export function chosenMethod(fallback) {
  return [state.method, state.against, fallback].find((name) => name && name !== TRUTH);
}

export function marker(method, style = "") {
  return element("i", { class: `marker shape-${method.shape}`, style: `color: ${method.colour}; ${style}` });
}

export function methodLabel(name, marks = "") {
  const method = methodOf(name);
  // Where a name must wrap, it does so between its words.
  const words = (method.short + marks).split(/(?<=[_/])/).map((word, place) => [place > 0 && element("wbr"), word]);
  return element("span", { class: "method", title: method.label }, marker(method), element("span", {}, words));
}

// The key to a chart. A click hides a method, or shows it again.
export function methodKey(names) {
  const toggle = (name) =>
    change({ hide: isVisible(name) ? [...state.hide, name] : state.hide.filter((other) => other !== name) });
  const entry = (name) =>
    button(`Show ${methodOf(name).label}`, () => toggle(name), { text: methodLabel(name), pressed: isVisible(name) });
  return element("div", { class: "key" }, names.map(entry));
}

export function metricTabs(metrics = data.metrics) {
  const options = metrics.map((metric) => [metric.name, heading(metric)]);
  return tabs(options, state.metric, (metric) => change({ metric }));
}

// What a reader of this scene's numbers must be told.
export const doubts = (scene) => [...scene.differences, ...scene.doubts].map((text) => message(text));
