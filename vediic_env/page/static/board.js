// Moving on Vediic's board. Every move, and what it costs, comes from the server's list of choices.

import { placeOf } from "../../board.js";
import { s } from "../../dom.js";
import { boardCard } from "./pieces.js";

const REACH = 48; // how far from a spot a click still counts: a fingertip, on a phone

const spotAt = (spot) => `.spot[data-spot="${spot}"]`;
const ring = () => [s("circle", { r: REACH, class: "touch" }), s("circle", { r: 31, class: "ring" })];

export const partOf = ({ spot }) => spot && spotAt(spot);

export function pieces(svg) {
  const keyOf = ({ dataset }) => dataset.planet ?? `${dataset.seat} ${dataset.pawn}`;
  return [...svg.querySelectorAll(".pawn, .planet")].map((piece) => [keyOf(piece), piece]);
}

export function movesOf({ asking, picked }) {
  const moves = picked.beginsDeed ? [] : (asking?.choices.filter((choice) => choice.verb === "move") ?? []);
  const withCard = moves.filter((move) => move.cost.includes(picked.card));
  return withCard.length ? withCard : moves;
}

/** The ways to a spot, cheapest first, without those that only add cards to another and end alike. */
export function routesTo(table, pawn, spot) {
  const routes = movesOf(table).filter((move) => move.pawn === pawn && move.spot === spot);
  const isDearer = (route, other) =>
    route.cost.includes("red") === other.cost.includes("red") &&
    route.cost.length > other.cost.length &&
    other.cost.every((card) => route.cost.includes(card));
  return routes
    .filter((route) => !routes.some((other) => isDearer(route, other)))
    .sort((a, b) => a.cost.length - b.cost.length);
}

export function markBoard(table, board) {
  const moves = movesOf(table);
  const pawns = moves.length ? table.frame.position.seats[table.asking.actor].pawns : [];
  const movable = [...new Set(moves.map((move) => move.pawn))];
  const isPlacing = movable.length > 0 && pawns[movable[0]] === null;
  const held = isPlacing ? movable[0] : table.picked.pawn;
  for (const spot of new Set(moves.filter((move) => move.pawn === held).map((move) => move.spot))) {
    if (!pawns.includes(spot)) markReach(table, board, held, spot);
  }
  for (const pawn of isPlacing ? [] : movable.filter((one, index) => pawns[one] !== pawns[movable[index - 1]])) {
    // A click on the other pawn picks it up, so the move onto it is offered as a button.
    const onto = held !== undefined && held !== pawn ? routesTo(table, held, pawns[pawn]) : [];
    const onclick = () => table.pick({ card: table.picked.card, ...(held === pawn ? {} : { pawn, onto }) });
    const about = {
      label: `Your pawn on ${pawns[pawn]}`,
      "aria-pressed": String(held === pawn),
      "data-key": `pawn ${pawn}`,
    };
    board.mark(spotAt(pawns[pawn]), { class: `own ${held === undefined ? "waiting" : ""}`, onclick, ...about }, ring());
  }
  if (!table.frame.position.progress.phase.match(/planet|reward|penalty|over/)) markForecast(table, board);
}

function markReach(table, board, pawn, spot) {
  const routes = routesTo(table, pawn, spot);
  const [{ cost, label }] = routes;
  const onclick = () => (cost.length ? table.pick({ ...table.picked, spot, onto: [] }) : table.choose(routes[0]));
  const price = cost.map((color, n) => boardCard(table, { kind: "cost", color }, 36 * (n - (cost.length - 1) / 2), 38));
  const gains = (table.frame.next[spot] ?? []).map(
    ({ kind, color, count = "" }) =>
      ({ justice: "Justice", empty: `no ${color} left to pay` })[kind] ?? `${color} ${kind} ${count}`.trim(),
  );
  const attributes = {
    class: `reach target ${cost.length ? "costly" : "free"} ${table.picked.spot === spot ? "chosen" : ""}`,
    "data-reach": spot,
    label: label + (gains.length ? `. After this round: ${gains.join(", ")}` : ""),
    "data-key": `spot ${spot}`,
  };
  board.mark(spotAt(spot), { onclick, ...attributes }, ring(), price);
}

/** Cards lie to the right of their spot, unless the edge or a planet is in the way there. */
function markForecast(table, board) {
  const planets = [...board.svg.querySelectorAll(".planet")].map(placeOf);
  for (const [spot, marks] of Object.entries(table.frame.next)) {
    const cards = marks.map((mark, n) => boardCard(table, mark, 39 + 19 * n, 2));
    const { x, y } = placeOf(board.svg.querySelector(spotAt(spot)));
    const spread = 19 * (marks.length - 1);
    const isClear = (shift) => {
      const [left, right] = [x + shift + 27, x + shift + 51 + spread];
      const isCovered = (planet) => Math.abs(planet.y - y) < 40 && planet.x > left - 22 && planet.x < right + 22;
      return left >= 0 && right <= board.svg.viewBox.baseVal.width && !planets.some(isCovered);
    };
    const shift = [0, -78 - spread].find(isClear) ?? 0;
    board.mark(
      spotAt(spot),
      { class: "forecast", "data-next": spot },
      s("g", { transform: `translate(${shift} 0)` }, cards),
    );
  }
}
