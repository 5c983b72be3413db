// Opening and downloading the work, and the files that it reads and writes.
import { fromBase64, toBase64 } from "../bytes";
import { button, element, iconButton, messageOf } from "../dom";
import type { Page } from "../lesson";
import { areAlike } from "../work/align";
import { asWork, carriedOver } from "../work/entries";
import { copyOf } from "./copy";
import { acceptDrops, baseName, chooser, download } from "./transfer";

const WORK = /\.(rhai|ipynb|html?)$/i;
/** The engine's memory is 4 GB at most, and a file passes through it several times. */
const MAX_FILE_BYTES = 200e6;

export class Menus {
  private readonly opener = chooser("open-work", (files) => files.forEach((file) => this.open(file)));
  private readonly adder = chooser("add-data", (files) => files.forEach((file) => this.add(file)));

  constructor(private readonly page: Page) {
    this.adder.multiple = true;
    document.body.append(this.opener, this.adder);
    acceptDrops((files) => files.forEach((file) => (WORK.test(file.name) ? this.open(file) : this.add(file))));
  }

  file(): HTMLElement[] {
    const { page } = this;
    const row = (name: string, ...buttons: HTMLElement[]) => element("p", {}, element("code", {}, name), ...buttons);
    const saver = (name: string, save: () => void) => iconButton("download", `Download ${name}`, save);
    const readable = Object.entries(page.engine.files).map(([name, data]) => {
      const remove = () =>
        page.setFiles(Object.fromEntries(Object.entries(page.work.files).filter(([own]) => own !== name)));
      const remover = Object.hasOwn(page.work.files, name) ? [iconButton("remove", `Remove ${name}`, remove)] : [];
      return row(
        name,
        ...remover,
        saver(name, () => download(name, new Blob([fromBase64(data)]))),
      );
    });
    const written = [...page.runner.written.keys()].map((name) =>
      row(
        name,
        saver(name, () => this.downloadWritten(name)),
      ),
    );
    const section = (heading: string, rows: HTMLElement[]) => (rows.length ? [element("b", {}, heading), ...rows] : []);
    return [
      button("Open your work…", () => this.opener.click()),
      button("Add a data file…", () => this.adder.click()),
      button("Start the lesson again", () =>
        page.replace(asWork(page.original, page.original), "The lesson is as it was."),
      ),
      ...(page.work.replaced ? [button("Bring back your earlier work", () => page.undoReplacing())] : []),
      ...section("The code can read", readable),
      ...section("The code wrote", written),
    ];
  }

  download(): HTMLElement[] {
    return [
      button("Live page (.html)", () => this.downloadPage()),
      button("Script (.rhai)", () => this.downloadWork("rhai", () => this.script())),
      button("Notebook (.ipynb)", () =>
        this.downloadWork("ipynb", () =>
          this.page.engine.ask("writeNotebook", { notebook: this.page.runner.notebook() }),
        ),
      ),
    ];
  }

  downloadPage(): void {
    this.downloadWork("html", () => copyOf(this.page));
  }

  downloadWritten(name: string): void {
    this.attempt(`${name} cannot be downloaded`, async () => {
      const file = this.page.runner.written.get(name);
      if (!file) throw new Error("run the cell that writes it");
      download(name, /\.html?$/i.test(name) ? await withPlotly(file) : file);
    });
  }

  private async script(): Promise<string> {
    const { text, loss } = await this.page.engine.ask("writeScript", { notebook: this.page.runner.notebook() });
    if (loss)
      this.page.notices.say(
        "file",
        `The script is not the whole of your work: ${loss}. A notebook or a live page keeps it all.`,
      );
    return text;
  }

  private downloadWork(extension: string, make: () => Promise<string>): void {
    const name = this.page.lesson.name.replace(/(\.[^.]*)?$/, `.${extension}`);
    this.attempt(`${name} cannot be made`, async () => download(name, await make()));
  }

  private open(file: File): void {
    this.attempt(`${file.name} cannot be opened`, async () => {
      if (!WORK.test(file.name)) throw new Error("it is not a .rhai script, a .ipynb notebook or a live page");
      const text = new TextDecoder("utf-8", { fatal: true }).decode(await file.arrayBuffer());
      const { notebook, files, original } = await this.page.engine.ask("read", { name: file.name, text });
      const own = Object.entries(files).filter(([name, data]) => this.page.engine.files[name] !== data);
      // A damaged file is refused here, before it can be saved.
      own.forEach(([, data]) => fromBase64(data));
      const lesson = this.page.original;
      // A page knows what its reader changed, so its old cells do not hide the corrections in this one.
      const entries =
        original && areAlike(original, lesson)
          ? carriedOver(asWork(notebook.cells, original), lesson)
          : asWork(notebook.cells, lesson);
      this.page.replace(entries, `Opened ${file.name}.`);
      if (own.length) this.page.setFiles({ ...this.page.work.files, ...Object.fromEntries(own) });
    });
  }

  /** A file that has the name of one of the lesson's takes its place. */
  private add(file: File): void {
    this.attempt(`${file.name} cannot be added`, async () => {
      if (file.size > MAX_FILE_BYTES) throw new Error(`it is over ${MAX_FILE_BYTES / 1e6} MB`);
      const namesakes = Object.keys(this.page.lesson.files).filter((name) => baseName(name) === file.name);
      const [name, data] = [(namesakes.length === 1 && namesakes[0]) || file.name, await toBase64(file)];
      this.page.setFiles({ ...this.page.work.files, [name]: data });
      const use = /\.npy$/i.test(name) ? "load_npy" : "read_csv";
      const advice = /\.rhai$/.test(name) ? "" : ` Read it with ${use}(${JSON.stringify(name)}).`;
      this.page.notices.say("file", `Added ${name}.${advice} It stays in this browser.`);
    });
  }

  private attempt(failure: string, action: () => Promise<void>): void {
    action().catch((error) => this.page.notices.say("file", `${failure}: ${messageOf(error)}.`));
  }
}

/** The engine leaves a mark where a chart's page needs plotly.js. */
async function withPlotly(file: Blob): Promise<Blob | string> {
  const [text, mark] = [await file.text(), "<script>/* plotly */"];
  if (!text.includes(mark)) return file;
  const plotly = await (await window.lecternBoot.unpacked("plotly", "text/javascript")).text();
  return text.replace(mark, () => `<script>${plotly}`);
}
