// Who sits where: the rows that the lobby and "Take over" share.

import { h, select } from "./dom.js";

export const PERSON = "person";
const USUAL_AGENTS = ["level:3", "heuristic", "random"];

export function usualAgent(agents) {
  return USUAL_AGENTS.find((name) => agents.some((agent) => agent.name === name));
}

/** A row for each seat, which edits `seats` in place. A person can take only the seats that are `stillIn`. */
export function seatRows(seats, agents, titles = [], stillIn = [...seats.keys()]) {
  return seats.map((seat, number) => {
    const title = titles[number] ?? `Seat ${number}`;
    if (!stillIn.includes(number)) return h("div.seat-row", h("span", title), h("span.quiet", "No longer playing"));
    const players = agents
      .filter(({ name, in_menu: isInMenu }) => isInMenu || name === seat.agent)
      .map(({ name, level }) => [name, name.startsWith("level:") ? level : `${level} (${name})`]);
    const name = h("input", {
      "aria-label": `${title}: name`,
      placeholder: "Name",
      maxlength: 40,
      value: seat.name,
      oninput: (event) => (seat.name = event.target.value),
    });
    const choose = (agent) => (seat.agent = agent);
    const player = select(`${title}: player`, [[PERSON, "A person"], ...players], seat.agent, choose);
    return h("div.seat-row", h("span", title), player, name);
  });
}

export function enter(view, isNew = true) {
  location.hash = `#/games/${view.id}${isNew ? "/new" : ""}`;
}
