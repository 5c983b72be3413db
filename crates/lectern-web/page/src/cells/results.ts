// What a cell shows. A result that a new run repeats stays as it is, with its zoom.
import { arrange, element, icon, parsed } from "../dom";
import type { Piece } from "../protocol";
import { chartData, releaseChart, watchChart } from "./libraries";

export interface Result {
  node: HTMLElement;
  /** As a page saves it. */
  html: string;
  /** Its number in the engine's last run. */
  chart?: number;
}

/** Shows printed text as one block, as a saved page does. */
function joined(pieces: Piece[]): Piece[] {
  const all: Piece[] = [];
  for (const piece of pieces) {
    const last = all.at(-1);
    if (piece.kind === "text" && last?.kind === "text" && last.stream === piece.stream) last.text += piece.text;
    else all.push({ ...piece });
  }
  return all;
}

export class Results {
  all: Result[];

  constructor(
    readonly box: HTMLElement,
    private readonly download: (name: string) => void,
  ) {
    this.all = ([...box.children] as HTMLElement[]).map((node) => ({ node, html: node.outerHTML }));
    this.all.forEach(({ node }) => watchChart(node));
  }

  show(pieces: Piece[]): void {
    const old = [...this.all];
    const added: Result[] = [];
    this.all = joined(pieces).flatMap((piece) =>
      this.nodes(piece).map((node) => {
        const [data, html] = [chartData(node), node.outerHTML];
        const at = old.findIndex((one) => (data ? chartData(one.node) === data : one.html === html));
        const result = at < 0 ? { node, html } : (old.splice(at, 1)[0] as Result);
        if (at < 0) added.push(result);
        return Object.assign(result, { chart: piece.kind === "html" ? piece.chart : undefined });
      }),
    );
    // A new chart holds the room of the one before it, so that the page stays still.
    const heights = old.filter(({ node }) => chartData(node)).map(({ node }) => node.offsetHeight);
    added
      .filter(({ node }) => chartData(node))
      .forEach(({ node }, at) => node.style.setProperty("--room", `${heights[at] ?? 450}px`));
    old.forEach(({ node }) => releaseChart(node));
    arrange(
      this.box,
      this.all.map(({ node }) => node),
    );
    added.forEach(({ node }) => watchChart(node));
  }

  private nodes(piece: Piece): HTMLElement[] {
    switch (piece.kind) {
      case "text":
        return [element("pre", { className: piece.stream }, piece.text)];
      case "html":
        return parsed(piece.html);
      case "file": {
        const onclick = () => this.download(piece.name);
        return [
          element(
            "button",
            { type: "button", className: "written", onclick },
            ...icon("download"),
            `Download ${piece.name}`,
          ),
        ];
      }
      case "progress":
        return [];
    }
  }
}

/** The page's own report of why a cell ended. */
export function failure(message: string): Piece {
  return { kind: "html", html: element("pre", { className: "error" }, message).outerHTML };
}
