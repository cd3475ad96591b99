// Ranbhoomi's seats, cards and die.

import { button, counted, h, icon, s } from "../../dom.js";
import { choiceButton, ownSeat } from "../../plain.js";

const SHADES = {
  kaurava: ["#ff8672", "#ffd166", "#f78cc8", "#ffb38a"],
  pandava: ["#6cc3ff", "#6fe3c1", "#b78cf7", "#dde1ea"],
};
const PLACES = ["1st", "2nd", "3rd", "4th", "5th", "6th"];
const MARKS = {
  jump: "Its side jumps ahead; an enemy falls back.",
  weapon: "The same, but an enemy may counter the weapon.",
  skip: "An enemy loses a turn.",
  death: "An enemy is out of the game.",
};

export function seatColor(table, number, { position: { seats } }) {
  const { side } = seats[number];
  return SHADES[side][seats.slice(0, number).filter((seat) => seat.side === side).length];
}

export function chip({ guide }, name, count = 1) {
  const { title, level, text } = guide.cards[name];
  return h(
    "span.chip.weapon",
    { title: text, "data-level": level },
    h("b.level", level),
    title,
    count > 1 && ` ×${count}`,
  );
}

export function seat(table, number) {
  const { side, block, alive, skip, place, cards, hand_size: hidden } = table.frame.position.seats[number];
  const { outlines, colors } = table.guide.symbols;
  const body = s("path", { d: outlines[side], fill: alive ? colors[side] : "#9a9cad" });
  const held = hidden ?? Object.values(cards).reduce((sum, count) => sum + count, 0);
  const notes = [
    !alive && "fallen",
    skip && "loses a turn",
    held > 0 && counted(held, "card"),
  ];
  const isLaidOut = cards && table.frame.position.seats[number] !== ownSeat(table);
  return {
    badge: icon("-16 -16 32 32", body, s("text", { y: 5, class: "number" }, number)),
    owns: held,
    standing: place ? h("b.place", `${PLACES[place - 1]} place`) : h("b.block", block || "Start"),
    holdings: [
      h("span.meter", { "--share": block / table.guide.goal, "--color": colors[side] }),
      h("small.quiet", notes.filter(Boolean).join(", ")),
      isLaidOut &&
        h(
          "div.chips",
          Object.entries(cards).map(([name, count]) => chip(table, name, count)),
        ),
    ],
  };
}

let showsDiscards = false;

export function piles(table) {
  const discards = Object.entries(table.frame.position.discard);
  const total = discards.reduce((sum, [, count]) => sum + count, 0);
  const attributes = { open: showsDiscards, ontoggle: (event) => (showsDiscards = event.target.open) };
  const chips = h(
    "div.chips",
    discards.map(([name, count]) => chip(table, name, count)),
  );
  return (
    (table.view.options.hand_size !== 0 || total > 0) &&
    h("details.piles", attributes, h("summary", { "data-key": "discards" }, `Discards: ${total}`), chips)
  );
}

export function key({ guide }) {
  const mark = (name) => icon("-9 -9 18 18", s("path", { d: guide.symbols.marks[name], class: "stroke" }));
  return [
    h("h3", "Blocks"),
    h(
      "ul.key",
      Object.entries(MARKS).map(([name, text]) => h("li", mark(name), h("span", text))),
    ),
  ];
}

export const pieces = (svg) => [...svg.querySelectorAll(".token")].map((token) => [token.dataset.seat, token]);

/** A token travels block by block. */
export function wayPoints(svg, earlier, token) {
  const [first, last] = [Number(earlier.dataset.at), Number(token.dataset.at)];
  return Array.from({ length: Math.max(0, Math.abs(last - first) - 1) }, (_, passed) => {
    const { dataset } = svg.querySelector(`[data-block="${first + Math.sign(last - first) * (passed + 1)}"]`);
    return { x: Number(dataset.x), y: Number(dataset.y) };
  });
}

/** Ring the token whose turn it is. */
export function markBoard({ asking }, board) {
  if (asking) board.mark(`.token[data-seat="${asking.actor}"]`, { class: "own" }, s("circle", { r: 20 }));
}

/** The dice of the latest throw, or a house rule's die by itself. Only its first die's line names a seat. */
export function dieShown({ lines, shown }) {
  const latest = lines.slice(Math.max(0, shown - 20), shown).filter((line) => line.die);
  if (latest.at(-1)?.house_die) return latest.at(-1).die;
  const dice = latest.filter((line) => !line.house_die);
  const first = dice.findLastIndex((line) => line.seat !== null);
  return first < 0 ? 6 : dice.slice(first, first + 3).map((line) => line.die);
}

export function controls(table) {
  const choices = table.asking?.choices ?? [];
  const playing = (name) => choices.find((choice) => choice.card === name);
  const picked = table.picked.card;
  const about = h("p.about");
  const explain = (name) =>
    (about.textContent = name ? `${table.guide.cards[name].title}: ${table.guide.cards[name].text}` : "");
  explain(picked);
  const hasCard = choices.some((choice) => choice.card);
  const cards = Object.entries(ownSeat(table)?.cards ?? {}).map(([name, count]) => {
    const { title, level, power } = table.guide.cards[name];
    const face = [h("strong", title), h("small", h("b.level", level), power, count > 1 && h("b", ` ×${count}`))];
    return button(face, () => table.pick(picked === name ? {} : { card: name }), {
      class: `card weapon ${playing(name) ? "playable" : hasCard ? "idle" : ""}`,
      "data-level": level,
      "data-card": name,
      "data-key": name,
      "aria-pressed": String(picked === name),
      onmouseenter: () => explain(name),
      onmouseleave: () => explain(picked),
    });
  });
  const isPrimary = ({ verb }) => verb === "roll" || choices.length === 1;
  const others = choices.filter(({ card }) => !card).map((choice) => choiceButton(table, choice, isPrimary(choice)));
  return {
    hand: cards.length > 0 && [h("div.hand.weapons", cards), about],
    buttons: [picked && playing(picked) && choiceButton(table, playing(picked), true), others],
  };
}
