// The look of a game that has none of its own, and the list of what every look provides.

import { button, h } from "./dom.js";

const COLORS = ["#fa6666", "#5cb0fb", "#f9dc4f", "#53d394", "#b78cf7", "#fd9c42", "#dde1ea", "#f78cc8"];

export const seatColor = (table, seat) => COLORS[seat];
export const seat = (table, number) => ({ badge: h("i.dot", { "--color": COLORS[number] }) });
export const piles = () => null;
export const key = () => null;
export const chip = () => null;
export const markBoard = () => null;
export const pieces = () => [];
export const wayPoints = () => [];
export const partOf = () => null;
export const dieShown = ({ lines, shown, asking }) => !asking && lines[shown - 1]?.die;

export function choiceButton(table, choice, isPrimary = false) {
  return button(choice.label, () => table.choose(choice), { class: isPrimary && "primary", "data-verb": choice.verb });
}

export function controls(table) {
  return { buttons: table.asking?.choices.map((choice) => choiceButton(table, choice)) };
}

/** The seat whose hand lies in front of the viewer, if any. */
export function ownSeat({ viewer, frame, asking }) {
  const seat = frame.position.seats?.[asking ? asking.actor : viewer];
  return seat?.cards ? seat : null;
}
