import type { Progress } from "../cells/exercises";
import { button, element, icon } from "../dom";
import type { Lesson } from "../protocol";

export interface Actions {
  runAll(): void;
  stop(): void;
  /** A menu's lines are made when it opens. */
  fileMenu(): HTMLElement[];
  downloadMenu(): HTMLElement[];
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
  private readonly progress = button("", () => this.next?.(), "progress");
  private next?: () => void;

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
      this.status,
      this.progress,
      menu("File", () => actions.fileMenu()),
      menu("Download", () => actions.downloadMenu()),
      menu("Keys", keys),
    );
    this.box = element("header", { className: "toolbar" }, row);
  }

  show(status: string, isRunning: boolean, { done, total, next }: Progress): void {
    if (this.status.textContent !== status) this.status.textContent = status;
    // It is never `disabled`, which would take the focus from it.
    this.stopper.ariaDisabled = `${!isRunning}`;
    this.progress.hidden = total === 0;
    this.progress.title =
      this.progress.ariaLabel = `${done} of ${total} exercises done${next ? ". Go to the next" : ""}`;
    this.progress.replaceChildren(element("progress", { max: total || 1, value: done }), `${done}/${total}`);
    this.next = () => {
      next?.box.scrollIntoView({ block: "center" });
      next?.edit();
    };
  }
}
