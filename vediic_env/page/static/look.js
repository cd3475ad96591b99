// Vediic's seats, hand and deeds.

import { button, counted, h, icon, s } from "../../dom.js";
import { choiceButton, ownSeat } from "../../plain.js";
import { movesOf, routesTo } from "./board.js";
import { boardCard, chip, chips, glyph, lotuses, pawn } from "./pieces.js";

export { dieShown } from "../../plain.js";
export { markBoard, partOf, pieces } from "./board.js";
export { chip };

const PICKED_FROM_THE_TABLE = { color: "Colours", take: "Take one", want: "Ask for" };
const PAYING = { penalty: "Lose", donation: "Donate", exchange: "Pay", hand_limit: "Discard" }; // or else "Give"
const PRIMARY = ["donate", "ascend"];

export function seatColor({ guide }, seat, { position }) {
  return guide.symbols.colors[position.seats[seat].color];
}

export function seat(table, number) {
  const { color, pawns, cards, known, hand_size: size, enlightenment, skip } = table.frame.position.seats[number];
  const unseen = cards ? 0 : size - Object.values(known).reduce((sum, count) => sum + count, 0);
  const back =
    unseen > 0 && h("span.chip.back", { title: counted(unseen, "card") + " that you have not seen" }, `${unseen} ?`);
  const shown = [...chips(table, cards ?? known), back].filter(Boolean);
  const ascended = table.frame.round ? pawns.filter((spot) => spot === null).length : 0;
  const notes = [
    ascended > 0 && h("small.ascended", `${counted(ascended, "pawn")} ascended`),
    skip && h("small.danger", "loses a turn"),
  ];
  return {
    badge: pawn(table, color),
    owns: [cards ?? size, enlightenment],
    standing: lotuses(table, enlightenment),
    holdings: [shown.length ? shown : h("small.quiet", "no cards"), notes],
  };
}

export function piles(table) {
  const pile = (name, cards) =>
    h("div.chips", h("small.quiet", name), Object.keys(cards).length ? chips(table, cards) : h("small.quiet", "empty"));
  const { bank, charity } = table.frame.position;
  const hasCharity = table.view.options.charity !== "none";
  return h("div.piles.row", pile("Bank", bank), hasCharity && pile("Charity", charity));
}

export function key(table) {
  const card = (kind, color) => icon("-20 -20 40 40", boardCard(table, { kind, color }, 0, 0));
  const ring = (attributes) => icon("-20 -20 40 40", s("circle", { r: 14, fill: "none", ...attributes }));
  const { retrograde } = table.view.options;
  const entries = [
    [
      icon("-20 -20 40 40", s("circle", { r: 14, fill: "#fbf3df" })),
      "Lit now, by the planet on its badge: exchange or donate here in this round.",
    ],
    [card("pays", "green"), "Pays this card when the round ends."],
    [card("empty", "green"), "Would pay this card, but the bank has none now."],
    [card("justice", "green"), "Justice comes here next round."],
    retrograde && [
      ring({ stroke: "#ff8a8a", "stroke-width": 3, "stroke-dasharray": "5 3.8" }),
      "A red dashed ring: a planet that is retrograde now has struck here. Moving here costs nothing.",
    ],
    retrograde && [card("penalty", "red"), "A retrograde planet strikes here when the round ends."],
    [ring({ stroke: "#7fe7ff", "stroke-width": 3 }), "The pawn that you have picked can go here."],
    [card("cost", "gray"), "Under a ring: the card that a move there costs."],
  ];
  return [
    h("h3", "On the board"),
    h(
      "ul.key",
      entries.filter(Boolean).map(([picture, text]) => h("li", picture, h("span", text))),
    ),
  ];
}

