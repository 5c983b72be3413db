// Colours and indents Lectern's code as it is typed, in the classes of a saved page.
import {
  HighlightStyle,
  StreamLanguage,
  type StringStream,
  indentUnit,
  syntaxHighlighting,
} from "@codemirror/language";
import type { Extension } from "@codemirror/state";
import { tags } from "@lezer/highlight";

const NUMBER = /^(0[xob][\da-f_]+|\d[\d_]*(\.\d[\d_]*|\.(?![.\p{L}_]))?(e[+-]?\d+)?)/iu;

/** What is open, innermost last: brackets, comments, quotes, and the `${` of templates. */
interface State {
  open: string[];
}

function inComment(stream: StringStream, { open }: State): string {
  if (stream.match("/*")) open.push("/*");
  else if (stream.match("*/")) open.pop();
  else stream.next();
  return "comment";
}

function inTemplate(stream: StringStream, { open }: State): string | null {
  if (stream.match("${")) {
    open.push("${");
    return null;
  }
  if (!stream.match("``") && stream.next() === "`") open.pop();
  return "string";
}

function inCode(stream: StringStream, { open }: State, keywords: string[]): string | null {
  if (stream.match(/^\/\/.*/)) return "comment";
  if (stream.match(/^"(\\.|[^"\\])*"?/) || stream.match(/^'(\\[^']+|\\'|[^'\\])'/u)) return "string";
  if (stream.match(/^\.\./)) return null;
  if (stream.match(NUMBER)) return "number";
  if (stream.match(/^[\p{L}_][\p{L}\d_]*/u)) return keywords.includes(stream.current()) ? "keyword" : null;
  if (stream.match(/^(\/\*|[`([{])/)) {
    open.push(stream.current());
    return { "/*": "comment", "`": "string" }[stream.current()] ?? null;
  }
  if (")]}".includes(stream.next() ?? " ")) open.pop();
  return null;
}

export function lectern(keywords: string[]): Extension {
  const language = StreamLanguage.define<State>({
    name: "lectern",
    startState: () => ({ open: [] }),
    token(stream, state) {
      const inner = state.open.at(-1);
      if (inner === "/*") return inComment(stream, state);
      return inner === "`" ? inTemplate(stream, state) : inCode(stream, state, keywords);
    },
    indent({ open }, after, { unit }) {
      return open.includes("`") ? null : Math.max(open.length - Number(/^[)\]}]/.test(after)), 0) * unit;
    },
    languageData: {
      commentTokens: { line: "//" },
      closeBrackets: { brackets: ["(", "[", "{", '"', "`"] },
      indentOnInput: /^\s*[)\]}]$/,
    },
  });
  const style = HighlightStyle.define([
    { tag: tags.comment, class: "comment" },
    { tag: tags.string, class: "text" },
    { tag: tags.number, class: "number" },
    { tag: tags.keyword, class: "keyword" },
  ]);
  return [language, syntaxHighlighting(style), indentUnit.of("    ")];
}
