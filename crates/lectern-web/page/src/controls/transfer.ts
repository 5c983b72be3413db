// Files that come from the reader's machine, and go to it.
import { element } from "../dom";

export function download(name: string, content: Blob | string): void {
  // With a type, a browser may add an extension of its own.
  const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  element("a", { href, download: baseName(name) }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export function baseName(path: string): string {
  return path.split("/").at(-1) ?? path;
}

/** An input that is clicked for the reader. */
export function chooser(className: string, take: (files: File[]) => void): HTMLInputElement {
  const input = element("input", { type: "file", className, hidden: true });
  input.onchange = () => {
    take([...(input.files ?? [])]);
    input.value = "";
  };
  return input;
}

export function acceptDrops(take: (files: File[]) => void): void {
  const listen = (name: "dragover" | "dragleave" | "drop", then?: (files: File[]) => void) => {
    const listener = (event: DragEvent) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      // An editor would paste the file's text.
      event.stopPropagation();
      event.preventDefault();
      document.body.classList.toggle("dropping", name === "dragover");
      then?.([...event.dataTransfer.files]);
    };
    addEventListener(name, listener, { capture: true });
  };
  listen("dragover");
  listen("dragleave");
  listen("drop", take);
}
