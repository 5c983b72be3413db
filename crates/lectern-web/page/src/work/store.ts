// Keeps the reader's work in the browser. Pages opened from files may all share one storage, or have none.
import { type Cell, FORMAT, type Files, type Lesson } from "../protocol";
import { areAlike } from "./align";
import { type Entry, carriedOver, isWork } from "./entries";

const PREFIX = "lectern:work:";

export interface Work {
  entries: Entry[];
  /** The files that the reader added. */
  files: Files;
  /** These very cells have run to their end, so they may run again unasked. */
  hasRun: boolean;
  /** What opening a file, or starting again, took the place of. */
  replaced?: Entry[];
}

/** One for each version of each lesson, so that a new version never writes over the work on an old one. */
interface Saved extends Omit<Work, "files"> {
  format: number;
  lesson: Pick<Lesson, "family" | "version" | "name" | "title" | "isTeachersCopy">;
  isDownload: boolean;
  address: string;
  savedAt: number;
  /** Files are kept apart, so that one which does not fit costs no edits. */
  filesKey: string;
}

function read(key: string): unknown {
  try {
    return JSON.parse(localStorage.getItem(key) ?? "null");
  } catch {
    return undefined;
  }
}

function isSaved(value: unknown): value is Saved {
  const saved = value as Partial<Saved> | null | undefined;
  return saved?.format === FORMAT && Array.isArray(saved.entries) && saved.lesson !== undefined;
}

function withCells(entries: Entry[], change: (cell: Cell) => Cell): Entry[] {
  return entries.map((entry) => ({
    ...entry,
    cell: change(entry.cell),
    original: entry.original && change(entry.original),
  }));
}

export class Store {
  private readonly key: string;
  private savedFiles?: Files;
  private refusedFiles?: Files;
  private filesKey: string;

  constructor(
    private readonly lesson: Lesson,
    private readonly cells: Cell[],
  ) {
    this.key = `${PREFIX}${lesson.family}:${lesson.version}`;
    this.filesKey = this.ownFilesKey;
  }

  private get ownFilesKey(): string {
    return this.key.replace(PREFIX, "lectern:files:");
  }

  canSave(): boolean {
    return write("lectern:format", FORMAT);
  }

  /** Moves what this page cannot read out of its way, and says whether there was any. */
  setAsideUnreadable(): boolean {
    const text = localStorage.getItem(this.key);
    if (text === null || isSaved(read(this.key))) return false;
    localStorage.setItem(`lectern:unreadable:${Date.now()}`, text);
    localStorage.removeItem(this.key);
    return true;
  }

  /** The latest work on this lesson, or else work on what only may be this lesson. */
  find(): { work: Work; isCertain: boolean; title: string } | undefined {
    const records = Object.keys(localStorage)
      .filter((key) => key.startsWith(PREFIX))
      .map(read)
      .filter(isSaved);
    records.sort((one, other) => other.savedAt - one.savedAt);
    const certain = records.find((saved) => this.kinship(saved) === "same");
    const saved = certain ?? records.find((saved) => this.kinship(saved) === "perhaps" && saved.entries.some(isWork));
    return saved && { work: this.workOf(saved), isCertain: saved === certain, title: saved.lesson.title };
  }

  private isOwn({ lesson }: Saved): boolean {
    return lesson.family === this.lesson.family && lesson.version === this.lesson.version;
  }

  /** A file's name or place can be used again for another lesson, so the words must agree too. */
  private kinship(saved: Saved): "same" | "perhaps" | "none" {
    if (this.isOwn(saved)) return "same";
    const [own, other] = [this.lesson, saved.lesson];
    if (own.original || saved.isDownload || own.isTeachersCopy !== other.isTeachersCopy) return "none";
    const isAlike = areAlike(
      this.cells,
      saved.entries.flatMap((entry) => entry.original ?? []),
    );
    const [isRelated, hasTitle] = [
      own.family === other.family || saved.address === location.pathname,
      own.title === other.title,
    ];
    if (isRelated && isAlike && hasTitle) return "same";
    return (isRelated ? isAlike || hasTitle : isAlike && hasTitle && own.name === other.name) ? "perhaps" : "none";
  }

  private workOf(saved: Saved): Work {
    const stored = read(saved.filesKey) as { format: number; files: Files } | null | undefined;
    [this.filesKey, this.savedFiles] = [saved.filesKey, stored?.format === FORMAT ? stored.files : {}];
    if (this.isOwn(saved)) {
      const whole = (cell: Cell) => ({ ...cell, attachments: cell.attachments ?? this.picturesOf(cell) });
      const [entries, replaced] = [withCells(saved.entries, whole), saved.replaced && withCells(saved.replaced, whole)];
      return { entries, replaced, hasRun: saved.hasRun, files: this.savedFiles };
    }
    return { entries: carriedOver(saved.entries, this.cells), files: this.savedFiles, hasRun: saved.hasRun };
  }

  private picturesOf({ id }: Cell): object | undefined {
    return this.cells.find((cell) => cell.id === id)?.attachments;
  }

  /** Gives what it could not keep. */
  save({ entries, files, hasRun, replaced }: Work): "edits" | "files" | undefined {
    const areFilesKept = files === this.savedFiles || this.saveFiles(files);
    const { family, version, name, title, isTeachersCopy, original } = this.lesson;
    // One of the lesson's own pictures could fill the storage.
    const lean = (cell: Cell) =>
      JSON.stringify(cell.attachments) === JSON.stringify(this.picturesOf(cell))
        ? { ...cell, attachments: undefined }
        : cell;
    const saved: Saved = {
      format: FORMAT,
      lesson: { family, version, name, title, isTeachersCopy },
      isDownload: original !== undefined,
      address: location.pathname,
      savedAt: Date.now(),
      filesKey: this.filesKey,
      entries: withCells(
        entries.filter((entry) => entry.original ?? !entry.isRemoved),
        lean,
      ),
      hasRun,
      replaced: replaced && withCells(replaced, lean),
    };
    return write(this.key, saved) ? (areFilesKept ? undefined : "files") : "edits";
  }

  private saveFiles(files: Files): boolean {
    this.filesKey = this.ownFilesKey;
    const isKept = files !== this.refusedFiles && write(this.filesKey, { format: FORMAT, files });
    this[isKept ? "savedFiles" : "refusedFiles"] = files;
    return isKept;
  }

  /** Tells of what another tab saves for this page. */
  watch(listener: (work: Work) => void): void {
    addEventListener("storage", ({ key }) => {
      const saved = key === this.key ? read(key) : undefined;
      if (isSaved(saved)) listener(this.workOf(saved));
    });
  }
}

function write(key: string, value: unknown): boolean {
  try {
    localStorage.setItem(key, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}
