import { api } from "./api.js";
import { button, confirmed, dialog, h, titled } from "./dom.js";
import { enter, PERSON, seatRows, usualAgent } from "./seats.js";

const KEYS =
  "Tab and the arrow keys move between the marks on the board, the cards and the buttons. Enter picks, Escape takes back, and H gives a hint.";

export function showRules(table, look) {
  const { rules, cards } = table.guide;
  const entry = ([heading, text]) => [h("dt", heading), h("dd", text)];
  const cardRows = Object.entries(cards).map(([name, card]) => h("li", look.chip(table, name) ?? h("b", titled(name)), h("span", card.text)));
  const isCredit = ([heading]) => heading === "Credit";
  dialog(
    `How to play ${titled(table.view.game)}`,
    h("dl", rules.filter((rule) => !isCredit(rule)).map(entry)),
    look.key(table),
    cardRows.length > 0 && [h("h3", "Cards"), h("ul.key", cardRows)],
    h("dl.quiet", [["Keyboard", KEYS], ...rules.filter(isCredit)].map(entry)),
  );
}

export function showMenu(table) {
  const { view } = table;
  const isLocked = table.isShared && table.isCovered && view.hides_cards !== false; // the file holds a hand
  const address = `api/games/${table.id}/record?viewer=${table.viewer}`;
  const download = isLocked
    ? h("span.quiet", "Show your cards first to download.")
    : h("a.button", { href: address, download: true }, "Download");
  const stop = async () => {
    box.close();
    const warning = "The game ends here with no winner, and every hand is shown. This cannot be undone.";
    if (await confirmed("Stop this game?", warning, "Stop it and show every hand")) await table.stop();
  };
  const aboutDownload = view.open
    ? "The whole record, to open here or with kreeda replay."
    : "While cards are hidden, you get this position with the unseen ones dealt anew. Stop the game to get its whole record.";
  const box = dialog(
    "This game",
    h(
      "p",
      view.saved
        ? "It is saved after every move: close the page or the server, and go on later."
        : "It could not be saved: download it before you stop the server.",
    ),
    h(
      "ul.menu",
      h("li", download, h("span", aboutDownload)),
      !view.open &&
        h(
          "li",
          button("Stop and reveal…", stop),
          h("span", "End it here, to see every hand, replay it and review it with the coach."),
        ),
      h("li", h("a.button", { href: "#" }, "All games"), h("span", "Start another game, or open a record.")),
    ),
  );
}

/** Start a new game from the step on the screen, with a person in the seat that is in view. */
export function showTakeOver(table, wished = table.viewer) {
  const { step, frame, people } = table;
  const stillIn = frame.still_in;
  const seat = [wished, ...people, frame.actor, ...stillIn].find((one) => stillIn.includes(one));
  const isKnown = (agent) => agent === PERSON || table.agents.some(({ name }) => name === agent);
  const seats = table.view.seats.map(({ agent, name }, number) => {
    const mayStay = isKnown(agent) && (agent !== PERSON || stillIn.includes(number));
    return { name, agent: number === seat ? PERSON : mayStay ? agent : usualAgent(table.agents) };
  });
  const start = async (event) => {
    event.preventDefault();
    box.close();
    enter(await api(`games/${table.id}/forks`, { step, seats }), !seats.some(({ agent }) => agent === PERSON));
  };
  const about = h("p.quiet", "A new game starts from this point, with fresh luck. This one stays as it is.");
  const form = h(
    "form",
    { onsubmit: start },
    about,
    seatRows(seats, table.agents, table.view.names, stillIn),
    h("button.primary.big", "Play on from here"),
  );
  const box = dialog("Take over", form);
}
