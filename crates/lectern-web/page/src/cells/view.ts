// What code and prose have in common: a frame, its buttons, and the ways to put a cell back.
import type { Extension } from "@codemirror/state";
import { button, element, iconButton } from "../dom";
import { type Cell, sourceOf } from "../protocol";
import { type Entry, isEdited } from "../work/entries";

/** What a cell asks of its page. */
export interface Host {
  language: Extension;
  changed(): void;
  run(view: CellView): void;
  add(after: CellView, type: Cell["cell_type"]): void;
  remove(view: CellView): void;
  focusBeside(view: CellView, step: number): void;
  render(cell: Cell): Promise<string>;
  download(name: string): void;
}

export abstract class CellView {
  readonly box = element("div", { className: "cell", role: "group", tabIndex: -1 });
  protected readonly body = element("div", { className: "body" });
  protected readonly tools = element("div", { className: "tools" });
  private readonly restorer = iconButton("restore", "Put back as it was", () => this.restore());
  private readonly stub = element(
    "p",
    { className: "stub" },
    "Cell removed. ",
    button("Put it back", () => this.setRemoved(false)),
  );
  private readonly correction = element("div", { className: "correction" });

  constructor(
    public entry: Entry,
    protected readonly host: Host,
  ) {
    this.tools.append(
      Object.assign(
        button("+ Code", () => host.add(this, "code")),
        { ariaLabel: "Add code below" },
      ),
      Object.assign(
        button("+ Text", () => host.add(this, "markdown")),
        { ariaLabel: "Add text below" },
      ),
      iconButton("remove", "Remove this cell", () => host.remove(this)),
      this.restorer,
    );
    this.box.append(this.body, this.stub, this.correction);
    this.box.addEventListener("keydown", (event) => event.target === this.box && this.press(event));
  }

  get source(): string {
    return sourceOf(this.entry.cell);
  }

  abstract edit(): void;
  abstract destroy(): void;
  /** Shows the entry's source, which something other than typing has changed. */
  protected abstract showSource(): void;

  /** Takes over another entry for the same cell. */
  adopt(entry: Entry): void {
    const isChanged = sourceOf(entry.cell) !== this.source;
    this.entry = entry;
    if (isChanged) this.showSource();
  }

  protected typed(source: string): void {
    if (source === this.source) return;
    this.entry.cell = { ...this.entry.cell, source };
    this.host.changed();
  }

  setRemoved(isRemoved: boolean): void {
    this.entry.isRemoved = isRemoved;
    this.settle();
  }

  private restore(): void {
    const { original } = this.entry;
    if (original) this.adopt({ cell: original, original });
    this.settle();
  }

  private settle(): void {
    this.host.changed();
    this.box.focus();
    this.host.run(this);
  }

  refresh(number: number): void {
    const { entry } = this;
    this.box.ariaLabel = `Cell ${number}`;
    this.box.classList.toggle("edited", isEdited(entry));
    this.restorer.hidden = !isEdited(entry);
    [this.body.hidden, this.stub.hidden] = [!!entry.isRemoved, !entry.isRemoved];
    if (!entry.isCorrected || !entry.original) return this.correction.replaceChildren();
    const newer = sourceOf(entry.original);
    if (this.correction.querySelector("pre")?.textContent === newer) return;
    const keep = () => {
      this.entry.isCorrected = false;
      this.settle();
    };
    this.correction.replaceChildren(
      element("p", {}, "The lesson has changed this cell since you did. Its new version is:"),
      element("pre", {}, newer),
      element(
        "p",
        {},
        button("Use the new version", () => this.restore()),
        " ",
        button("Keep mine", keep),
      ),
    );
  }

  private press(event: KeyboardEvent): void {
    if (event.key === "Enter" && event.shiftKey) this.host.run(this);
    else if (event.key === "Enter" && !this.entry.isRemoved) this.edit();
    else if (event.key === "ArrowUp" || event.key === "ArrowDown")
      this.host.focusBeside(this, event.key === "ArrowUp" ? -1 : 1);
    else return;
    event.preventDefault();
  }
}
