// The first page: set up a game, go on with one, or open a record.

import { api, catalog } from "./api.js";
import { button, counted, h, keepingFocus, notify, put, select, titled } from "./dom.js";

export const PERSON = "person";
const USUAL_AGENTS = ["heuristic", "random"];

export function usualAgent(agents) {
  return USUAL_AGENTS.find((name) => agents.some((agent) => agent.name === name));
}

/** A row for each seat, which edits `seats` in place. */
export function seatRows(seats, agents, titles = []) {
  const players = [[PERSON, "A person"], ...agents.map(({ name, level }) => [name, `${level} (${name})`])];
  return seats.map((seat, number) => {
    const title = titles[number] ?? `Seat ${number}`;
    const name = h("input", {
      "aria-label": `${title}: name`,
      placeholder: "Name",
      maxlength: 40,
      value: seat.name,
      oninput: (event) => (seat.name = event.target.value),
    });
    const player = select(`${title}: player`, players, seat.agent, (agent) => (seat.agent = agent));
    return h("div.seat-row", h("span", title), player, name);
  });
}

export function enter(view, isNew = true) {
  location.hash = `#/games/${view.id}${isNew ? "/new" : ""}`;
}

export async function showLobby(page) {
  document.title = "Kreeda";
  const { games } = await catalog();
  const [form, kept] = [h("form.panel.new-game"), h("section.panel.kept")];
  put(page, h("div.lobby", form, kept));
  new GameForm(form, games);
  await showKept(kept);
}

class GameForm {
  constructor(form, games) {
    Object.assign(this, { form, games, seats: [{ agent: PERSON, name: "" }] });
    this.pictures = new Map(games.map((game) => [game, h("img", { src: `api/catalog/${game.name}.svg`, alt: "" })]));
    form.addEventListener("submit", (event) => this.start(event));
    this.pickGame(games.find((game) => game.name === localStorage.game) ?? games.at(-1));
  }

  pickGame(game) {
    this.game = game;
    this.pickRules(game.default_rules);
  }

  pickRules(name) {
    this.rules = this.game.rules.find((rules) => rules.name === name);
    this.options = {};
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
        h("summary", "House rules"),
        game.options.map((option) => this.optionRow(option)),
        this.seedRow(),
      ),
      h("button.primary.big", "Start the game"),
    );
  }

  optionRow({ name, description, choices }) {
    const value = this.options[name] ?? this.rules.values[name];
    const set = (changed) => (changed === "" ? delete this.options[name] : (this.options[name] = changed));
    let field;
    if (choices)
      field = select(titled(name), [["", "As in the rules"], ...choices.map((one) => [one, titled(one)])], value, set);
    else if (typeof value === "boolean")
      field = h("input", { type: "checkbox", checked: value, onchange: (event) => set(event.target.checked) });
    else field = h("input", { value: value ?? "", oninput: (event) => set(event.target.value.trim()) });
    return h("label.option", h("span", titled(name), h("small", description)), field);
  }

  seedRow() {
    const field = h("input", {
      value: this.seed ?? "",
      inputmode: "numeric",
      oninput: (event) => (this.seed = event.target.value.trim() || null),
    });
    return h(
      "label.option",
      h("span", "Seed", h("small", "The same number gives the same deal and dice. Leave it empty for fresh luck.")),
      field,
    );
  }

  async start(event) {
    event.preventDefault();
    const start = this.form.querySelector(".primary");
    start.disabled = true;
    try {
      localStorage.game = this.game.name;
      const { game, rules, options, seats, seed } = this;
      enter(await api("games", { game: game.name, rules: rules.name, options, seats, seed }));
    } finally {
      start.disabled = false;
    }
  }
}

async function showKept(section) {
  const { games } = await api("games");
  const rows = games.map((game) => {
    const players = game.seats.map(({ agent, name }) => name || agent).join(", ");
    const stage = game.round ? `round ${game.round}` : "setup";
    const state = {
      playing: `In progress, ${stage}`,
      over: `Over after ${counted(game.round, "round")}`,
      stopped: `Replay to ${stage}`,
    }[game.status];
    const remove = async () => {
      if (!confirm(`Delete this game of ${titled(game.game)}?`)) return;
      await api(`games/${game.id}`, undefined, "DELETE");
      await showKept(section);
    };
    const when = new Date(1000 * game.updated).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
    const link = h(
      "a",
      { href: `#/games/${game.id}` },
      h("strong", `${titled(game.game)}, ${game.rules}`),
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
