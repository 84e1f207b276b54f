
// Find: the ops whose text holds some words, in this function or else in the others.

const wantedText = () => byId("find").value.trim().toLowerCase();

function isMatch({ text, full }, wanted) {
  return text.toLowerCase().includes(wanted) || Boolean(full?.toLowerCase().includes(wanted));
}

/** The numbers of the other functions with a match, from the next one on, and as many as fit a list. */
function itemsWithMatch(wanted) {
  const asJson = JSON.stringify(wanted).slice(1, -1).replaceAll("<", "\\u003c");
  const hasMatch = ([, listing]) =>
    byId(`listing-${listing}`).textContent.toLowerCase().includes(asJson) &&
    data(`listing-${listing}`).lines.some((line) => isMatch(line, wanted));
  const others = range(1, items.length).map((step) => (state.shown.number + step) % items.length);
  return others.values().filter((number) => items[number].sides.some(hasMatch)).take(20).toArray();
}

function findIn(number) {
  chooseItem(number, { focus: false });
  stepToMatch(1);
}

function showMatches() {
  const wanted = wantedText();
  if (!wanted) {
    showHint();
    return { spots: [], others: [] };
  }
  const spots = state.shown.spotsWhere((line) => isMatch(line, wanted));
  const others = spots.length ? [] : itemsWithMatch(wanted);
  const entry = (number) => {
    const { name, group } = items[number];
    return choosable(element("div", "entry stop", name, element("i", "", ` ${groups[group].title}`)), () => findIn(number));
  };
  if (others.length) showDetails(element("h2", "", "Not in this function, but in:"), others.map(entry));
  else showLists([["Found", spots]]);
  return { spots, others };
}

function stepToMatch(step) {
  const { spots, others } = showMatches();
  if (others.length) findIn(others[0]);
  if (!spots.length) return;
  state.match = wrapped(state.match < 0 ? Math.min(step, 0) : state.match + step, spots.length);
  const entry = byId("details").querySelectorAll(".entry")[state.match];
  giveClass(byId("details"), "picked", [entry]);
  if (entry) bringIntoView(byId("details"), entry);
  jump(spots[state.match], { keepsDetails: true });
}
