// Messages to the reader, at the foot of the window.
import { button, element } from "../dom";

export class Notices {
  readonly box = element("div", { className: "notices", role: "region", ariaLabel: "Messages", ariaLive: "polite" });
  private readonly shown = new Map<string, HTMLElement>();

  /** Takes the place of the last one on this subject. Any of its buttons closes it. */
  say(subject: string, text: string, actions: Record<string, () => void> = {}, close = "Close"): void {
    if (this.shown.get(subject)?.firstChild?.textContent === text) return;
    this.drop(subject);
    const buttons = Object.entries({ ...actions, [close]: actions[close] }).map(([label, act]) =>
      button(label, () => {
        this.drop(subject);
        act?.();
      }),
    );
    this.shown.set(subject, this.box.appendChild(element("div", {}, element("p", {}, text), ...buttons)));
  }

  drop(subject: string): void {
    this.shown.get(subject)?.remove();
    this.shown.delete(subject);
  }
}
