// Runs the lesson from its top, so that there is no hidden state, and knows which results are out of date.
import { CodeView } from "./cells/code";
import { failure } from "./cells/results";
import type { CellView } from "./cells/view";
import type { Engine, Listener } from "./engine/engine";
import type { Lesson, Notebook, Piece, Report } from "./protocol";

/** How often a running cell's text is shown, in milliseconds. */
const SHOW_EVERY = 250;

/** A cell as it was when its run began. */
interface Part {
  view: CellView;
  source: string;
  basis: number;
}

export interface Standing {
  /** Whether a run would change what is shown. */
  isAnyStale: boolean;
  /** The cell at which the lesson ends early. */
  last?: CodeView;
}

/** Two multiplicative hashes side by side. The browser's own digests cannot be had at once. */
function hash(text: string): number {
  let [low, high] = [1, 2];
  for (let at = 0; at < text.length; at++) {
    low = Math.imul(low ^ text.charCodeAt(at), 0x01000193);
    high = Math.imul(high ^ text.charCodeAt(at), 0x9e3779b1);
  }
  return 2 ** 32 * (high >>> 11) + (low >>> 0);
}

export class Runner {
  /** What the last run wrote. */
  readonly written = new Map<string, Blob>();
  /** Stands for the files that the reader added. */
  private filesMark = hash("");
  private active?: { parts: Part[]; from: number; cell?: number; pieces: Piece[]; progress: string };
  private timer?: number;
  private hasVariables = false;
  /** The cells that each report's underlines are counted in. */
  private readonly origins = new WeakMap<Report, Part[]>();

  constructor(
    private readonly engine: Engine,
    private readonly lesson: Lesson,
    private readonly views: () => CellView[],
    private readonly changed: (event?: "ended") => void,
  ) {}

  get isRunning(): boolean {
    return this.active !== undefined;
  }

  /** The cells that are in the lesson. */
  private parts(views = this.views()): Part[] {
    let basis = this.filesMark;
    const part = (view: CellView): Part => {
      const { source } = view;
      if (view instanceof CodeView && source) basis = hash(`${basis} ${source}`);
      return { view, source, basis };
    };
    return views.filter((view) => !view.entry.isRemoved).map(part);
  }

  /** Gives whether the files have changed. */
  markFiles(contents: string): boolean {
    const old = this.filesMark;
    return (this.filesMark = hash(contents)) !== old;
  }

  notebook(): Notebook {
    return { ...this.lesson.notebook, cells: this.parts().map(({ view }) => view.entry.cell) };
  }

  /** Each cell's report, if its results are current. */
  reports(): (Report | null)[] {
    const parts = this.parts();
    return parts.map(({ view }) => (view instanceof CodeView && view.state === "current" && view.report) || null);
  }

  /** Takes the results that the page was saved with as those of these cells. */
  assume(views: CellView[], reports: (Report | null)[]): void {
    const parts = this.parts(views);
    reports.forEach((report, cell) => report && this.conclude(parts, cell, report));
  }

  /** Runs every cell. Results are waited for from `view`, or from any cell above it whose own are not final. */
  run(view?: CellView): void {
    const parts = this.parts();
    const isWanted = ({ view: one, basis }: Part) =>
      one === view || (one instanceof CodeView && (one.basis !== basis || !one.report?.goesOn));
    const wanted = parts.findIndex(isWanted);
    const from = wanted < 0 ? parts.length : wanted;
    clearTimeout(this.timer);
    [this.timer, this.hasVariables] = [undefined, true];
    this.active = { parts, from, pieces: [], progress: "" };
    this.written.clear();
    this.start(this.notebook(), from, (news) => this.hear(parts, news));
    this.changed();
  }

  /** Completion knows only the variables that a run has made. The cells with saved results are known to end. */
  warmUp(): void {
    if (this.hasVariables) return;
    this.hasVariables = true;
    const { notebook, reports } = this.lesson;
    const end = notebook.cells.findIndex((cell, at) => cell.cell_type === "code" && !reports[at]?.goesOn);
    this.start({ ...notebook, cells: notebook.cells.slice(0, end < 0 ? undefined : end) }, Infinity, () => {});
  }

  stop(): void {
    if (!this.active) return;
    this.engine.stop();
    this.abandon("Stopped.", "Interrupted");
  }

