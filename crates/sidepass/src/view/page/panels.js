
// The two panels below the code: the source with its remarks, and the details of what is chosen.

/** How many entries of a list are drawn at a time, and how many source lines. */
const [BATCH, SOURCE_ROWS] = [500, 3000];

/** Equal remarks, as the expansions of a macro get them, are one with a count. */
function drawRemarks(place) {
  const remarks = state.shown.remarksAt.get(String(place)) ?? [];
  return [...Map.groupBy(remarks, ({ kind, text }) => kind + text).values()].map((same) => {
    const count = same.length > 1 ? element("i", "", ` (${same.length} times)`) : [];
    return element("div", `remark ${same[0].kind}`, element("b", "", same[0].kind), ` ${same[0].text}`, count);
  });
}

class SourcePanel {
  constructor(shown) {
    this.places = shown.item.source.flatMap(([file, first, last]) => range(first, last + 1).map((line) => [file, line]));
    byId("source").hidden = !this.places.length && !shown.remarksAt.size;
    this.draw(0);
    const remark = byId("source").querySelector(".remark");
    byId("source").scrollTop = 0;
    if (remark) bringIntoView(byId("source"), remark);
  }

  draw(start) {
    this.rows = new Map();
    const places = this.places.slice(start, start + SOURCE_ROWS);
    const sections = [...Map.groupBy(places, ([file]) => file)].map(([file, places]) => {
      const { name, warning } = files[file];
      const title = element("h2", "", name, warning ? element("span", "warning", `: ${warning}`) : []);
      return element("div", "", title, places.flatMap((place) => [this.drawRow(place), ...drawRemarks(place)]));
    });
    byId("source").replaceChildren(element("div", "", drawRemarks(null), sections));
  }

  drawRow(place) {
    const [file, number] = place;
    const row = element("div", "source-line stop", element("i", "", String(number)), files[file].lines[number] ?? "");
    this.rows.set(String(place), row);
    return choosable(row, (event) => {
      giveClass(byId("source"), "picked", [row]);
      showLists([[`Ops of line ${number}`, state.shown.spotsWhere((line) => String(line.place) === String(place))]], event);
    });
  }

  /** Puts a line near the top, with its remarks below it. */
  reveal(place) {
    if (place && !this.rows.has(String(place))) {
      this.draw(Math.max(0, this.places.findIndex((each) => String(each) === String(place)) - SOURCE_ROWS / 2));
    }
    const row = this.rows.get(String(place));
    giveClass(byId("source"), "picked", [row]);
    if (row) byId("source").scrollTop = row.offsetTop - byId("source").clientHeight / 3;
  }
}

function showDetails(...children) {
  byId("details").replaceChildren(element("div", "", ...children));
  byId("details").scrollTop = 0;
}

function showHint() {
  showDetails(element("h2", "", "Choose an op to see its full form, or a value to see its uses. Press ? for the keys."));
}

function showOp(spot) {
  const [line, change] = [lineAt(spot), changeAt(spot)];
  const place = state.shown.placeOf(spot);
  const forms = (change?.spots ?? [spot]).map((each) => {
    const title = change && each.side.title ? element("i", "", `${each.side.title}: `) : [];
    return choosable(element("div", "detail stop", title, drawText(each, fullForm(each))), () => jump(each, { keepsDetails: true }));
  });
  const facts = [...(change?.details ?? []), ...(line.details ?? [])].map((text) => element("div", "detail", text));
  const values = [["uses", "use"], ["defines", "definition"]].flatMap(([key, role]) =>
    (line[key] ?? []).filter((number) => spot.side.values[number][1]).map((number) => {
      const about = element("div", "detail stop", drawValue(spot.side, number, role), `: ${spot.side.values[number][1]}`);
      return choosable(about, (event) => pickValue(spot.side, number, event));
    }),
  );
  showDetails(element("h2", "", change?.kind ?? "Op"), forms, place ? drawRemarks(place) : [], facts, values);
}

function drawEntries(spots, start) {
  const entries = spots.slice(start, start + BATCH).map((spot) => {
    const side = spot.side.title ? element("i", "", ` ${spot.side.title}`) : [];
    const entry = element("div", "entry stop", lineAt(spot).text, side);
    return choosable(entry, () => {
      giveClass(byId("details"), "picked", [entry]);
      jump(spot, { keepsDetails: true });
    });
  });
  const rest = spots.length - start - BATCH;
  if (rest <= 0) return entries;
  const more = choosable(element("div", "fold stop", `⋯ ${counted(rest, "more op")}`), () => {
    const next = drawEntries(spots, start + BATCH);
    more.replaceWith(...next);
    focusOn(next[0]);
  });
  return [...entries, more];
}

/** Lists of ops, each with a title. If a key asked for them, the keys go on in them. */
function showLists(lists, event) {
  showDetails(lists.flatMap(([title, spots]) => [element("h2", "", `${title} (${spots.length})`), ...drawEntries(spots, 0)]));
  const first = byId("details").querySelector(".stop");
  if (first && event?.detail === 0) focusOn(first);
}

function showValue(side, number, event) {
  const [name, about] = side.values[number];
  const spots = (key) => side.spotsWhere((line) => line[key]?.includes(number));
  showLists([[`Definition of ${name}${about && `, ${about}`}`, spots("defines")], ["Uses", spots("uses")]], event);
}
