// The bar under the board of a game whose cards are open: a slider, the steps, and whose view is shown.

import { button, h, icon, put, s, select } from "./dom.js";

const SIGNS = {
  "To the start": "M3 3V13M13 3L6 8L13 13Z",
  Back: "M11 3L5 8L11 13",
  Play: "M4 2.5L13 8L4 13.5Z",
  Pause: "M5 3V13M11 3V13",
  Forward: "M5 3L11 8L5 13",
  "To the end": "M13 3V13M3 3L10 8L3 13Z",
};

function sign(label, onclick, key = label) {
  const attributes = { "aria-label": label, title: label, "data-key": key, "data-repeats": true, class: "sign" };
  return button(icon("0 0 16 16", s("path", { d: SIGNS[label] })), onclick, attributes);
}

export class ReplayBar {
  constructor(table) {
    this.table = table;
    this.slider = h("input", {
      type: "range",
      "aria-label": "Position in the game",
      oninput: (event) => table.seek(Number(event.target.value)),
    });
    this.buttons = h("div.row");
    this.element = h("section.replay", { "aria-label": "Replay" }, this.slider, this.buttons);
  }

  draw() {
    const { table } = this;
    this.element.hidden = !table.view.open;
    Object.assign(this.slider, { max: table.lines.length, value: table.shown });
    const isPaused = ["paused", "failed"].includes(table.mode);
    const key = [isPaused, table.viewer, table.view.names].join();
    if (key === this.key) return;
    this.key = key;
    const seats = table.view.names.map((name, seat) => [seat, `As ${name}`]);
    const viewers = [["all", "All hands"], ["onlooker", "No hands"], ...seats];
    put(
      this.buttons,
      sign("To the start", () => table.seek(0)),
      sign("Back", () => table.seek(table.shown - 1)),
      sign(isPaused ? "Play" : "Pause", () => (isPaused ? table.play() : table.pause()), "Play or pause"),
      sign("Forward", () => table.play(1)),
      sign("To the end", () => table.seek(Infinity)),
      select("View", viewers, table.viewer, (viewer) => this.lookAs(/^\d/.test(viewer) ? Number(viewer) : viewer)),
    );
  }

  async lookAs(viewer) {
    const { table } = this;
    table.pause();
    await table.lookAs(viewer);
    await table.seek(table.shown);
  }
}
