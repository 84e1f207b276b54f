// Draws one function at a time from the data that sidepass laid out. Text only ever becomes text nodes.
"use strict";

const byId = (id) => document.getElementById(id);
const [items, graphs, files] = JSON.parse(byId("data").textContent);
const MAX_ENTRIES = 300;
const LEGEND = ["loop", "AIC", "AIV", "AICPU", "MIX", "critical", "added", "removed", "changed", "moved"];

let sides = [];
let remarkedPlaces = new Set();
let sourceRows = new Map();

function element(tag, classes, ...children) {
  const made = document.createElement(tag);
  made.className = classes;
  children.flat().forEach((child) => made.append(child));
  return made;
}

function clickable(made, action) {
  made.addEventListener("click", (event) => {
    event.stopPropagation();
    action();
  });
  return made;
}

function placed(made, [left, top, width, height]) {
  Object.assign(made.style, { left: `${left}px`, top: `${top}px`, width: `${width}px`, height: `${height}px` });
  return made;
}

const isValue = (part) => Array.isArray(part);
const textOf = (line) => line.parts.map((part) => (isValue(part) ? part[0] : part)).join("").replace(/\s+/g, " ").trim();

/** A curve that starts and ends on the first and last point, and rounds the corners between. */
function curve(points) {
  const steps = points.slice(1, -1).map(([x, y], index) => {
    const [nextX, nextY] = points[index + 2];
    return `Q${x} ${y} ${(x + nextX) / 2} ${(y + nextY) / 2}`;
  });
  return `M${points[0].join(" ")} ${steps.join(" ")} L${points.at(-1).join(" ")}`;
}

function drawEdges(graph) {
  const svg = document.createElementNS("http://www.w3.org/2000/svg", "svg");
  for (const [style, points] of graph.edges) {
    const path = svg.appendChild(document.createElementNS(svg.namespaceURI, "path"));
    path.setAttribute("class", style);
    path.setAttribute("d", curve(points));
  }
  return svg;
}

/** Each line of a graph and of those folded in it, with the trail of graphs that leads to it. */
function* linesUnder(trail) {
  for (const [, node] of graphs[trail.at(-1)].nodes) {
    if (node.opens !== undefined) yield* linesUnder([...trail, node.opens]);
    else for (const line of node.lines) yield { trail, line, node };
  }
}

/** The pane of one version of a function: before, after, or the only one. */
class Side {
  constructor([title, top]) {
    this.title = title;
    this.spots = [...linesUnder([top])].map((spot) => ({ ...spot, side: this }));
    this.bar = element("div", "trail");
    this.viewport = element("div", "viewport");
    byId("sides").append(element("section", `side ${title}`, this.bar, this.viewport));
    this.trail = [top];
  }

  open(trail) {
    this.trail = trail;
    this.graph = graphs[trail.at(-1)];
    this.rows = new Map();
    const steps = trail.map((graph, depth) => {
      const button = element("button", "", `${depth ? "› " : ""}${graphs[graph].title}`);
      return clickable(button, () => this.open(trail.slice(0, depth + 1)));
    });
    this.bar.replaceChildren(element("b", "", this.title), ...(this.graph.title ? steps : []));
    const shades = this.graph.shades.map(([rect, title]) => placed(element("div", "shade", title), rect));
    const nodes = this.graph.nodes.map(([rect, node]) => placed(this.drawNode(node), rect));
    this.canvas = placed(element("div", "canvas", shades, drawEdges(this.graph), nodes), [0, 0, ...this.graph.size]);
    this.viewport.replaceChildren(this.canvas);
    this.zoomTo(Math.max(0.6, Math.min(1, this.viewport.clientWidth / this.graph.size[0])));
    const first = this.canvas.querySelector(".node.critical") ?? nodes[0];
    first?.scrollIntoView({ block: "nearest", inline: "center" });
    this.highlight();
  }

