// Each chart arrives as a still SVG with its Vega-Lite spec beside it. This swaps in the live one, and offers its data.
for (const chart of document.querySelectorAll(".asr-chart")) {
  const spec = JSON.parse(chart.nextElementSibling.textContent);
  draw(chart, spec).then(() => chart.classList.add("asr-live"));

  const caption = chart.parentElement.querySelector("figcaption");
  const label = caption.querySelector("strong").textContent.replace(/\.$/, "").replace(/\W+/g, "-");
  const link = document.createElement("a");
  link.textContent = "Download the data (CSV)";
  link.className = "asr-download";
  link.download = `${location.pathname.split("/").pop().replace(".html", "")}-${label}.csv`.toLowerCase();
  link.href = URL.createObjectURL(new Blob([asCsv(Object.values(spec.datasets).flat())], { type: "text/csv" }));
  caption.append(" ", link);
}

// A chart that is a little too wide is scaled down by the style sheet. On a phone that would make its text too small,
// so there its panels go one below the other, as wide as their labels leave room for.
async function draw(chart, spec) {
  const room = chart.closest("article").clientWidth;
  const overflow = async () => {
    await vegaEmbed(chart, spec, { renderer: "svg", actions: false });
    return chart.querySelector("svg").getAttribute("width") - room;
  };
  if ((await overflow()) < room / 5) return;

  const views = spec.vconcat ?? [spec];
  const setWidth = (width) => views.forEach((view) => ((view.spec ?? view).width = width));
  for (const view of views.filter((view) => view.facet && !view.facet.row)) {
    Object.assign(view, { facet: view.facet.column ?? view.facet, columns: 1 });
  }
  spec.config.legend.columns = 1;
  setWidth(room);
  setWidth(Math.max(room / 3, room - (await overflow())));
  await overflow();
}

function asCsv(records) {
  const columns = [...new Set(records.flatMap(Object.keys))];
  // The apostrophe keeps a spreadsheet from running a user's text as a formula.
  const quoted = (text) => `"${text.replace(/^[=+\-@\t\r]/, "'$&").replaceAll('"', '""')}"`;
  const cell = (value) => (typeof value === "string" ? quoted(value) : (value ?? ""));
  const rows = [columns, ...records.map((record) => columns.map((column) => record[column]))];
  return "\ufeff" + rows.map((row) => row.map(cell).join(",") + "\n").join("");
}
