// Hints, and the review of a game: win chances over time, luck and decisions, and the costliest mistakes.

import { api } from "./api.js";
import { showTakeOver } from "./dialogs.js";
import { button, counted, h, percent, put, s, select } from "./dom.js";

const [WIDTH, LEFT, TOP, HEIGHT, STRIP] = [480, 38, 8, 140, 22];
const CAUSES = { luck: "Luck", own: "Own choices", others: "Others' choices", unexplained: "Unexplained" };

const points = (share, digits = 0) => (100 * Math.abs(share)).toFixed(digits);
/** A margin that rounds to nothing is left out: it would claim an exactness that no estimate has. */
const margin = (estimate, digits = 0) =>
  Number(points(estimate.margin, digits)) > 0 && h("small", ` ±${points(estimate.margin, digits)}`);
const isAnyUnexplained = ({ swings }) => swings.some((split) => split.unexplained.value);
const signed = (share) => `${Math.round(100 * share) < 0 ? "−" : "+"}${points(share)}`;

export function hintPanel(table, look, board) {
  const { hint } = table;
  if (!hint) return null;
  if (!hint.choices) return h("p.quiet.hint", "Trying out your choices…");
  const rows = hint.choices.map(({ actions, label, win }, rank) => {
    const choice = table.view.choices.find((one) => one.actions.join() === actions.join());
    const part = choice && look.partOf(choice);
    if (part) board.badge(part, rank + 1, "hinted");
    const face = [h("b.rank", rank + 1), h("span", label), h("b", percent(win.value, 1), margin(win, 1))];
    return button(face, () => table.choose({ actions, finishes: true }), { "data-key": label });
  });
  const note = `Your chance to win, estimated by ${hint.judge} from what you can see. Pick one to play it.`;
  return h("div.hint", rows, h("small.quiet", note));
}

export class Coach {
  element = h("section.panel.coach", { hidden: true, "aria-label": "Coach" });
  reviews = new Map();

  constructor(table, look) {
    Object.assign(this, { table, look });
  }

  async open(seat = this.table.people[0] ?? 0) {
    const key = (this.key = `${seat} ${this.table.view.step}`);
    this.isOpen = true;
    this.cursor = null;
    put(this.element, h("h2", "Coach"), h("p.quiet", "Playing your game over, many times…"));
    this.table.screen.draw();
    try {
      if (!this.reviews.has(key)) this.reviews.set(key, await api(`games/${this.table.id}/review?seat=${seat}`));
      if (key === this.key) this.show(this.reviews.get(key));
    } catch (error) {
      this.isOpen = false;
      throw error;
    } finally {
      if (!this.table.signal.aborted) this.table.screen.draw();
    }
  }

  draw() {
    const { lines, shown } = this.table;
    this.element.hidden = !this.isOpen;
    this.cursor?.setAttribute("transform", `translate(${this.x(lines[shown - 1]?.step ?? 0)} 0)`);
  }

  show(review) {
    const { names } = this.table.view;
    const seats = names.map((name, seat) => [seat, name]);
    const method =
      `These are estimates. The chart averages ${review.playouts} playouts by ${review.player} from each point, with all` +
      ` cards known. Mistakes are judged by ${review.judge}, only on what the seat could see. ± covers the simulations' noise, not the judge's blind spots.` +
      (isAnyUnexplained(review)
        ? " Unexplained points are those that the judge saw only when it could look further ahead."
        : "");
    put(
      this.element,
      h(
        "div.spread",
        h("h2", "Chance to win"),
        select("Seat to review", seats, review.seat, (seat) => this.open(Number(seat))),
      ),
      this.chart(review),
      this.swings(review),
      h("h3", "Costliest mistakes"),
      this.mistakes(review),
      h("small.quiet", method),
    ).scrollIntoView({ block: "nearest" });
  }

  chart({ chart, seat: own }) {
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
    const changes = chart
      .slice(1)
      .map((point, index) => ({ ...point, change: point.win[own] - chart[index].win[own] }))
      .filter(({ cause }) => cause !== null);
    const largest = Math.max(0.05, ...changes.map(({ change }) => Math.abs(change)));
    const bars = changes.map(({ step, cause, change }) => {
      const kind = cause === "luck" ? cause : cause === own ? "own" : "others";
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

  swings({ swings, seat: own }) {
    const { table, look } = this;
    const causes = Object.entries(CAUSES).filter(([cause]) => cause !== "unexplained" || isAnyUnexplained({ swings }));
    const rows = swings.map((split, seat) => {
      const name = h("th", h("i.dot", { "--color": look.seatColor(table, seat, table.view) }), table.view.names[seat]);
      const cells = causes.map(([cause]) => h("td", signed(split[cause].value), margin(split[cause])));
      return h("tr", { "aria-current": seat === own && "true" }, name, cells);
    });
    const heads = causes.map(([cause, label]) => h("th", h(`i.dot.${cause}`), label));
    return h("table", h("tr", h("th", "Points"), heads), rows);
  }

  goTo(step) {
    this.table.screen.board.element.scrollIntoView({ block: "nearest" });
    return this.table.seekStep(step);
  }

  mistakes({ mistakes, decisions, seat }) {
    const { table } = this;
    if (!mistakes.length)
      return h(
        "p",
        decisions ? `No clear mistake in ${counted(decisions, "decision")}.` : "This seat never had a choice.",
      );
    const items = mistakes.map(({ step, round, played, better, loss }) =>
      h(
        "li",
        h(
          "div.spread",
          h("strong", `${round ? `Round ${round}` : "Setup"}: −${points(loss.value, 1)} points`, margin(loss, 1)),
          h(
            "span.row",
            button("Show", () => this.goTo(step), { "data-key": null }),
            button("Try again", () => showTakeOver(table, step, seat), { "data-key": null }),
          ),
        ),
        h("div", h("span.quiet", "Played: "), `${played.label} (${percent(played.win.value)})`),
        h("div", h("span.quiet", "Better: "), `${better.label} (${percent(better.win.value)})`),
      ),
    );
    return h("ol.mistakes", items);
  }
}
