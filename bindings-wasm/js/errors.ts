/** The engine refused something: specs with errors, a faulty event or trace, or a call out of turn. */
export class SeqwatchError extends Error {
  override name = "SeqwatchError";
}

/** The engine itself failed, or ran out of memory or stack. All that it made is lost, but it can compile again. */
export class TrapError extends Error {
  override name = "TrapError";
}
