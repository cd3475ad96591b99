// One game: what the server last said, how much of it has been shown, and whose turn it is to do something.

import { api, BRIEF, catalog } from "./api.js";
import { addStyleSheet, notify, sleep } from "./dom.js";
import * as plain from "./plain.js";
import { PACES, Screen } from "./screen.js";
import { PERSON } from "./seats.js";

const [GONE, STALE, BUSY] = [404, 409, 429];
const STALL = 1000; // milliseconds, after which a move that is not answered covers the hand on a shared screen

export class Table {
  lines = []; // the whole narration, of which `shown` lines have been played out
  shown = 0;
  wholeFrame = null; // the picture and position on the screen, with the viewer's cards
  isCovered = false; // whether the viewer's cards, and all that tells of them, are kept off the screen
  holder = null; // the person who last used the screen
  lastMoves = new Map(); // by person, how many lines had been told before their latest move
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

  get isShared() {
    return this.people.length > 1 && !this.view.open;
  }

  get frame() {
    return this.isCovered ? { ...this.wholeFrame, ...this.wholeFrame.covered } : this.wholeFrame;
  }

  set frame(frame) {
    this.wholeFrame = frame;
  }

  get step() {
    return this.lines[this.shown - 1]?.step ?? 0;
  }

  textOf(line) {
    return (this.isCovered && line.covered) || line.text;
  }

  get pace() {
    return this.isSkipping ? 0 : (PACES[localStorage.pace] ?? 1);
  }

  async open(isNew) {
    const [view, guide, { games, limits }] = await Promise.all([
      api(`games/${this.id}`),
      api(`games/${this.id}/guide`),
      catalog(),
    ]);
    const { rules, look, style } = games.find((game) => game.name === view.game);
    const [ownLook] = await Promise.all([look && import(look), style && addStyleSheet(style, this.signal)]);
    if (this.signal.aborted) return;
    Object.assign(this, { view, guide, limits, lines: view.lines, viewer: view.viewer, wantedViewer: view.viewer });
    this.isCovered = this.isShared;
    this.agents = (rules.find(({ name }) => name === view.rules) ?? rules[0]).agents;
    this.screen = new Screen(this, { ...plain, ...ownLook });
    const fromTheStart = isNew && (view.status === "playing" ? view.round <= 1 : Boolean(view.result));
    const place = view.open && !isNew && JSON.parse(sessionStorage[this.id] ?? "null");
    if (place) await this.lookAs(place.viewer);
    await this.seek(fromTheStart ? 0 : (place?.shown ?? Infinity));
    if (!view.open || (isNew && view.status === "playing")) this.play();
  }

  /** Call a route that answers with the game's view, and take in its new lines. A failure changes nothing. */
  async update(path, body, { viewer = this.viewer, ...waiting } = {}) {
    const after = viewer === this.viewer ? this.lines.length : 0;
    const view = await api(`games/${this.id}${path}?viewer=${viewer}&after=${after}`, body, waiting);
    if (viewer !== this.wantedViewer || (after && viewer !== this.viewer) || view.step < this.view.step) return;
    Object.assign(this, { view, viewer, lines: [...this.lines.slice(0, after), ...view.lines] });
    this.shown = Math.min(this.shown, this.lines.length);
    if (view.open) this.isCovered = false;
    else if (!this.mayKeepCardsUp()) this.coverIfShared();
  }

  /** A hand stays up through the turn in which it was shown, also while an agent answers in that turn. */
  mayKeepCardsUp() {
    const { actor, turn } = this.view;
    const isOwnTurn = actor === this.viewer || (turn[0] === this.viewer && !this.people.includes(actor));
    return isOwnTurn && turn.join() === this.turnShownIn;
  }

  coverIfShared() {
    if (this.isShared && !this.isCovered) this.cover();
  }

  cover() {
    this.isCovered = true;
    this.enter(this.mode === "sending" ? "sending" : "telling");
  }

  frameAt(count) {
    return count === this.lines.length ? this.view : api(`games/${this.id}/frames/${count}?viewer=${this.viewer}`);
  }

