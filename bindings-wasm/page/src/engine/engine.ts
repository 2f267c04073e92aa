/** The page's end of the worker. */

import { asset } from "./assets";
import type { AnswerTo, Progress, Question, Reply, Request } from "./protocol";
import EngineWorker from "./worker?worker&inline";

export class Engine {
  /** After a fault it answers nothing, and another must take its place. */
  isBroken = false;
  readonly #worker = new EngineWorker();
  readonly #waiting = new Map<number, { resolve: (answer: unknown) => void; reject: (error: Error) => void }>();
  readonly #started: Promise<unknown>;
  #sent = 0;

  constructor(onProgress: (progress: Progress) => void) {
    this.#worker.onerror = (event) => {
      this.#fail(event.message);
    };
    this.#worker.onmessage = ({ data }: MessageEvent<Reply>) => {
      if ("outcome" in data) onProgress(data);
      else if ("fault" in data) this.#fail(data.fault);
      else {
        const waiting = this.#waiting.get(data.id);
        this.#waiting.delete(data.id);
        if ("refusal" in data) waiting?.reject(new Error(data.refusal));
        else waiting?.resolve(data.answer);
      }
    };
    this.#started = asset("engine", "application/wasm").then((module) => this.#post({ module }));
  }

  async send(request: Request): Promise<unknown> {
    await this.#started;
    return this.#post(request);
  }

  ask<K extends Question["ask"]>(question: Question & { ask: K }): Promise<AnswerTo<K>> {
    return this.send({ question }) as Promise<AnswerTo<K>>;
  }

  #post(request: Request): Promise<unknown> {
    return new Promise((resolve, reject) => {
      if (this.isBroken) throw new Error("seqwatch has failed. Your edits are kept, and the next one starts it again");
      this.#sent += 1;
      this.#waiting.set(this.#sent, { resolve, reject });
      this.#worker.postMessage({ id: this.#sent, ...request });
    });
  }

  #fail(cause: string): void {
    this.isBroken = true;
    this.#worker.terminate();
    const error = new Error(`seqwatch failed, or ran out of memory (${cause}). Your edits are kept`);
    for (const { reject } of this.#waiting.values()) reject(error);
    reportError(error);
  }
}
