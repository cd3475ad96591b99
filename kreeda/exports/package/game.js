// One game in progress. Every question about the rules goes to the compiled kernels.

import description from "./description.js";
import { fieldOf } from "./memory.js";
import { seenBy } from "./sight.js";

const { actions, outcomes, players, constants, stateFields, queryFields } = description;
const CHANCE = "chance";
const SAVE_FORMAT = 1;
const TOP_LEVEL = 10;

const quoted = (value) => (typeof value === "string" ? JSON.stringify(value.slice(0, 60)) : String(value).slice(0, 60));

function whole(name, value, least, most) {
  if (Number.isInteger(value) && least <= value && value <= most) return value;
  throw new Error(`${name} should be a whole number from ${least} to ${most}, not ${quoted(value)}`);
}

const checkedSeed = (seed) => whole("the seed", seed, 0, Number.MAX_SAFE_INTEGER);
const checkedSeat = (seat) => whole("the seat", seat, 0, players - 1);
const freshSeed = () => Math.floor(Math.random() * Number.MAX_SAFE_INTEGER);

function settings(given, known) {
  if (given === null || typeof given !== "object") throw new Error(`settings come as an object, such as { ${known[0]}: … }`);
  const stray = Object.keys(given).find((key) => !known.includes(key));
  if (stray) throw new Error(`unknown setting ${quoted(stray)}; there are: ${known.join(", ")}`);
  return given;
}

/** The same text for the same data, in whatever order its keys stand. */
const canonical = (data) =>
  JSON.stringify(data, (_, value) =>
    value && typeof value === "object" && !Array.isArray(value) ? Object.fromEntries(Object.entries(value).sort()) : value);

/** FNV-1a: it shows damage, and stops no cheat. */
function checksum(data) {
  let hash = 0x811c9dc5;
  for (const byte of new TextEncoder().encode(canonical(data))) hash = Math.imul(hash ^ byte, 0x01000193);
  return (hash >>> 0).toString(16);
}

export class Game {
  #kernels; #seed; #chance; #state; #luck; #steps = [];

