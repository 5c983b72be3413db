// The page: its cells, the reader's work on them, and the parts that serve them.
import { CodeView } from "./cells/code";
import { inShownOrder, showExercises } from "./cells/exercises";
import { ProseView } from "./cells/prose";
import type { CellView, Host } from "./cells/view";
import { mirror } from "./controls/copy";
import { Menus } from "./controls/menus";
import { Notices } from "./controls/notices";
import { Toolbar } from "./controls/toolbar";
import { arrange, button, element } from "./dom";
import { assistance } from "./editor/assistance";
import { lectern } from "./editor/language";
import type { Engine } from "./engine/engine";
import type { Cell, Files, Lesson } from "./protocol";
import { Runner } from "./runner";
import { type Entry, asWork, isWork, newEntry } from "./work/entries";
import { Keeper } from "./work/keeper";
import type { Work } from "./work/store";

export class Page implements Host {
  readonly language;
  /** The cells as the teacher wrote them. */
  readonly original: Cell[];
  /** The HTML of the list of contents, and of the mark on a teacher's copy. */
  readonly contents: string;
  readonly banner: string;
  readonly notices = new Notices();
  readonly runner: Runner;
  readonly menus: Menus;
  views: CellView[];
  /** Its entries are those of the views whenever it is saved. */
  work: Work;
  private readonly list = element("div", { className: "cells" });
  private readonly toolbar: Toolbar;
  private readonly keeper: Keeper;
  private readonly mirror = mirror(this);
  private isStarting = true;

  constructor(
    readonly lesson: Lesson,
    readonly engine: Engine,
    main: HTMLElement,
  ) {
    this.language = [lectern(lesson.keywords), assistance(engine)];
    this.original = lesson.original ?? lesson.notebook.cells;
    this.contents = main.querySelector("nav")?.outerHTML ?? "";
    this.banner = main.querySelector(".teachers-copy")?.outerHTML ?? "";
    // The browser's own copy of a page has these as they stood.
    const leftovers = "body > :is(.toolbar, .notices, input), main > :is(.cells, .adders)";
    document.querySelectorAll(leftovers).forEach((old) => old.remove());
    engine.files = lesson.files;
    this.runner = new Runner(
      engine,
      lesson,
      () => this.views,
      (event) => (event ? this.ran() : this.refresh()),
    );
    this.menus = new Menus(this);
    this.toolbar = new Toolbar(lesson, {
      runAll: () => this.run(this.views.find((view) => !view.entry.isRemoved)),
      stop: () => this.runner.stop(),
      fileMenu: () => this.menus.file(),
      downloadMenu: () => this.menus.download(),
    });
    this.keeper = new Keeper(lesson, this.original, this.notices, (work, isNew) => this.take(work, isNew));

    const saved = [...main.querySelectorAll(":scope > .cell")];
    this.work = { entries: asWork(lesson.notebook.cells, this.original), files: {}, hasRun: false };
    this.views = this.work.entries.map((entry) =>
      this.viewOf(entry, entry.isRemoved ? undefined : saved[lesson.notebook.cells.indexOf(entry.cell)]),
    );
    this.runner.assume(this.views, lesson.reports);
    saved.forEach((cell) => cell.remove());
    const adders = (["code", "markdown"] as const).map((type) =>
      button(type === "code" ? "+ Code" : "+ Text", () => this.add(this.views.at(-1), type)),
    );
    main.append(this.list, element("p", { className: "adders" }, ...adders));
    document.body.prepend(this.toolbar.box, this.notices.box);
    this.take(this.keeper.recall(() => this.snapshot()) ?? this.work, false);
    if (this.work.hasRun && this.runner.refresh().isAnyStale) this.runner.run();

    this.list.addEventListener("toggle", () => this.refresh(), { capture: true });
    this.list.addEventListener("rendered", () => this.refresh());
  }

  private viewOf(entry: Entry, saved?: Element): CellView {
    const part = (selector: string) => saved?.querySelector<HTMLElement>(selector) ?? undefined;
    return entry.cell.cell_type === "code"
      ? new CodeView(entry, this, part(".results"))
      : new ProseView(entry, this, part(".prose"));
  }

  started(): void {
    this.isStarting = false;
    this.refresh();
  }

  private snapshot(): Work {
    return { ...this.work, entries: this.views.map((view) => view.entry) };
  }

