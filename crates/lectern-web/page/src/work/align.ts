// Finds which cells of two versions of a lesson are the same cell.
import { type Cell, sourceOf } from "../protocol";

/** The share of their words that two texts have in common, from 0 to 1. */
function likeness(one: string, other: string): number {
  const [a, b] = [one, other].map((text) => new Set(text.match(/[\p{L}\p{N}_]+/gu))) as [Set<string>, Set<string>];
  return one === other ? 1 : (2 * [...a].filter((word) => b.has(word)).length) / (a.size + b.size || 1);
}

/** Whether two lessons are mostly the same words. */
export function areAlike(one: Cell[], other: Cell[]): boolean {
  return likeness(one.map(sourceOf).join("\n"), other.map(sourceOf).join("\n")) >= 0.5;
}

/** Gives each of `cells` its counterpart among `others`, if it has one. */
export function align(cells: Cell[], others: Cell[]): Map<Cell, Cell> {
  const pairs = new Map<Cell, Cell>();
  const free = new Set(others);
  const pairBy = (score: (cell: Cell, other: Cell) => number | boolean) => {
    for (const cell of cells.filter((cell) => !pairs.has(cell))) {
      const suitable = [...free].filter(
        (other) => other.cell_type === cell.cell_type && other.metadata.exercise === cell.metadata.exercise,
      );
      const scores = suitable.map((other) => Number(score(cell, other)));
      const best = suitable[scores.indexOf(Math.max(...scores, Number.MIN_VALUE))];
      if (best && free.delete(best)) pairs.set(cell, best);
    }
  };
  const followsItsPair = (cell: Cell, other: Cell) => {
    const before = cells[cells.indexOf(cell) - 1];
    return before ? pairs.has(before) && pairs.get(before) === others[others.indexOf(other) - 1] : other === others[0];
  };
  pairBy((cell, other) => cell.id === other.id);
  pairBy((cell, other) => sourceOf(cell) === sourceOf(other));
  pairBy((cell) => cell.metadata.exercise !== undefined);
  pairBy((cell, other) => Math.max(likeness(sourceOf(cell), sourceOf(other)) - 0.5, 0));
  pairBy(followsItsPair);
  return pairs;
}
