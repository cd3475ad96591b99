// The lobby's fields for a game's options.

import { h, select, titled } from "./dom.js";

const TYPED = "\0"; // the entry of a menu that opens a field to type in

/** Write a value as `kreeda --set` reads it. */
function asText(value) {
  if (Array.isArray(value)) return value.join(", ");
  if (value?.constructor !== Object) return String(value ?? "");
  const entries = Object.entries(value).map(([key, item]) => `${key} = ${item}`);
  return entries.length ? `{${entries.join(", ")}}` : "";
}

/** `usual` is the rule set's value. `set` gets the new one, or undefined when it is the usual one again. */
export function optionRow({ name, description, choices, takes_more: takesMore }, value, usual, set) {
  const change = (changed) => set(changed === "" || asText(changed) === asText(usual) ? undefined : changed);
  const label = titled(name);
  const text = h("input", {
    "aria-label": label,
    value: asText(value ?? usual),
    placeholder: asText(usual) || "As in the rules",
    oninput: (event) => change(event.target.value.trim()),
  });
  let fields = text;
  if (typeof usual === "boolean") {
    const onchange = (event) => change(event.target.checked);
    fields = h("input", { type: "checkbox", "aria-label": label, checked: value ?? usual, onchange });
  } else if (choices) {
    const entries = choices.map((one) => [one, /[.:]/.test(one) ? one : titled(String(one))]);
    if (!choices.map(String).includes(asText(usual))) entries.unshift([asText(usual), "As in the rules"]);
    text.hidden = entries.some(([one]) => String(one) === text.value);
    text.setAttribute("aria-label", `${label}, typed`);
    const pick = (picked) => {
      text.hidden = picked !== TYPED;
      text.value = "";
      change(text.hidden ? picked : "");
    };
    if (takesMore) entries.push([TYPED, "Other…"]);
    fields = [select(label, entries, text.hidden ? text.value : TYPED, pick), text];
  }
  return h("label.option", { "data-option": name }, h("span", label, h("small", description)), h("span.fields", fields));
}

/** Show a refusal at the field that it names, as in "win_cards: should be…". Tell whether there is one. */
export function markError(form, message) {
  const [, name, cause] = message.match(/^(\w+)\S*: (.*)$/) ?? [];
  const row = name && form.querySelector(`[data-option="${name}"]`);
  if (!row) return false;
  const field = [...row.querySelectorAll("input, select")].findLast((one) => !one.hidden);
  const note = row.appendChild(h("small.danger.error", { role: "alert", id: "error" }, cause));
  row.closest("details").open = true;
  field.setAttribute("aria-invalid", "true");
  field.setAttribute("aria-describedby", note.id);
  field.focus();
  row.scrollIntoView({ block: "center" });
  return true;
}

export function clearError(form) {
  form.querySelector(".error")?.remove();
  form.querySelector("[aria-invalid]")?.removeAttribute("aria-invalid");
}