  private start(notebook: Notebook, from: number, listener: Listener): void {
    this.engine.run({ notebook, name: this.lesson.name, seed: this.lesson.seed, from }, listener);
  }

  private hear(parts: Part[], news: Parameters<Listener>[0]): void {
    if (news.kind === "above") {
      this.conclude(parts, news.cell, news.report, news.pieces);
      return this.changed();
    }
    const { active } = this;
    if (!active) return;
    switch (news.kind) {
      case "entered":
        Object.assign(active, { cell: news.cell, pieces: [], progress: "" });
        return this.showSoon();
      case "piece":
        if (news.piece.kind !== "progress") active.pieces.push(news.piece);
        else active.progress = `${news.piece.task}: ${news.piece.done} of ${news.piece.total}`;
        return this.showSoon();
      case "written":
        return news.files.forEach(([name, bytes]) => this.written.set(name, new Blob([bytes])));
      case "left":
        this.conclude(parts, news.cell, news.report, active.pieces);
        Object.assign(active, { from: news.cell + 1, cell: undefined, pieces: [] });
        if (!news.report.goesOn) this.forget(parts.slice(news.cell + 1));
        return this.changed();
      case "ended":
        this.active = undefined;
        return this.changed("ended");
      case "crashed":
        return this.abandon(`error: ${news.message}`, "Failed");
    }
  }

  /** A quick cell goes from its old results straight to its new ones. */
  private showSoon(): void {
    this.timer ??= setTimeout(() => {
      this.timer = undefined;
      const { parts = [], cell = -1, pieces = [] } = this.active ?? {};
      const view = parts[cell]?.view;
      if (view instanceof CodeView && pieces.length) {
        view.results.show(pieces);
        view.basis = undefined;
      }
      this.changed();
    }, SHOW_EVERY);
  }

  private conclude(parts: Part[], cell: number, report: Report, pieces?: Piece[]): void {
    const part = parts[cell];
    if (!(part?.view instanceof CodeView)) return;
    if (pieces) part.view.results.show(pieces);
    part.view.conclude(report, part.basis, part.source);
    this.origins.set(report, parts);
  }

  private forget(parts: Part[]): void {
    parts.forEach(({ view }) => view instanceof CodeView && view.conclude());
  }

  /** Ends the run where it is, and keeps what its cell had printed. */
  private abandon(message: string, outcome: Report["outcome"]): void {
    if (!this.active) return;
    const { parts, from, cell, pieces } = this.active;
    const at = cell ?? parts.findIndex(({ view }, index) => index >= from && view instanceof CodeView);
    const view = parts[at]?.view;
    if (view instanceof CodeView) {
      view.results.show([...pieces, failure(message)]);
      view.conclude({ outcome, goesOn: false, underlines: [], sliders: [] }, parts[at]?.basis);
      this.forget(parts.slice(at + 1));
    }
    this.active = undefined;
    this.changed();
  }

  /** Shows each cell's state, and underlines what the current results complain of. */
  refresh(): Standing {
    const { parts: running = [], from = Infinity, cell = -1, progress = "" } = this.active ?? {};
    const code = this.parts().flatMap(({ view, basis }) => (view instanceof CodeView ? [{ view, basis }] : []));
    const standing: Standing = { isAnyStale: false };
    for (const { view, basis } of code) {
      const at = running.findIndex((part) => part.view === view);
      if (at >= 0 && at === cell) view.show("running", progress);
      else if (at >= from) view.show("waiting", "");
      else if (view.basis === basis || (!view.source && !view.results.all.length)) view.show("current", "");
      else
        view.show(
          "stale",
          view.results.all.length ? (standing.last ? "Out of date: the run ended above" : "Out of date") : "",
        );
      standing.isAnyStale ||= view.state === "stale" && !standing.last;
      if (view.state === "current" && view.report?.goesOn === false) standing.last ??= view;
    }
    const lines = code.flatMap(({ view: { state, report } }) => {
      const parts = state === "current" && report ? this.origins.get(report) : undefined;
      return parts && report ? report.underlines.map((line) => ({ line, view: parts[line.cell]?.view })) : [];
    });
    code.forEach(({ view }) => view.underline(lines.filter((one) => one.view === view).map((one) => one.line)));
    return standing;
  }
}
