// Building elements. Strings become text nodes, so a name is never read as markup.

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value === null || value === undefined || value === false) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name.startsWith("--")) element.style.setProperty(name, value);
    else element.setAttribute(name, value === true ? "" : value);
  }
  return put(element, children);
}

/** Replace an element's children. Lists are flattened, and what is false or empty is left out. */
export function put(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

/** `h("p.quiet", {title: "x"}, "text")`; the attributes may be left out. */
export function h(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
  const element = fill(document.createElement(tag), attributes, rest);
  element.classList.add(...classes);
  return element;
}

export function s(tag, attributes, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

export function button(label, onclick, attributes = {}) {
  const key = typeof label === "string" ? label : null;
  return h("button", { type: "button", onclick, "data-key": key, ...attributes }, label);
}

/** `options` are [value, label] pairs. */
export function select(label, options, value, onchange) {
  const items = options.map(([key, text]) =>
    h("option", { value: key, selected: String(key) === String(value) }, text),
  );
  const attributes = { "aria-label": label, "data-key": label, onchange: (event) => onchange(event.target.value) };
  return h("select", attributes, items);
}

export function icon(box, ...parts) {
  return s("svg", { viewBox: box, class: "icon", "aria-hidden": "true" }, parts);
}

/** Redraw, and give the focus back to whatever now has the same `data-key`. */
export function keepingFocus(redraw) {
  const key = document.activeElement?.dataset?.key;
  redraw();
  if (key) document.querySelector(`[data-key="${CSS.escape(key)}"]`)?.focus({ preventScroll: true });
}

export function dialog(title, ...content) {
  const close = button("Close", () => box.close());
  const box = h(
    "dialog",
    { "aria-label": title, onclose: () => box.remove() },
    h("div.spread", h("h2", title), close),
    content,
  );
  const isDismissal = (event) => event.target === box && event.detail < 2 && isOutside(event, box);
  box.addEventListener("click", (event) => isDismissal(event) && box.close());
  document.body.append(box);
  box.showModal();
  return box;
}

/** Ask before something that cannot be undone. The focus starts on the way out. */
export function confirmed(question, explanation, yes) {
  return new Promise((resolve) => {
    const agree = () => {
      resolve(true);
      box.close();
    };
    const buttons = [button("Cancel", () => box.close(), { autofocus: true }), button(yes, agree, { class: "danger" })];
    const box = dialog(question, h("p", explanation), h("div.row.answers", buttons));
    box.addEventListener("close", () => resolve(false));
  });
}

function isOutside({ clientX: x, clientY: y }, element) {
  const { left, right, top, bottom } = element.getBoundingClientRect();
  return x < left || x > right || y < top || y > bottom;
}

/** Load a style sheet, which lasts until `signal` aborts. */
export function addStyleSheet(href, signal) {
  return new Promise((resolve) => {
    if (signal.aborted) return resolve();
    const link = document.head.appendChild(h("link", { rel: "stylesheet", href, onload: resolve, onerror: resolve }));
    signal.addEventListener("abort", () => link.remove());
  });
}

let noticeTimer;

export function notify(message, seconds = 8) {
  const notice = document.getElementById("notice");
  put(notice, message).hidden = !message;
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(() => (notice.hidden = true), 1000 * seconds);
}

export const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
export const titled = (word) => word.charAt(0).toUpperCase() + word.slice(1).replaceAll("_", " ");
export const percent = (share, digits = 0) => `${(100 * share).toFixed(digits)}%`;
export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
