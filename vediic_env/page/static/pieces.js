// Vediic's small pictures. Their shapes and colours come from the server, which draws the board with them.

import { counted, h, icon, s } from "../../dom.js";

const [INK, CREAM, DANGER, GRAY] = ["#1b1a2b", "#fbf3df", "#ff8a8a", "#a9add0"];

export function glyph({ guide }, name, attributes = {}) {
  return s("path", { d: guide.symbols.glyphs[name], class: "stroke", ...attributes });
}

export function chip(table, color, count) {
  const label = count ? counted(count, `${color} card`) : color;
  const attributes = { "--color": table.guide.symbols.colors[color], title: label, role: "img", "aria-label": label };
  return h("span.chip.planet", attributes, icon("-13 -13 26 26", glyph(table, color)), count);
}

export function chips(table, cards) {
  return Object.entries(cards).map(([color, count]) => chip(table, color, count));
}

export function pawn(table, color) {
  const { pawn: outline, colors } = table.guide.symbols;
  const symbol = color && glyph(table, color, { transform: "translate(0 9) scale(.9)", color: INK });
  return icon("-24 -29 48 58", s("path", { d: outline, fill: colors[color] ?? "#a9add0" }), symbol);
}

export function lotuses({ guide }, held) {
  const lotus = (isLit) =>
    icon("-14 -12 28 22", s("path", { d: guide.symbols.lotus, class: isLit ? "lotus lit" : "lotus" }));
  const label = counted(held, "Enlightenment card");
  const flowers =
    guide.goal > 4
      ? [`${held}/${guide.goal}`, lotus(true)]
      : Array.from({ length: guide.goal }, (_, n) => lotus(n < held));
  return h("span.lotuses", { title: label, role: "img", "aria-label": label }, flowers);
}

/** A little card on the board: what a spot "pays" unless the bank is "empty", its "penalty", a move's "cost", or
 * the coming of "justice". */
export function boardCard(table, { kind, color, count = "" }, x, y) {
  const bright = table.guide.symbols.colors[color];
  const [fill, ink] = { penalty: [INK, bright], empty: [INK, GRAY], justice: [CREAM, INK] }[kind] ?? [bright, INK];
  const sign = { pays: `+${count}`, empty: "0", penalty: "−", cost: "−" }[kind];
  const shape =
    kind === "cost"
      ? { x: -19, y: -12, width: 38, height: 24, rx: 12 }
      : { x: -12, y: -18, width: 24, height: 36, rx: 4 };
  const [symbolAt, signAt] = kind === "cost" ? ["6 0", { x: -9, y: 6 }] : [sign ? "0 6" : "0 0", { y: -4 }];
  const edge = { penalty: DANGER, empty: GRAY }[kind] ?? INK;
  return s(
    "g",
    { transform: `translate(${x} ${y})`, color: ink },
    s("rect", { ...shape, fill, stroke: edge, "stroke-width": 2 }),
    glyph(table, kind === "justice" ? kind : color, { transform: `translate(${symbolAt}) scale(.72)` }),
    sign && s("text", { ...signAt, fill: edge, class: "sign" }, sign),
  );
}
