// The first page: set up a game, go on with one, or open a record.

import { api, catalog } from "./api.js";
import { button, confirmed, counted, h, keepingFocus, notify, put, select, titled } from "./dom.js";
import { clearError, markError, optionRow } from "./options.js";
import { enter, PERSON, seatRows, usualAgent } from "./seats.js";

const HOUSE_RULE = "house_rules";

export async function showLobby(page) {
  document.title = "Kreeda";
  const { games } = await catalog();
  const [form, kept] = [h("form.panel.new-game"), h("section.panel.kept")];
  put(page, h("div.lobby", form, kept));
  new GameForm(form, games);
  await showKept(kept);
}

/** The server may have been started with other files since a setup was remembered. */
function stillOffered(game, { rules, options = {} } = {}) {
  const rule = game.house_rules[options[HOUSE_RULE]];
  const names = [...game.options.map(({ name }) => name).filter((name) => rule || name !== HOUSE_RULE), ...Object.keys(rule?.constants ?? {})];
  return {
    rules: game.rules.some(({ name }) => name === rules) ? rules : game.default_rules,
    options: Object.fromEntries(Object.entries(options).filter(([name]) => names.includes(name))),
  };
}

class GameForm {
  constructor(form, games) {
    const last = JSON.parse(localStorage.setup ?? "{}");
    Object.assign(this, { form, games, seats: last.seats ?? [{ agent: PERSON, name: "" }], count: last.count });
    this.forms = new Map(games.map((game) => [game, stillOffered(game, last.forms?.[game.name])])); // as each was left
    form.addEventListener("input", () => clearError(form));
    this.pictures = new Map(games.map((game) => [game, h("img", { src: `api/catalog/${game.name}.svg`, alt: "" })]));
    form.addEventListener("submit", (event) => this.start(event));
    this.pickGame(games.find((game) => game.name === localStorage.game) ?? games.at(-1));
  }

  pickGame(game) {
    this.game = game;
    this.options = this.forms.get(game).options;
    this.pickRules(this.forms.get(game).rules);
  }

  pickRules(name) {
    this.rules = this.game.rules.find((rules) => rules.name === name);
    this.forms.get(this.game).rules = name;
    this.seat(this.rules.players.includes(this.count) ? this.count : this.rules.values.players);
  }

  seat(count) {
    const { agents } = this.rules;
    this.seats = Array.from({ length: count }, (_, number) => {
      const { agent, name = "" } = this.seats[number] ?? {};
      return { name, agent: agent === PERSON || agents.some((one) => one.name === agent) ? agent : usualAgent(agents) };
    });
    keepingFocus(() => this.draw());
  }

  draw() {
    const { game, rules } = this;
    const tiles = [...this.games].reverse().map((one) => {
      const face = [this.pictures.get(one), h("strong", titled(one.name)), h("small", one.summary)];
      return button(face, () => this.pickGame(one), {
        class: "tile",
        "data-key": one.name,
        "aria-pressed": String(one === game),
      });
    });
    const ruleSets = game.rules.map(({ name }) => [name, name.includes(".") ? name : titled(name)]);
    const counts = rules.players.map((count) => [count, count]);
    this.changed = h("span.changed-options");
    const isOpen = this.form.querySelector("details")?.open;
    put(
      this.form,
      h("h1", "New game"),
      h("div.tiles", tiles),
      h(
        "div.row",
        h(
          "label",
          "Rules",
          select("Rules", ruleSets, rules.name, (name) => this.pickRules(name)),
        ),
        h(
          "label",
          "Players",
          select("Players", counts, this.seats.length, (count) => this.seat((this.count = Number(count)))),
        ),
      ),
      h("p.quiet", rules.summary),
      seatRows(this.seats, rules.agents),
      h("p.quiet", "Several people can share this screen. With no person, you watch the agents play."),
      h(
        "details",
        { open: isOpen },
        h("summary", "House rules", this.changed),
        game.options.map((option) => (option.name === HOUSE_RULE ? this.houseRuleRows(option) : this.optionRow(option))),
        this.seedRow(),
      ),
      h("button.primary.big", "Start the game"),
    );
    this.listChanges();
  }

