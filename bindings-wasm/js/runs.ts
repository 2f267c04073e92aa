/** Monitors and replays. */

import type * as raw from "./engine.js";
import { type Handle, resume } from "./instance.js";
import { bytes, read, write } from "./json.js";
import type { Deadline, Host, Monitor, Replay } from "./api.js";
import type { Plan, Question } from "./lines.js";
import type { Notice, Report } from "./report.js";

export function monitorOf(monitor: Handle<raw.Monitor>, host: Host | undefined): Monitor {
  const asked = { ask: (question: string) => resume(host && answer(host, question)) };
  return {
    declare(type) {
      const line = write(type);
      return monitor.json((own) => own.declare(line)) as Plan;
    },
    feed(event) {
      const line = write(event);
      return monitor.json((own) => own.feed(line, asked)) as Notice[];
    },
    nextDeadline: () => (monitor.json((own) => own.nextDeadline()) as Deadline | null) ?? undefined,
    report: () => monitor.json((own) => own.report()) as Report,
    finish: () => monitor.json((own) => own.finish(asked)) as Report,
    clone: (other = host) =>
      monitorOf(
        monitor.derive((own) => own.copy()),
        other,
      ),
    free: monitor.free,
  };
}

/** No exception may pass through the module, whose state it would leave half changed. */
function answer(host: Host, question: string): string | undefined {
  try {
    const given = host(read(question) as Question);
    if (given instanceof Promise) throw new TypeError("a host must answer at once, not with a promise");
    return given === undefined ? undefined : write(given);
  } catch (error) {
    return write({ fails: error instanceof Error ? error.message : String(error) });
  }
}

export function replayOf(replay: Handle<raw.Replay>): Replay {
  return {
    feed(chunk) {
      const next = bytes(chunk);
      return replay.json((own) => own.feed(next)) as Notice[];
    },
    report: () => replay.json((own) => own.report()) as Report,
    finish: () => replay.json((own) => own.finish()) as Report,
    clone: () => replayOf(replay.derive((own) => own.copy())),
    free: replay.free,
  };
}
