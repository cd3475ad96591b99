// Drawing a table: the board, the seats, what is asked or told, the narration and the replay bar.

import { Board } from "./board.js";
import { Coach, hintPanel } from "./coach.js";
import { showMenu, showRules, showTakeOver } from "./dialogs.js";
import { button, h, icon, keepingFocus, put, s, select, sleep, titled } from "./dom.js";
import { holdPresses } from "./presses.js";
import { ReplayBar } from "./replay.js";
import { PERSON } from "./seats.js";

export const PACES = { slow: 1.6, normal: 1, fast: 0.4, instant: 0 };
const LINES_LISTED = 300;
const MOST_HOUSE_BUTTONS_IN_LINE = 3; // more get their own row, which on a phone follows the hand
const LINES_RECALLED = 2;
const TIME_TO_NOTICE = { asking: 300, curtain: 700 }; // milliseconds before a press can be meant for what is new
const PIPS = { 1: [4], 2: [2, 6], 3: [2, 4, 6], 4: [0, 2, 6, 8], 5: [0, 2, 4, 6, 8], 6: [0, 2, 3, 5, 6, 8] };

function dieFace(face) {
  const pips = PIPS[face].map((pip) => s("circle", { cx: 7 + 5 * (pip % 3), cy: 7 + 5 * Math.floor(pip / 3), r: 1.9 }));
  return icon("0 0 24 24", s("rect", { x: 1, y: 1, width: 22, height: 22, rx: 5 }), pips);
}

/** What a house rule counts. */
function counters(counts = {}, read = (value) => value) {
  return Object.entries(counts).map(([name, value]) => h("small.counter", `${titled(name)}: ${read(value)}`));
}

