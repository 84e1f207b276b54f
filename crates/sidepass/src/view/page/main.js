
// What is shown and chosen, and its copy in the address, which Back, a reload and a link go by.

const state = {
  shown: null,
  isGraph: false,
  /** A TextView or a GraphView, and a SourcePanel. */
  view: null,
  source: null,
  /** The chosen line, and the chosen value as "side.number". */
  spot: null,
  value: null,
  /** Which match of Find is chosen. */
  match: -1,
  isKeyHeld: false,
};

/** Writes the state into the address. Back returns from a step. */
function remember({ isStep = false } = {}) {
  // Browsers allow only so many writes a second.
  if (state.isKeyHeld) return;
  const fields = {
    f: state.shown.number,
    graph: state.isGraph ? (state.view.panes?.map((pane) => pane.number).join(".") ?? "") : null,
    at: state.spot && `${state.spot.side.position}.${state.spot.index}`,
    value: state.value,
  };
  const hash = `#${new URLSearchParams(Object.entries(fields).filter(([, value]) => value !== null))}`;
  if (hash !== location.hash) history[isStep ? "pushState" : "replaceState"](null, "", hash);
}

/** The first function that changed, or else what changed outside functions. */
function firstItem() {
  const changed = range(0, items.length).filter((number) => items[number].changes.length);
  return changed.find((number) => !items[number].name.startsWith("(")) ?? changed[0] ?? 0;
}

function restore() {
  const fields = new URLSearchParams(location.hash.slice(1));
  const numbers = (key) => (fields.get(key) ? fields.get(key).split(".").map(Number) : []);
  const [number] = numbers("f");
  state.isGraph = fields.has("graph");
  show(number in items ? number : firstItem(), numbers("graph"));

  const { sides } = state.shown;
  const [[side, index], [valueSide, value]] = [numbers("at"), numbers("value")];
  if (sides[side]?.lines[index]) select({ side: sides[side], index });
  else if (!state.isGraph) selectFirstChange();
  if (sides[valueSide]?.values[value]) selectValue(sides[valueSide], value);
  remember();
}

function show(number, graphs = []) {
  const shown = new ShownFunction(number);
  Object.assign(state, { shown, spot: null, value: null, match: -1 });
  const { name, symbol, summary, group } = shown.item;
  byId("name").textContent = byId("name").title = document.title = name;
  byId("group").textContent = byId("group").title = [groups[group].title, summary, symbol].filter(Boolean).join(" · ");
  byId("notes").textContent = groups[group].notes.join("\n");
  const link = markCurrentItem();
  if (link) bringIntoView(byId("items"), link);
  state.source = new SourcePanel(shown);
  showHint();
  drawCount();
  drawView(graphs);
}

function drawView(graphs = []) {
  const { sides } = state.shown;
  const hasGraphs = sides.length > 0 && sides.every((side) => side.graphs.length);
  const isGraph = state.isGraph && hasGraphs;
  byId("toggle-graph").textContent = isGraph ? "Text" : "Graph";
  byId("toggle-graph").hidden = !hasGraphs;
  byId("zoom").hidden = !isGraph;
  byId("sides").replaceChildren();
  byId("sides").classList.remove("apart");
  byId("sides").hidden = !sides.length;
  state.view = isGraph ? new GraphView(state.shown, graphs) : new TextView(state.shown);
}

function drawCount() {
  const { changes, sides } = state.shown;
  const position = state.spot ? changes.indexOf(changeAt(state.spot)) + 1 : 0;
  const total = changes.length ? counted(changes.length, "change") : "no change";
  byId("count").textContent = position ? `${position} of ${changes.length}` : total;
  byId("stepper").hidden = !changes.length && sides.length < 2;
  byId("previous-change").disabled = byId("next-change").disabled = !changes.length;
}

/** Chooses a line, and shows it on both sides, in the source and in the details. */
function select(spot, { focus = false, keepsDetails = false } = {}) {
  state.spot = spot;
  const lines = state.view.reveal(state.shown.withPartner(spot));
  giveClass(byId("sides"), "picked", lines);
  giveClass(byId("sides"), "current", lines.slice(0, 1));
  if (focus) lines[0]?.focus({ preventScroll: true });
  state.source.reveal(state.shown.placeOf(spot));
  drawCount();
  if (!keepsDetails) {
    highlight(null);
    showOp(spot);
  }
}

