// A small page that plays the export. You have the first seat.

import { load } from "./index.js";
import { pieces, places } from "./pieces.js";

const YOU = 0;
const PIECE_RADIUS = 19;
const LOGGED_STEPS = 40;

const $ = (selector) => document.querySelector(selector);
const element = (tag, properties) => Object.assign(document.createElement(tag), properties);
const percent = (share) => `${(100 * share).toFixed(1)}%`;
const seatName = (seat) => (seat === YOU ? "You (seat 0)" : `Seat ${seat}`);

function shape(tag, attributes, text = "") {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  return Object.assign(made, { textContent: text });
}

/** Put data into words, leaving out what is empty. */
function told(value) {
  if (Array.isArray(value)) return value.map(told).filter(Boolean).join(", ");
  if (value === null || typeof value !== "object") return value || value === 0 ? String(value) : "";
  const parts = Object.entries(value).map(([key, item]) => {
    const [name, text] = [key.replaceAll("_", " "), told(item)];
    return item === true ? name : text && `${name} ${typeof item === "object" ? `(${text})` : text}`;
  });
  return parts.filter(Boolean).join(", ");
}

addEventListener("error", (event) => ($("#status").textContent = event.message));

const [rules, board] = await Promise.all([load(), fetch("board.svg").then((response) => response.text())]);
const opponent = new Worker("worker.js", { type: "module" });
const layer = shape("g", { id: "pieces" });
let game;

function drawPieces(seen) {
  const placed = pieces(seen).filter((piece) => piece.place in places);
  layer.replaceChildren(...placed.flatMap((piece) => {
    const together = placed.filter((other) => other.place === piece.place);
    const turn = (2 * Math.PI * together.indexOf(piece)) / together.length;
    const spread = together.length > 1 ? PIECE_RADIUS * (0.5 + together.length / 8) : 0;
    const [x, y] = [places[piece.place][0] + spread * Math.cos(turn), places[piece.place][1] + spread * Math.sin(turn)];
    const [side, rx] = [2 * PIECE_RADIUS, piece.isSquare ? 5 : PIECE_RADIUS];
    const stroke = piece.label === YOU ? "white" : "#151a2e";
    return [
      shape("rect", { x: x - PIECE_RADIUS, y: y - PIECE_RADIUS, width: side, height: side, rx, fill: piece.color, stroke, "stroke-width": 5 }),
      shape("text", { x, y: y + 8, fill: "#151a2e", "font-size": 23, "font-weight": 700, "text-anchor": "middle" }, piece.label),
    ];
  }));
}

function status(seen) {
  if (game.capped) return "The round cap has ended the game, and nobody wins.";
  if (game.actor === YOU) return seen.house_rule?.question ?? "Your move.";
  if (!game.over) return `${seatName(game.actor)} is thinking.`;
  const winners = game.rewards.flatMap((reward, seat) => (reward > 0 && reward === Math.max(...game.rewards) ? [seatName(seat)] : []));
  return winners.length ? `${winners.join(" and ")} won.` : "The game is a draw.";
}

function play(action) {
  try {
    game.play(action);
    show();
  } catch (error) {
    $("#status").textContent = error.message;
  }
}

function showActions(choices) {
  $("#actions").replaceChildren(...choices.map(({ action, value }) => {
    const textContent = value === undefined ? action : `${action} · ${percent(value)}`;
    return element("button", { textContent, onclick: () => play(action) });
  }));
}

function show() {
  const seen = game.observe(YOU);
  const { seats = [], ...table } = seen;
  drawPieces(seen);
  $("#status").textContent = status(seen);
  showActions(game.actor === YOU ? game.legal.map((action) => ({ action })) : []);
  $("#hint").disabled = game.actor !== YOU;
  const lines = [...seats.map((seat, number) => `${seatName(number)}: ${told(seat)}`), ...Object.entries(table).map(([key, value]) => told({ [key]: value }))];
  $("#seen").replaceChildren(...lines.map((textContent) => element("p", { textContent })));
  const open = game.steps.filter((step) => /^(\d|chance: die)/.test(step)); // other outcomes may be secret
  $("#log").replaceChildren(...open.slice(-LOGGED_STEPS).reverse().map((step) => element("li", { textContent: step.replace(/^\d/, "Seat $&") })));
  if (!game.over && game.actor !== YOU) {
    opponent.postMessage({ saved: game.save(), level: rules.level ? Number($("#level").value) : undefined });
  }
}

opponent.onmessage = ({ data: { saved, action, error } }) => {
  if (saved !== game.save()) return; // a new game has begun since
  if (error) $("#status").textContent = error;
  else play(action);
};
opponent.onerror = (event) => ($("#status").textContent = event.message ?? "The opponent cannot be loaded from worker.js.");
$("#hint").onclick = () => showActions(game.actionValues());
$("#again").onclick = () => {
  game = rules.newGame();
  show();
};

document.title = $("h1").textContent = rules.game;
$("#levels").hidden = $("#hint").hidden = !rules.level;
$("#level").append(...Array.from({ length: 10 }, (_, at) => new Option(at + 1, at + 1, false, at + 1 === rules.level)));
$("#board").append(new DOMParser().parseFromString(board, "image/svg+xml").documentElement);
$("#board").hidden = !Object.keys(places).length;
$("#board svg").append(layer);
$("#again").click();