  /** Shows other work. A cell that is in both keeps its editor and its results. */
  private take(work: Work, isNew: boolean): void {
    const old = [...this.views];
    const keyOf = ({ cell, original }: Entry) => `${cell.cell_type} ${(original ?? cell).id}`;
    this.views = work.entries.map((entry) => {
      const at = old.findIndex((view) => keyOf(view.entry) === keyOf(entry));
      const view = (at < 0 ? undefined : old.splice(at, 1)[0]) ?? this.viewOf(entry);
      view.adopt(entry);
      return view;
    });
    old.forEach((view) => view.destroy());
    this.work = work;
    this.useFiles();
    if (isNew) this.changed();
    else this.refresh();
    if (isNew) this.runner.run();
    else if (work.entries.some(isWork)) this.mirror(this.runner.notebook());
    const corrected = this.views.filter((view) => view.entry.isCorrected);
    if (!corrected.length) return;
    const text = `This lesson has changed, in ${corrected.length} of the cells that you edited. Your edits are kept.`;
    this.notices.say("corrected", text, { Show: () => corrected[0]?.box.focus() });
  }

  /** Takes other cells for the reader's, who can undo that until it happens again. */
  replace(entries: Entry[], message: string): void {
    const { entries: old, replaced } = this.snapshot();
    this.take({ ...this.work, entries, replaced: old.some(isWork) ? old : replaced }, true);
    this.notices.say("file", message, old.some(isWork) ? { Undo: () => this.undoReplacing() } : {});
  }

  undoReplacing(): void {
    if (this.work.replaced) this.replace(this.work.replaced, "Your earlier work is back.");
  }

  setFiles(files: Files): void {
    this.take({ ...this.snapshot(), files }, true);
  }

  private useFiles(): void {
    const { files } = this.work;
    const mark = Object.keys(files).length ? JSON.stringify(files) : "";
    if (this.runner.markFiles(mark)) this.engine.files = { ...this.lesson.files, ...files };
  }

  changed(): void {
    if (!this.views.some((view) => view.entry.isCorrected)) this.notices.drop("corrected");
    this.refresh();
    this.save(false);
    this.mirror(this.runner.notebook());
  }

  private ran(): void {
    const isAnyStale = this.refresh();
    // Running a lesson as it came is no work, and must not stand in for work on another version.
    if (this.views.some((view) => isWork(view.entry)) || Object.keys(this.work.files).length) this.save(!isAnyStale);
  }

  private save(hasRun: boolean): void {
    const wasFailing = this.keeper.isFailing;
    this.work.hasRun = hasRun;
    this.keeper.save(this.snapshot());
    if (this.keeper.isFailing !== wasFailing) this.refresh();
  }

  /** Gives whether any results are out of date. */
  private refresh(): boolean {
    arrange(
      this.list,
      inShownOrder(this.views).map((view) => view.box),
    );
    this.views.forEach((view, at) => view.refresh(at + 1));
    const { isAnyStale, last } = this.runner.refresh();
    const [{ isRunning }, { isFailing }] = [this.runner, this.keeper];
    this.toolbar.show(
      { isStarting: this.isStarting, isRunning, isAnyStale, last, isUnsaved: isFailing },
      showExercises(this.views),
    );
    return isAnyStale;
  }

  run(view?: CellView): void {
    this.runner.run(view);
  }

  add(after: CellView | undefined, type: Cell["cell_type"]): void {
    const view = this.viewOf(newEntry(type));
    this.views.splice(after ? this.views.indexOf(after) + 1 : 0, 0, view);
    this.changed();
    view.edit();
  }

  /** It leaves a stub that puts it back, unless there is nothing to put back. */
  remove(view: CellView): void {
    if (view.entry.original || view.source.trim()) return view.setRemoved(true);
    this.focusBeside(view, -1);
    this.views.splice(this.views.indexOf(view), 1);
    view.destroy();
    this.changed();
  }

  focusBeside(view: CellView, step: number): void {
    const shown = inShownOrder(this.views).filter(({ box }) => !box.hidden);
    shown[shown.indexOf(view) + step]?.box.focus();
  }

  async render(cell: Cell): Promise<string> {
    return (await this.engine.ask("render", { notebook: { ...this.lesson.notebook, cells: [cell] } })).join("");
  }

  download(name: string): void {
    this.menus.downloadWritten(name);
  }
}
