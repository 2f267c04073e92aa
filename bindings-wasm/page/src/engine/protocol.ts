/** What the page and its worker say to each other. The questions and answers are generated from core/playback. */

import type { Answer, Item, Outcome, Picture, Question } from "./view-model";

export type * from "./report";
export type * from "./view-model";

export type AnswerTo<K extends Question["ask"]> = Extract<Answer, { ask: K }>["answer"];

export type Message = Extract<Item, { is: "message" }>;
export type Fragment = Extract<Item, { is: "fragment" }>;
export type Overlay = Extract<Item, { is: "ref" | "note" }>;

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

export type Request = { module: Blob } | { traces: Trace[] } | { specs: Specs } | { question: Question };

/** New specs come with their pictures. */
export interface Progress {
  outcome: Outcome;
  pictures?: Picture[];
}

export type Reply = { id: number; answer: unknown } | { id: number; refusal: string } | Progress | { fault: string };
