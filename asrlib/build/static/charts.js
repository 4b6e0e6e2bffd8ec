// Each chart arrives as a still SVG with its Vega-Lite spec beside it. This swaps in the live one, and offers its files.
const TYPES = { csv: "text/csv", svg: "image/svg+xml", pdf: "application/pdf" };
const drawn = [...document.querySelectorAll(".asr-chart")].map(async (chart) => {
  const spec = JSON.parse(chart.nextElementSibling.textContent);
  offerFiles(chart, spec);
  await draw(chart, spec);
  // Or, after Back, the browser would restore a menu's choice and leave the chart as it was.
  chart.querySelectorAll("form, select, input").forEach((control) => (control.autocomplete = "off"));
  chart.classList.add("asr-live");
});
Promise.all(drawn).then(() => dispatchEvent(new Event("asr-charts-drawn")));

// A finger does not hover, so a tap stands for it.
addEventListener("pointerdown", () => document.getElementById("vg-tooltip-element")?.classList.remove("visible"));
addEventListener("click", ({ target, clientX, clientY }) => {
  if (target.closest(".asr-chart svg")) target.dispatchEvent(new PointerEvent("pointermove", { bubbles: true, clientX, clientY }));
});

function offerFiles(chart, spec) {
  const caption = chart.parentElement.querySelector("figcaption");
  const label = caption.querySelector("strong")?.textContent.replace(/\.$/, "").replace(/\W+/g, "-") ?? "chart";
  const name = `${location.pathname.split("/").pop().replace(".html", "")}-${label}`.toLowerCase();
  const link = (kind, text, content) =>
    Object.assign(document.createElement("a"), {
      textContent: text,
      className: `asr-${kind}`,
      download: `${name}.${kind}`,
      href: URL.createObjectURL(new Blob([content], { type: TYPES[kind] })),
    });
  const records = namedRecords(spec);
  const links = Object.assign(document.createElement("span"), { className: "asr-download" });
  links.append("Download: ", ...(records.length ? [link("csv", "data (CSV)", asCsv(records)), ", "] : []));
  links.append(link("svg", "SVG", new XMLSerializer().serializeToString(chart.querySelector("svg"))));
  if (chart.dataset.pdf) links.append(", ", link("pdf", "PDF", Uint8Array.from(atob(chart.dataset.pdf), (c) => c.charCodeAt(0))));
  caption.append(" ", links);
}

// A chart that is a little too wide is scaled down by the style sheet. On a phone that would make its text too small,
// so there its panels go one below the other, as wide as their labels leave room for.
async function draw(chart, spec) {
  const room = chart.closest("article").clientWidth;
  const overflow = async () => {
    await vegaEmbed(chart, spec, { renderer: "svg", actions: false, tooltip: { formatTooltip } });
    return chart.querySelector("svg").getAttribute("width") - room;
  };
  if ((await overflow()) < room / 5) return;

  if (spec.hconcat) {
    spec.vconcat = spec.hconcat;
    delete spec.hconcat;
  }
  const views = spec.vconcat ?? [spec];
  const setWidth = (width) => views.forEach((view) => ((view.spec ?? view).width = width));
  for (const view of views.filter((view) => view.facet && !view.facet.row)) {
    const resolve = { ...view.resolve, axis: { ...view.resolve?.axis, x: "independent" } };
    Object.assign(view, { facet: view.facet.column ?? view.facet, columns: 1, resolve });
  }
  spec.config = { ...spec.config, legend: { ...spec.config?.legend, columns: 1 } };
  setWidth(room);
  setWidth(Math.max(room / 3, room - (await overflow())));
  await overflow();
}

function formatTooltip(values, escape) {
  if (typeof values !== "object") return escape(values);
  const rounded = (text) => {
    const number = /^[−-]?\d+\.\d+$/.test(text) && Number(text.replace("−", "-"));
    return number ? number.toFixed(Math.abs(number) < 0.01 ? 4 : 2).replace("-", "−") : text;
  };
  const rows = Object.entries(values)
    .filter(([, value]) => !["null", "NaN", "undefined"].includes(String(value)))
    .map(([name, value]) => `<tr><td class="key">${escape(name)}</td><td class="value">${escape(rounded(String(value)))}</td></tr>`);
  return `<table>${rows.join("")}</table>`;
}

// The chart's rows. A plotted column takes the title of its axis, which says what it holds and in which unit.
function namedRecords(spec) {
  const titles = {};
  const collect = (view, inherited) => {
    const data = view.data?.name ?? inherited;
    for (const [channel, { field, type, title }] of Object.entries(view.encoding ?? {})) {
      const axis = title ?? view.encoding[channel.replace("2", "")].title;
      if (axis && (type === "quantitative" || channel.endsWith("2"))) (titles[data] ??= {})[field] = axis;
    }
    [view.spec ?? [], view.layer ?? [], view.hconcat ?? [], view.vconcat ?? []].flat().forEach((part) => collect(part, data));
  };
  collect(spec);
  const columnName = (field, title) => {
    if (!title) return field;
    if (field === "low" || field === "high") return `${title}, ${field} end of 95% interval`;
    return field === "mean" || title.includes(field) ? title : `${title}, ${field}`;
  };
  return Object.entries(spec.datasets ?? {}).flatMap(([data, rows]) =>
    rows.map((row) => {
      const kept = Object.entries(row).filter(([field]) => field !== "margin" || !("low" in row));
      return Object.fromEntries(kept.map(([field, value]) => [columnName(field, titles[data]?.[field]), value]));
    }));
}

function asCsv(records) {
  const columns = [...new Set(records.flatMap(Object.keys))];
  // The apostrophe keeps a spreadsheet from running a user's text as a formula.
  const quoted = (text) => `"${text.replace(/\u2060$/, "").replace(/^[=+\-@\t\r]/, "'$&").replaceAll('"', '""')}"`;
  const cell = (value) => (typeof value === "string" ? quoted(value) : (value ?? ""));
  const rows = [columns, ...records.map((record) => columns.map((column) => record[column]))];
  return "\ufeff" + rows.map((row) => row.map(cell).join(",") + "\n").join("");
}
