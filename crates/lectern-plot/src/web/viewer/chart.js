// One chart. It keeps what the reader chose, and draws the whole from that whenever anything changes.
/* exported Chart */

/** The widest that A4 and Letter both have room for. */
const PRINT_WIDTH = 640;
/** A browser drops the oldest of more than 16 WebGL contexts, and a chart takes up to three. */
const MAX_AWAKE = 5;

/**
 * @param {unknown} value
 * @returns {value is Fields}
 */
function isFields(value) {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/**
 * Applies a `difference` of web/chart.rs to `target`, which it changes.
 * @template {object} T
 * @param {T} target
 * @param {Fields} change
 */
function patch(target, change) {
  const fields = /** @type {Fields} */ (target);
  for (const [key, value] of Object.entries(change)) {
    const old = fields[key];
    if (value === null) delete fields[key];
    else fields[key] = isFields(value) && old instanceof Object ? patch(old, value) : structuredClone(value);
  }
  return target;
}

/** @param {Figure} figure */
function needsWebGL(figure) {
  return figure.data.some((trace) => trace.type === "scattergl" || trace.type === "surface");
}

class Chart {
  /** @type {Set<string>} */
  hidden = new Set();
  /** @type {Map<string, Axis["range"]>} */
  zooms = new Map();
  /** @type {Plotly.PlotlyHTMLElement | null} */
  plot = null;
  /** What the last drawing was for: its width and theme. */
  surroundings = "";
  isPrinting = false;
  isInView = false;

  /**
   * @param {HTMLElement} box
   * @param {Figure} figure
   */
  constructor(box, figure) {
    this.box = box;
    this.figure = figure;
    this.step = figure.start;
    this.picture = box.querySelector("img");
    this.usesWebGL = needsWebGL(figure);
    this.frame = element("div", { className: "lectern-frame", role: "img" });
    this.switches = new Switches((series) => {
      if (!this.hidden.delete(series)) this.hidden.add(series);
      this.wake();
    });
    /** @param {number} step */
    const move = (step) => {
      this.step = step;
      this.wake();
    };
    box.style.maxWidth = `${figure.arrangements[0].width}px`;
    box.append(this.frame, ...(figure.slider === null ? [] : [slider(figure.slider, figure, move)]), this.switches.row);
    letSwipesScroll(this.frame);
  }

  get width() {
    const own = this.figure.arrangements[0].width;
    return this.isPrinting ? Math.min(own, PRINT_WIDTH) : this.box.clientWidth || own;
  }

  get ground() {
    return this.isPrinting ? null : groundOf(this.box);
  }

  /** The scene of this step for the width that there is. */
  scene() {
    const { scene, arrangements } = this.figure;
    const width = this.width;
    const fitting = arrangements.find((one) => one.width <= width + 1) ?? arrangements[arrangements.length - 1];
    return patch(patch(structuredClone(scene), fitting.change), fitting.steps[this.step]);
  }

  draw() {
    const { layout, names } = this.scene();
    const [step, ground] = [this.figure.steps[this.step], this.ground];
    const traces = step.traces.map((index) => {
      const trace = this.figure.data[index];
      const visible = this.hidden.has(trace.legendgroup ?? "") ? /** @type {const} */ ("legendonly") : true;
      return { ...themed(trace, ground), name: names[index] ?? trace.name, visible };
    });
    applyZooms(layout, this.zooms, step);
    Object.assign(layout, { width: this.width, dragmode: this.plot?.layout.dragmode });
    this.surroundings = `${layout.width} ${ground?.join()}`;
    this.frame.setAttribute("aria-label", step.words);
    this.switches.update(traces);
    const isNew = !this.plot;
    const holder = /** @type {HTMLElement} */ (this.plot ?? this.frame.appendChild(element("div")));
    const plot = (this.plot = /** @type {Plotly.PlotlyHTMLElement} */ (holder));
    const data = /** @type {Plotly.Data[]} */ (/** @type {unknown} */ (traces));
    const settings = /** @type {Partial<Plotly.Layout>} */ (themed(layout, ground));
    const drawn = Plotly.react(plot, data, settings, this.figure.config);
    this.picture?.remove();
    if (isNew) this.listen(plot);
    return drawn;
  }

  /** @param {Plotly.PlotlyHTMLElement} plot */
  listen(plot) {
    plot.on("plotly_relayout", (change) => {
      if (!Object.keys(change).some((key) => key.includes("range"))) return;
      this.zooms = zoomsOf({ ...plot.layout }, this.scene().layout);
      // Plotly is still at work on this change.
      setTimeout(() => this.wake());
    });
    plot.on("plotly_restyle", () => {
      const traces = /** @type {Trace[]} */ (/** @type {unknown} */ (plot.data));
      for (const { legendgroup, visible } of traces) {
        if (legendgroup) this.hidden[visible === "legendonly" ? "add" : "delete"](legendgroup);
      }
      this.switches.update(traces);
    });
  }

  /** Draws the chart, taking WebGL from another if need be. Should that fail, the picture comes back. */
  wake() {
    if (this.usesWebGL) {
      const awake = (window.lecternAwake ??= new Set());
      awake.delete(this);
      const others = [...awake];
      if (others.length >= MAX_AWAKE) (others.find((chart) => !chart.isInView) ?? others[0]).sleep();
      awake.add(this);
    }
    (async () => this.draw())().catch((error) => {
      this.sleep();
      console.error(error);
    });
  }

  /** Gives up the plot and its WebGL contexts, and shows the picture instead. */
  sleep() {
    window.lecternAwake?.delete(this);
    if (!this.plot) return;
    const canvases = [...this.plot.querySelectorAll("canvas")];
    Plotly.purge(this.plot);
    canvases.forEach((canvas) => canvas.getContext("webgl")?.getExtension("WEBGL_lose_context")?.loseContext());
    this.plot.remove();
    this.plot = null;
    this.zooms.clear();
    if (this.picture) this.frame.append(this.picture);
  }

  /** Draws again if the width or the theme has changed. */
  refresh() {
    const isLaidOut = this.box.clientWidth > 0 || this.isPrinting;
    if (this.plot && isLaidOut && this.surroundings !== `${this.width} ${this.ground?.join()}`) this.wake();
  }
}
