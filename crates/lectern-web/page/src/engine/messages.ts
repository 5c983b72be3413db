// Between the page and its worker.
import type { Files, Notebook, Piece, Report } from "../protocol";

export interface Run {
  notebook: Notebook;
  name: string;
  seed: number;
  /** The first cell whose results are waited for. Those above it follow when the run is over. */
  from: number;
}

export type Order =
  | { kind: "start"; module: WebAssembly.Module }
  | { kind: "files"; files: Files }
  | { kind: "ask"; id: number; question: object }
  | { kind: "run"; id: number; run: Run };

export type Written = [name: string, bytes: Uint8Array<ArrayBuffer>][];

export type RunNews =
  | { kind: "entered"; cell: number }
  | { kind: "piece"; piece: Piece }
  | { kind: "left"; cell: number; report: Report }
  | { kind: "written"; files: Written }
  | { kind: "ended" }
  | { kind: "above"; cell: number; pieces: Piece[]; report: Report };

export type News = { id: number } & (
  | RunNews
  | { kind: "answer"; answer: unknown }
  | { kind: "refusal"; message: string }
  | { kind: "crashed"; message: string }
);
