/** What a run finds. A report is what `seqwatch run --json` writes; later releases may add fields and kinds. */

export interface Report {
  version: number;
  specs: Spec[];
  /** In the order found. */
  violations: Violation[];
  diagnostics: Diagnostic[];
}

export interface Spec {
  name: string;
  kind: "sequence" | "state" | "activity" | "contract";
  file: string;
  line: number;
  /** It changes when the spec is edited, and stays when it is only moved. */
  digest?: string;
  /** This and the counts of checks are absent from a program's own report. */
  verdict?: "violated" | "error" | "held" | "inconclusive" | "unexercised";
  checks?: number;
  inconclusive?: number;
  /** How many calls a contract skipped, since a mock or a proxy without state answered them. They are not checks. */
  mocked?: number;
  /** Why it was not exercised. */
  reason?: string;
  excluded?: string[];
  /** The names in it that meant no type of the run. */
  unknown_types?: string[];
  /** Of a sequence diagram, unless it is a standing prohibition or starts only on demand. */
  mode?: "rule" | "example";
  /** For an example that nothing confirmed, the scenario that got furthest. */
  closest?: { reached: number; calls: number; due: Location; instead: string; so_far: string[]; test?: string };
  /** How many lifelines were read with their class at hand. */
  classes?: number;
  /** How many arrows or actions a diagram has, and how many of them are checked. */
  drawn?: number;
  checked?: number;
  stale_at?: Location[];
  /** These are only in a program's own report. */
  checked_at?: Location[];
  prose?: number;
  prose_at?: Location[];
  coverage?: Element[];
}

/** A part of a spec, and how often the run reached it. */
export interface Element {
  id: number;
  kind: string;
  /** Only if it is not the spec's own. */
  file?: string;
  line: number;
  column: number;
  label: string;
  count: number;
}

/** Lines and columns count from 1, and line 0 means no line. */
export interface Location {
  file: string;
  line: number;
  column: number;
  end_column: number;
  excerpt: string;
  /** For a spec in XMI, the element of the model. */
  element?: string;
}

/** The facts of a finding. Values are OCL literals, and an object is its class and number. */
export interface Data {
  /** What the spec allows, any one of which would have done. */
  expected?: string[];
  actual?: string;
  instance?: string[];
  states?: string[];
  bindings?: { name: string; value: string }[];
  values?: { name: string; value: string }[];
}

export interface Fix {
  description: string;
  edits: { file: string; line: number; column: number; end_line?: number; end_column: number; text: string }[];
}

export interface Finding extends Location {
  /** Its kind, as docs/findings.md lists them. */
  code: string;
  /** The same in every run, and after edits elsewhere. */
  fingerprint: string;
  data?: Data;
  fixes?: Fix[];
  method?: string;
  place?: string;
  /** The name of the scope that it was found in. */
  scope?: string;
  /** The time of its event. */
  time?: number;
  message: string;
  /** What went wrong at the location, such as the values compared. */
  label?: string;
  notes?: { title: string; lines: string[] }[];
  /** How often it happened. The other fields describe the first time. */
  count: number;
}

export interface Violation extends Finding {
  spec: string;
  blame: "caller" | "callee" | null;
  test?: string;
  thread: string;
  stack: string[];
}

export interface Diagnostic extends Finding {
  severity: "error" | "warning" | "note";
  cause: "spec" | "check" | "inconclusive";
  /** For some inconclusive checks, the code of the violation that they would have been. */
  excused?: string;
  spec?: string;
  help?: string;
  thread?: string;
  stack?: string[];
}

/** Something to act on at once. Its `text`, which may be empty, is what to show. */
export type Notice = { text: string } & (
  | { kind: "violation" | "repeat" | "overdue"; violation: Violation }
  | { kind: "diagnostic"; diagnostic: Diagnostic }
  | { kind: "print" }
  | { kind: "signal"; spec: string; name: string }
  | { kind: "stop"; spec: string }
  | { kind: "scope"; scope: number; name: string; report: Report }
);
