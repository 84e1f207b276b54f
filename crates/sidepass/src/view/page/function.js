
// The function that is shown. A "spot" is one line of one side: { side, index }.

/** One version of a function: before, after, or the only one. */
class Side {
  constructor([title, listing], position) {
    Object.assign(this, data(`listing-${listing}`), { title, position });
    /** The row of each line, where the sides stand next to each other. */
    this.rowOf = [];
    this.changeAt = new Map();
  }

  spotsWhere(holds) {
    return this.lines.flatMap((line, index) => (holds(line) ? [{ side: this, index }] : []));
  }
}

class ShownFunction {
  constructor(number) {
    this.number = number;
    this.item = items[number];
    this.sides = this.item.sides.map((side, position) => new Side(side, position));
    this.rows = this.alignedRows();
    this.rows.forEach((row, number) => row.forEach((index, side) => index !== null && (this.sides[side].rowOf[index] = number)));

    this.changes = this.item.changes.map(({ kind, lines, details }) => {
      const spots = lines.flatMap((index, side) => (index === null ? [] : [{ side: this.sides[side], index }]));
      return { kind, details, spots, row: this.rowOf(spots[0]) };
    });
    this.changes.sort((a, b) => a.row - b.row);
    this.changes.forEach((change) => change.spots.forEach(({ side, index }) => side.changeAt.set(index, change)));

    this.remarksAt = Map.groupBy(this.item.remarks, (remark) => String(remark.place));
  }

  /** Each row has the index of a line, or null, for each side. */
  alignedRows() {
    const lengths = this.sides.map((side) => side.lines.length);
    if (lengths.length < 2) return range(0, lengths[0] ?? 0).map((index) => [index]);
    const linesOf = (wanted, side) => new Set(this.item.changes.filter(({ kind }) => kind === wanted).map(({ lines }) => lines[side]));
    const [removed, added] = [linesOf("removed", 0), linesOf("added", 1)];
    const rows = [];
    let [old, now] = [0, 0];
    for (const [oldStart, newStart, length] of [...this.item.aligned, [...lengths, 0]]) {
      // What was removed stands opposite what came in its place.
      while (old < oldStart && now < newStart) {
        if (!removed.has(old)) rows.push([old++, null]);
        else rows.push([added.has(now) ? old++ : null, now++]);
      }
      while (old < oldStart) rows.push([old++, null]);
      while (now < newStart) rows.push([null, now++]);
      while (old < oldStart + length) rows.push([old++, now++]);
    }
    return rows;
  }

  rowOf({ side, index }) {
    return side.rowOf[index];
  }

  spotsOfRow(row) {
    return this.rows[row].flatMap((index, side) => (index === null ? [] : [{ side: this.sides[side], index }]));
  }

  /** A spot, and the same op on the other side if that has it. */
  withPartner(spot) {
    const all = changeAt(spot)?.spots ?? this.spotsOfRow(this.rowOf(spot));
    return [spot, ...all.filter(({ side }) => side !== spot.side)];
  }

  /** The line of a side that is nearest above a row. */
  nearest(side, row) {
    while (row > 0 && this.rows[row][side.position] === null) row--;
    return { side, index: this.rows[row][side.position] ?? 0 };
  }

  /** An op that a pass has moved or made may have no place of its own. */
  placeOf(spot) {
    return this.withPartner(spot).map((each) => lineAt(each).place).find(Boolean);
  }

  /** In the order of the rows. */
  spotsWhere(holds) {
    return this.sides.flatMap((side) => side.spotsWhere(holds)).sort((a, b) => this.rowOf(a) - this.rowOf(b));
  }
}

const lineAt = ({ side, index }) => side.lines[index];
const changeAt = ({ side, index }) => side.changeAt.get(index);
