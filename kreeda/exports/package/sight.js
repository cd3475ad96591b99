// Reads the fields of a state that the game has declared a seat to see.

import description from "./description.js";
import { fieldOf } from "./memory.js";

function shown(state, field, seat) {
  const { kind, names, none, shape } = field;
  let values = Array.from(fieldOf(state, field), Number);
  if (seat !== undefined) values = values.slice((seat * values.length) / shape[0], ((seat + 1) * values.length) / shape[0]);
  const number = (value) => (value === none ? null : value);
  const byName = () => names.map((name, place) => [name, number(values[place])]);
  if (kind === "numbers") return Object.fromEntries(byName());
  if (kind === "counts") return Object.fromEntries(byName().filter(([, count]) => count));
  if (kind === "set") return names.filter((_, place) => (values[0] >> place) & 1);
  const each = values.map({ number, flag: Boolean, name: (value) => names[value] ?? null }[kind]);
  return shape.length > (seat === undefined ? 0 : 1) ? each : each[0];
}

function table(state, fields, viewer, seat) {
  const entries = Object.entries(fields).filter(([, field]) => !field.secret || seat === viewer);
  return Object.fromEntries(entries.map(([key, field]) => {
    if (!field.table) return [key, shown(state, field, seat)];
    if (key !== "seats") return [key, table(state, field.table, viewer, seat)];
    return [key, Array.from({ length: description.players }, (_, each) => table(state, field.table, viewer, each))];
  }));
}

export function seenBy(viewer, state, isSeatToAct) {
  const seen = table(state, description.sight, viewer);
  if (!description.houseRule) return seen;
  const { moment, question, table_counters, seats } = table(state, description.houseRule.sight, viewer);
  const counters = Object.keys(seats[0].counters).map((name) => [name, seats.map((seat) => seat.counters[name])]);
  const house_rule = {
    question: moment > 0 && isSeatToAct ? question : null,
    counters: Object.fromEntries(counters),
    table_counters,
    extra_turns: seats.map((seat) => seat.extra_turns),
  };
  return { ...seen, house_rule };
}
