/** What the page and its worker say to each other. The other end of `Answers` is core/playback. */

import type { Report, Spec } from "../../../js/report";

export type { Diagnostic, Finding, Spec, Violation } from "../../../js/report";

/** Something in a picture that can be lit, with its id among the spec's coverage elements. */
export interface Part {
  coverage: number | null;
  file: string;
  line: number;
}

export interface Labelled {
  part: number;
  text: string;
}

export interface Message extends Labelled {
  is: "message";
  /** `null` is the border. */
  from: number | null;
  to: number | null;
  arrow: "solid" | "asynchronous" | "dashed";
  creates: boolean;
}

export interface Fragment {
  is: "fragment";
  operator: string;
  operands: (Labelled & { items: Item[] })[];
}

export interface Overlay extends Labelled {
  is: "ref" | "note";
  over: number[];
}

export type Item = Message | Fragment | Overlay | { is: "activate" | "deactivate"; lifeline: number };

export interface Interaction {
  lifelines: (Labelled & { isActor: boolean })[];
  items: Item[];
}

export interface GraphNode extends Labelled {
  shape:
    | "state"
    | "action"
    | "decision"
    | "choice"
    | "initial"
    | "final"
    | "flow-final"
    | "junction"
    | "bar"
    | "history"
    | "deep-history";
  lines: Labelled[];
  lane?: string | null;
  region: number;
}

export interface Graph {
  nodes: GraphNode[];
  edges: (Labelled & { from: number; to: number })[];
  /** The node that each is inside. */
  regions: (number | null)[];
}

export type Picture = { name: string; file: string; line: number; parts: Part[] } & (
  | { kind: "sequence"; body: Interaction }
  | { kind: "state" | "activity"; body: Graph }
  | { kind: "contract"; body: { clauses: Labelled[] } }
);

export interface Dissection {
  parts: { depth: number; words: string; value: string; times: number }[];
}

/** Where one of the report's violations first happened, and what it points at. */
export interface Site {
  event: number;
  picture: number | null;
  part: number | null;
  dissections: Dissection[];
}

export interface Outcome {
  report: Omit<Report, "specs"> & { specs: (Spec & { unknown_types?: string[] })[] };
  sites: Site[];
  /** Events that violate something, thinned out for a timeline. */
  marks: number[];
  /** How many events have been read, and how many of them have been checked against these specs. */
  events: number;
  scanned: number;
  progress: number;
  isDone: boolean;
  /** Why a trace could not be read to its end. */
  refusal: string | null;
  threads: string[];
}

export interface Lifeline {
  id: number;
  name: string;
}

export interface Row {
  event: number;
  kind: string;
  thread: string;
  sender: Lifeline | null;
  receiver: Lifeline | null;
  text: string;
  sentence: string;
  /** The lifelines with an open call, once for each call. */
  before: number[];
  after: number[];
  isViolation: boolean;
}

/** How one scenario or instance stands. The lists hold parts of its picture. */
export interface Light {
  picture: number;
  now: number[];
  active: number[];
  next: number[];
  passed: number[];
  bindings: [string, string][];
  hasEnded: boolean;
}

export interface Position {
  event: number;
  /** How many of the filter's rows come before it. */
  rank: number;
  row: Row;
  stack: { event: number; sentence: string; place: string | null }[];
  violations: number[];
  scenarios: { picture: number; scenario: number }[];
  lights: Light[];
}

export interface Filter {
  thread?: number | undefined;
  object?: string | undefined;
  picture?: number | undefined;
  scenario?: number | undefined;
}

export interface Rows {
  total: number;
  first: number;
  rows: Row[];
}

/** Each question, with what it takes and what it gives. */
export interface Answers {
  position: [{ event: number; filter: Filter }, Position | null];
  rows: [{ filter: Filter; first: number; count: number }, Rows];
  step: [{ filter: Filter; event: number; by: number }, number | null];
  search: [{ filter: Filter; event: number; forwards: boolean; text: string }, number | null];
  violation: [{ event: number; forwards: boolean }, number | null];
}

export interface Trace {
  name: string;
  contents: Blob;
}

export interface Specs {
  /** A spec that was `found` in a folder may have nothing to check. */
  files: { name: string; role: "spec" | "found" | "include"; contents: Uint8Array }[];
  /** Options of the command line. */
  settings: { role: string; value: string }[];
}

export type Request = { module: Blob } | { traces: Trace[] } | { specs: Specs } | { question: object };

/** New specs come with their pictures. */
export interface Progress {
  outcome: Outcome;
  pictures?: Picture[];
}

export type Reply = { id: number; answer: unknown } | { id: number; refusal: string } | Progress | { fault: string };
