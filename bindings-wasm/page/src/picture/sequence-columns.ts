/** Spaces the lifelines of a sequence diagram so that every label has room. */

import type { Interaction, Item, Message, Overlay } from "../engine/protocol";
import { BADGE, type Words, wrap } from "./text";

/** Stands for the left border among the lifelines. */
export const BORDER = -1;

/** How far an arrow from a lifeline to itself reaches. */
export const LOOP = 28;

export interface Column {
  x: number;
  words: Words;
  width: number;
}

export function wordsOf({ is, text }: Message | Overlay): Words {
  return wrap(text, is === "message" ? 300 : 340);
}

/** A note without lifelines stands to the right of the last arrow. */
export function noteAnchor({ from, to }: Message): number {
  return Math.max(from ?? BORDER, to ?? BORDER);
}

export function columns({ lifelines, items }: Interaction): Column[] {
  const all = lifelines.map(({ text, isActor }) => {
    const words = wrap(text, 180, "bold");
    return { x: 0, words, width: Math.max(56, words.width + (isActor ? 42 : 24)) };
  });
  const half = (lifeline: number) => (all[lifeline]?.width ?? 0) / 2;
  /** By the lifeline on the right: the one on the left, and the least distance. */
  const needs = all.map((_, right): [number, number][] => [[right - 1, half(right - 1) + half(right) + 20]]);
  const need = (left: number, right: number, room: number) => needs[right]?.push([left, room]);
  let anchor = 0;
  const visit = (item: Item): void => {
    if (item.is === "fragment") {
      for (const operand of item.operands) operand.items.forEach(visit);
    } else if (item.is === "message") {
      const [left, right] = [Math.min(item.from ?? BORDER, item.to ?? BORDER), noteAnchor(item)];
      const room = wordsOf(item).width + BADGE + 26 + (item.creates ? half(item.to ?? BORDER) : 0);
      need(left, left === right ? left + 1 : right, room);
      anchor = right;
    } else if (item.is === "note" || item.is === "ref") {
      const [left, right] = [Math.min(...item.over), Math.max(...item.over)];
      const width = wordsOf(item).width + (item.is === "ref" ? 2 * BADGE : 24);
      if (item.over.length === 0) need(anchor, anchor + 1, width + 28);
      else if (left < right) need(left, right, width - 60);
      else {
        if (left > 0) need(left - 1, left, width / 2 + 16);
        need(left, left + 1, width / 2 + 16);
      }
    }
  };
  items.forEach(visit);
  all.forEach((column, right) => {
    column.x = (needs[right] ?? []).reduce((x, [left, room]) => Math.max(x, (all[left]?.x ?? 0) + room), 0);
  });
  return all;
}
