
// The keyboard. Tab goes from zone to zone. In a zone, up and down go from stop to stop, and left
// and right through the values of a stop.

const PAGE = 20;

function focusOn(target) {
  target.focus({ preventScroll: true });
  bringIntoView(target.closest(".viewport, .zone"), target);
}

/** Where the keys start in a zone. */
const homeOf = (zone) => zone.querySelector(".current") ?? zone.querySelector(".picked") ?? zone.querySelector(".stop");

function focusCode() {
  const home = homeOf(byId("sides"));
  if (home) focusOn(home);
}

/** Leaves one element of each zone for Tab to find. */
function prepareTab() {
  for (const zone of document.querySelectorAll(".zone")) {
    zone.querySelectorAll('[tabindex="0"]').forEach((each) => (each.tabIndex = -1));
    const home = zone.contains(document.activeElement) ? null : homeOf(zone);
    if (home) home.tabIndex = 0;
    zone.tabIndex = -1;
  }
}

/** Coming to a line of the code chooses it. */
function arriveAt(stop) {
  focusOn(stop);
  if (stop.spot) pick(stop.spot);
}

function moveDown(steps) {
  const stop = document.activeElement.closest(".stop");
  if (!stop) return focusCode();
  const stops = [...stop.closest(".side, .zone").querySelectorAll(".stop")];
  arriveAt(stops[Math.max(0, Math.min(stops.length - 1, stops.indexOf(stop) + steps))]);
}

function moveRight(step) {
  const stop = document.activeElement.closest(".stop");
  if (!stop) return focusCode();
  const targets = [stop, ...stop.querySelectorAll(".value")];
  const next = targets[targets.indexOf(document.activeElement) + step];
  if (next) return focusOn(next);

  const otherSide = stop.closest(".side")?.[step > 0 ? "nextElementSibling" : "previousElementSibling"];
  if (!otherSide) return;
  const top = stop.getBoundingClientRect().top;
  const distance = (other) => Math.abs(other.getBoundingClientRect().top - top);
  const stops = [...otherSide.querySelectorAll(".stop")];
  if (stops.length) arriveAt(stops.reduce((best, other) => (distance(other) < distance(best) ? other : best)));
}

function focusInput(id) {
  if (id === "filter") toggleList(true);
  byId(id).focus();
  byId(id).select();
}

const press = (id) => () => byId(id).checkVisibility() && byId(id).click();

const KEYS = {
  ArrowDown: () => moveDown(1),
  ArrowUp: () => moveDown(-1),
  j: () => moveDown(1),
  k: () => moveDown(-1),
  PageDown: () => moveDown(PAGE),
  PageUp: () => moveDown(-PAGE),
  End: () => moveDown(Infinity),
  Home: () => moveDown(-Infinity),
  ArrowRight: () => moveRight(1),
  ArrowLeft: () => moveRight(-1),
  Enter: () => document.activeElement.click(),
  Escape: focusCode,
  Backspace: () => state.view.leave?.(),
  n: () => stepToChange(1, { focus: true }),
  p: () => stepToChange(-1, { focus: true }),
  "]": () => stepToItem(1),
  "[": () => stepToItem(-1),
  "/": () => focusInput("find"),
  f: () => focusInput("filter"),
  g: press("toggle-graph"),
  l: press("toggle-list"),
  d: press("toggle-dark"),
  "?": press("toggle-help"),
  "+": press("zoom-in"),
  "=": press("zoom-in"),
  "-": press("zoom-out"),
  0: press("zoom-fit"),
};

const KEYS_IN_INPUTS = {
  find: {
    Enter: (event) => stepToMatch(event.shiftKey ? -1 : 1),
    ArrowDown: () => homeOf(byId("details"))?.focus(),
    Escape: focusCode,
  },
  filter: {
    Enter: () => byId("items").querySelector(".stop")?.click(),
    ArrowDown: () => byId("items").querySelector(".stop")?.focus(),
    Escape: focusCode,
  },
};

function onKey(event) {
  if (event.key === "Tab") return prepareTab();
  const isShortcut = (event.ctrlKey || event.metaKey || event.altKey) && !event.getModifierState("AltGraph");
  if (isShortcut || byId("help").open) return;
  const action = (KEYS_IN_INPUTS[event.target.id] ?? KEYS)[event.key];
  if (!action) return;
  event.preventDefault();
  state.isKeyHeld = event.repeat;
  action(event);
}
