// Charts and formulas. Their libraries are slow to start, so they load after the engine, and a chart is drawn only
// when it comes near the window.
import { fromBase64, gunzipped } from "../bytes";

const CHART = "application/vnd.lectern.chart+json";
/** The viewer passes over a chart whose data has this type. */
const WAITING = "application/vnd.lectern.waiting+json";
/** A saved chart's data, as gzip in base64. */
const PACKED = "application/vnd.lectern.chart+gzip";
const NEAR = 300;

let allow: () => void;
const allowed = new Promise<void>((resolve) => (allow = resolve));
let charting: Promise<unknown> | undefined;
let typesetting: Promise<unknown> | undefined;

export function allowLibraries(): void {
  allow();
}

/** What a result is, whether or not it has a picture. */
export function chartData(result: Element): string | undefined {
  return result.querySelector("script")?.textContent ?? undefined;
}

async function draw(result: HTMLElement): Promise<void> {
  sight.unobserve(result);
  await (charting ??= allowed.then(() =>
    Promise.all([window.lecternBoot.load("viewer"), window.lecternBoot.load("plotly")]),
  ));
  const data = result.querySelector("script");
  if (data?.type === PACKED) data.text = await gunzipped(fromBase64(data.text), CHART).text();
  data?.setAttribute("type", CHART);
  window.lecternShowCharts();
  requestAnimationFrame(() => result.classList.remove("undrawn"));
}

const sight = new IntersectionObserver(
  (entries) => entries.forEach((entry) => entry.isIntersecting && void draw(entry.target as HTMLElement)),
  { rootMargin: `${NEAR}px` },
);

/** For a result that has just come into the page. */
export function watchChart(result: HTMLElement): void {
  const data = result.querySelector("script");
  if (!data) return;
  if (data.type === CHART) data.type = WAITING;
  result.classList.toggle("undrawn", !result.querySelector("img"));
  const { top, bottom } = charting ? result.getBoundingClientRect() : { top: Infinity, bottom: 0 };
  // Waiting for the observer would show a blank frame, at every step of a slider.
  if (top < innerHeight && bottom > 0) void draw(result);
  else sight.observe(result);
}

export function releaseChart(result: HTMLElement): void {
  sight.unobserve(result);
  window.lecternAwake?.forEach((chart) => result.contains(chart.box) && chart.sleep());
  result.querySelectorAll(".js-plotly-plot").forEach((plot) => window.Plotly?.purge(plot));
}

addEventListener("beforeprint", () =>
  document.querySelectorAll<HTMLElement>(".undrawn").forEach((result) => void draw(result)),
);

/** MathJax typesets the whole page when it loads. A page that had no formula lacks it, and shows TeX as typed. */
export function typeset(prose: Element): void {
  if (!prose.querySelector(".math")) return;
  if (window.MathJax?.typesetPromise) void window.MathJax.typesetPromise([prose]);
  else typesetting ??= allowed.then(() => window.lecternBoot.load("mathjax")).catch(() => {});
}
