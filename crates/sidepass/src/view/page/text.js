
// The sides as text. Each has a pane of its own, with rows of equal height, and they scroll as one.

const CONTEXT = 3;
/** A function of up to this many rows has no fold, and no fold is shorter than the least. */
const [SHORT_FUNCTION, LEAST_FOLD] = [40, 4];
/** How many rows are drawn at first, and how many around a row that is asked for in a fold. */
const [FIRST_ROWS, ROWS_ABOVE, ROWS_BELOW] = [600, 100, 300];

class TextView {
  constructor(shown) {
    this.shown = shown;
    this.viewports = shown.sides.map((side) => drawPane(side).viewport);
    /** For each row that is drawn, its element on each side. */
    this.drawn = new Map();
    this.folds = new Set();
    /** How far the second pane is scrolled past the first, to show both ends of a move. */
    this.offset = 0;
    this.settled = this.viewports.map(() => 0);
    this.drawRows(0, shown.rows.length, this.openRows()).forEach((rows, side) => this.viewports[side].append(rows));
    this.viewports.forEach((viewport, side) => (viewport.onscroll = () => this.follow(side)));
  }

  /** Whether each row is open at first: those near a change, or all if there is none. */
  openRows() {
    const { rows, changes, sides } = this.shown;
    const isOpen = rows.map(() => rows.length <= SHORT_FUNCTION || !changes.length || sides.length < 2);
    for (const row of changes.flatMap((change) => change.spots.map((spot) => this.shown.rowOf(spot)))) {
      isOpen.fill(true, Math.max(0, row - CONTEXT), row + CONTEXT + 1);
    }
    let room = FIRST_ROWS;
    return isOpen.map((wanted) => wanted && room-- > 0);
  }

  /** For each side, the rows from `start` to `end`, with a fold for each run that is not open. */
  drawRows(start, end, isOpen) {
    const panes = this.viewports.map(() => document.createDocumentFragment());
    for (let row = start; row < end; ) {
      let next = row;
      while (next < end && !isOpen[next]) next++;
      const isFold = next - row >= LEAST_FOLD;
      (isFold ? this.drawFold(row, next) : this.drawRow(row)).forEach((drawn, side) => panes[side].append(drawn));
      row = isFold ? next : row + 1;
    }
    return panes;
  }

  drawRow(row) {
    const spots = this.shown.spotsOfRow(row);
    const cells = this.shown.sides.map((side) => {
      const own = spots.find((spot) => spot.side === side);
      const line = own ? drawLine(own) : element("div", "line blank");
      line.classList.add(...((own && lineAt(own).styles) ?? []));
      // An unseen copy of the other side's line makes the two rows equally high, however they wrap.
      const twins = spots.filter((spot) => spot !== own).map((spot) => {
        const twin = indented(element("div", "twin"), lineAt(spot));
        [twin.dataset.text] = shortForm(spot);
        return twin;
      });
      return element("div", "row", line, twins);
    });
    this.drawn.set(row, cells);
    return cells;
  }

  drawFold(start, end) {
    const { shown } = this;
    const changes = shown.changes.filter(({ row }) => row >= start && row < end).length;
    const noun = shown.changes.length && !changes && shown.sides.length > 1 ? "unchanged line" : "more line";
    const caption = `⋯ ${counted(end - start, noun)}${changes ? `, with ${counted(changes, "change")}` : ""}`;
    const cells = shown.sides.map((side) => {
      const first = () => shown.spotsOfRow(start).find((spot) => spot.side === side) ?? shown.spotsOfRow(start)[0];
      const open = () => jump(first(), { focus: true });
      return choosable(element("div", "fold stop", caption, element("i", "", this.enclosing(side, end))), open);
    });
    this.folds.add({ start, end, cells });
    return cells;
  }

  /** The label or the op that a row stands under. */
  enclosing(side, row) {
    if (row >= this.shown.rows.length || !side.lines.length) return "";
    const { index } = this.shown.nearest(side, row);
    const indent = side.lines[index].indent ?? 0;
    const above = side.lines.findLast((line, other) => other < index && (line.indent ?? 0) < indent);
    return above?.text ?? "";
  }

  unfold(row) {
    const fold = [...this.folds].find(({ start, end }) => row >= start && row < end);
    if (!fold) return;
    this.folds.delete(fold);
    const isOpen = this.shown.rows.map((_, other) => other >= row - ROWS_ABOVE && other < row + ROWS_BELOW);
    this.drawRows(fold.start, fold.end, isOpen).forEach((rows, side) => fold.cells[side].replaceWith(rows));
  }

  follow(side) {
    const [moved, other] = [this.viewports[side], this.viewports[1 - side]];
    if (!other || moved.scrollTop === this.settled[side]) return;
    other.scrollTop = moved.scrollTop + (side ? -this.offset : this.offset);
    this.settle();
  }

  settle() {
    this.settled = this.viewports.map((viewport) => viewport.scrollTop);
  }

  /** Brings a line and its partner into view, and gives their elements. */
  reveal(spots) {
    spots.forEach((spot) => this.unfold(this.shown.rowOf(spot)));
    const cells = spots.map((spot) => this.drawn.get(this.shown.rowOf(spot))[spot.side.position]);
    const [own, other] = [0, 1].map((flip) => this.viewports[spots[0].side.position ^ flip]);
    const top = Math.min(...cells.map((cell) => cell.offsetTop));
    const bottom = Math.max(...cells.map((cell) => cell.offsetTop + cell.offsetHeight));
    const spare = own.clientHeight - (bottom - top);
    if (spare >= 0 || cells.length < 2) {
      if (top < own.scrollTop || bottom > own.scrollTop + own.clientHeight) own.scrollTop = top - Math.max(0, spare) / 2;
      if (other) other.scrollTop = own.scrollTop;
    } else {
      bringIntoView(own, cells[0]);
      other.scrollTop = own.scrollTop + cells[1].offsetTop - cells[0].offsetTop;
    }
    this.settle();
    this.offset = this.settled.at(-1) - this.settled[0];
    byId("sides").classList.toggle("apart", this.offset !== 0);
    return cells.map((cell) => cell.firstChild);
  }
}
