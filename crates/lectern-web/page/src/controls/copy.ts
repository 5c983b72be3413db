// Writes the page again, with the reader's work and its results.
import { CodeView } from "../cells/code";
import type { Result } from "../cells/results";
import type { Page } from "../lesson";
import { DATA_TYPE, type Lesson, type Notebook } from "../protocol";
import { randomId } from "../work/entries";

/** A chart that was drawn here has no picture yet, and needs one where scripts do not run. */
async function saved({ node, html, chart }: Result, page: Page): Promise<string> {
  if (node instanceof HTMLButtonElement) return "";
  // A parser drops the line break that starts a `pre`.
  if (chart === undefined) return html.replace(/^<pre[^>]*>/, "$&\n");
  const pictured = await page.engine.ask("chart", { number: chart, hasPicture: true });
  const dataOf = (text: string) => text.slice(text.indexOf("<script"), text.indexOf("</script"));
  return pictured && dataOf(pictured) === dataOf(html) ? pictured : html;
}

async function assetElement(script: HTMLElement): Promise<string> {
  const name = script.dataset.asset as AssetName;
  return `<script data-asset="${name}">lecternAsset("${name}","${await window.lecternBoot.packed(name)}")</script>\n`;
}

function asCopy({ lesson, original }: Page): Lesson {
  // Two readers' copies share no stored work.
  return { ...lesson, family: randomId(), index: null, original };
}

function asData(value: object): string {
  return JSON.stringify(value).replaceAll("<", "\\u003c");
}

/** Keeps the work in the page's own data, which is what the browser's "Save page as" writes. */
export function mirror(page: Page): (notebook: Notebook) => void {
  const cells = new Text();
  return (notebook) => {
    cells.data = asData(notebook);
    if (cells.isConnected) return;
    const rest = asData({ ...asCopy(page), reports: [], notebook: undefined }).slice(1);
    document.querySelector(`script[type="${DATA_TYPE}"]`)?.replaceChildren('{"notebook":', cells, `,${rest}`);
  };
}

export async function copyOf(page: Page): Promise<string> {
  const [notebook, reports] = [page.runner.notebook(), page.runner.reports()];
  const views = page.views.filter((view) => !view.entry.isRemoved);
  const results = views.map((view, at) => (view instanceof CodeView && reports[at] ? view.results.all : []));
  const lesson: Lesson = { ...asCopy(page), files: page.engine.files, notebook, reports };
  const sources = await page.engine.ask("render", { notebook });
  const cells = sources.map(async (source, at) => {
    const shown = (await Promise.all((results[at] ?? []).map((result) => saved(result, page)))).join("");
    return `<div class="cell">${source}${views[at] instanceof CodeView ? `<div class="results">${shown}</div>` : ""}</div>\n`;
  });
  const body = (await Promise.all(cells)).join("").replace("</h1>", (end) => end + page.contents);
  const main = `<main class="lesson live">\n${page.banner}${body}</main>`;
  const data = `<script type="${DATA_TYPE}">${asData(lesson)}</script>`;
  if (document.readyState === "loading") await new Promise((parsed) => addEventListener("DOMContentLoaded", parsed));
  const assets = await Promise.all([...document.querySelectorAll<HTMLElement>("script[data-asset]")].map(assetElement));
  const { head, script } = window.lecternBoot;
  return `<!DOCTYPE html>\n<html lang="en">\n<head>${head}</head>\n<body>\n${main}\n${data}\n<script>${script}</script>\n${assets.join("")}</body>\n</html>\n`;
}
