// An axis has the picture's ticks until the reader zooms or pans. Then plotly finds numbers, and names are refitted.
/* exported zoomsOf, applyZooms */

/** @param {Fields} layout */
function axesOf(layout) {
  return /** @type {[string, Axis][]} */ (Object.entries(layout).filter(([key]) => /^[xy]axis\d*$/.test(key)));
}

/**
 * A number, or a date in milliseconds.
 * @param {number | string} place
 */
function numeric(place) {
  if (typeof place === "number") return place;
  const [day, time = "00"] = place.split(" ");
  return Date.parse(`${day}T${time.length < 5 ? `${time}:00` : time.slice(0, 12)}Z`);
}

/**
 * The ranges in `shown` that are not those of `home`, by axis.
 * @param {Fields} shown
 * @param {Layout} home
 */
function zoomsOf(shown, home) {
  const ranges = new Map(axesOf(shown).map(([name, axis]) => [name, axis.range]));
  for (const [name, { range }] of axesOf(home)) {
    const [own, now] = [range, ranges.get(name) ?? range].map((ends) => ends.map(numeric));
    if (!own.some((end, i) => Math.abs(end - now[i]) > 1e-4 * Math.abs(own[1] - own[0]))) ranges.delete(name);
  }
  return ranges;
}

/**
 * The names within `range`, no more of them than the axis had room for.
 * @param {Names} all
 * @param {Axis} axis
 * @param {Axis["range"]} range
 */
function namesWithin(all, axis, range) {
  const [low, high] = range.map(numeric).sort((a, b) => a - b);
  const inside = all.tickvals.map(numeric).flatMap((place, i) => (low <= place && place <= high ? [i] : []));
  const stride = Math.ceil(inside.length / Math.max(axis.tickvals.length, 1));
  const kept = inside.filter((_, rank) => rank % stride === 0);
  const wrapped = new Map(axis.tickvals.map((value, i) => [value, axis.ticktext[i]]));
  const tickvals = kept.map((i) => all.tickvals[i]);
  return { tickvals, ticktext: kept.map((i) => wrapped.get(all.tickvals[i]) ?? all.ticktext[i]) };
}

/**
 * @param {Layout} layout is changed
 * @param {Map<string, Axis["range"]>} zooms
 * @param {Step} step
 */
function applyZooms(layout, zooms, step) {
  for (const [name, axis] of axesOf(layout)) {
    const [range, names] = [zooms.get(name), step.named[name]];
    axis.tickmode = range && !names ? "auto" : "array";
    if (!range) continue;
    if (names) Object.assign(axis, namesWithin(names, axis, range));
    else if (name.startsWith("x") && !axis.tickangle) axis.tickangle = "auto";
    // On a short stretch of a log axis, plotly gives half as many ticks again as it is asked for.
    if (axis.type === "log") axis.nticks = Math.max(Math.ceil(axis.nticks / 1.5), 4);
    axis.range = [...range];
    // Closer numbers have more digits than the margins were made for.
    axis.automargin = layout.margin.autoexpand = true;
  }
}
