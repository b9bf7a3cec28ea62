// Where the boxes of a flame graph lie.
/** @import { Branch } from "./branches.js" */

/** @typedef {{branch: Branch, x: number, width: number}} Box */

const NARROWEST_BOX = 1;

export class FlameLayout {
  /** @type {Box[][]} By depth, from the left. */
  rows = [];
  /** @type {{x: number, width: number}[][]} Likewise: runs of boxes that are too narrow to draw. */
  dust = [];

  /**
   * @param {Branch} zoomed
   * @param {number} width
   */
  constructor(zoomed, width) {
    for (let branch = /** @type {Branch | undefined} */ (zoomed); branch; branch = branch.parent) {
      this.rows[branch.depth] = [{ branch, x: 0, width }];
    }
    const scale = width / zoomed.cost.size;
    for (let depth = zoomed.depth; this.rows[depth].length > 0; depth++) {
      /** @type {Box[]} */
      const row = (this.rows[depth + 1] = []);
      /** @type {{x: number, width: number}[]} */
      const dust = (this.dust[depth + 1] = []);
      for (const parent of this.rows[depth]) {
        let run;
        for (const branch of parent.branch.branches) {
          const box = { branch, x: (branch.start - zoomed.start) * scale, width: branch.cost.size * scale };
          if (box.width >= NARROWEST_BOX) {
            row.push(box);
            run = undefined;
          } else if (run) run.width += box.width;
          else dust.push((run = box));
        }
      }
    }
    if (this.dust[this.rows.length - 1].length === 0) this.rows.pop();
  }

  /**
   * @param {number} depth
   * @param {number} x
   * @returns {Box | undefined}
   */
  boxAt(depth, x) {
    const row = this.rows[depth] ?? [];
    let low = 0;
    for (let high = row.length; low < high; ) {
      const middle = (low + high) >> 1;
      if (row[middle].x + row[middle].width <= x) low = middle + 1;
      else high = middle;
    }
    return row[low]?.x <= x ? row[low] : undefined;
  }

  /**
   * @param {Box} box
   * @param {"left" | "right" | "in" | "out"} direction Going in leads to the widest branch.
   * @returns {Box | undefined}
   */
  neighbour(box, direction) {
    const { depth, parent } = box.branch;
    if (direction === "out") return this.rows[depth - 1]?.find(({ branch }) => branch === parent);
    if (direction === "in") {
      const inner = this.rows[depth + 1]?.filter(({ branch }) => branch.parent === box.branch);
      return inner?.sort((a, b) => b.width - a.width)[0];
    }
    return this.rows[depth][this.rows[depth].indexOf(box) + (direction === "left" ? -1 : 1)];
  }
}
