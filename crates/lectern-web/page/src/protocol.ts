// The JSON that lectern-notebook's `live` module writes and reads.

/** Of a page's data, and of what it stores. */
export const FORMAT = 1;
export const DATA_TYPE = "application/vnd.lectern.lesson+json";

/** A cell of an .ipynb file. Whatever else it holds is kept. */
export interface Cell {
  id: string;
  cell_type: "code" | "markdown" | "raw";
  source: string | string[];
  metadata: Record<string, unknown>;
  /** Pictures that were pasted into it. */
  attachments?: object;
}

export interface Notebook {
  cells: Cell[];
}

/** Files in base64, by the names that the code has for them. */
export type Files = Record<string, string>;

export interface Lesson {
  format: number;
  /** The same for every export of one file. */
  family: string;
  /** Changes with the cells. */
  version: string;
  name: string;
  title: string;
  isTeachersCopy: boolean;
  /** The address of its course's front page. */
  index: string | null;
  seed: number;
  keywords: string[];
  notebook: Notebook;
  /** Only in a page that a reader downloaded: the cells as the teacher wrote them. */
  original?: Cell[];
  /** For each cell whose results the page holds. */
  reports: (Report | null)[];
  files: Files;
}

export type Piece =
  | { kind: "text"; stream: "stdout" | "stderr"; text: string }
  | { kind: "html"; html: string; chart?: number }
  | { kind: "file"; name: string }
  | { kind: "progress"; task: string; done: number; total: number };

export interface Report {
  outcome: "Finished" | "Failed" | "Interrupted" | "Exited";
  goesOn: boolean;
  underlines: Underline[];
  sliders: Slider[];
}

export interface Underline {
  /** It may be above the cell that ran, in a function. */
  cell: number;
  from: number;
  to: number;
  severity: "error" | "warning";
  message: string;
}

export interface Slider {
  name: string;
  /** Where its value is written. */
  from: number;
  to: number;
  value: number;
  min: number;
  max: number;
  step: number | null;
  isLog: boolean;
  isWhole: boolean;
}

/** Each question that the engine answers, and its answer. */
export interface Questions {
  begin: [{ notebook: Notebook; name: string; seed: number }, null];
  run: [{ cell: number }, Report | null];
  chart: [{ number: number; hasPicture: boolean }, string | null];
  complete: [{ code: string; cursor: number }, { from: number; candidates: string[] }];
  help: [{ code: string; cursor: number }, string | null];
  render: [{ notebook: Notebook }, string[]];
  read: [{ name: string; text: string }, { notebook: Notebook; files: Files; original: Cell[] | null }];
  writeScript: [{ notebook: Notebook }, { text: string; loss: string | null }];
  writeNotebook: [{ notebook: Notebook }, string];
}

export function sourceOf(cell: Cell): string {
  return typeof cell.source === "string" ? cell.source : cell.source.join("");
}
