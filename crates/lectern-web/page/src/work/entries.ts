// A reader's work is a list of entries, each of which remembers the lesson's cell that it came from.
import { type Cell, sourceOf } from "../protocol";
import { align } from "./align";

export interface Entry {
  cell: Cell;
  /** Absent for a cell that the reader added. */
  original?: Cell;
  /** It is out of the lesson, and can be put back. */
  isRemoved?: boolean;
  /** The teacher changed the original after the reader changed the cell, and the reader has yet to choose. */
  isCorrected?: boolean;
}

export function randomId(): string {
  return crypto.getRandomValues(new BigUint64Array(1)).reduce((id, number) => id + number.toString(16), "");
}

export function newEntry(type: Cell["cell_type"]): Entry {
  return { cell: { id: randomId(), cell_type: type, source: "", metadata: {} } };
}

export function isEdited({ cell, original }: Entry): boolean {
  return original !== undefined && sourceOf(cell) !== sourceOf(original);
}

export function isWork(entry: Entry): boolean {
  return entry.original ? entry.isRemoved === true || isEdited(entry) : !entry.isRemoved;
}

/** Puts each stray after the entry that the item before it became. */
function withStrays<Item>(
  entries: Entry[],
  items: Item[],
  became: Map<Item, Entry>,
  stray: (item: Item) => Entry | undefined,
) {
  let last = -1;
  for (const item of items) {
    const own = became.get(item);
    const added = own ? undefined : stray(item);
    if (own) last = entries.indexOf(own);
    else if (added) entries.splice(++last, 0, added);
  }
  return entries;
}

/** The cells of a file, as work on the lesson. */
export function asWork(cells: Cell[], lesson: Cell[]): Entry[] {
  const originals = align(cells, lesson);
  const entries = cells.map((cell): Entry => ({ cell, original: originals.get(cell) }));
  const became = new Map(entries.flatMap((entry) => (entry.original ? [[entry.original, entry] as const] : [])));
  return withStrays(entries, lesson, became, (original) => ({ cell: original, original, isRemoved: true }));
}

/** Work on one version of a lesson, carried over to another. Nothing that the reader wrote is dropped. */
export function carriedOver(work: Entry[], lesson: Cell[]): Entry[] {
  const originals = work.flatMap((entry) => entry.original ?? []);
  const [earlier, became] = [align(lesson, originals), new Map<Entry, Entry>()];
  const entries = lesson.map((original): Entry => {
    const old = work.find((entry) => entry.original && entry.original === earlier.get(original));
    if (!old?.original) return { cell: original, original };
    const isChanged = sourceOf(old.original) !== sourceOf(original);
    const cell = isEdited(old) ? { ...original, source: old.cell.source } : original;
    const entry: Entry = { cell, original, isRemoved: old.isRemoved };
    entry.isCorrected = isWork(entry) && (isChanged || old.isCorrected);
    became.set(old, entry);
    return entry;
  });
  return withStrays(entries, work, became, (old) =>
    old.original && !isEdited(old) ? undefined : { cell: old.cell, isRemoved: old.isRemoved },
  );
}
