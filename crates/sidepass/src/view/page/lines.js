
// Draws one line, for the text, the graph and the details alike.

/** A name, a numbered alias of LLVM, a string, a word, or any other character. */
const TOKEN = /[%^](?:[\w$.-]+|"[^"]*")|[!#]\d+|"(?:[^"\\]|\\.)*"|[\w.]+|[^]/g;
const MAX_INDENT = 12;
const MAX_LOOP_SHADES = 4;
const MAX_KEYS = 3;

const tokensOf = (text) => text.match(TOKEN) ?? [];
const isName = (token) => /^[%^!#]./.test(token);

/** The range of tokens between what two lists start with and what they end with. */
function between(own, others) {
  let [start, end] = [0, own.length];
  const shift = others.length - own.length;
  while (start < end && own[start] === others[start]) start++;
  while (end > start && end + shift > start && own[end - 1] === others[end - 1 + shift]) end--;
  return [start, end];
}

/**
 * The tokens in which one form, "text" or "full", of a changed line differs from its partner's.
 * Any edit renumbers the values after it, so names count only when asked for.
 */
function difference(spot, form, { countsUses = false } = {}) {
  const spots = state.shown.withPartner(spot);
  if (changeAt(spot)?.kind !== "changed" || spots.length < 2) return null;
  const [own, others] = spots.map((each) => {
    const line = lineAt(each);
    const uses = new Set(countsUses ? line.uses?.map((number) => each.side.values[number][0]) : []);
    return tokensOf(line[form] ?? line.text).map((token) => (isName(token) && !uses.has(token) ? "%" : token));
  });
  return own.join("") === others.join("") ? null : between(own, others);
}

/** The keys that differ in a PyPTO op or its tensors. No form of its line has them. */
function changedKeys(spot) {
  const keys = new Set(changeAt(spot)?.details.flatMap((detail) => detail.match(/^[\w.[\]]+(?=: .* -> )/) ?? []));
  return [...keys].slice(0, MAX_KEYS).join(", ") + (keys.size > MAX_KEYS ? ", …" : "");
}

/** A line's short text and the range to mark in it. A change in what that leaves out is added. */
function shortForm(spot) {
  const { text, full = text } = lineAt(spot);
  const inText = difference(spot, "text");
  const inFull = !inText && difference(spot, "full");
  const shown = inText ?? (inFull ? null : difference(spot, "text", { countsUses: true }));
  if (shown) return [text, shown];
  const unseen = inFull ? tokensOf(full).slice(...inFull).join("").trim() : changedKeys(spot);
  const longer = `${text} ${unseen}`.trimEnd();
  return [longer, [tokensOf(text).length + 1, tokensOf(longer).length]];
}

function fullForm(spot) {
  const { text, full = text } = lineAt(spot);
  return [full, difference(spot, "full") ?? difference(spot, "full", { countsUses: true })];
}

function drawValue(side, number, role, name = side.values[number][0]) {
  const span = choosable(element("span", "value", name), (event) => pickValue(side, number, event));
  Object.assign(span.dataset, { value: `${side.position}.${number}`, role });
  span.classList.toggle(role, span.dataset.value === state.value);
  return span;
}

/** A text of a line, in which each of the line's values can be chosen. */
function drawText(spot, [text, markedRange]) {
  const [start, end] = markedRange ?? [0, 0];
  const { defines = [], uses = [] } = lineAt(spot);
  const byName = (numbers) => new Map(numbers.map((number) => [spot.side.values[number][0], number]));
  const [defined, used] = [byName(defines), byName(uses)];
  const draw = (token) => {
    if (defined.has(token)) return drawValue(spot.side, defined.get(token), "definition");
    return used.has(token) ? drawValue(spot.side, used.get(token), "use") : token;
  };
  const tokens = tokensOf(text).map(draw);
  const marked = start < end ? element("mark", "", tokens.slice(start, end)) : [];
  const drawn = element("span", "", tokens.slice(0, start), marked, tokens.slice(Math.max(start, end)));
  drawn.normalize();
  return drawn;
}

function indented(made, line) {
  if (line.indent) made.style.setProperty("--indent", Math.min(line.indent, MAX_INDENT));
  return made;
}

function drawLine(spot) {
  const line = lineAt(spot);
  const drawn = indented(element("div", `line stop ${changeAt(spot)?.kind ?? ""}`, drawText(spot, shortForm(spot))), line);
  drawn.classList.toggle("remarked", Boolean(line.place) && state.shown.remarksAt.has(String(line.place)));
  drawn.classList.toggle("in-loop", Boolean(line.loops));
  if (line.loops) drawn.style.setProperty("--loops", Math.min(line.loops, MAX_LOOP_SHADES));
  drawn.spot = spot;
  return choosable(drawn, () => pick(spot));
}

/** The frame of one side: a bar, and a box that scrolls. */
function drawPane(side) {
  const bar = element("div", "trail", element("b", "", side.title), element("span", "summary", side.summary));
  const viewport = element("div", "viewport");
  viewport.tabIndex = -1;
  byId("sides").append(element("section", `side ${side.title}`, bar, viewport));
  return { bar, viewport };
}
