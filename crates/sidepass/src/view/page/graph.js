
// The sides as graphs, which sidepass has laid out.

/** Below this, a node is no more than a speck. */
const LEAST_ZOOM = 0.25;

function placed(made, [left, top, width, height]) {
  Object.assign(made.style, { left: `${left}px`, top: `${top}px`, width: `${width}px`, minHeight: `${height}px` });
  return made;
}

/** A curve that starts and ends on the first and last point, and rounds the corners between. */
function curve(points) {
  const steps = points.slice(1, -1).map(([x, y], index) => {
    const [nextX, nextY] = points[index + 2];
    return `Q${x} ${y} ${(x + nextX) / 2} ${(y + nextY) / 2}`;
  });
  return `M${points[0].join(" ")} ${steps.join(" ")} L${points.at(-1).join(" ")}`;
}

function drawEdges(graph, layout) {
  const svg = document.createElementNS(byId("markers").namespaceURI, "svg");
  graph.edges.forEach(([, , style], index) => {
    const path = svg.appendChild(document.createElementNS(svg.namespaceURI, "path"));
    path.setAttribute("class", style);
    path.setAttribute("d", curve(layout.edges[index]));
  });
  return svg;
}

class GraphPane {
  constructor(side, view) {
    Object.assign(this, drawPane(side), { side, view, zoom: 1 });
    this.steps = this.bar.insertBefore(element("span", ""), this.bar.lastChild);
    /** The graph that each graph is folded in, and the one that shows each line. */
    [this.outer, this.graphOf] = [[], []];
    side.graphs.forEach((graph, number) => {
      for (const { opens, lines } of graph.nodes) {
        if (opens !== undefined) this.outer[opens] = number;
        range(lines.start, lines.end).forEach((index) => (this.graphOf[index] = number));
      }
    });
  }

  /** A graph, and those around it from the outermost in. */
  trail(number) {
    return number === undefined ? [] : [...this.trail(this.outer[number]), number];
  }

  open(number) {
    if (number === this.number) return;
    const graph = this.side.graphs[(this.number = number)];
    const step = (each, depth) => {
      const button = element("button", "", `${depth ? "› " : ""}${this.side.graphs[each].title}`);
      button.onclick = () => this.view.enter(this, each);
      return button;
    };
    this.steps.replaceChildren(...(graph.title ? this.trail(number).map(step) : []));

    this.layout = data(`layout-${graph.layout}`);
    this.drawn = new Map();
    const shades = this.layout.clusters.map((rect, index) => placed(element("div", "shade", graph.clusters[index][0]), rect));
    const nodes = graph.nodes.map((node, index) => placed(this.drawNode(node), this.layout.nodes[index]));
    this.canvas = placed(element("div", "canvas", shades, drawEdges(graph, this.layout), nodes), [0, 0, ...this.layout.size]);
    this.canvas.style.zoom = this.zoom = 1;
    this.viewport.replaceChildren(this.canvas);
    this.first = this.canvas.querySelector(".node.critical") ?? nodes[0];
    if (this.first) bringIntoView(this.viewport, this.first);
  }

  drawNode({ lines, caption = [], value, opens, styles = [] }) {
    const node = element("div", ["node", ...styles].join(" "));
    for (const index of range(lines.start, lines.end)) {
      this.drawn.set(index, node.appendChild(drawLine({ side: this.side, index })));
    }
    if (value !== undefined) {
      const rest = caption[0].slice(this.side.values[value][0].length);
      const line = element("div", "line stop", drawValue(this.side, value, "use"), rest);
      node.append(choosable(line, (event) => pickValue(this.side, value, event)));
    } else if (opens !== undefined) {
      const isInside = (index) => this.trail(this.graphOf[index]).includes(opens);
      const changes = [...this.side.changeAt.keys()].filter(isInside).length;
      node.append(...caption.map((text) => element("div", "line", text)));
      if (changes) node.lastChild.append(", ", element("mark", "", `±${changes}`));
      node.classList.add("fold", "stop");
      node.dataset.opens = opens;
      choosable(node, () => this.view.enter(this, opens));
    }
    return node;
  }

  reveal(index) {
    this.open(this.graphOf[index] ?? this.number);
    const line = this.drawn.get(index);
    if (line) bringIntoView(this.viewport, line);
    return line;
  }

  /** Zooms around the middle of the pane. */
  zoomTo(wanted) {
    const { viewport } = this;
    const zoom = Math.min(2, Math.max(LEAST_ZOOM, wanted));
    const left = ((viewport.scrollLeft + viewport.clientWidth / 2) * zoom) / this.zoom - viewport.clientWidth / 2;
    const top = ((viewport.scrollTop + viewport.clientHeight / 2) * zoom) / this.zoom - viewport.clientHeight / 2;
    this.canvas.style.zoom = this.zoom = zoom;
    viewport.scrollTo(left, top);
  }

  /** A graph too long to be seen whole is fitted across. */
  fit() {
    const fits = [this.viewport.clientWidth / this.layout.size[0], this.viewport.clientHeight / this.layout.size[1]];
    const whole = Math.min(...fits);
    this.zoomTo(Math.min(1, whole >= LEAST_ZOOM ? whole : Math.max(...fits)));
  }
}

class GraphView {
  /** `numbers` may name the graph to open on each side. */
  constructor(shown, numbers) {
    this.shown = shown;
    this.panes = shown.sides.map((side) => new GraphPane(side, this));
    this.panes.forEach((pane, side) => pane.open(numbers[side] in pane.side.graphs ? numbers[side] : pane.side.graphs.length - 1));
  }

  /** Goes into a fold or out of one, on the other side too if that has one of the same title. */
  enter(pane, number) {
    const left = pane.number;
    for (const other of this.panes.filter((each) => each !== pane)) {
      const twin = other.side.graphs.findIndex(({ title }) => title === pane.side.graphs[number].title);
      if (twin >= 0) other.open(twin);
    }
    pane.open(number);
    const node = pane.canvas.querySelector(`[data-opens="${left}"]`) ?? pane.first;
    if (node) focusOn(node.querySelector(".stop") ?? node);
    state.spot = null;
    remember({ isStep: true });
  }

  leave() {
    const pane = this.panes.find(({ viewport }) => viewport.contains(document.activeElement)) ?? this.panes[0];
    if (pane.outer[pane.number] !== undefined) this.enter(pane, pane.outer[pane.number]);
  }

  /** Brings a line and its partner into view, and gives their elements. */
  reveal(spots) {
    for (const pane of this.panes.filter(({ side }) => spots.every((spot) => spot.side !== side))) {
      pane.reveal(this.shown.nearest(pane.side, this.shown.rowOf(spots[0])).index);
    }
    return spots.map(({ side, index }) => this.panes[side.position].reveal(index));
  }
}