  enter(mode, changes = {}) {
    Object.assign(this, { mode, asking: null, picked: {}, hint: null, putAside: null }, changes);
    if (this.signal.aborted) return;
    const shown = this.shown < this.lines.length ? this.shown : null;
    if (this.view.open) sessionStorage[this.id] = JSON.stringify({ viewer: this.viewer, shown }); // for a reload
    this.screen.draw();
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
        else if (this.people.includes(this.view.actor)) return this.askPerson();
        else await this.letAgentAct();
      }
      if (run === this.run) this.pause();
    } catch (error) {
      if (run === this.run) this.fail(error);
    }
  }

  fail(error) {
    this.coverIfShared();
    const isGone = error.status === GONE;
    this.enter("failed", { isGone, failure: isGone ? "This game has been deleted." : error.message });
  }

  /** The request that failed may have reached the server, so ask first how the game stands. */
  async tryAgain() {
    this.awaitServer();
    try {
      await api("games", undefined, { seconds: BRIEF }); // a restarted server may need far longer for the game
      await this.update("");
    } catch (error) {
      return this.fail(error);
    }
    await this.play();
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
    const { actor, names, seats } = this.view;
    const isOwnBot = this.agents.some(({ name, own }) => own && name === seats[actor].agent);
    const whySlow = isOwnBot ? `${names[actor]} is still thinking. It has ${this.limits.move_time} seconds.` : undefined;
    try {
      await (this.advancing ??= this.update("/advance", { step: this.view.step }, { whySlow }).finally(
        () => (this.advancing = null),
      ));
    } catch (error) {
      if (![STALE, BUSY].includes(error.status) || this.view.step >= this.limits.steps) throw error;
      await sleep(500); // another tab, or this one before a reload, has asked already
      await this.update("");
    }
  }

  askPerson() {
    const { view } = this;
    const mayChoose = view.choices.length > 0 && (!this.isCovered || view.choices_are_public);
    this.isSkipping = false;
    this.enter(mayChoose ? "asking" : "curtain", { asking: mayChoose ? view : null, frame: view, draft: [] });
  }

  /** Of several that are asked for at once, the last one counts. */
  async lookAs(viewer) {
    this.wantedViewer = viewer;
    try {
      await this.update("", undefined, { viewer, seconds: BRIEF });
    } finally {
      if (this.wantedViewer === viewer) this.wantedViewer = this.viewer;
    }
  }

  /** Cover the cards. A deed that is half built waits behind the curtain. */
  hideCards() {
    const { asking, wholeFrame, picked, draft } = this;
    if (this.mode === "sending") return this.cover();
    if (this.mode !== "asking") return;
    this.isCovered = true;
    this.askPerson();
    this.putAside = { asking, wholeFrame, picked, draft };
  }

  async showCards() {
    const { actor, step } = this.view;
    if (!["curtain", "asking"].includes(this.mode)) return;
    if (this.viewer !== actor) {
      this.awaitServer();
      try {
        await this.lookAs(actor);
      } catch (error) {
        return this.fail(error);
      }
      if (this.view.step !== step || this.view.status !== "playing") return this.play(); // in another tab
    }
    Object.assign(this, { isCovered: false, holder: actor, turnShownIn: this.view.turn.join() });
    if (this.putAside) this.enter("asking", this.putAside);
    else this.askPerson();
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

  get isMidDeed() {
    return this.draft.length > 0 || Boolean(this.picked.beginsDeed);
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
    this.holder = move.seat;
    this.awaitServer();
    const wasCovered = this.isCovered;
    if (draft.at(-1).verb === "end") this.coverIfShared();
    const stall = finished && setTimeout(() => this.coverIfShared(), STALL);
    try {
      if (!finished) {
        const preview = await api(`games/${this.id}/preview`, move, { seconds: BRIEF });
        const isHidden = this.isCovered && !wasCovered;
        if (!isHidden) return this.enter("asking", { draft, asking: preview, frame: preview });
        this.askPerson();
        this.putAside = { draft, asking: preview, wholeFrame: preview, picked: {} };
        return;
      }
      this.lastMoves.set(move.seat, this.lines.length);
      await this.update("/moves", move, { seconds: BRIEF });
    } catch (error) {
      if (!error.status || error.status === GONE) return this.fail(error);
      notify(error.message);
      return this.tryAgain();
    } finally {
      clearTimeout(stall);
    }
    this.draft = [];
    if (!this.signal.aborted) await this.play();
  }

  async askForHint() {
    if (this.mode !== "asking" || this.hint) return;
    if (this.isMidDeed) return notify("Finish or cancel what you have begun, and then ask for a hint.", 4);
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
