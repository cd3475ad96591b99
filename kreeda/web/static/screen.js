// Drawing a table: the board, the seats, what is asked or told, the narration and the replay bar.

import { Board } from "./board.js";
import { Coach, hintPanel } from "./coach.js";
import { showMenu, showRules, showTakeOver } from "./dialogs.js";
import { button, h, icon, keepingFocus, put, s, select, sleep, titled } from "./dom.js";
import { PERSON } from "./lobby.js";
import { PACES } from "./table.js";

const LINES_LISTED = 300;
const PIPS = { 1: [4], 2: [2, 6], 3: [2, 4, 6], 4: [0, 2, 6, 8], 5: [0, 2, 4, 6, 8], 6: [0, 2, 3, 5, 6, 8] };
const SIGNS = {
  "To the start": "M3 3V13M13 3L6 8L13 13Z",
  Back: "M11 3L5 8L11 13",
  Play: "M4 2.5L13 8L4 13.5Z",
  Pause: "M5 3V13M11 3V13",
  Forward: "M5 3L11 8L5 13",
  "To the end": "M13 3V13M3 3L10 8L3 13Z",
};

function dieFace(face) {
  const pips = PIPS[face].map((pip) => s("circle", { cx: 7 + 5 * (pip % 3), cy: 7 + 5 * Math.floor(pip / 3), r: 1.9 }));
  return icon("0 0 24 24", s("rect", { x: 1, y: 1, width: 22, height: 22, rx: 5 }), pips);
}

export class Screen {
  constructor(table, look) {
    this.table = table;
    this.look = look;
    this.board = new Board(h("div.board-box"), look);
    this.coach = new Coach(table, this.look);
    this.die = h("div.die", { hidden: true });
    this.prompt = h("p.prompt", { role: "status" });
    this.controls = h("div.controls");
    this.turn = h("section.panel.turn", h("div.saying", this.die, this.prompt), this.controls);
    this.seats = h("section.seats", { "aria-label": "Players" });
    this.log = h("ol.log", { "aria-label": "Narration", tabindex: 0 });
    this.stage = h("span.stage");
    this.scrubber = h("input", {
      type: "range",
      "aria-label": "Position in the game",
      oninput: (event) => table.seek(Number(event.target.value)),
    });
    this.transport = h("div.row");
    this.replay = h("section.replay", { "aria-label": "Replay" }, this.scrubber, this.transport);
    const side = h("div.side", this.seats, this.turn, this.coach.element, this.log);
    this.root = h("div.table", { "data-game": table.view.game }, h("div.main", this.board.element, this.replay), side);
    put(table.page, this.root);
    const paces = Object.keys(PACES).map((pace) => [pace, titled(pace)]);
    const pace = select("Speed", paces, localStorage.pace ?? "normal", (chosen) => (localStorage.pace = chosen));
    put(
      table.tools,
      this.stage,
      pace,
      button("Rules", () => showRules(table, this.look)),
      button("Game", () => showMenu(table)),
    );
    document.title = `${titled(table.view.game)} · Kreeda`;
    addEventListener("keydown", (event) => this.onKey(event), { signal: table.signal });
    addEventListener("pointerdown", () => (this.byKeyboard = false), { signal: table.signal });
  }

  draw() {
    const { table } = this;
    keepingFocus(() => {
      this.board.show(table.frame.board, table.mode === "telling" ? table.pace : 0);
      put(this.board.layer);
      this.look.markBoard(table, this.board);
      this.drawSeats();
      this.drawTurn();
      this.drawReplay();
      this.coach.draw();
      this.drawLog();
    });
    const { view, frame } = table;
    const stage = h("span", frame.round ? `Round ${frame.round}` : "Setup");
    put(
      this.stage,
      h("span.wide-only", `${titled(view.game)}, ${view.rules} rules · `),
      stage,
      !view.saved && " · not saved",
    );
    Object.assign(this.root.dataset, { mode: table.mode, step: view.step, open: view.open });
    if (this.byKeyboard && document.activeElement === document.body) this.focusFirstChoice();
  }

  focusFirstChoice() {
    const likely = [".turn .primary", ".layer .target", ".layer [role=button]", ".turn .playable", ".turn button"];
    const isWaiting = ["asking", "curtain", "failed"].includes(this.table.mode);
    if (isWaiting)
      likely
        .map((selector) => this.root.querySelector(selector))
        .find(Boolean)
        ?.focus();
  }

  drawSeats() {
    const { table, look } = this;
    const { view, frame } = table;
    const boxes = view.seats.map(({ agent }, seat) => {
      const level = table.agents.find(({ name }) => name === agent)?.level ?? agent;
      const who = agent !== PERSON ? level : table.people.length === 1 ? "you" : "";
      const { badge, standing, holdings, owns } = look.seat(table, seat);
      const heading = h(
        "div.spread",
        h("span.name", h("bdi", frame.names[seat]), h("small", { title: agent }, who)),
        standing,
      );
      const box = h(
        "div.seat",
        { "data-seat": seat, "aria-current": frame.actor === seat && "true" },
        badge,
        h("div", heading, h("div.chips", holdings)),
      );
      const held = JSON.stringify(owns);
      box.classList.toggle("changed", table.mode === "telling" && held !== this.seats.children[seat]?.held);
      return Object.assign(box, { held });
    });
    put(this.seats, boxes, look.piles(table));
  }

