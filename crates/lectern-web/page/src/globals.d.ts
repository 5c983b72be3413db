// What the page's separate scripts give one another.

declare module "*.css" {
  const text: string;
  export default text;
}

type AssetName = "editor" | "worker" | "engine" | "viewer" | "plotly" | "mathjax";

/** What boot.ts leaves for the editor. */
interface Boot {
  /** The page's head and this script, before anything changed them. */
  head: string;
  script: string;
  /** An asset as the page carries it: gzip in base 91. */
  packed(name: AssetName): Promise<string>;
  unpacked(name: AssetName, type: string): Promise<Response>;
  /** Runs an asset that is a script. */
  load(name: AssetName): Promise<void>;
}

interface Window {
  lecternBoot: Boot;
  lecternAsset(name: AssetName, packed: string): void;
  /** Draws each chart that is not drawn yet. */
  lecternShowCharts(): void;
  /** The charts that hold WebGL contexts. */
  lecternAwake?: Set<{ box: Element; sleep(): void }>;
  Plotly?: { purge(plot: Element): void };
  MathJax?: { typesetPromise?(elements: Element[]): Promise<void> };
}
