import type { CodeView } from "../cells/code";
import type { Progress } from "../cells/exercises";
import { button, element, icon } from "../dom";
import type { Lesson } from "../protocol";
import type { Standing } from "../runner";

export interface Actions {
  runAll(): void;
  stop(): void;
  /** A menu's lines are made when it opens. */
  fileMenu(): HTMLElement[];
  downloadMenu(): HTMLElement[];
}

export interface Status extends Standing {
  isStarting: boolean;
  isRunning: boolean;
  isUnsaved: boolean;
}

function wordsFor({ isStarting, isRunning, isAnyStale, last }: Status): string {
  if (isStarting) return "Starting…";
  if (isRunning) return "Running…";
  if (isAnyStale) return "Out of date";
  return { Finished: "Ready", Exited: "Ready", Failed: "Error", Interrupted: "Stopped" }[
    last?.report?.outcome ?? "Finished"
  ];
}

function goTo(view?: CodeView): void {
  view?.edit();
  view?.box.scrollIntoView({ block: "center" });
}

const KEYS = [
  ["Shift-Enter", "Run this cell and those below"],
  ["Ctrl-.", "Stop"],
  ["Ctrl-Space", "Complete; Tab accepts"],
  ["F1 or Ctrl-I", "Help on the word at the cursor"],
  ["Ctrl-] and Ctrl-[", "Indent more or less"],
  ["Esc", "Leave the editor; ↑ ↓ then choose a cell, and Enter edits it"],
  ["Tab", "Reach the cell’s buttons"],
  ["Ctrl-S", "Download this page with your work"],
] as const;

function menu(label: string, lines: () => HTMLElement[]): HTMLElement {
  const [summary, list] = [element("summary", {}, label), element("div")];
  const details = element("details", { className: `menu ${label.toLowerCase()}` }, summary, list);
  const close = () => {
    details.open = false;
    summary.focus();
  };
  summary.onclick = () => list.replaceChildren(...lines());
  list.onclick = ({ target }) => target instanceof Element && target.closest("button") && close();
  details.onkeydown = ({ key }) => void (key === "Escape" && close());
  for (const event of ["pointerdown", "focusin"]) {
    addEventListener(event, ({ target }) => (details.open &&= target instanceof Node && details.contains(target)));
  }
  return details;
}

export class Toolbar {
  readonly box: HTMLElement;
  private readonly status = element("span", { className: "status", role: "status" });
  private readonly stopper: HTMLButtonElement;
  private readonly progress = button("", () => goTo(this.next), "progress");
  private readonly finder = button("Show", () => goTo(this.last), "finder");
  private next?: CodeView;
  private last?: CodeView;

  constructor({ index, title }: Lesson, actions: Actions) {
    const runner = button("Run all", () => actions.runAll(), "primary");
    this.stopper = button("Stop", () => actions.stop());
    runner.prepend(...icon("run"));
    this.stopper.prepend(...icon("stop"));
    const keys = () => KEYS.map(([key, does]) => element("p", {}, element("kbd", {}, key), does));
    const home =
      index === null ? [] : [element("a", { href: index, ariaLabel: "All lessons", title: "All lessons" }, "‹")];
    const row = element(
      "div",
      {},
      ...home,
      element("b", { className: "title" }, title),
      runner,
      this.stopper,
      element("span", { className: "standing" }, this.status, this.finder),
      this.progress,
      menu("File", () => actions.fileMenu()),
      menu("Download", () => actions.downloadMenu()),
      menu("Keys", keys),
    );
    this.box = element("header", { className: "toolbar" }, row);
  }

  show(status: Status, { done, total, next }: Progress): void {
    const { isRunning, isUnsaved, last } = status;
    const words = wordsFor(status) + (isUnsaved ? " · Not saved" : "");
    if (this.status.textContent !== words) this.status.textContent = words;
    this.status.classList.toggle("calm", words === "Ready");
    this.finder.hidden = wordsFor(status) !== "Error";
    [this.next, this.last] = [next, last];
    // It is never `disabled`, which would take the focus from it.
    this.stopper.ariaDisabled = `${!isRunning}`;
    this.progress.hidden = total === 0;
    this.progress.title =
      this.progress.ariaLabel = `${done} of ${total} exercises done${next ? ". Go to the next" : ""}`;
    this.progress.replaceChildren(element("progress", { max: total || 1, value: done }), `${done}/${total}`);
  }
}
