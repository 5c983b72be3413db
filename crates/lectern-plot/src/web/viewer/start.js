// Turns each chart on the page into an interactive one. Where plotly.js cannot be had, its picture stays.
/* exported start */

/** @param {string} source */
function load(source) {
  return new Promise((onload, onerror) => document.head.append(element("script", { src: source, onload, onerror })));
}

async function loadFromKernel() {
  const text = document.getElementById("jupyter-config-data")?.textContent ?? "";
  const settings = /** @type {unknown} */ (JSON.parse(text));
  if (isFields(settings)) await load(`${String(settings.baseUrl)}kernelspecs/lectern/plotly.min.js`);
}

function library() {
  if ("Plotly" in window) return Promise.resolve();
  const shared = /** @type {Window} */ (window);
  return (shared.lecternPlotly ??= loadFromKernel().catch(() => load("https://cdn.plot.ly/plotly-3.0.1.min.js")));
}

/**
 * Redraws the chart as its width, the theme and printing ask.
 * @param {Chart} chart
 */
function follow(chart) {
  chart.box.addEventListener("pointerenter", () => chart.plot || chart.wake());
  new ResizeObserver(() => requestAnimationFrame(() => chart.refresh())).observe(chart.box);
  followPage(new WeakRef(chart));
  if (!chart.usesWebGL) return chart.wake();
  const onSight = (/** @type {IntersectionObserverEntry[]} */ entries) => {
    chart.isInView = entries[entries.length - 1].isIntersecting;
    if (chart.isInView && !chart.plot) chart.wake();
  };
  new IntersectionObserver(onSight).observe(chart.box);
}

/** @param {WeakRef<Chart>} held weakly, so that the page's listeners keep no chart whose cell was run again */
function followPage(held) {
  const refresh = () => held.deref()?.refresh();
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", refresh);
  // Jupyter, like most pages, marks its theme on one of these.
  const observer = new MutationObserver(refresh);
  [document.documentElement, document.body].forEach((root) => observer.observe(root, { attributes: true }));
  for (const event of ["beforeprint", "afterprint"]) {
    addEventListener(event, () => {
      const chart = held.deref();
      if (chart) chart.isPrinting = event === "beforeprint";
      refresh();
    });
  }
}

/** @param {HTMLElement} box */
async function show(box) {
  const source = box.querySelector("script[type='application/vnd.lectern.chart+json']");
  const started = (window.lecternCharts ??= new WeakSet());
  if (!source || started.has(box)) return;
  started.add(box);
  const parsed = /** @type {unknown} */ (JSON.parse(source.textContent ?? ""));
  const figure = /** @type {Figure} */ (parsed);
  if (needsWebGL(figure)) {
    if (!(window.lecternWebGL ??= !!element("canvas").getContext("webgl"))) return;
  }
  await library();
  follow(new Chart(box, figure));
}

/** @param {string} css */
function start(css) {
  if (!document.getElementById("lectern-chart-style")) {
    document.head.append(element("style", { id: "lectern-chart-style", textContent: css }));
  }
  for (const box of document.querySelectorAll("div.lectern-chart")) {
    show(/** @type {HTMLElement} */ (box)).catch(() => delete window.lecternPlotly);
  }
}
