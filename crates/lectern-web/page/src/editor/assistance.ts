// Completion and help, from the engine.
import {
  type CompletionContext,
  type CompletionResult,
  acceptCompletion,
  autocompletion,
  completionKeymap,
} from "@codemirror/autocomplete";
import { syntaxTree } from "@codemirror/language";
import { type Extension, Prec } from "@codemirror/state";
import { type EditorView, type Tooltip, activateHover, hoverTooltip, keymap } from "@codemirror/view";
import { element, parsed } from "../dom";
import type { Engine } from "../engine/engine";

export function assistance(engine: Engine): Extension {
  async function help(code: string, cursor: number): Promise<HTMLElement | null> {
    const html = await engine.ask("help", { code, cursor }).catch(() => null);
    return html ? element("div", { className: "help", role: "status" }, ...parsed(html)) : null;
  }

  async function complete(context: CompletionContext): Promise<CompletionResult | null> {
    const isComment = syntaxTree(context.state).resolveInner(context.pos, -1).name === "comment";
    if (!context.explicit && (isComment || !context.matchBefore(/[\p{L}_][\p{L}\d_]*\.?|[)\]]\.|::|[[(]"/u)))
      return null;
    const code = context.state.doc.toString();
    const { from, candidates } = await engine.ask("complete", { code, cursor: context.pos });
    const info = (label: string) => () => help(code.slice(0, from) + label, from + label.length);
    return { from, options: candidates.map((label) => ({ label, info: info(label) })) };
  }

  const hover = hoverTooltip(
    async (view, pos): Promise<Tooltip | null> => {
      const dom = await help(view.state.doc.toString(), pos);
      return dom && { pos, create: () => ({ dom }) };
    },
    { hideOnChange: true, hoverTime: 700 },
  );
  const showHelp = (view: EditorView) => {
    activateHover(view, view.state.selection.main.head, 1, { tooltip: hover, until: (change) => !!change.selection });
    return true;
  };
  // Enter always starts a line, and Tab leaves the editor unless there is something to accept.
  const keys = [
    ...completionKeymap.filter((binding) => binding.key !== "Enter"),
    { key: "Tab", run: acceptCompletion },
    { key: "F1", run: showHelp },
    { key: "Mod-i", run: showHelp },
  ];
  return [
    autocompletion({ override: [complete], icons: false, defaultKeymap: false }),
    hover,
    Prec.high(keymap.of(keys)),
  ];
}
