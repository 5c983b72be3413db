// Builds elements. Text goes in as text; only `parsed` reads markup, and only the engine's.

export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]> = {},
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function parsed(html: string): HTMLElement[] {
  return [...element("template", { innerHTML: html }).content.children] as HTMLElement[];
}

export function button(label: string, onclick: () => void, className = ""): HTMLButtonElement {
  return element("button", { type: "button", className, onclick }, label);
}

const ICONS = {
  run: "M5 3l8 5-8 5z",
  stop: "M4 4h8v8H4z",
  edit: "M3 13l.7-3L11 2.7 13.3 5 6 12.3z",
  restore: "M3 3v4h4M3.3 7A5 5 0 1 1 4 11",
  remove: "M3 4.5h10M6.5 4.5v-2h3v2M4.5 4.5l.5 9h6l.5-9",
  download: "M8 2v8M4.5 7L8 10.5 11.5 7M3 13.5h10",
};

export function icon(name: keyof typeof ICONS): HTMLElement[] {
  return parsed(`<svg class="icon ${name}" viewBox="0 0 16 16" aria-hidden="true"><path d="${ICONS[name]}"/></svg>`);
}

export function iconButton(name: keyof typeof ICONS, label: string, onclick: () => void): HTMLButtonElement {
  return element("button", { type: "button", className: name, title: label, ariaLabel: label, onclick }, ...icon(name));
}

/** Gives `parent` these children, and moves none that can stay, since that would cost it the focus. */
export function arrange(parent: Element, children: Element[]): void {
  const wanted = new Set(children);
  [...parent.children].filter((child) => !wanted.has(child)).forEach((child) => child.remove());
  children.forEach(
    (child, at) => parent.children[at] === child || parent.insertBefore(child, parent.children[at] ?? null),
  );
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
