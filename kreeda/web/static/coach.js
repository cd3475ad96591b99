// Hints, and the review of a game: win chances over time, luck and decisions, and the costliest mistakes.

import { api } from "./api.js";
import { showTakeOver } from "./dialogs.js";
import { button, counted, h, percent, put, s, select } from "./dom.js";

const [WIDTH, LEFT, TOP, HEIGHT, STRIP] = [480, 38, 8, 140, 22];
const CAUSES = { luck: "Luck", own: "Own choices", others: "Others' choices", unexplained: "Second thoughts" };

const points = (share, digits = 0) => (100 * Math.abs(share)).toFixed(digits);
const signed = (share) => `${["−", "", "+"][1 + Math.sign(Math.round(100 * share))]}${points(share)}`;

export function hintPanel(table, look, board) {
  const { hint } = table;
  if (!hint) return null;
  if (!hint.choices) return h("p.quiet.hint", "Trying out your choices…");
  const rows = hint.choices.map((choice, rank) => {
    const { actions, label, win } = choice;
    if (look.partOf(choice)) board.badge(look.partOf(choice), rank + 1, "hinted");
    const face = [h("b.rank", rank + 1), h("span", label), h("b", percent(win.value, 1))];
    return button(face, () => table.choose({ actions, finishes: true }), { "data-key": label });
  });
  const note = `Your chance to win, estimated by ${hint.judge} from what you can see. ${hint.caveat} Pick one to play it.`;
  return h("div.hint", rows, h("small.quiet", note));
}

export class Coach {
  element = h("section.panel.coach", { hidden: true, "aria-label": "Coach" });
  reviews = new Map();

  constructor(table, look) {
    Object.assign(this, { table, look });
  }

  async open(seat = Number.isInteger(this.table.viewer) ? this.table.viewer : (this.table.people[0] ?? 0)) {
    const { table } = this;
    const key = `${seat} ${table.view.step}`;
    Object.assign(this, { key, seat, step: table.view.step, isOpen: true, cursor: null, mistake: null });
    put(this.element, this.heading("Coach"), h("p.quiet", "Judging every decision…"));
    table.screen.draw();
    try {
      if (!this.reviews.has(key)) this.reviews.set(key, await api(`games/${table.id}/review?seat=${seat}`));
      if (key === this.key) this.show(this.reviews.get(key));
    } catch (error) {
      this.isOpen = false;
      throw error;
    } finally {
      if (!table.signal.aborted) table.screen.draw();
    }
  }

  close() {
    Object.assign(this, { isOpen: false, key: null, mistake: null });
    this.table.screen.draw();
  }

  heading(title, ...controls) {
    const close = button("Close", () => this.close(), { "aria-label": "Close the coach" });
    return h("div.spread", h("h2", title), controls, close);
  }

  draw() {
    const { table, look, mistake } = this;
    this.element.hidden = !this.isOpen;
    this.cursor?.setAttribute("transform", `translate(${this.x(table.step)} 0)`);
    if (table.shown !== this.mistakeLine) this.mistake = null;
    for (const [kind, sign] of this.mistake ? Object.entries({ played: "✗", better: "✓" }) : []) {
      const part = look.partOf(mistake[kind]);
      if (part) table.screen.board.badge(part, sign, kind);
    }
    const hasMovedOn = this.isOpen && table.mode === "paused" && table.view.step !== this.step;
    if (hasMovedOn) queueMicrotask(() => table.view.step !== this.step && this.open(this.seat));
  }

  show(review) {
    const { names } = this.table.view;
    const seats = names.map((name, seat) => [seat, name]);
    const method =
      `These are estimates by ${review.judge}, which also gives the hints. ${review.caveat} The chart knows every` +
      " card. A choice costs what it is worth less than the top hint, on what its player could see. Luck is what" +
      " chance brought above its average. Second thoughts are what the judge saw only later.";
    put(
      this.element,
      this.heading(
        "Chance to win",
        select("Seat to review", seats, review.seat, (seat) => this.open(Number(seat))),
      ),
      this.chart(review),
      this.explanation(review),
      this.swings(review),
      h("h3", "Costliest mistakes"),
      this.mistakes(review),
      h("small.quiet", method),
    ).scrollIntoView({ block: "nearest" });
  }