export function controls(table) {
  const { picked } = table;
  const choices = table.asking?.choices ?? [];
  const withVerb = (verb) => choices.filter((choice) => choice.verb === verb);
  const phase = table.frame.position.progress.phase;
  const isPaying =
    choices.length > 0 && (picked.beginsDeed || ["offer", "donation", "exchange", "penalty", "hand_limit"].includes(phase));
  const shield = phase === "penalty" && withVerb("play")[0];
  const hand = handOf(table, isPaying ? [shield, ...withVerb("give"), ...withVerb("pay")].filter(Boolean) : null);
  if (picked.beginsDeed) return { prompt: "Pick a card from your hand to give.", hand };
  if (picked.spot) {
    const routes = routesTo(table, picked.pawn, picked.spot).map((route, n) => choiceButton(table, route, n === 0));
    return {
      prompt: `Going to ${picked.spot} costs cards.`,
      hand,
      buttons: [routes, button("Cancel", () => table.pick({ pawn: picked.pawn }))],
    };
  }
  const rows = Object.entries(PICKED_FROM_THE_TABLE).map(([verb, label]) => {
    const cards = withVerb(verb).map((choice) => {
      const attributes = { class: "pick", "aria-label": choice.label, "data-key": choice.label, "data-verb": verb };
      return button([chip(table, choice.card), choice.card], () => table.choose(choice), attributes);
    });
    return (
      cards.length > 0 &&
      h(
        "div.row.picks",
        h("small.quiet", verb === "take" && phase === "turn" ? "First, one from charity?" : label),
        cards,
      )
    );
  });
  const isOnlyWayOn = (choice) => choice.verb === "end" && !choices.some((other) => PRIMARY.includes(other.verb));
  const hasButton = ({ verb, card }) =>
    verb === "pay" ? card === shield?.card : !["move", "give"].includes(verb) && !(verb in PICKED_FROM_THE_TABLE);
  const buttons = [...(picked.onto ?? []), ...choices.filter(hasButton)].map((choice) => {
    const named = phase === "offer" ? { ...choice, label: `Offer it to ${table.frame.names[choice.seat]}` } : choice;
    return choiceButton(table, named, PRIMARY.includes(choice.verb) || isOnlyWayOn(choice));
  });
  const trade =
    phase === "turn" && withVerb("give").length > 0 && button("Trade…", () => table.pick({ beginsDeed: true }));
  if (trade) buttons.splice(withVerb("end").length ? -1 : buttons.length, 0, trade);
  const isAnyCostly = withVerb("move").some((move) => move.pawn === picked.pawn && move.cost.length);
  const prompt =
    picked.pawn !== undefined
      ? `Pick a blue ring.${isAnyCostly ? " A thin one costs the cards under it." : ""}`
      : promptFor(table, phase, withVerb);
  const isFiltered = movesOf(table).length < withVerb("move").length;
  const filter = isFiltered && h("p.filter", `Only moves with ${picked.card} are shown. Tap that card again to see all.`);
  return { prompt, rows: [filter, offerOnTheTable(table), rows], hand, buttons };
}

function offerOnTheTable(table) {
  const { phase, given, wanted } = table.frame.position.progress;
  const sides = { offer: [given, wanted], answer: [wanted, given] }[phase];
  const side = (label, cards) => [
    h("small.quiet", label),
    Object.keys(cards).length ? chips(table, cards) : h("span.chip.back", "?"),
  ];
  return sides && table.asking && h("div.row.offer", side("You give", sides[0]), side("and get", sides[1]));
}

function promptFor({ asking }, phase, withVerb) {
  if (!asking) return null;
  const next = [
    withVerb("give").length && "add to it",
    withVerb("want").length && "ask for a card",
    withVerb("seat").length && "send the offer",
  ];
  return phase === "offer" ? `Your offer: ${next.filter(Boolean).join(", or ")}.` : null;
}

/** While a deed wants cards, a click on one does what its face then says; otherwise a click explains it. */
function handOf(table, payments) {
  const seat = ownSeat(table);
  if (!seat) return null;
  const { guide, picked, frame } = table;
  const { phase, given } = frame.position.progress;
  const about = h("p.about");
  const explain = (color) =>
    (about.textContent = color ? `${guide.cards[color].title} (${color}): ${guide.cards[color].text}` : legend(table));
  explain(picked.card);
  const cards = Object.entries(seat.cards).map(([color, held]) => {
    const count = held - (phase === "offer" ? (given[color] ?? 0) : 0);
    const payment = payments?.find((choice) => choice.card === color);
    const toggle = () => table.pick({ pawn: picked.pawn, card: picked.card === color ? undefined : color });
    const deed = payment && payment.verb !== "play" ? (PAYING[phase] ?? "Give") : guide.cards[color].power;
    const face = [
      h("b.count", count),
      icon("-13 -13 26 26", glyph(table, color)),
      h("small", deed),
    ];
    return button(face, payment ? () => table.choose(payment) : toggle, {
      class: `card planet ${payment ? "playable" : payments ? "idle" : ""}`,
      "--color": guide.symbols.colors[color],
      "aria-label": `${counted(count, `${color} card`)}: ${deed}`,
      "aria-pressed": !payment && String(picked.card === color),
      "data-card": color,
      "data-key": `hand ${color}`,
      onmouseenter: () => explain(color),
      onmouseleave: () => explain(picked.card),
    });
  });
  return [h("div.hand", cards.length ? cards : h("p.quiet", "You hold no cards.")), about];
}

function legend({ frame, view }) {
  if (!frame.round)
    return `Gather ${counted(view.options.donation_size ?? 3, "colour")} to donate where Justice stands. New here? The rules, at the top, are a short read.`;
  const struck = frame.board.includes("data-retrograde") ? " Red dashes mark where a retrograde planet has struck." : "";
  return "Little cards on the board show what a spot brings when the round ends. Lit spots are for exchanging and donating now." + struck;
}
