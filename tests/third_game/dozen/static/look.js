import { h } from "../../dom.js";

export function seat(table, number) {
  const { pips, card } = table.frame.position.seats[number];
  return { badge: h("b.secret", `${card ?? "?"}`), standing: h("span.pips", `${pips} thrown`), owns: pips };
}
