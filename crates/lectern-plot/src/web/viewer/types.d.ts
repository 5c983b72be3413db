// What web/chart.rs writes, and what the viewer keeps in the window.

type Fields = Record<string, unknown>;

interface Names {
  tickvals: (number | string)[];
  ticktext: string[];
}

interface Axis extends Names {
  range: (number | string)[];
  tickmode: "auto" | "array";
  type: "linear" | "log" | "date";
  nticks: number;
  tickangle: number | "auto";
  automargin?: boolean;
}

type Layout = { width: number; height: number; margin: Fields } & Fields;

type Trace = {
  type: string;
  name?: string;
  visible?: boolean | "legendonly";
  /** The same for a line of a legend on every step. */
  legendgroup?: string;
} & Fields;

/** One step at one width. */
interface Scene {
  layout: Layout;
  /** The labels that had to be wrapped, by the index of their trace. */
  names: Record<number, string | undefined>;
}

interface Arrangement {
  width: number;
  /** From the figure's scene to this width's, on the step that the slider starts on. */
  change: Fields;
  /** From that to each step's. */
  steps: Fields[];
}

interface Step {
  value: string;
  /** The text alternative. */
  words: string;
  /** Indices into the figure's data. */
  traces: number[];
  /** All the names of each axis that has any. */
  named: Record<string, Names | undefined>;
}

interface Figure {
  data: Trace[];
  config: Partial<Plotly.Config>;
  scene: Scene;
  /** The figure's own width comes first, then ever narrower ones. */
  arrangements: Arrangement[];
  slider: string | null;
  steps: Step[];
  start: number;
}

/** The part of a chart that other charts' copies of this script use. */
interface Sleeper {
  isInView: boolean;
  sleep(): void;
}

interface Window {
  lecternPlotly?: Promise<unknown>;
  lecternWebGL?: boolean;
  /** The charts that hold WebGL contexts, the least recently wanted first. */
  lecternAwake?: Set<Sleeper>;
  lecternCharts?: WeakSet<Element>;
}
