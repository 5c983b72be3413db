// A slider rewrites its number in the code, so it holds no state of its own.
import type { EditorView, ViewUpdate } from "@codemirror/view";
import { element } from "../dom";
import type { Slider } from "../protocol";

/** How many places a slider has if it is given no step. */
const PLACES = 100;
const MOVE = "input.slider";

function stepOf({ min, max, step, isWhole }: Slider): number {
  return step ?? (isWhole ? 1 : 10 ** Math.floor(Math.log10((max - min) / PLACES) + 1e-9));
}

/** The rail counts whole places, so that every key press reaches another value. */
function rail(slider: Slider): { last: number; placeOf(value: number): number; valueAt(place: number): number } {
  const { min, max, isLog, isWhole } = slider;
  const within = (value: number) => Math.min(Math.max(value, min), max);
  if (isLog) {
    const rounded = (value: number) => (isWhole ? Math.round(value) : Number(value.toPrecision(3)));
    return {
      last: PLACES,
      placeOf: (value) => Math.round((PLACES * Math.log(value / min)) / Math.log(max / min)),
      valueAt: (place) => (place === PLACES ? max : within(place && rounded(min * (max / min) ** (place / PLACES)))),
    };
  }
  const step = stepOf(slider);
  const decimals = Math.min(Math.max(12 - Math.ceil(Math.log10(Math.max(-min, max))), 0), 100);
  return {
    last: Math.floor((max - min) / step + 1e-9),
    placeOf: (value) => Math.round((value - min) / step),
    valueAt: (place) => within(Number((min + place * step).toFixed(decimals))),
  };
}

/** A float stays a float, or the slider would turn into one of whole numbers. */
function spelt(value: number, isWhole: boolean): string {
  return isWhole || /[.e]/.test(`${value}`) ? `${value}` : `${value}.0`;
}

export class Sliders {
  readonly box = element("div", { className: "sliders" });
  private sliders: Slider[] = [];

  constructor(
    private readonly editor: EditorView,
    private readonly run: () => void,
  ) {}

  /** `sliders` must be those of the code that is in the editor. */
  show(sliders: Slider[]): void {
    const shape = (all: Slider[]) => JSON.stringify(all, ["name", "min", "max", "step", "isLog"]);
    // The reader may be dragging one.
    if (shape(sliders) !== shape(this.sliders)) this.box.replaceChildren(...sliders.map((_, at) => this.control(at)));
    this.sliders = structuredClone(sliders);
    this.box.querySelectorAll("input").forEach((input, at) => {
      const slider = sliders[at] as Slider;
      const scale = rail(slider);
      Object.assign(input, { max: scale.last, disabled: false });
      if (!input.ariaValueText || scale.valueAt(input.valueAsNumber) !== slider.value)
        input.valueAsNumber = scale.placeOf(slider.value);
      label(input, slider);
    });
  }

  /** After any other edit, only a run can say where the numbers are. */
  follow(update: ViewUpdate): void {
    if (!update.transactions.every((change) => change.isUserEvent(MOVE))) {
      this.box.querySelectorAll("input").forEach((input) => (input.disabled = true));
    }
    for (const slider of this.sliders) {
      const place = (at: number, side: number) => update.changes.mapPos(Math.min(at, update.changes.length), side);
      [slider.from, slider.to] = [place(slider.from, -1), place(slider.to, 1)];
    }
  }

  private control(at: number): HTMLElement {
    const input = element("input", { type: "range", min: "0" });
    input.oninput = () => {
      const slider = this.sliders[at] as Slider;
      slider.value = rail(slider).valueAt(input.valueAsNumber);
      const changes = { from: slider.from, to: slider.to, insert: spelt(slider.value, slider.isWhole) };
      this.editor.dispatch({ changes, userEvent: MOVE });
      label(input, slider);
      this.run();
    };
    return element("label", {}, element("code"), input, element("code", { ariaHidden: "true" }));
  }
}

function label(input: HTMLInputElement, { name, value }: Slider): void {
  input.ariaValueText = `${value}`;
  input.previousElementSibling?.replaceChildren(name);
  input.nextElementSibling?.replaceChildren(`${value}`);
}
