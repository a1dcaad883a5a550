// The page's colours and font, in forms that a canvas takes.

const NAMES = /** @type {const} */ ([
  "bg",
  "panel",
  "raised",
  "line",
  "text",
  "dim",
  "accent",
  "ok",
  "warn",
  "danger",
  "alarm",
  "route",
  "trail",
  "stairs",
  "wall",
]);

/** @typedef {Record<(typeof NAMES)[number] | "family", string>} Theme each colour as #rrggbb, and the font family */

/** @param {HTMLElement} element */
export function themeOf(element) {
  const style = getComputedStyle(element);
  const ctx = contextOf(document.createElement("canvas"));
  const colours = NAMES.map((name) => {
    ctx.fillStyle = "gray";
    ctx.fillStyle = style.getPropertyValue(`--${name}`);
    return [name, ctx.fillStyle];
  });
  return /** @type {Theme} */ ({ ...Object.fromEntries(colours), family: style.fontFamily });
}

/**
 * A #rrggbb colour as 0xBBGGRR, the order of an image's bytes.
 * @param {string} colour
 */
export function packed(colour) {
  return Number.parseInt(colour.slice(5, 7) + colour.slice(3, 5) + colour.slice(1, 3), 16);
}

/**
 * @param {Theme} theme
 * @param {number} px
 */
export function font(theme, px) {
  return `700 ${px}px ${theme.family}`;
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {CanvasRenderingContext2DSettings} [settings]
 */
export function contextOf(canvas, settings) {
  const ctx = canvas.getContext("2d", settings);
  if (!ctx) throw new Error("This browser cannot draw the map.");
  return ctx;
}
