import type { EditorView } from "@codemirror/view";
import { element, iconButton, parsed } from "../dom";
import { makeEditor } from "../editor/editor";
import type { Entry } from "../work/entries";
import { typeset } from "./libraries";
import { CellView, type Host } from "./view";

export class ProseView extends CellView {
  private readonly frame = element("div", { className: "frame" });
  private prose: HTMLElement;
  private editor?: EditorView;

  constructor(entry: Entry, host: Host, saved?: HTMLElement) {
    super(entry, host);
    this.prose = saved ?? element("div", { className: "prose" });
    this.box.classList.add("words");
    this.body.append(this.frame);
    this.frame.append(this.prose);
    if (saved) typeset(saved);
    else this.showSource();
    // A hint or a solution is only opened.
    if ("hint" in entry.cell.metadata || "solution" in entry.cell.metadata) return;
    this.tools.append(iconButton("edit", "Edit or show this text", () => (this.editor ? this.finish() : this.edit())));
    this.frame.append(this.tools);
    this.box.tabIndex = 0;
    this.box.addEventListener("focusout", ({ relatedTarget }) => {
      if (this.editor && relatedTarget instanceof Node && !this.box.contains(relatedTarget)) this.showSource();
    });
  }

  edit(): void {
    if (!this.tools.isConnected) return this.prose.querySelector("summary")?.click();
    const finish = () => this.finish();
    this.editor ??= makeEditor(this.source, {
      run: finish,
      leave: finish,
      change: (update) => this.typed(update.state.doc.toString()),
    });
    this.prose.hidden = true;
    this.frame.prepend(this.editor.dom);
    this.editor.focus();
  }

  destroy(): void {
    const editor = this.editor;
    this.editor = undefined;
    editor?.destroy();
  }

  private finish(): void {
    this.box.focus();
    this.showSource();
  }

  protected showSource(): void {
    this.destroy();
    this.prose.hidden = false;
    const show = (prose: HTMLElement) => {
      // The page's list of contents stands under its title.
      prose.querySelector("h1")?.after(...this.prose.querySelectorAll("nav"));
      prose.hidden = this.editor !== undefined;
      this.prose.replaceWith(prose);
      typeset((this.prose = prose));
      this.box.dispatchEvent(new Event("rendered", { bubbles: true }));
    };
    this.host.render(this.entry.cell).then(
      (html) => parsed(html).forEach(show),
      () => show(element("pre", { className: "prose" }, this.source)),
    );
  }
}