  constructor(kernels, given, { steps = [], result } = {}) {
    const { seed = freshSeed(), chance = "auto" } = settings(given, ["seed", "chance"]);
    if (!["auto", "manual"].includes(chance)) throw new Error(`chance should be "auto" or "manual", not ${quoted(chance)}`);
    [this.#kernels, this.#seed, this.#chance] = [kernels, checkedSeed(seed), chance];
    kernels.run("seedStreams", null, seed, 0);
    this.#luck = kernels.buffers.luck.slice();
    kernels.run("start", new Uint8Array(kernels.buffers.state.length));
    this.#state = kernels.buffers.state.slice();
    steps.forEach((step, index) => this.#replay(step, index + 1));
    if (result && (result.ending !== this.#ending || result.round !== this.round)) {
      throw new Error("the saved game is damaged: its steps do not lead to its result");
    }
    this.#resolveChance();
    Object.freeze(this); // or a framework such as Vue wraps it in a proxy, which cannot reach its private fields
  }

  static restore(kernels, saved) {
    let record = saved;
    try {
      if (typeof saved === "string") record = JSON.parse(saved.replace(/^\uFEFF/, ""));
    } catch {
      throw new Error("the saved game is damaged: it is not whole JSON");
    }
    if (!Array.isArray(record?.steps)) throw new Error("this is not a saved game: it has no steps");
    const own = record.extras?.export;
    if (!Number.isInteger(record.format) || !(own || "game_number" in record)) throw new Error("the saved game is damaged: a part is missing");
    if (record.forfeits?.length) throw new Error("this record has a forfeit, so its game cannot go on here");
    if (record.format > description.recordFormat || own?.format > SAVE_FORMAT) throw new Error("the game was saved by a later Kreeda");
    if (record.steps.length > description.mostSteps) throw new Error(`a saved game has ${description.mostSteps} steps at most`);
    if (record.game !== description.game) throw new Error(`this is a saved game of ${quoted(record.game)}, not of ${description.game}`);
    const changed = Object.keys({ ...record.options, ...description.options })
      .filter((key) => canonical(record.options?.[key]) !== canonical(description.options[key]));
    if (changed.length) throw new Error(`the game was saved under other rules: they differ in ${changed.join(", ")}`);
    if (record.start) throw new Error("this record begins from a position, and only one from the setup can be restored");
    if (own && own.checksum !== checksum([record.seed, own.chance, record.steps])) {
      throw new Error("the saved game is damaged: it does not match its checksum");
    }
    return new Game(kernels, own ? { seed: record.seed, chance: own.chance } : {}, record);
  }

  get #actor() {
    return fieldOf(this.#state, stateFields.actor)[0];
  }

  get over() {
    return this.#actor <= constants.FINISHED;
  }

  get capped() {
    return this.#actor === constants.CAPPED;
  }

  get #ending() {
    return this.capped ? "capped" : this.over ? "finished" : "unfinished";
  }

  get actor() {
    return this.over ? null : this.#actor < 0 ? CHANCE : this.#actor;
  }

  get round() {
    return Number(fieldOf(this.#state, stateFields.round_number)[0]);
  }

  get steps() {
    return [...this.#steps];
  }

  get rewards() {
    this.#kernels.run("result", this.#state);
    return Array.from(this.#kernels.buffers.rewards);
  }

  /** Each possible choice's number and weight, in the order of their numbers. */
  #choices() {
    if (this.over) return [];
    if (this.#actor === constants.DICE) return Array.from({ length: constants.DIE_FACES }, (_, face) => [face, 1]);
    const { choices, weights } = this.#kernels.buffers;
    const isSeat = this.#actor >= 0;
    const length = this.#kernels.run(isSeat ? "legalActions" : "chanceWeights", this.#state);
    const listed = Array.from({ length }, (_, at) => [Number(choices[at]), isSeat ? 1 : Number(weights[at])]);
    return listed.filter(([, weight]) => weight).sort(([one], [other]) => one - other);
  }

  get #names() {
    return this.#actor >= 0 ? actions : outcomes;
  }

  get legal() {
    return this.#choices().map(([choice]) => this.#names[choice]);
  }

  get chances() {
    const choices = this.actor === CHANCE ? this.#choices() : [];
    const total = choices.reduce((sum, [, weight]) => sum + weight, 0);
    return Object.fromEntries(choices.map(([outcome, weight]) => [outcomes[outcome], weight / total]));
  }

  #require(seat) {
    if (this.over) throw new Error("the game is over");
    if (seat === undefined || seat === this.actor) return;
    const who = (actor) => (actor === CHANCE ? CHANCE : `seat ${actor}`);
    throw new Error(`${who(this.actor)} is to act, not ${who(seat === CHANCE ? seat : checkedSeat(seat))}`);
  }

  #requireSeat() {
    this.#require();
    if (this.actor === CHANCE) throw new Error("chance is to act: play one of its outcomes first");
  }

  play(name, given = {}) {
    this.#require(settings(given, ["seat"]).seat);
    const before = [this.#state, this.#luck, this.#steps.length];
    try {
      this.#step(this.#numberOf(name));
      this.#resolveChance();
    } catch (error) {
      [this.#state, this.#luck, this.#steps.length] = before; // a house rule may fail part way
      throw error;
    }
  }

  #numberOf(name) {
    const choice = this.#names.indexOf(name);
    if (this.#choices().some(([legal]) => legal === choice)) return choice;
    const kind = this.#actor >= 0 ? "action" : "outcome";
    throw new Error(`${quoted(name)} is ${choice < 0 ? `no ${kind} of this game` : "not legal now"}; legal: ${this.legal.join(", ")}`);
  }

  /** Chance draws even where its outcome is given, so that a restored game goes on with the same luck. */
  #step(given) {
    const { buffers } = this.#kernels;
    let choice = given;
    if (this.actor === CHANCE) {
      buffers.luck.set(this.#luck);
      const drawn = this.#kernels.run("drawOutcome", this.#state);
      [this.#luck, choice] = [buffers.luck.slice(), given ?? drawn];
    }
    this.#steps.push(`${this.actor}: ${this.#names[choice]}`);
    this.#kernels.run("apply", this.#state, choice);
    this.#state = buffers.state.slice();
  }

  #resolveChance() {
    while (this.#chance === "auto" && this.actor === CHANCE) this.#step();
  }

  #replay(step, number) {
    try {
      const [, who, name] = /^(chance|\d): (.*)$/s.exec(step) ?? [];
      if (!who) throw new Error("that is no step");
      this.#require(who === CHANCE ? who : Number(who));
      this.#step(this.#numberOf(name));
    } catch (error) {
      throw new Error(`the saved game is damaged at step ${number} (${quoted(step)}): ${error.message}`);
    }
  }

  observe(seat) {
    checkedSeat(seat);
    if (!description.features.length) return seenBy(seat, this.#state, this.#actor >= 0);
    if (this.actor === CHANCE) throw new Error("chance is to act: this game is observed only between its steps");
    this.#kernels.run("observe", this.#state, seat);
    return Object.fromEntries(description.features.map((name, at) => [name, this.#kernels.buffers.observation[at]]));
  }

  /** It follows from the game's seed and length alone, so asking changes nothing. */
  #seedFor(seat) {
    this.#kernels.run("seedStreams", null, this.#seed, this.#steps.length);
    return this.#kernels.buffers.streams[seat];
  }

  #query(name, seat, seed, action = constants.NO_ACTION) {
    const { query } = this.#kernels.buffers;
    const field = (key) => fieldOf(query, queryFields[key]);
    query.fill(0);
    [field("seat")[0], field("seed")[0]] = [BigInt(seat), seed];
    field("deed").fill(constants.NO_ACTION)[0] = action;
    this.#kernels.run(name, this.#state);
    return field;
  }

  choose(given = {}) {
    const { level = description.level ?? undefined, seed } = settings(given, ["level", "seed"]);
    this.#requireSeat();
    if (level !== undefined) this.#requirePlanner("a level");
    const suffix = level === undefined ? "" : ` ${whole("the level", level, 1, TOP_LEVEL)}`;
    const ownSeed = seed === undefined ? this.#seedFor(this.#actor) : BigInt(checkedSeed(seed));
    const { legal } = this;
    if (legal.length === 1) return legal[0];
    if (this.#kernels.has(`query${suffix}`)) return actions[this.#query(`query${suffix}`, this.#actor, ownSeed)("action")[0]];
    this.#kernels.buffers.seed[0] = ownSeed;
    this.#kernels.run(`choose${suffix}`, this.#state);
    return actions[this.#kernels.buffers.choices[0]];
  }

  #requirePlanner(what) {
    if (!this.#kernels.has("plan")) throw new Error(`${what} needs an export of the planner, and this one holds ${description.agent}`);
  }

  winChances(seat) {
    this.#requirePlanner("a win chance");
    return Array.from(this.#query("judge", checkedSeat(seat), this.#seedFor(seat))("chances").subarray(0, players));
  }

  actionValues() {
    this.#requirePlanner("an action's value");
    this.#requireSeat();
    const [seat, seed] = [this.#actor, this.#seedFor(this.#actor)];
    const rated = this.#choices().map(([action]) => {
      const field = this.#query("plan", seat, seed, action);
      return { name: actions[action], value: field("chances")[seat], isFutile: field("is_futile")[0] };
    });
    // As in Python's hints, an offer that would be refused only puts off the best action.
    const others = rated.filter((one) => !one.isFutile).map((one) => one.value);
    const valueOf = (one) => (one.isFutile && others.length ? Math.max(...others) * (1 - description.futility) : one.value);
    return rated.map((one) => ({ action: one.name, value: valueOf(one) })).sort((one, other) => other.value - one.value);
  }

  policy() {
    if (!this.#kernels.has("score")) throw new Error(`a policy needs an export of ppo, and this one holds ${description.agent}`);
    this.#requireSeat();
    const { mask, logits, value } = this.#kernels.buffers;
    const legal = this.#choices().map(([action]) => action);
    mask.fill(0);
    for (const action of legal) mask[action] = 1;
    this.#kernels.run("observe", this.#state, this.#actor);
    this.#kernels.run("score");
    const top = Math.max(...legal.map((action) => logits[action]));
    const total = legal.reduce((sum, action) => sum + Math.exp(logits[action] - top), 0);
    const probabilities = legal.map((action) => [actions[action], Math.exp(logits[action] - top) / total]);
    return { probabilities: Object.fromEntries(probabilities), value: value[0] };
  }

  record() {
    const own = { format: SAVE_FORMAT, chance: this.#chance, checksum: checksum([this.#seed, this.#chance, this.#steps]) };
    return {
      format: description.recordFormat,
      version: description.version,
      game: description.game,
      rules: description.rules,
      agents: Array.from({ length: players }, (_, seat) => `player_${seat}`),
      seed: this.#seed,
      result: { ending: this.#ending, round: this.round, rewards: this.rewards },
      extras: { export: own },
      options: structuredClone(description.options),
      steps: this.steps,
    };
  }

  save() {
    return JSON.stringify(this.record());
  }
}
