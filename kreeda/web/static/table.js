// One game: what the server last said, how much of it has been shown, and whose turn it is to do something.

import { api, catalog } from "./api.js";
import { addStyleSheet, notify, sleep } from "./dom.js";
import * as plain from "./plain.js";
import { PERSON } from "./lobby.js";
import { Screen } from "./screen.js";

export const PACES = { slow: 1.6, normal: 1, fast: 0.4, instant: 0 };
const [STALE, BUSY] = [409, 429];

export class Table {
  lines = []; // the whole narration, of which `shown` lines have been played out
  shown = 0;
  frame = null; // the picture and position on the screen
  asking = null; // a view or a preview with choices, while a person is to act
  draft = []; // the choices so far of a deed that can still be taken back
  picked = {}; // what is picked up but not yet played: the look says what
  hint = null;
  mode = "telling"; // or thinking, asking, sending, curtain, paused, failed
  run = 0; // counts interruptions: work that began before the latest one stops

  constructor(id, page, tools, signal) {
    Object.assign(this, { id, page, tools, signal });
    signal.addEventListener("abort", () => this.run++);
  }

  get people() {
    return this.view.seats.flatMap((seat, number) => (seat.agent === PERSON ? [number] : []));
  }

  get pace() {
    return this.isSkipping ? 0 : (PACES[localStorage.pace] ?? 1);
  }

  async open(isNew) {
    const [view, guide, { games }] = await Promise.all([
      api(`games/${this.id}`),
      api(`games/${this.id}/guide`),
      catalog(),
    ]);
    const { rules, look, style } = games.find((game) => game.name === view.game);
    const [ownLook] = await Promise.all([look && import(look), style && addStyleSheet(style, this.signal)]);
    if (this.signal.aborted) return;
    Object.assign(this, { view, guide, lines: view.lines, viewer: view.viewer });
    this.agents = (rules.find(({ name }) => name === view.rules) ?? rules[0]).agents;
    this.screen = new Screen(this, { ...plain, ...ownLook });
    const fromTheStart = isNew && (view.status !== "playing" || view.round <= 1);
    await this.seek(fromTheStart ? 0 : view.line_count);
    if (!view.open || (isNew && view.status === "playing")) this.play();
  }

  /** Call a route that answers with the game's view, and take in its new lines. */
  async update(path, body) {
    const [viewer, after] = [this.viewer, this.view.viewer === this.viewer ? this.lines.length : 0];
    const view = await api(`games/${this.id}${path}?viewer=${viewer}&after=${after}`, body);
    if (viewer !== this.viewer || view.step < this.view.step) return;
    this.lines = [...this.lines.slice(0, after), ...view.lines];
    this.view = view;
  }

  frameAt(count) {
    return count === this.lines.length ? this.view : api(`games/${this.id}/frames/${count}?viewer=${this.viewer}`);
  }

  enter(mode, changes = {}) {
    Object.assign(this, { mode, asking: null, picked: {}, hint: null }, changes);
    if (!this.signal.aborted) this.screen.draw();
  }

  /** Ignore clicks for a moment, which is too brief to redraw for. */
  awaitServer() {
    this.mode = this.screen.root.dataset.mode = "sending";
  }

  /** Tell what is untold and let the agents act, until a person is needed or `most` lines have passed. */
  async play(most = Infinity) {
    const run = ++this.run;
    const last = this.shown + most;
    try {
      while (run === this.run && this.shown < last) {
        if (this.shown < this.lines.length) await this.tell(run, last);
        else if (this.view.status !== "playing") break;
        else if (this.people.includes(this.view.actor)) return await this.askPerson();
        else await this.letAgentAct();
      }
      if (run === this.run) this.pause();
    } catch (error) {
      if (run === this.run) this.enter("failed", { failure: error.message });
    }
  }