export class Screen {
  constructor(table, look) {
    this.table = table;
    this.look = look;
    this.board = new Board(h("div.board-box"), look);
    this.coach = new Coach(table, this.look);
    this.die = h("div.die", { hidden: true });
    this.prompt = h("p.prompt", { role: "status", tabindex: -1 });
    this.recap = h("div.recap");
    this.controls = h("div.controls");
    this.turn = h("section.panel.turn", this.recap, h("div.saying", this.die, this.prompt), this.controls);
    this.seats = h("section.seats", { "aria-label": "Players" });
    this.log = h("ol.log", { "aria-label": "Narration", tabindex: 0 });
    this.stage = h("span.stage");
    this.replay = new ReplayBar(table);
    const main = h("div.main", this.board.element, this.replay.element);
    const side = h("div.side", table.view.warning && h("p.panel.danger.warning", { role: "alert" }, table.view.warning), this.turn, this.coach.element, this.seats, this.log);
    this.root = h("div.table", { "data-game": table.view.game }, main, side);
    put(table.page, this.root);
    const paces = Object.keys(PACES).map((pace) => [pace, titled(pace)]);
    const pace = select("Speed", paces, localStorage.pace ?? "normal", (chosen) => (localStorage.pace = chosen));
    put(
      table.tools,
      this.stage,
      pace,
      button(table.guide.changes.length ? "House rules" : "Rules", () => showRules(table, this.look)),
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
      this.coach.draw();
      this.drawTurn();
      this.replay.draw();
      this.drawLog();
    });
    const { view, frame, mode } = table;
    const limit = view.options.max_rounds;
    put(
      this.stage,
      h("span.wide-only", `${titled(view.game)}, ${view.rules} rules · `),
      frame.round ? [`Round ${frame.round}`, limit && h("span.limit", ` of ${limit}`)] : "Setup",
      !view.saved && " · not saved",
    );
    if (mode in TIME_TO_NOTICE && mode !== this.modeDrawn) this.announce(mode);
    this.modeDrawn = mode;
    Object.assign(this.root.dataset, { mode, step: view.step, open: view.open });
    if (this.byKeyboard && [document.body, this.prompt].includes(document.activeElement)) this.focusFirstChoice();
  }

  /** Bring a new question into view. No key that is still being pressed may open the curtain. */
  announce(mode) {
    holdPresses(TIME_TO_NOTICE[mode]);
    scrollTo(0, 0); // the board too, if there is room for both
    this.prompt.scrollIntoView({ block: "nearest" });
    if (mode === "curtain") this.prompt.focus({ preventScroll: true });
  }

  focusFirstChoice() {
    const likely = [".turn .primary", ".layer .target", ".layer [role=button]", ".turn .playable", ".turn button"];
    if (!["asking", "failed"].includes(this.table.mode)) return;
    likely
      .map((selector) => this.root.querySelector(`${selector}:not([data-key=cards])`))
      .find(Boolean)
      ?.focus();
  }

  drawSeats() {
    const { table, look } = this;
    const { view, frame } = table;
    const { counters: counts, table_counters: tableCounts } = frame.position.house_rule ?? {};
    const boxes = view.seats.map(({ agent }, seat) => {
      const offered = table.agents.find(({ name }) => name === agent);
      const level = offered && !offered.own ? offered.level.split(",")[0] : agent;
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
        h("div", heading, h("div.chips", holdings, counters(counts, (values) => values[seat]))),
      );
      const held = JSON.stringify(owns);
      box.classList.toggle("changed", table.mode === "telling" && held !== this.seats.children[seat]?.held);
      return Object.assign(box, { held });
    });
    put(this.seats, boxes, look.piles(table), tableCounts && h("div.piles.row", counters(tableCounts)));
  }

  drawTurn() {
    const { table } = this;
    const { view, frame, mode } = table;
    const line = table.lines[table.shown - 1];
    const name = h("strong", h("bdi", frame.names[view.actor]));
    const isAtHand = !table.isShared || table.holder === view.actor;
    const isOver = view.result && table.shown === table.lines.length;
    const opening = view.note ? "The record begins here." : "The game begins.";
    const { prompt, rows, buttons = [], hand } = this.look.controls(table);
    const said =
      {
        asking: () => [table.people.length > 1 && [name, ": "], prompt ?? table.asking.prompt],
        curtain: () => (isAtHand ? [name, ", show your cards to go on."] : ["Pass the screen to ", name, "."]),
        failed: () => table.failure,
      }[mode]?.() ?? (isOver ? h("strong.result", `${view.result.text}.`) : line ? table.textOf(line) : opening);
    const saying = h("span", said);
    if (saying.textContent !== this.prompt.textContent) put(this.prompt, saying); // a screen reader repeats each change
    const isWaiting = mode in TIME_TO_NOTICE && !table.draft.length;
    put(this.recap, isWaiting ? this.recentLines() : view.open && view.note && h("p", view.note.replace(view.warning, "")));
    const face = this.look.dieShown(table);
    if (face) put(this.die, [face].flat().map(dieFace));
    this.die.hidden = !face;
    const all = [buttons].flat(Infinity).filter(Boolean);
    const ofHouseRule = all.filter((one) => one.dataset?.verb === "house");
    const apart = ofHouseRule.length > MOST_HOUSE_BUTTONS_IN_LINE ? ofHouseRule : [];
    put(
      this.controls,
      this.coach.mistake && h("div.comparison", this.coach.comparison(this.coach.mistake)),
      rows,
      !isOver && hand,
      h("div.row.actions", all.filter((one) => !apart.includes(one)), this.commonButtons()),
      apart.length > 0 && h("div.row.actions.apart", apart),
      mode === "asking" && [this.aids(), hintPanel(table, this.look, this.board)],
    );
    if (table.hint !== this.hintDrawn) this.controls.querySelector(".hint")?.scrollIntoView({ block: "nearest" });
    if (table.picked.card !== this.cardDrawn && table.picked.card) this.controls.querySelector(".about")?.scrollIntoView({ block: "nearest" });
    Object.assign(this, { hintDrawn: table.hint, cardDrawn: table.picked.card });
  }

  /** What came of the person's last move, and anything since that only they have seen. */
  recentLines() {
    const { table } = this;
    const since = table.lastMoves.get(table.view.actor);
    const isSecret = (line) => table.textOf(line) !== (line.covered ?? line.text);
    const lines = table.lines.slice(since ?? -LINES_RECALLED).filter((line) => since !== undefined || !isSecret(line));
    return lines
      .filter((line, index) => index >= lines.length - LINES_RECALLED || isSecret(line))
      .map((line) => h("p", table.textOf(line)));
  }

  cardsButton(style) {
    const { table } = this;
    const attributes = { class: style, "data-key": "cards" };
    return table.isCovered
      ? button("Show my cards", () => table.showCards(), attributes)
      : button("Hide my cards", () => table.hideCards(), attributes);
  }

  /** What helps a person to decide, and plays nothing. */
  aids() {
    const { table } = this;
    const hint = button("Hint", () => table.askForHint(), { class: "quiet", "aria-keyshortcuts": "h" });
    const hasChoice = !table.isMidDeed && table.view.legal.length > 1;
    return h("div.row.aids", table.view.hides_cards && this.cardsButton("quiet"), hasChoice && hint);
  }

  commonButtons() {
    const { table } = this;
    const { view, mode } = table;
    if (mode === "curtain") return this.cardsButton("primary uncover");
    if (mode === "failed" && table.isGone) return h("a.button.primary", { href: "#" }, "All games");
    if (mode === "failed") return button("Try again", () => table.tryAgain(), { class: "primary" });
    if (mode === "asking") {
      return [
        table.draft.length > 1 && button("Back", () => table.takeBack()),
        table.isMidDeed && button("Cancel", () => table.askPerson()),
      ];
    }
    if (!view.open) {
      const thinker =
        mode === "thinking" && h("span.quiet.thinking", h("bdi", view.names[view.actor]), " is thinking…");
      const skip = () => (table.isSkipping = true); // on the press too: the next sentence may replace the button
      return [thinker, button("Skip ahead", skip, { class: "quiet last", onpointerdown: skip, "data-repeats": true })];
    }
    if (mode !== "paused") return null;
    const isOver = view.result && table.step === view.step;
    const isUnfinished = view.status === "stopped" && !view.result && table.shown === table.lines.length;
    const takeOver = isUnfinished ? ["Go on from here…", "primary"] : ["Take over here…", null];
    return [
      this.coach.mistake && button("Back to the review", () => this.coach.element.scrollIntoView()),
      !this.coach.isOpen &&
        view.step > 0 &&
        button("Review with the coach", () => this.coach.open(), { class: isOver ? "primary" : null }),
      isOver
        ? h("a.button", { href: "#" }, "New game")
        : button(takeOver[0], () => showTakeOver(table), { class: takeOver[1] }),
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
    const key = [this.table.viewer, this.table.isCovered, shown].join();
    if (key === this.log.key) return;
    const items = lines.slice(first, shown).map((line) => {
      const [text, seat] = [this.table.textOf(line), line.seat];
      const color = seat === null ? null : this.look.seatColor(this.table, seat, frame);
      return h("li", { "--color": color, class: /^Round \d+ begins/.test(text) && "round" }, text);
    });
    put(this.log, items.reverse()).key = key;
    this.log.scrollTop = 0;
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
