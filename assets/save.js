// Download a plot, with its finding as its title. The report carries this script too.
for (const format of ["svg", "png"]) {
  mahaviz.actions[`save-${format}`] = async (button) => {
    const chart = button.closest(".chart");
    const graph = chart.querySelector(".js-plotly-plot");
    const words = chart.querySelector("h3").textContent.replace(/[&<>$%]/g, (c) => `&#${c.charCodeAt(0)};`);
    const title = { text: words, x: 0.01, y: 0.98, yanchor: "top", font: { size: 15, weight: 600 } };
    const layout = { ...graph.layout, title, margin: { ...graph.layout.margin, t: 72 } };
    const size = { width: 900, height: 600, scale: format === "png" ? 2 : 1 };
    const href = await Plotly.toImage({ data: graph.data, layout }, { format, ...size });
    Object.assign(document.createElement("a"), { href, download: `${chart.id}.${format}` }).click();
  };
}
