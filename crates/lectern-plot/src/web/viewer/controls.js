// The slider and the legend as the browser's own controls, which a keyboard and a screen reader can work.
/* exported slider, Switches, letSwipesScroll */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @returns {HTMLElementTagNameMap[Tag]}
 */
function element(tag, properties = {}) {
  return Object.assign(document.createElement(tag), properties);
}

/**
 * @param {string} name
 * @param {Figure} figure
 * @param {(step: number) => void} move
 */
function slider(name, { steps, start }, move) {
  const input = element("input", { type: "range", min: "0", max: `${steps.length - 1}`, value: `${start}` });
  const reading = element("span", { ariaHidden: "true" });
  const texts = steps.map((step) => `${name} = ${step.value}`);
  // Room for the longest, so that the rail stays still.
  reading.style.minWidth = `min(${Math.max(...texts.map((text) => text.length)) + 1}ch, 100%)`;
  const show = () => {
    reading.textContent = texts[input.valueAsNumber];
    input.setAttribute("aria-valuetext", steps[input.valueAsNumber].value);
  };
  input.setAttribute("aria-label", name);
  input.addEventListener("input", () => {
    show();
    move(input.valueAsNumber);
  });
  show();
  const row = element("div", { className: "lectern-slider" });
  row.append(reading, keepingKeys(input));
  return row;
}

/**
 * Stops Jupyter from taking the arrows, Space and Enter as its own shortcuts.
 * @template {HTMLElement} Control
 * @param {Control} control
 */
function keepingKeys(control) {
  control.dataset.lmSuppressShortcuts = "true";
  control.addEventListener("keydown", (event) => event.key === "Escape" || event.stopPropagation());
  return control;
}

/** A button for each line of the legends. They come into view when the keyboard reaches them. */
class Switches {
  /** @param {(series: string) => void} toggle */
  constructor(toggle) {
    this.toggle = toggle;
    this.row = element("div", { className: "lectern-legend", role: "group", ariaLabel: "Legend" });
  }

  /** @param {Trace[]} traces */
  update(traces) {
    const listed = traces.filter((trace) => trace.showlegend);
    listed.sort((a, b) => (a.legend === b.legend ? Number(a.legendrank) - Number(b.legendrank) : 0));
    // Buttons are kept, so that one with the focus keeps it.
    const buttons = [...this.row.querySelectorAll("button")];
    buttons.slice(listed.length).forEach((button) => button.remove());
    listed.forEach(({ name = "", legendgroup = "", visible }, index) => {
      const button = buttons[index] ?? this.row.appendChild(keepingKeys(element("button", { type: "button" })));
      const text = name.replaceAll("<br>", " ").replaceAll("&lt;", "<").replaceAll("&gt;", ">");
      button.textContent = text.replaceAll("&amp;", "&");
      button.setAttribute("aria-pressed", `${visible !== "legendonly"}`);
      button.onclick = () => this.toggle(legendgroup);
    });
    this.row.hidden = !listed.length;
  }
}

/**
 * Keeps touches from plotly, which would zoom where the reader meant to scroll. A tap still arrives as a click, and
 * tapping the zoom or pan tool gives plotly the next drag.
 * @param {HTMLElement} plot
 */
function letSwipesScroll(plot) {
  let isToolChosen = false;
  /** @param {TouchEvent} event */
  const filter = (event) => {
    const isOnToolbar = event.target instanceof Element && event.target.closest(".modebar");
    if (!isToolChosen) event.stopPropagation();
    isToolChosen = !!isOnToolbar && event.target instanceof Element && !!event.target.closest("[data-attr$=dragmode]");
  };
  plot.addEventListener("touchstart", filter, { capture: true, passive: true });
}
