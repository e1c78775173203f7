/** The pattern, the bars and the convergence plot. */
import { count, make } from "./dom.mjs";

/** Shades each cell by the logarithm of its entries, in the canvas's CSS colour.
 * @param {HTMLCanvasElement} canvas @param {import("../sprax.mjs").Density} density */
export function drawPattern(canvas, { width, height, counts }) {
  Object.assign(canvas, { width, height });
  canvas.style.width = `${100 * width / Math.max(width, height, 1)}%`;
  canvas.style.height = `${100 * height / Math.max(width, height, 1)}%`;
  const context = canvas.getContext("2d");
  if (!context || counts.length === 0) return;
  const fullest = Math.log1p(counts.reduce((most, n) => Math.max(most, n)));
  const image = context.createImageData(width, height);
  counts.forEach((n, cell) => {
    image.data[4 * cell + 3] = n && 255 * (0.25 + 0.75 * Math.log1p(n) / fullest);
  });
  context.putImageData(image, 0, 0);
  context.globalCompositeOperation = "source-in";
  context.fillStyle = getComputedStyle(canvas).color;
  context.fillRect(0, 0, width, height);
}

/** A table with a bar for each format's speed, fastest first.
 * @param {HTMLTableElement} table @param {string} chosen
 * @param {{format: string, seconds: number, cells: string[]}[]} rows */
export function drawBars(table, chosen, rows) {
  rows.sort((a, b) => a.seconds - b.seconds);
  table.hidden = rows.length === 0;
  table.tBodies[0].replaceChildren(...rows.map(({ format, seconds, cells }) => {
    const bar = Object.assign(make("div"), { className: "bar" });
    bar.style.width = `${100 * rows[0].seconds / seconds}%`;
    const name = make("th", ...format.split(/(?=\+)/).flatMap((part) => [part, make("wbr")]));
    const row = make("tr", Object.assign(name, { scope: "row" }), make("td", bar),
                     ...cells.map((cell) => make("td", cell)));
    row.classList.toggle("chosen", format === chosen);
    return row;
  }));
}

/** @param {string} tag @param {Record<string, string | number>} attributes */
function shape(tag, attributes, text = "") {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.textContent = text;
  return element;
}

/** A whole 1, 2 or 5 times a power of ten, that cuts the span into at most `most` steps.
 * @param {number} span @param {number} most */
function stepFor(span, most) {
  const power = 10 ** Math.floor(Math.log10(Math.max(1, span / most)));
  return power * ([1, 2, 5].find((factor) => span <= most * factor * power) ?? 10);
}

const MARGIN = { left: 46, right: 18, top: 22, bottom: 36 };
const MOST_POINTS = 2000;
const LOWEST_DECADE = -18; // where a residual of zero is drawn

export class ConvergencePlot {
  #svg;
  /** Pairs of iteration and decade, thinned as they grow.
   * @type {[number, number][]} */
  #points = [];
  #stride = 1;
  #seen = 0;
  #target = -8;
  #frame = 0;

  /** @param {SVGSVGElement} svg */
  constructor(svg) {
    this.#svg = svg;
    new ResizeObserver(() => this.#redraw()).observe(svg);
  }

  /** @param {number} [target] the relative residual that is sought */
  clear(target) {
    this.#points = [];
    this.#stride = 1;
    this.#seen = 0;
    if (target !== undefined) this.#target = target > 0 && target <= 1 ? Math.log10(target) : NaN;
    this.#redraw();
  }

  /** The newest point is always shown.
   * @param {number} iteration @param {number} residual */
  add(iteration, residual) {
    if (!Number.isFinite(residual)) return;
    if (this.#seen > 0 && (this.#seen - 1) % this.#stride !== 0) this.#points.pop();
    this.#seen++;
    this.#points.push([iteration, Math.max(LOWEST_DECADE, Math.log10(residual))]);
    if (this.#points.length > MOST_POINTS) {
      this.#points = this.#points.filter((_, k) => k % 2 === 0);
      this.#stride *= 2;
    }
    this.#redraw();
  }

  #redraw() {
    this.#frame ||= requestAnimationFrame(() => {
      this.#frame = 0;
      this.#svg.replaceChildren(...this.#shapes());
    });
  }

  *#shapes() {
    const { width, height } = this.#svg.getBoundingClientRect();
    const [left, right, bottom] = [MARGIN.left, width - MARGIN.right, height - MARGIN.bottom];
    if (right <= left) return;
    const decades = [0, this.#target || 0, ...this.#points.map(([, decade]) => decade)];
    const high = Math.ceil(Math.max(...decades));
    const low = Math.min(high - 1, Math.floor(Math.min(...decades)));
    const last = this.#points.at(-1);
    const span = Math.max(1, last?.[0] ?? 10);
    const x = (/** @type {number} */ iteration) => left + (right - left) * iteration / span;
    const y = (/** @type {number} */ decade) =>
      MARGIN.top + (bottom - MARGIN.top) * (high - decade) / (high - low);

    for (let decade = high; decade >= low; decade -= stepFor(high - low, 6)) {
      yield shape("line", { class: "grid", x1: left, x2: right, y1: y(decade), y2: y(decade) });
      yield shape("text", { x: left - 8, y: y(decade) + 4, "text-anchor": "end" },
                  decade ? `1e${decade}` : "1");
    }
    for (let k = 0; k <= span; k += stepFor(span, Math.max(1, (right - left) / 64)))
      yield shape("text", { x: x(k), y: bottom + 18, "text-anchor": "middle" }, count(k));
    yield shape("text", { x: left, y: 12 }, "relative residual");
    yield shape("text", { x: right, y: height - 2, "text-anchor": "end" }, "iteration");
    if (!Number.isNaN(this.#target)) {
      const level = y(this.#target);
      yield shape("line", { class: "target", x1: left, x2: right, y1: level, y2: level });
      yield shape("text", { x: left + 4, y: level - 6 }, "tolerance");
    }
    if (!last) return;
    const points = this.#points.map(([k, decade]) => `${x(k).toFixed(1)},${y(decade).toFixed(1)}`);
    yield shape("polyline", { class: "curve", points: points.join(" ") });
    yield shape("circle", { cx: x(last[0]), cy: y(last[1]), r: 3.5 });
  }
}
