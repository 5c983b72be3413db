// Serves the engine in a worker. The engine's glue stands before this script.
import { fromBase64 } from "./bytes";
import type { News, Order, Run, RunNews } from "./engine/messages";
import type { Files, Piece, Questions, Report } from "./protocol";

declare const wasm_bindgen: {
  initSync(options: { module: WebAssembly.Module }): unknown;
  answer(request: string, emit: (json: string) => void): string;
  clear_files(): void;
  add_file(path: string, bytes: Uint8Array): void;
  written_files(): string[];
  file(path: string): Uint8Array<ArrayBuffer>;
};

type RawPiece = Piece | { kind: "chart"; number: number };

class Refusal extends Error {}

/** The run that the page is waiting for. */
let wanted = 0;
let files: Files = {};

function resetFiles(): void {
  wasm_bindgen.clear_files();
  Object.entries(files).forEach(([name, data]) => wasm_bindgen.add_file(name, fromBase64(data)));
}

function send(news: News): void {
  postMessage(news);
}

function consult(question: object, emit: (piece: RawPiece) => void = () => {}): unknown {
  const json = wasm_bindgen.answer(JSON.stringify(question), (piece) => emit(JSON.parse(piece) as RawPiece));
  const reply = JSON.parse(json) as { answer?: unknown; refusal?: string };
  if (reply.refusal !== undefined) throw new Refusal(reply.refusal);
  return reply.answer;
}

function laidOut(piece: RawPiece): Piece {
  if (piece.kind !== "chart") return piece;
  const html = consult({ ask: "chart", number: piece.number, hasPicture: false }) as Questions["chart"][1];
  return { kind: "html", html: html ?? "", chart: piece.number };
}

/** Lets other orders in. A timer would wait four milliseconds, and a second in a hidden tab. */
function breathe(): Promise<unknown> {
  const { port1, port2 } = new MessageChannel();
  return new Promise((resolve) => {
    port1.onmessage = resolve;
    port2.postMessage(null);
  }).finally(() => port1.close());
}

async function perform(id: number, { from, ...lesson }: Run): Promise<void> {
  const tell = (news: RunNews) => send({ id, ...news });
  const isDropped = () => breathe().then(() => id !== wanted);
  const handOver = (names: string[]) =>
    tell({ kind: "written", files: names.map((name) => [name, wasm_bindgen.file(name)]) });
  if (await isDropped()) return;
  if (wasm_bindgen.written_files().length) resetFiles();
  consult({ ask: "begin", ...lesson });
  const above: { cell: number; pieces: RawPiece[]; report: Report }[] = [];
  for (const [cell, { cell_type }] of lesson.notebook.cells.entries()) {
    if (cell_type !== "code") continue;
    tell({ kind: "entered", cell });
    const [held, old] = [[] as RawPiece[], wasm_bindgen.written_files()];
    // The engine cannot lay a chart out while it runs a cell, and what follows a chart must wait for it.
    const report = consult({ ask: "run", cell }, (piece) => {
      const mustWait = cell < from || piece.kind === "chart" || held.length > 0;
      if (piece.kind === "progress" || !mustWait) tell({ kind: "piece", piece });
      else held.push(piece);
    }) as Report;
    const written = wasm_bindgen.written_files().filter((name) => !old.includes(name));
    if (written.length) handOver(written);
    held.push(...written.map((name) => ({ kind: "file" as const, name })));
    if (cell < from && report.goesOn) {
      above.push({ cell, pieces: held, report });
    } else {
      held.forEach((piece) => tell({ kind: "piece", piece: laidOut(piece) }));
      tell({ kind: "left", cell, report });
    }
    if (await isDropped()) return;
    if (!report.goesOn) break;
  }
  handOver(wasm_bindgen.written_files());
  tell({ kind: "ended" });
  // They differ only if the code reads the clock or asks for unpredictable numbers.
  for (const { cell, pieces, report } of above) {
    if (await isDropped()) return;
    tell({ kind: "above", cell, pieces: pieces.map(laidOut), report });
  }
}

function explained(error: unknown): string {
  const { lecternPanic } = globalThis as { lecternPanic?: string };
  if (lecternPanic) return `internal error: ${lecternPanic}\nThis is a fault in Lectern, not in the script.`;
  if (/stack|recursion/i.test(String(error))) {
    return "the calls or the data are nested too deeply for this browser\nCheck that the recursion ends, or use a loop.";
  }
  if (!(error instanceof WebAssembly.RuntimeError || error instanceof RangeError))
    return `internal error: ${String(error)}`;
  return `the engine stopped, most likely for want of memory (${String(error)})\nTry smaller arrays.`;
}

async function obey(order: Order): Promise<void> {
  switch (order.kind) {
    case "start":
      return void wasm_bindgen.initSync({ module: order.module });
    case "files":
      files = order.files;
      return resetFiles();
    case "ask":
      return send({ id: order.id, kind: "answer", answer: consult(order.question) });
    case "run":
      return perform((wanted = order.id), order.run);
  }
}

onmessage = ({ data: order }: MessageEvent<Order>) => {
  obey(order).catch((error) => {
    const id = "id" in order ? order.id : 0;
    if (error instanceof Refusal && order.kind === "ask") send({ id, kind: "refusal", message: error.message });
    else send({ id, kind: "crashed", message: explained(error) });
  });
};
