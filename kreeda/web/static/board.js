// The server's drawing, with its pieces sliding to their new places and a layer of things to click.

import { notify, put, s } from "./dom.js";

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const LONGEST_WALK = 1300;

export function placeOf(element) {
  const { a: scale, e: x, f: y } = element.transform.baseVal.consolidate()?.matrix ?? { a: 1, e: 0, f: 0 };
  return { x, y, scale };
}

export class Board {
  animations = [];

  constructor(element, look) {
    Object.assign(this, { element, look });
    element.addEventListener("keydown", (event) => this.steer(event));
    element.addEventListener("click", (event) => this.explain(event.target));
  }

  show(drawing, pace) {
    if (drawing === this.drawing) return;
    const before = this.pieces();
    this.drawing = drawing;
    this.svg = new DOMParser().parseFromString(drawing, "image/svg+xml").documentElement;
    this.svg.setAttribute("role", "group");
    this.layer = this.svg.appendChild(s("g", { class: "layer" }));
    put(this.element, this.svg);
    const moves = pace && !matchMedia("(prefers-reduced-motion: reduce)").matches;
    this.animations = moves ? [...this.pieces()].map(([key, piece]) => this.slide(piece, before.get(key), pace)) : [];
  }

  pieces() {
    return new Map(this.svg ? this.look.pieces(this.svg) : []);
  }

  slide(piece, earlier, pace) {
    if (!earlier) return piece.animate({ opacity: [0, 1] }, 300 * pace);
    const [from, to] = [placeOf(earlier), placeOf(piece)];
    if (from.x === to.x && from.y === to.y) return null;
    const between = this.look.wayPoints(this.svg, earlier, piece);
    const path = [from, ...between.map((point) => ({ ...point, scale: to.scale })), to];
    const frames = path.map(({ x, y, scale }) => ({
      transform: `translate(${x}px, ${y}px) scale(${scale})`,
      easing: "ease-in-out",
    }));
    piece.parentNode.append(piece); // over the others while it travels
    return piece.animate(frames, pace * Math.min(LONGEST_WALK, 420 + 150 * between.length));
  }

  settled() {
    // By the clock, since a hidden tab does not run its animations.
    const longest = Math.max(
      0,
      ...this.animations.map((one) => (one?.playState === "running" ? one.effect.getTiming().duration : 0)),
    );
    return new Promise((resolve) => setTimeout(resolve, longest));
  }

  /** Put things over the drawing at one of its parts. With `onclick` they are a button. */
  mark(selector, { onclick, label, ...attributes }, ...children) {
    const { x, y, scale } = placeOf(this.svg.querySelector(selector));
    const asButton = onclick && { role: "button", tabindex: 0, "aria-label": label, onclick };
    const title = label && s("title", {}, label);
    this.layer.append(
      s("g", { transform: `translate(${x} ${y}) scale(${scale})`, ...asButton, ...attributes }, title, children),
    );
  }

  /** Pin a sign, such as a hint's rank, to a part. The first sign of its kind there stays. */
  badge(selector, sign, kind) {
    if ([...this.layer.querySelectorAll(`.${kind}`)].some(({ dataset }) => dataset.part === selector)) return;
    const x = this.layer.querySelector(`[data-part="${CSS.escape(selector)}"]`) ? 30 : -30;
    const face = [s("circle", { cx: x, cy: -30, r: 17 }), s("text", { x, y: -22 }, sign)];
    this.mark(selector, { class: `badge ${kind}`, "data-part": selector }, s("circle", { r: 34, class: "halo" }), face);
  }

  /** A finger cannot hover, so a tap shows a part's tooltip. */
  explain(target) {
    const tooltip = target.closest("g:has(> title)")?.querySelector("title");
    if (tooltip && !target.closest("[role=button]")) notify(tooltip.textContent, 4);
  }

  /** Enter presses a mark, and an arrow key goes to the nearest one in its direction. */
  steer(event) {
    const from = event.target.closest("[role=button]");
    if (!from) return;
    if (event.key === "Enter" || event.key === " ") from.dispatchEvent(new MouseEvent("click"));
    else if (event.key in ARROWS) {
      const [[dx, dy], here] = [ARROWS[event.key], placeOf(from)];
      const distance = (mark) => {
        const { x, y } = placeOf(mark);
        const [along, across] = [(x - here.x) * dx + (y - here.y) * dy, (x - here.x) * dy + (y - here.y) * dx];
        return along > 1 ? along + 2 * Math.abs(across) : Infinity;
      };
      const marks = [...this.layer.querySelectorAll("[role=button]")].filter((mark) => distance(mark) < Infinity);
      marks.sort((one, other) => distance(one) - distance(other))[0]?.focus();
    } else return;
    event.preventDefault();
  }
}