  drawTurn() {
    const { table } = this;
    const { view, frame, mode } = table;
    const line = table.lines[table.shown - 1];
    const name = frame.names[view.actor];
    const isOver = view.result && table.shown === table.lines.length;
    const { prompt, rows, buttons = [], hand } = this.look.controls(table);
    const said =
      {
        asking: () => [table.people.length > 1 && h("strong", h("bdi", name), ": "), prompt ?? table.asking.prompt],
        curtain: () => ["Pass the screen to ", h("strong", name), "."],
        failed: () => table.failure,
      }[mode]?.() ?? (isOver ? h("strong.result", `${view.result.text}.`) : (line?.text ?? "The game begins."));
    const saying = h("span", said);
    if (saying.textContent !== this.prompt.textContent) put(this.prompt, saying); // a screen reader repeats each change
    const face = this.look.dieShown(table);
    if (face) put(this.die, dieFace(face));
    this.die.hidden = !face;
    put(
      this.controls,
      rows,
      hand,
      h("div.row.actions", buttons, this.commonButtons()),
      mode === "asking" && hintPanel(table, this.look, this.board),
    );
  }

  commonButtons() {
    const { table } = this;
    const { view, mode } = table;
    if (mode === "curtain") return button("Show my cards", () => table.takeSeat(), { class: "primary" });
    if (mode === "failed") return button("Try again", () => table.play(), { class: "primary" });
    if (mode === "asking") {
      const isMidDeed = table.draft.length || table.picked.beginsDeed;
      return [
        Boolean(table.draft.length > 1) && button("Back", () => table.takeBack()),
        Boolean(isMidDeed) && button("Cancel", () => table.askPerson()),
        !isMidDeed &&
          view.legal.length > 1 &&
          button("Hint", () => table.askForHint(), { class: "quiet last", "aria-keyshortcuts": "h" }),
      ];
    }
    if (!view.open) {
      const thinker =
        mode === "thinking" && h("span.quiet.thinking", h("bdi", view.names[view.actor]), " is thinking…");
      const skip = () => (table.isSkipping = true); // on the press too: the next sentence may replace the button
      return [thinker, button("Skip ahead", skip, { class: "quiet last", onpointerdown: skip })];
    }
    if (mode !== "paused") return null;
    const isOver = view.result && table.shown === table.lines.length;
    return [
      !this.coach.isOpen &&
        button("Review with the coach", () => this.coach.open(), { class: isOver ? "primary" : null }),
      isOver ? h("a.button", { href: "#" }, "New game") : button("Take over here…", () => showTakeOver(table)),
    ];
  }

  async throwDie(face) {
    this.die.hidden = false;
    for (const tumbled of [2, 5, 3, 6]) {
      put(this.die, dieFace(tumbled)).animate({ rotate: ["-45deg", "45deg"] }, 80 * this.table.pace);
      await sleep(80 * this.table.pace);
    }
    put(this.die, dieFace(face));
  }

  drawLog() {
    const { lines, shown, frame } = this.table;
    const first = Math.max(0, shown - LINES_LISTED);
    const key = [this.table.viewer, shown].join();
    if (key === this.log.key) return;
    const items = lines.slice(first, shown).map(({ text, seat }) => {
      const color = seat === null ? null : this.look.seatColor(this.table, seat, frame);
      return h("li", { "--color": color, class: /^Round \d+ begins/.test(text) && "round" }, text);
    });
    put(this.log, items.reverse()).key = key;
    this.log.scrollTop = 0;
  }

  drawReplay() {
    const { table } = this;
    this.replay.hidden = !table.view.open;
    Object.assign(this.scrubber, { max: table.lines.length, value: table.shown });
    const isPaused = ["paused", "failed"].includes(table.mode);
    const key = [isPaused, table.viewer].join();
    if (key === this.transport.key) return;
    const sign = (label, onclick, focusKey = label) => {
      return button(icon("0 0 16 16", s("path", { d: SIGNS[label] })), onclick, {
        "aria-label": label,
        title: label,
        "data-key": focusKey,
        class: "sign",
      });
    };
    const seats = table.view.names.map((name, seat) => [seat, `As ${name}`]);
    const lookAs = async (viewer) => {
      table.pause();
      await table.lookAs(/^\d/.test(viewer) ? Number(viewer) : viewer);
      await table.seek(table.shown);
    };
    put(
      this.transport,
      sign("To the start", () => table.seek(0)),
      sign("Back", () => table.seek(table.shown - 1)),
      sign(isPaused ? "Play" : "Pause", () => (isPaused ? table.play() : table.pause()), "Play or pause"),
      sign("Forward", () => table.play(1)),
      sign("To the end", () => table.seek(Infinity)),
      select("View", [["all", "All hands"], ["onlooker", "No hands"], ...seats], table.viewer, lookAs),
    ).key = key;
  }

  onKey(event) {
    const { table } = this;
    this.byKeyboard = true;
    const isTyping = event.target.closest?.("input, select, dialog");
    if (isTyping || event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key === "Escape" && table.mode === "asking") table.takeBack();
    else if (["h", "H"].includes(event.key) && table.view.legal.length > 1) table.askForHint();
    else if (event.key === "ArrowLeft" && table.view.open) table.seek(table.shown - 1);
    else if (event.key === "ArrowRight" && table.view.open) table.play(1);
  }
}
