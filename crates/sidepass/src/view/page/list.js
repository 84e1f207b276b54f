
// The list of functions on the left.

/** In a narrow window, the list is shown only while a function is being chosen. */
const isNarrow = () => innerWidth < 1000;

/** The numbers of the functions that pass the filter. Each of its words must be in a name or a heading. */
function listedItems() {
  const words = byId("filter").value.toLowerCase().split(/\s+/);
  return range(0, items.length).filter((number) => {
    const { name, symbol, group, changes } = items[number];
    const text = `${name} ${symbol ?? ""} ${groups[group].title}`.toLowerCase();
    return words.every((word) => text.includes(word)) && (changes.length || !byId("only-changed").checked);
  });
}

function drawItem(number) {
  const { name, summary, changes } = items[number];
  const link = element("a", "stop", element("span", "", name), changes.length ? element("b", "", `±${changes.length}`) : []);
  if (summary) link.append(element("small", "", summary));
  Object.assign(link, { href: `#f=${number}`, id: `item-${number}`, title: [name, summary].filter(Boolean).join("\n") });
  return choosable(link, (event) => {
    if (isNarrow()) toggleList(false);
    chooseItem(number, { focus: event.detail === 0 });
  });
}

function drawList() {
  const byGroup = Map.groupBy(listedItems(), (number) => items[number].group);
  const rows = [...byGroup].flatMap(([group, numbers]) => [element("h2", "", groups[group].title), ...numbers.map(drawItem)]);
  byId("items").replaceChildren(element("div", "", rows.length ? rows : element("h2", "", "Nothing matches.")));
  byId("items").scrollTop = 0;
  markCurrentItem();
}

function markCurrentItem() {
  const link = byId(`item-${state.shown?.number}`);
  giveClass(byId("items"), "picked", [link]);
  return link;
}

function toggleList(isShown = byId("list").hidden) {
  byId("list").hidden = !isShown;
  byId("toggle-list").setAttribute("aria-expanded", isShown);
}
