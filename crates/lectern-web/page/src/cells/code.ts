import { type Diagnostic, setDiagnostics } from "@codemirror/lint";
import type { EditorView } from "@codemirror/view";
import { element, iconButton } from "../dom";
import { makeEditor } from "../editor/editor";
import type { Report } from "../protocol";
import type { Entry } from "../work/entries";
import { Results } from "./results";
import { Sliders } from "./sliders";
import { CellView, type Host } from "./view";

/** The engine's message for an exercise's blank. */
const NOT_DONE = "not done yet";

export type State = "current" | "stale" | "waiting" | "running";

export class CodeView extends CellView {
  readonly results: Results;
  readonly badge = element("p", { className: "badge", hidden: true });
  /** Stands for the code, here and above, that gave the results. */
  basis?: number;
  report?: Report;
  state: State = "stale";
  private readonly editor: EditorView;
  private readonly sliders: Sliders;
  private readonly note = element("p", { className: "note" });
  private underlines = "[]";

  constructor(entry: Entry, host: Host, saved: HTMLElement = element("div", { className: "results" })) {
    super(entry, host);
    const run = () => host.run(this);
    this.editor = makeEditor(this.source, {
      language: host.language,
      run,
      leave: () => this.box.focus(),
      change: (update) => {
        this.sliders.follow(update);
        this.typed(update.state.doc.toString());
      },
    });
    this.sliders = new Sliders(this.editor, run);
    this.results = new Results(saved, (name) => host.download(name));
    this.tools.append(iconButton("run", "Run (Shift-Enter)", run));
    const frame = element("div", { className: "frame" }, this.editor.dom, this.tools);
    this.body.append(this.badge, frame, this.sliders.box, this.note, saved);
  }

  edit(): void {
    this.editor.focus();
  }

  destroy(): void {
    this.results.show([]);
    this.editor.destroy();
  }

  protected showSource(): void {
    this.editor.dispatch({ changes: { from: 0, to: this.editor.state.doc.length, insert: this.source } });
  }

  /** `source` is the code that ran, which the reader may have changed since. Without it, the sliders stay as they are. */
  conclude(report?: Report, basis?: number, source?: string): void {
    [this.report, this.basis] = [report, basis];
    this.box.classList.toggle("blank", !!report?.underlines.some((line) => line.message.startsWith(NOT_DONE)));
    if (report && source === this.source) this.sliders.show(report.sliders);
  }

  underline(diagnostics: Diagnostic[]): void {
    const text = JSON.stringify(diagnostics);
    if (text === this.underlines) return;
    this.underlines = text;
    const { length } = this.editor.state.doc;
    this.editor.dispatch(
      setDiagnostics(
        this.editor.state,
        diagnostics.filter(({ to }) => to <= length),
      ),
    );
  }

  show(state: State, note: string): void {
    this.box.dataset.state = this.state = state;
    this.results.box.ariaBusy = `${state === "waiting" || state === "running"}`;
    if (this.note.textContent !== note) this.note.textContent = note;
  }
}