  chart({ chart, seat: own, since }) {
    const { table, look } = this;
    const last = Math.max(1, chart.at(-1).step);
    this.x = (step) => LEFT + ((WIDTH - LEFT - 6) * Math.min(step, last)) / last;
    const y = (share) => TOP + HEIGHT * (1 - share);
    const grid = [0, 0.5, 1].map((share) => [
      s("path", { d: `M${LEFT} ${y(share)}H${WIDTH}`, class: "grid" }),
      s("text", { x: LEFT - 5, y: y(share) + 4 }, percent(share)),
    ]);
    const curves = table.view.seats.map((_, seat) => {
      const path = chart.map(({ step, win }) => `${this.x(step)},${y(win[seat])}`).join(" ");
      return s("polyline", {
        points: path,
        stroke: look.seatColor(table, seat, table.view),
        "stroke-width": seat === own ? 3 : 1.4,
      });
    });
    const middle = TOP + HEIGHT + STRIP + 8;
    const changes = chart.map((point) => ({ ...point, change: point.swing[own] })).filter(({ change }) => change);
    const largest = Math.max(0.05, ...changes.map(({ change }) => Math.abs(change)));
    const bars = changes.map(({ step, cause, change }) => {
      const kind = cause === "luck" ? cause : cause === own && step > since ? "own" : "others";
      return s("path", { d: `M${this.x(step)} ${middle}v${(-STRIP * change) / largest}`, class: `swing ${kind}` });
    });
    const seek = (event) => {
      const { left, width } = event.currentTarget.getBoundingClientRect();
      table.seekStep(Math.round((last * (((event.clientX - left) * WIDTH) / width - LEFT)) / (WIDTH - LEFT - 6)));
    };
    this.cursor = s("path", { d: `M0 ${TOP}V${middle + STRIP}`, class: "cursor" });
    const frame = {
      viewBox: `0 0 ${WIDTH} ${middle + STRIP}`,
      class: "chart",
      role: "img",
      "aria-label": "Each seat's chance to win, step by step",
    };
    const stripLabel = s("text", { x: LEFT - 5, y: middle + 4 }, "swing");
    return s("svg", { ...frame, onclick: seek }, grid, stripLabel, this.cursor, curves, bars);
  }

  explanation({ chart, seat, since, capped }) {
    const [first, last] = [chart[0], chart.at(-1)].map(({ win }) => percent(win[seat]));
    return h(
      "p.quiet.explanation",
      `This seat's chance went from ${first} to ${last}`,
      capped ? ", and then the round cap ended the game with no winner." : ".",
      " The table adds up every rise and fall by its cause. A chance can be lost and regained often, so a sum can pass 100.",
      since > 0 && " Choices from before the take-over count as others'.",
    );
  }

  swings({ swings, seat: own }) {
    const { table, look } = this;
    const causes = Object.entries(CAUSES);
    const rows = swings.map((split, seat) => {
      const name = h("th", h("i.dot", { "--color": look.seatColor(table, seat, table.view) }), table.view.names[seat]);
      const cells = causes.map(([cause]) => h("td", signed(split[cause].value)));
      return h("tr", { "aria-current": seat === own && "true" }, name, cells);
    });
    const heads = causes.map(([cause, label]) => h("th", h(`i.dot.${cause}`), label));
    return h("table", h("tr", h("th", "Points"), heads), rows);
  }

  /** Go to a mistake as its player saw it, with both deeds marked. */
  async goTo(mistake) {
    const { table, seat } = this;
    table.pause();
    if (table.viewer !== seat) await table.lookAs(seat);
    await table.seekStep(mistake.step);
    Object.assign(this, { mistake, mistakeLine: table.shown });
    table.screen.draw();
    table.screen.prompt.scrollIntoView({ block: "nearest" });
    scrollTo(0, 0);
  }

  comparison({ played, better }) {
    const row = (kind, sign, { label, win }) => h("div", h(`b.${kind}`, sign), `${label} (${percent(win.value)})`);
    return [row("played", "✗ Played: ", played), row("better", "✓ Better: ", better)];
  }

  mistakes({ mistakes, mistake_count: count, decisions, seat }) {
    const { table } = this;
    if (!decisions) return h("p", "This seat never had a choice.");
    if (!count) return h("p", `No mistake in ${counted(decisions, "decision")}.`);
    const items = mistakes.map((mistake) => {
      const { round, loss } = mistake;
      const tryAgain = () => this.goTo(mistake).then(() => showTakeOver(table, seat));
      const heading = h(
        "div.spread",
        h("strong", `${round ? `Round ${round}` : "Setup"}: −${points(loss.value, 1)} points`),
        h(
          "span.row",
          button("Show", () => this.goTo(mistake), { "data-key": null }),
          button("Try again", tryAgain, { "data-key": null }),
        ),
      );
      return h("li", heading, this.comparison(mistake));
    });
    return [h("p.quiet", `${counted(count, "mistake")} in ${counted(decisions, "decision")}.`), h("ol.mistakes", items)];
  }
}