  listChanges() {
    const names = Object.keys(this.options).map((name) => titled(name).toLowerCase());
    put(this.changed, names.length > 0 && ` · changed: ${names.join(", ")}`);
  }

  optionRow(option, usual = this.rules.values[option.name], afterChange = () => this.listChanges()) {
    return optionRow(option, this.options[option.name], usual, (value) => {
      if (value === undefined) delete this.options[option.name];
      else this.options[option.name] = value;
      afterChange();
    });
  }

  /** The server's own house rules, and the constants of the one that is chosen. */
  houseRuleRows(option) {
    const { summary, constants = {} } = this.game.house_rules[this.options[HOUSE_RULE]] ?? {};
    const switchRule = () => {
      Object.keys(constants).forEach((name) => delete this.options[name]);
      keepingFocus(() => this.draw());
    };
    return [
      this.optionRow({ ...option, description: summary || option.description }, "", switchRule),
      Object.entries(constants).map(([name, usual]) => this.optionRow({ name, description: "Of this rule." }, usual)),
    ];
  }

  seedRow() {
    const field = h("input", {
      value: this.seed ?? "",
      inputmode: "numeric",
      oninput: (event) => (this.seed = event.target.value.trim() || null),
    });
    return h(
      "label.option",
      { "data-option": "seed" },
      h("span", "Seed", h("small", "The same number gives the same deal and dice. Leave it empty for fresh luck.")),
      h("span.fields", field),
    );
  }

  async start(event) {
    event.preventDefault();
    const start = this.form.querySelector(".primary");
    start.disabled = true;
    clearError(this.form);
    try {
      localStorage.game = this.game.name;
      const { game, rules, options, seats, seed } = this;
      const view = await api("games", { game: game.name, rules: rules.name, options, seats, seed });
      const forms = Object.fromEntries([...this.forms].map(([{ name }, form]) => [name, form]));
      localStorage.setup = JSON.stringify({ forms, seats, count: seats.length }); // not the seed: a rematch gets fresh luck
      enter(view);
    } catch (error) {
      if (!markError(this.form, error.message)) throw error;
    } finally {
      start.disabled = false;
    }
  }
}

async function showKept(section) {
  const { games, unreadable } = await api("games");
  const rows = games.map((game) => {
    const players = game.seats.map(({ agent, name }) => name || agent).join(", ");
    const stage = game.round ? `round ${game.round}` : "setup";
    const winners = game.winners.map((seat) => game.seats[seat].name || `${game.seats[seat].agent} in seat ${seat}`);
    const state = {
      playing: `In progress, ${stage}`,
      over: `Over after ${counted(game.round, "round")}: ${winners.join(" and ") || "nobody"} won`,
      stopped: `Unfinished, ${stage}`,
    }[game.status];
    const remove = async () => {
      if (!(await confirmed(`Delete this game of ${titled(game.game)}?`, `${state}. Players: ${players}.`, "Delete it"))) return;
      await api(`games/${game.id}`, undefined, { method: "DELETE" });
      await showKept(section);
    };
    const when = new Date(1000 * game.updated).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
    const link = h(
      "a",
      { href: `#/games/${game.id}` },
      h("strong", `${titled(game.game)}, ${game.rules}`, game.house_rule && ` with ${game.house_rule}`),
      h("span", state),
      h("small", `${players} · ${when}`),
    );
    return h("li", link, button("Delete", remove));
  });
  const file = h("input", {
    type: "file",
    accept: ".json,application/json",
    hidden: true,
    onchange: () => upload(file),
  });
  put(
    section,
    h(
      "div.spread",
      h("h2", "Your games"),
      button("Open a record…", () => file.click()),
      file,
    ),
    rows.length ? h("ul", rows) : h("p.quiet", "Games are saved as you play, and listed here."),
    unreadable.map((fault) => h("small.danger", `Left alone: ${fault}`)),
  );
}

async function upload(input) {
  const [file] = input.files;
  try {
    const limit = (await catalog()).limits.body_bytes;
    if (file.size > limit) throw new Error(`larger than the limit of ${limit.toLocaleString("en")} bytes`);
    enter(await api("records", file));
  } catch (error) {
    notify(`${file.name}: ${error.message}`);
  }
  input.value = "";
}
