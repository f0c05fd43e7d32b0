function viewLink(scene, view, ...methods) {
  const name = data.scenes[scene].views[view];
  return data.scenes[scene].images[view] ? element("a", { href: ["#view", scene, view, ...methods].join("/") }, name) : name;
}

function fillThumbnails(holder) {
  const everywhere = holder.dataset.scenes === "all";
  data.scenes.forEach((scene, place) => {
    if (!everywhere && place !== Number(holder.dataset.scenes)) return;
    scene.images.forEach((images, view) => {
      if (!images?.reason) return;
      const picture = element("img", { src: Object.values(images.methods)[0].render, alt: "", loading: "lazy" });
      const name = (everywhere ? `${scene.title}, ` : "") + scene.views[view];
      const words = element("span", {}, name, element("br"), element("small", {}, images.reason));
      holder.append(element("a", { href: `#view/${place}/${view}` }, picture, words));
    });
  });
}

function viewList(place) {
  const scene = data.scenes[place];
  if (!scene.views.length) return element("p", { class: "muted" }, "These results hold no values of single views.");
  const holder = element("div");
  const order = { column: 0, sign: 1 };
  function show(method) {
    const flags = scene.methods[method].flags;
    const columns = [
      { label: "View", class: "name", by: (view) => view, show: (view) => [element("small", {}, `${view}\u2003`), viewLink(place, view, method)] },
      ...data.metrics.map(({ label }, metric) => {
        const by = (view) => score(scene, method, metric, view);
        return { label, by, show: (view) => printed(by(view), metric) };
      }),
      { label: "Metrics disagree", class: "name", by: (view) => flags[view], show: (view) => element("span", { class: "flag" }, flags[view]) },
    ];
    holder.replaceChildren(table(columns, [...scene.views.keys()], order));
  }
  const methods = methodsOf(scene);
  show(methods[0]);
  const controls = element("div", { class: "controls" }, chooser("Method", methodOptions(methods), methods[0], show));
  return element("section", { class: "card", id: "views" }, element("h2", {}, "Views"), controls, holder);
}

const versus = { first: 1, second: 0, metric: 0, scene: -1 };

function differences({ first, second, metric, scene: only }) {
  const rows = [];
  const unlike = [];
  data.scenes.forEach((scene, place) => {
    if ((only >= 0 && only !== place) || !scene.methods[first] || !scene.methods[second]) return;
    if (!scene.methods[first].peers[metric].includes(second)) return void unlike.push(scene.title);
    for (const view of scene.views.keys()) {
      const [a, b] = [first, second].map((method) => score(scene, method, metric, view));
      const gap = a === b ? 0 : a - b;
      if (a !== null && b !== null) rows.push({ place, view, a, b, gap, gain: data.metrics[metric].higher ? gap : -gap });
    }
  });
  return { rows, unlike };
}

function versusPage() {
  if (!data.metrics.length) return [element("p", {}, "There is no metric to compare by.")];
  const holder = element("div");
  function show() {
    const { first, second, metric } = versus;
    const { rows, unlike } = differences(versus);
    const largest = rows.reduce((most, row) => (Number.isFinite(row.gain) ? Math.max(most, Math.abs(row.gain)) : most), 0);
    const side = (title, kind, sign) => {
      const own = rows.filter((row) => row.gain * sign > 0).sort((a, b) => Math.abs(b.gain) - Math.abs(a.gain) || 0);
      const bar = (row) => element("i", { class: `bar ${kind}`, style: `width: ${Math.min(Math.abs(row.gain) / largest, 1) * 60}px` });
      const columns = [
        { label: "View", class: "name", show: (row) => [`${data.scenes[row.place].title} `, viewLink(row.place, row.view, first, second)] },
        { label: "This", show: (row) => printed(row.a, metric) },
        { label: "Other", show: (row) => printed(row.b, metric) },
        { label: "Gap", show: (row) => element("span", { class: kind }, (row.gap > 0 ? "+" : "") + printed(row.gap, metric)) },
        { label: "", show: bar },
      ];
      const content = own.length ? table(columns, own) : element("p", { class: "muted" }, "None.");
      return element("section", { class: "card", id: kind }, element("h2", {}, `${title} (${own.length} of ${rows.length})`), content);
    };
    const refusal = `Not compared, since ground truth or convention differs: ${unlike.join(", ")}.`;
    holder.replaceChildren(
      ...(unlike.length ? [element("p", { class: "message error" }, refusal)] : []),
      element("div", { class: "halves" }, side("Best wins", "win", 1), side("Worst losses", "loss", -1)),
    );
  }
  const control = (label, field, options) =>
    chooser(label, options, versus[field], (value) => {
      versus[field] = Number(value);
      show();
    });
  const methods = methodOptions([...data.methods.keys()]);
  const controls = [
    control("This method", "first", methods),
    control("Against", "second", methods),
    control("Metric", "metric", data.metrics.map((metric, place) => [place, metric.label])),
    control("Scene", "scene", [[-1, "All"], ...data.scenes.map((scene, place) => [place, scene.title])]),
  ];
  show();
  return [element("h1", {}, "Two methods"), element("div", { class: "controls" }, controls), holder];
}