function selectFirstChange() {
  if (state.shown.changes.length) select(state.shown.changes[0].spots[0]);
}

function highlight(value) {
  state.value = value;
  for (const role of ["definition", "use"]) {
    giveClass(byId("sides"), role, byId("sides").querySelectorAll(`[data-value="${value}"][data-role="${role}"]`));
  }
}

function selectValue(side, number, event) {
  highlight(`${side.position}.${number}`);
  showValue(side, number, event);
}

// What the user does. Each ends by writing the address.

function pick(spot) {
  select(spot);
  remember();
}

function jump(spot, options) {
  select(spot, options);
  remember({ isStep: true });
}

function pickValue(side, number, event) {
  const spot = event.target.closest(".stop")?.spot;
  if (spot) select(spot, { keepsDetails: true });
  selectValue(side, number, event);
  remember();
}

function chooseItem(number, { focus }) {
  show(number);
  selectFirstChange();
  if (focus) focusCode();
  remember({ isStep: true });
}

const wrapped = (index, length) => (index + length) % length;

function stepToChange(step, options) {
  const { shown, spot } = state;
  if (!shown.changes.length) return;
  const current = spot ? shown.changes.indexOf(changeAt(spot)) : -1;
  const above = spot ? shown.changes.filter(({ row }) => row < shown.rowOf(spot)).length : 0;
  const next = current >= 0 ? current + step : above + Math.min(step, 0);
  select(shown.changes[wrapped(next, shown.changes.length)].spots[0], options);
  remember();
}

function stepToItem(step) {
  const listed = listedItems();
  const changed = listed.filter((number) => items[number].changes.length);
  const numbers = changed.length ? changed : listed;
  if (step < 0) numbers.reverse();
  const next = numbers.find((number) => (number - state.shown.number) * step > 0) ?? numbers[0];
  if (next !== undefined) chooseItem(next, { focus: true });
}

function toggleGraph() {
  state.isGraph = !state.isGraph;
  drawView();
  if (state.spot) select(state.spot, { keepsDetails: true });
  focusCode();
  remember({ isStep: true });
}

function toggleDark() {
  const { style } = document.documentElement;
  const isDark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = isDark ? "light" : "dark";
}

const zoomBy = (factor) => () => state.view.panes.forEach((pane) => pane.zoomTo(pane.zoom * factor));

byId("page-notes").hidden = !pageNotes.length;
byId("page-notes").inert = pageNotes.length < 2;
byId("page-notes").firstChild.append(pageNotes[0] ?? "", pageNotes.length > 1 ? ` (${counted(pageNotes.length - 1, "note")})` : "");
byId("page-notes").lastChild.append(pageNotes.slice(1).join("\n"));
byId("filter").oninput = byId("only-changed").onchange = drawList;
byId("only-changed").parentNode.hidden = new Set(items.map((item) => item.changes.length > 0)).size < 2;
byId("find").oninput = () => {
  state.match = -1;
  showMatches();
};
byId("previous-change").onclick = () => stepToChange(-1);
byId("next-change").onclick = () => stepToChange(1);
byId("toggle-list").onclick = () => toggleList();
byId("toggle-graph").onclick = toggleGraph;
byId("toggle-dark").onclick = toggleDark;
byId("toggle-help").onclick = () => byId("help").showModal();
byId("zoom-in").onclick = zoomBy(1.25);
byId("zoom-out").onclick = zoomBy(1 / 1.25);
byId("zoom-fit").onclick = () => state.view.panes.forEach((pane) => pane.fit());
document.onkeydown = onKey;
document.onkeyup = () => {
  state.isKeyHeld = false;
  remember();
};
window.onpopstate = restore;
history.scrollRestoration = "manual";
byId("toggle-list").append(` ${items.length}`);
toggleList(items.length > 1 && !isNarrow());
drawList();
restore();
