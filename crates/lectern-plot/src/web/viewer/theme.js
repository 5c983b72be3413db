// Figures are made for white paper. On a dark page, their greys are turned round and their darkest colours lightened.
/* exported groundOf, themed */

/**
 * Red, green, blue and opacity.
 * @param {string} color as `#rrggbb`, `rgb(…)` or `rgba(…)`
 */
function channels(color) {
  const parts = color.startsWith("#")
    ? [1, 3, 5].map((at) => parseInt(color.slice(at, at + 2), 16))
    : (color.match(/[\d.]+/g) ?? []).map(Number);
  return [...parts, 1].slice(0, 4);
}

/** @param {number[]} color */
function lightness([red, green, blue]) {
  return (0.299 * red + 0.587 * green + 0.114 * blue) / 255;
}

/**
 * The colour behind `element`, if the page is dark there. Its text tells, however the page came by its theme.
 * @param {Element} element
 */
function groundOf(element) {
  if (!(lightness(channels(getComputedStyle(element).color)) > 0.6)) return null;
  for (let box = /** @type {Element | null} */ (element); box; box = box.parentElement) {
    const color = channels(getComputedStyle(box).backgroundColor);
    if (color[3] === 1 && lightness(color) < 0.5) return color;
  }
  return [18, 18, 18, 1];
}

/**
 * @param {string} text
 * @param {number[]} ground
 */
function onDark(text, ground) {
  const color = channels(text);
  const parts = color.slice(0, 3);
  const level = lightness(color);
  const isGrey = Math.max(...parts) - Math.min(...parts) < 16;
  const lift = Math.max(0, (0.45 - level) / (1 - level));
  const changed = parts.map((part, i) => (isGrey ? 245 + (ground[i] - 245) * level : part + (255 - part) * lift));
  return `rgba(${changed.map(Math.round).join()},${color[3]})`;
}

/**
 * A copy of a trace or layout for that ground. Colour maps stay as they are, since they stand for values.
 * @template {Fields} T
 * @param {T} fields
 * @param {number[] | null} ground
 * @returns {T}
 */
function themed(fields, ground) {
  if (!ground || (fields.type ? fields.meta : fields.name) === "fixed colours") return fields;
  /** @type {(value: unknown, key: string) => unknown} */
  const convert = (value, key) => {
    if (typeof value === "string") return key.endsWith("color") ? onDark(value, ground) : value;
    if (!Array.isArray(value)) return isFields(value) ? themed(value, ground) : value;
    const items = /** @type {unknown[]} */ (value);
    return ["color", "annotations", "shapes"].includes(key) ? items.map((item) => convert(item, key)) : items;
  };
  const entries = Object.entries(fields).map(([key, value]) => /** @type {const} */ ([key, convert(value, key)]));
  return /** @type {T} */ (Object.fromEntries(entries));
}
