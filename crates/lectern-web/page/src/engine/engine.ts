// The engine, as the page sees it. A worker cannot be interrupted, so it is ended and replaced.
import type { Files, Questions } from "../protocol";
import type { News, Order, Run, RunNews } from "./messages";

/** How long a new run waits for the old one's cell to end, in milliseconds. */
const PATIENCE = 150;
const PATIENCE_AT_START = 1000;

export type Listener = (news: RunNews | { kind: "crashed"; message: string }) => void;

/** A worker starts on its script while the module is still compiling. */
interface Program {
  module: Promise<WebAssembly.Module>;
  script: Promise<string>;
}

function compile(): Program {
  const boot = window.lecternBoot;
  return {
    script: boot.unpacked("worker", "text/javascript").then(async (text) => URL.createObjectURL(await text.blob())),
    module: WebAssembly.compileStreaming(boot.unpacked("engine", "application/wasm")),
  };
}

/** One worker. It takes orders before it has started. */
class Thread {
  readonly listeners = new Map<number, (news: News) => void>();
  isEnded = false;
  hasSpoken = false;
  private readonly worker: Promise<Worker>;
  private files?: Files;

  constructor(program: Program) {
    const started = program.script.then((script) => {
      const worker = new Worker(script);
      worker.onmessage = ({ data }: MessageEvent<News>) => this.hear(data);
      worker.onerror = (event) => this.end(`the engine stopped: ${event.message}`);
      return worker;
    });
    this.worker = Promise.all([started, program.module]).then(([worker, module]) => {
      worker.postMessage({ kind: "start", module } satisfies Order);
      return worker;
    });
    this.worker.catch((error: Error) => this.end(`the engine cannot start: ${error.message}`));
  }

  private hear(news: News): void {
    this.hasSpoken = true;
    if (news.kind === "crashed") this.end(news.message);
    else this.listeners.get(news.id)?.(news);
  }

  order(order: Exclude<Order, { kind: "start" | "files" }>, files: Files, listener: (news: News) => void): void {
    this.listeners.set(order.id, listener);
    const orders: Order[] = files === this.files ? [order] : [{ kind: "files", files }, order];
    this.files = files;
    this.use((worker) => orders.forEach((one) => worker.postMessage(one)));
  }

  end(message: string): void {
    this.isEnded = true;
    this.use((worker) => worker.terminate());
    const listeners = [...this.listeners];
    this.listeners.clear();
    listeners.forEach(([id, listener]) => listener({ id, kind: "crashed", message }));
  }

  private use(action: (worker: Worker) => void): void {
    // The constructor has told the listeners of a failure.
    this.worker.then(action, () => {});
  }
}

export class Engine {
  readonly program = compile();
  /** What the code can read. To change it, replace it. */
  files: Files = {};
  private main = new Thread(this.program);
  /** Answers questions while the other runs a cell. */
  private spare?: Thread;
  private lastId = 0;
  private runId = 0;
  private isRunning = false;
  private deadline?: number;

  ask<Name extends keyof Questions>(ask: Name, question: Questions[Name][0]): Promise<Questions[Name][1]> {
    const thread = this.isRunning ? (this.spare = this.alive(this.spare)) : (this.main = this.alive(this.main));
    const id = ++this.lastId;
    return new Promise((resolve, reject) => {
      thread.order({ kind: "ask", id, question: { ask, ...question } }, this.files, (news) => {
        thread.listeners.delete(id);
        if (news.kind === "answer") resolve(news.answer as Questions[Name][1]);
        else if ("message" in news) reject(new Error(news.message));
      });
    });
  }

  /** Takes the place of any other run, whose listener hears no more. */
  run(run: Run, listener: Listener): void {
    const thread = (this.main = this.alive(this.main));
    const restart = () => {
      this.stop();
      this.run(run, listener);
    };
    clearTimeout(this.deadline);
    // The old run may be in a cell that never ends.
    if (this.isRunning) this.deadline = setTimeout(restart, thread.hasSpoken ? PATIENCE : PATIENCE_AT_START);
    thread.listeners.delete(this.runId);
    this.runId = ++this.lastId;
    this.isRunning = true;
    thread.order({ kind: "run", id: this.runId, run }, this.files, (news) => {
      if (news.kind === "answer" || news.kind === "refusal") return;
      clearTimeout(this.deadline);
      if (news.kind === "ended" || news.kind === "crashed") this.isRunning = false;
      listener(news);
    });
  }

  stop(): void {
    clearTimeout(this.deadline);
    this.isRunning = false;
    this.main.listeners.delete(this.runId);
    this.main.end("it was stopped");
    this.main = new Thread(this.program);
  }

  private alive(thread?: Thread): Thread {
    return thread && !thread.isEnded ? thread : new Thread(this.program);
  }
}