  drawNode(node) {
    const classes = ["node", ...(node.styles ?? [])].join(" ");
    if (node.opens === undefined) return element("div", classes, node.lines.map((line) => this.drawLine(line)));
    const fold = element("div", `${classes} fold`, node.lines.map((line) => element("div", "line", textOf(line))));
    return clickable(fold, () => this.open([...this.trail, node.opens]));
  }

  drawLine(line) {
    const parts = line.parts.map((part) => {
      if (!isValue(part)) return part;
      const span = clickable(element("span", "value", part[0]), () => this.pickValue(part));
      Object.assign(span.dataset, { value: part[1], role: part[2] ? "definition" : "use" });
      return span;
    });
    const row = element("div", `line ${line.mark ?? ""}`, parts);
    row.classList.toggle("remarked", remarkedPlaces.has(String(line.place)));
    row.classList.toggle("in-loop-op", Boolean(line.loops));
    if (line.loops) row.style.setProperty("--loops", Math.min(line.loops, 4));
    this.rows.set(line, row);
    return clickable(row, () => this.pickLine(line));
  }

  /** Zooms around the middle of the pane. */
  zoomTo(zoom) {
    const { viewport } = this;
    const change = zoom / (this.zoom ?? zoom);
    const left = (viewport.scrollLeft + viewport.clientWidth / 2) * change - viewport.clientWidth / 2;
    const top = (viewport.scrollTop + viewport.clientHeight / 2) * change - viewport.clientHeight / 2;
    this.canvas.style.zoom = this.zoom = zoom;
    viewport.scrollTo(left, top);
  }

  fit() {
    const [width, height] = this.graph.size;
    this.zoomTo(Math.min(1, this.viewport.clientWidth / width, this.viewport.clientHeight / height));
  }

  highlight() {
    for (const span of this.canvas.querySelectorAll(".value")) {
      span.classList.toggle(span.dataset.role, Number(span.dataset.value) === this.value);
    }
  }

  pickValue([name, id]) {
    this.value = id;
    this.highlight();
    const spots = (defines) =>
      this.spots.filter(({ line }) => line.parts.some((part) => isValue(part) && part[1] === id && part[2] === defines));
    byId("details").replaceChildren(listing(`Definition of ${name}`, spots(true)), listing("Uses", spots(false)));
  }

  pickLine(line) {
    pick(this.rows.get(line), line.place);
    const details = (line.details ?? []).map((text) => element("div", "detail", text));
    byId("details").replaceChildren(element("h2", "", line.mark ?? "Op"), element("div", "detail", textOf(line)), ...details);
  }

  reveal({ trail, line }) {
    if (trail.at(-1) !== this.trail.at(-1)) this.open(trail);
    this.rows.get(line).scrollIntoView({ block: "center", inline: "center" });
    pick(this.rows.get(line), line.place);
  }
}

/** Outlines an op and its source line. */
function pick(row, place) {
  document.querySelectorAll(".picked").forEach((picked) => picked.classList.remove("picked"));
  const source = sourceRows.get(String(place));
  [row, source].forEach((picked) => picked?.classList.add("picked"));
  source?.scrollIntoView({ block: "nearest" });
}

function listing(title, spots) {
  const entries = spots.slice(0, MAX_ENTRIES).map((spot) => {
    const where = [spot.side.title, graphs[spot.trail.at(-1)].title].filter(Boolean).join(", ");
    const text = where ? `${textOf(spot.line)}  (${where})` : textOf(spot.line);
    return clickable(element("button", "entry", text), () => spot.side.reveal(spot));
  });
  const count = spots.length > MAX_ENTRIES ? `the first ${MAX_ENTRIES} of ${spots.length}` : spots.length;
  return element("div", "listing", element("h2", "", `${title} (${count})`), entries);
}

const spotsWhere = (holds) => sides.flatMap((side) => side.spots.filter((spot) => holds(spot.line)));

