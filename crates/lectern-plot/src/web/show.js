// Turns each chart on the page into an interactive one. Where plotly.js cannot be had, its picture stays.
(() => {
  const load = (source) =>
    new Promise((resolve, reject) => {
      const script = Object.assign(document.createElement("script"), { src: source, onload: resolve, onerror: reject });
      document.head.append(script);
    });
  const fromKernel = async () => {
    const { baseUrl } = JSON.parse(document.getElementById("jupyter-config-data").textContent);
    await load(`${baseUrl}kernelspecs/lectern/plotly.min.js`);
  };
  const library = () =>
    (window.lecternPlotly ??= window.Plotly
      ? Promise.resolve()
      : fromKernel().catch(() => load("https://cdn.plot.ly/plotly-3.0.1.min.js")));
  const show = async (chart) => {
    const source = chart.querySelector("script[type='application/json']");
    if (!source || chart.lecternStarted) return;
    chart.lecternStarted = true;
    const { data, layout, config } = JSON.parse(source.textContent);
    if (data.some((trace) => trace.type === "scattergl"))
      if (!(window.lecternWebGL ??= !!document.createElement("canvas").getContext("webgl"))) return;
    await library();
    const live = document.createElement("div");
    live.style.cssText = `max-width:${layout.width}px;height:${layout.height}px`;
    chart.append(live);
    try {
      await Plotly.newPlot(live, data, { ...layout, width: live.clientWidth || layout.width }, config);
    } catch (error) {
      live.remove();
      return console.error(error);
    }
    chart.querySelector("img")?.remove();
    new ResizeObserver(() => {
      if (live.clientWidth && live.clientWidth !== live.layout.width) Plotly.relayout(live, { width: live.clientWidth });
    }).observe(live);
  };
  for (const chart of document.querySelectorAll(".lectern-chart")) show(chart).catch(() => delete window.lecternPlotly);
})();
