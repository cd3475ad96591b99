// A press counts only if it can have been meant for the button that it lands on. The second half of a double
// click, or a tap at something that has just appeared, would otherwise play a card or uncover a hand.

const DOUBLE_PRESS = 600; // milliseconds
const SAME_PLACE = 24; // pixels
const PRESSING_KEYS = ["Enter", " "];

let last = null;
let heldUntil = 0;

/** Ignore presses on the game's choices for a moment, since they have just changed. */
export function holdPresses(milliseconds) {
  heldUntil = performance.now() + milliseconds;
}

function isRepeat(press) {
  if (!last || press.time - last.time > DOUBLE_PRESS || press.byKey !== last.byKey) return false;
  return press.byKey || Math.hypot(press.x - last.x, press.y - last.y) < SAME_PLACE;
}

function filter(event) {
  const target = event.target.closest("button, .button, [role=button]");
  if (!target) return;
  const stack = target.dataset.card;
  const press = { time: performance.now(), x: event.clientX, y: event.clientY, byKey: !event.detail, stack };
  const isTooEarly = press.time < heldUntil && target.closest(".turn, .layer");
  const isStray = !target.matches("[data-repeats]") && (isRepeat(press) || isTooEarly);
  const isSteadyTap = isStray && isRepeat(press) && !press.byKey && press.stack && press.stack === last.stack;
  if (!isSteadyTap) last = press; // taps on one stack of cards do not restart the guard, or none would count
  if (!isStray) return;
  event.preventDefault();
  event.stopPropagation();
}

/** After any other key, a press is a new one. A key that is held down is not. */
function noteKey({ key, repeat }) {
  if (!PRESSING_KEYS.includes(key)) last = null;
  else if (repeat && last) last.time = performance.now();
}

export function ignoreStrayPresses() {
  addEventListener("click", filter, { capture: true });
  addEventListener("keydown", noteKey, { capture: true });
}