function drawSource(item) {
  const remarks = new Map();
  for (const { place, kind, text } of item.remarks) {
    if (!remarks.has(String(place))) remarks.set(String(place), []);
    remarks.get(String(place)).push(element("div", `remark ${kind}`, element("b", "", kind), ` ${text}`));
  }
  remarkedPlaces = new Set(remarks.keys());
  sourceRows = new Map();
  const rows = item.places.flatMap((place, index) => {
    const [file, number] = [files[place[0]], place[1]];
    const row = element("div", "source-line", element("i", "", String(number)), file.lines[number] ?? "");
    sourceRows.set(String(place), row);
    clickable(row, () => {
      pick(null, place);
      byId("details").replaceChildren(listing(`Ops of line ${number}`, spotsWhere((line) => String(line.place) === String(place))));
    });
    const title = number in file.lines ? file.name : `${file.name} (its text is not in this page)`;
    const heading = item.places[index - 1]?.[0] === place[0] ? [] : [element("h2", "", title)];
    return [...heading, row, ...(remarks.get(String(place)) ?? [])];
  });
  byId("source").replaceChildren(element("div", "", remarks.get("null") ?? [], rows));
  byId("source").hidden = !rows.length && !remarks.size;
  byId("source").querySelector(".remark")?.scrollIntoView({ block: "center" });
}

function drawLegend() {
  const styles = new Set(sides.flatMap((side) => side.spots).flatMap(({ line, node }) => [line.mark, line.loops && "loop", ...(node.styles ?? [])]));
  if (styles.has("in-loop")) styles.add("loop");
  const label = (style) => element("span", style, style === "critical" ? "critical path" : style);
  byId("legend").replaceChildren(...LEGEND.filter((style) => styles.has(style)).map(label));
}

function show(index) {
  const item = items[index];
  byId("items").querySelectorAll("a").forEach((link, other) => link.setAttribute("aria-current", other === index));
  byId("name").textContent = document.title = item.name;
  byId("notes").textContent = item.notes.join("\n");
  byId("details").replaceChildren(element("h2", "", "Click a value to see its definition and uses."));
  byId("sides").replaceChildren();
  drawSource(item);
  sides = item.sides.map((side) => new Side(side));
  drawLegend();
  sides.forEach((side) => side.open(side.trail));

  const changes = spotsWhere((line) => line.mark);
  let next = 0;
  byId("next-change").hidden = !changes.length;
  byId("next-change").onclick = () => {
    const spot = changes[next++ % changes.length];
    spot.side.reveal(spot);
    spot.side.pickLine(spot.line);
  };
}

function drawItems() {
  const wanted = byId("filter").value.toLowerCase();
  const rows = items.flatMap((item, index) => {
    const link = element("a", "", item.name, item.changes ? element("b", "", `±${item.changes}`) : []);
    link.href = `#${index}`;
    link.hidden = !item.name.toLowerCase().includes(wanted);
    return items[index - 1]?.section === item.section ? [link] : [element("h2", "", item.section), link];
  });
  byId("items").replaceChildren(element("div", "", rows));
}

function showChosen() {
  const chosen = location.hash.slice(1);
  show(chosen in items ? Number(chosen) : Math.max(0, items.findIndex((item) => item.changes)));
}

byId("filter").oninput = drawItems;
byId("find").oninput = ({ target }) => {
  const wanted = target.value.toLowerCase();
  byId("details").replaceChildren(listing("Found", spotsWhere((line) => textOf(line).toLowerCase().includes(wanted))));
};
byId("zoom-in").onclick = () => sides.forEach((side) => side.zoomTo(side.zoom * 1.25));
byId("zoom-out").onclick = () => sides.forEach((side) => side.zoomTo(side.zoom / 1.25));
byId("zoom-fit").onclick = () => sides.forEach((side) => side.fit());
window.onhashchange = showChosen;
drawItems();
showChosen();