  async tell(run, last) {
    const count = this.pace ? this.shown + 1 : Math.min(last, this.lines.length);
    const line = this.lines[count - 1];
    const frame = await this.frameAt(count);
    if (run !== this.run) return;
    if (line.die && this.pace) await this.screen.throwDie(line.die);
    if (run !== this.run) return;
    this.enter("telling", { shown: count, frame });
    const isAwaited = count === this.lines.length && this.people.includes(this.view.actor);
    const reading = isAwaited || count === last ? 0 : this.pace * (250 + 16 * line.text.length);
    await Promise.all([this.screen.board.settled(), sleep(reading)]);
  }

  async letAgentAct() {
    this.enter("thinking");
    try {
      await (this.advancing ??= this.update("/advance", { step: this.view.step }).finally(
        () => (this.advancing = null),
      ));
    } catch (error) {
      if (![STALE, BUSY].includes(error.status) || this.view.step >= (await catalog()).limits.steps) throw error;
      await sleep(500); // another tab, or this one before a reload, has asked already
      await this.update("");
    }
  }

  /** On a shared screen, one person's cards are put away before the next one's are fetched. */
  async askPerson() {
    this.isSkipping = false;
    if (this.viewer !== this.view.actor && this.viewer !== "onlooker") await this.lookAs("onlooker");
    const asking = this.view.choices.length ? this.view : null;
    this.enter(asking ? "asking" : "curtain", { asking, frame: this.view, draft: [] });
  }

  async lookAs(viewer) {
    this.viewer = viewer;
    await this.update("");
    this.shown = Math.min(this.shown, this.lines.length);
  }

  async takeSeat() {
    if (this.mode !== "curtain") return;
    this.awaitServer();
    await this.lookAs(this.view.actor).catch((error) => notify(error.message));
    await this.play();
  }

  pause() {
    this.run++;
    this.isSkipping = false;
    this.enter("paused");
  }

  async seek(count) {
    const run = ++this.run;
    const shown = Math.max(0, Math.min(count, this.lines.length));
    const frame = await this.frameAt(shown);
    if (run === this.run) this.enter("paused", { shown, frame });
  }

  seekStep(step) {
    return this.seek(this.lines.findLastIndex((line) => line.step <= step) + 1);
  }

  pick(picked) {
    if (this.mode === "sending") return;
    this.picked = picked;
    this.screen.draw();
  }

  choose(choice) {
    return this.redraft([...this.draft, choice], choice.finishes);
  }

  takeBack() {
    return Object.keys(this.picked).length || !this.draft.length
      ? this.pick({})
      : this.redraft(this.draft.slice(0, -1));
  }

  /** Show a deed so far, or play it if it is `finished`. The server says what may follow. */
  async redraft(draft, finished = false) {
    if (this.mode !== "asking") return;
    if (!draft.length) return this.askPerson();
    const move = { step: this.view.step, seat: this.view.actor, actions: draft.flatMap((choice) => choice.actions) };
    this.awaitServer();
    try {
      if (!finished) {
        const preview = await api(`games/${this.id}/preview`, move);
        return this.enter("asking", { draft, asking: preview, frame: preview });
      }
      await this.update("/moves", move);
    } catch (error) {
      notify(error.message);
      await this.update("").catch(() => {});
    }
    this.draft = [];
    if (!this.signal.aborted) await this.play();
  }

  async askForHint() {
    if (this.mode !== "asking" || this.hint) return;
    await this.askPerson();
    const waiting = (this.hint = { choices: null });
    this.screen.draw();
    let hint = null;
    try {
      hint = await api(`games/${this.id}/hint?viewer=${this.view.actor}`);
    } finally {
      if (this.hint === waiting && this.mode === "asking")
        this.enter("asking", { asking: this.asking, picked: this.picked, hint });
    }
  }

  async stop() {
    await api(`games/${this.id}/stop`, {});
    this.run++;
    await this.lookAs("all");
    await this.seek(this.lines.length);
  }
}
