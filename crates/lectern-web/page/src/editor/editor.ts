import { closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { bracketMatching, indentOnInput } from "@codemirror/language";
import type { Extension } from "@codemirror/state";
import {
  EditorView,
  type ViewUpdate,
  closeHoverTooltips,
  hasHoverTooltips,
  keymap,
  placeholder,
} from "@codemirror/view";

export interface Purpose {
  /** Absent for prose. */
  language?: Extension;
  run(): void;
  leave(): void;
  change(update: ViewUpdate): void;
}

export function makeEditor(doc: string, purpose: Purpose): EditorView {
  const doing = (action: (view: EditorView) => void) => (view: EditorView) => {
    action(view);
    return true;
  };
  const keys = [
    ...["Shift-Enter", "Mod-Enter"].map((key) => ({ key, run: doing(() => purpose.run()) })),
    {
      key: "Escape",
      run: doing((view) =>
        hasHoverTooltips(view.state) ? view.dispatch({ effects: closeHoverTooltips }) : purpose.leave(),
      ),
    },
  ];
  const forCode = purpose.language && [purpose.language, indentOnInput(), bracketMatching(), closeBrackets()];
  return new EditorView({
    doc,
    extensions: [
      keymap.of([...keys, ...closeBracketsKeymap, ...defaultKeymap, ...historyKeymap]),
      history(),
      forCode ?? EditorView.lineWrapping,
      placeholder(forCode ? "Type code here. Shift-Enter runs it." : "Type Markdown here. Shift-Enter shows it."),
      EditorView.contentAttributes.of({ "aria-label": forCode ? "Code" : "Text" }),
      // The toolbar covers the top of the window.
      EditorView.scrollMargins.of(() => ({ top: 56 })),
      EditorView.updateListener.of((update) => update.docChanged && purpose.change(update)),
    ],
  });
}
