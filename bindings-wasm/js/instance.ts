/** Every call into the WebAssembly instance passes here, so that one that has trapped is never used again. */

import { __wbg_reset_state as replaceInstance } from "./engine.js";
import { SeqwatchError, TrapError } from "./errors.js";

/** How many instances have been discarded. */
let generation = 0;
/** The calls that are under way. A host's callback may make more. */
let depth = 0;
/** Set from a trap until the instance is replaced, which must wait until no call is inside it. */
let trap: { cause: unknown } | undefined;

export function enter<T>(call: () => T): T {
  if (trap && depth === 0) {
    replaceInstance();
    trap = undefined;
  }
  depth += 1;
  try {
    resume(undefined);
    return call();
  } catch (error) {
    if (typeof error === "string") throw new SeqwatchError(error);
    // The stack may have run out, so this much is done without a call.
    if (!trap) generation += 1;
    trap ??= { cause: error };
    throw new TrapError(`seqwatch failed, and its programs and monitors are lost: ${String(trap.cause)}`, trap);
  } finally {
    depth -= 1;
  }
}

/** Passes on a callback's result, unless the instance that waits for it has trapped meanwhile. */
export function resume<T>(result: T): T {
  if (trap) throw trap.cause;
  return result;
}

interface Freeable {
  free(): void;
}

/** An object in the instance's memory. */
export class Handle<T extends Freeable> {
  #own: T | undefined;
  #users = 0;
  readonly #generation = generation;

  constructor(make: () => T) {
    this.#own = enter(make);
  }

  use<R>(call: (own: T) => R): R {
    const own = this.#own;
    if (own === undefined) throw new SeqwatchError("this object has been freed");
    if (this.#generation !== generation) throw new TrapError("this object was lost when seqwatch failed earlier");
    this.#users += 1;
    try {
      return enter(() => call(own));
    } finally {
      this.#users -= 1;
    }
  }

  json(call: (own: T) => string): unknown {
    return JSON.parse(this.use(call));
  }

  derive<U extends Freeable>(make: (own: T) => U): Handle<U> {
    const made = this.use(make);
    return new Handle(() => made);
  }

  readonly free = (): void => {
    if (this.#users > 0) throw new SeqwatchError("a host cannot free the monitor that is asking it");
    if (this.#own && this.#generation === generation) {
      this.use((own) => {
        own.free();
      });
    }
    this.#own = undefined;
  };
}
