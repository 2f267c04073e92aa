/** Lays a sequence diagram out from top to bottom. */

import type { Fragment, Interaction, Item, Message, Overlay } from "../engine/protocol";
import { BORDER, type Column, LOOP, columns, noteAnchor, wordsOf } from "./sequence-columns";
import { BADGE, type Box, LINE, type Point, type Words, measure, wrap } from "./text";

export interface Frame {
  box: Box;
  keyword: string;
  tab: number;
  /** `top` is where the operand starts. */
  operands: { part: number; top: number; words: Words; at: Point }[];
}

/** From left to right. */
type Extent = [number, number];

const join = (one: Extent, other: Extent): Extent => [Math.min(one[0], other[0]), Math.max(one[1], other[1])];

export class SequenceLayout {
  readonly heads: (Column & { top: number })[];
  readonly headHeight: number;
  readonly arrows: { message: Message; path: Point[]; words: Words; at: Point }[] = [];
  readonly overlays: { overlay: Overlay; box: Box; words: Words }[] = [];
  readonly frames: Frame[] = [];
  readonly bars: Box[] = [];
  readonly box: Box;
  /** By lifeline, the bars that have not ended. */
  readonly #open: Box[][];
  #y: number;
  #last = { y: 0, anchor: 0 };

  constructor(diagram: Interaction) {
    this.heads = columns(diagram).map((column) => ({ ...column, top: 0 }));
    this.#open = this.heads.map(() => []);
    this.headHeight = Math.max(17, ...this.heads.map(({ words }) => words.height)) + 14;
    this.#y = this.#last.y = this.headHeight + 12;
    const heads = this.heads.map(({ x, width }): Extent => [x - width / 2, x + width / 2]);
    const [left, right] = [...heads, this.#items(diagram.items) ?? [0, 0]].reduce(join);
    for (const bar of this.#open.flat()) bar.height = this.#y - bar.y;
    this.box = { x: left - 16, y: -12, width: right - left + 32, height: this.#y + 32 };
  }

  #x(lifeline: number): number {
    return this.heads[lifeline]?.x ?? 0;
  }

  #items(items: Item[]): Extent | undefined {
    const extents = items.flatMap((item, at): Extent[] => {
      const next = items[at + 1];
      if (item.is === "message") return [this.#message(item, next?.is === "activate" && next.lifeline === item.to)];
      if (item.is === "fragment") return [this.#fragment(item)];
      if ("over" in item) return [this.#overlay(item)];
      this.#bar(item.lifeline, item.is === "activate");
      return [];
    });
    return extents.length > 0 ? extents.reduce(join) : undefined;
  }

  #bar(lifeline: number, starts: boolean): void {
    const open = this.#open[lifeline] ?? [];
    const bar = starts ? { x: this.#x(lifeline) - 4 + open.length * 4, y: this.#last.y, width: 8, height: 0 } : open.pop();
    if (!bar) return;
    bar.height = Math.max(10, this.#last.y - bar.y);
    if (!starts) return;
    open.push(bar);
    this.bars.push(bar);
  }

  /** Where an arrow meets a lifeline, or the bars on it. */
  #edge(lifeline: number, isRight: boolean, more = 0): number {
    const bars = (this.#open[lifeline]?.length ?? 0) + more;
    return this.#x(lifeline) + (isRight ? bars * 4 : -Math.min(bars, 1) * 4);
  }

  #message(message: Message, activates: boolean): Extent {
    const [from, to, words] = [message.from ?? BORDER, message.to ?? BORDER, wordsOf(message)];
    const created = message.creates && from !== to ? this.heads[to] : undefined;
    const start = this.#edge(from, to >= from);
    const end = created ? created.x + (Math.sign(from - to) * created.width) / 2 : this.#edge(to, to <= from, Number(activates));
    const y = this.#y + Math.max(Math.max(LINE, words.height) + 4, created ? this.headHeight / 2 : 0);
    const at = { x: Math.min(start, end) + (end < start ? 14 : 8), y: y - words.height - 3 };
    const loop = [start + LOOP, start + LOOP, end].map((x, corner) => ({ x, y: y + Math.min(corner, 1) * 13 }));
    const path = [{ x: start, y }, ...(from === to ? loop : [{ x: end, y }])];
    this.arrows.push({ message, path, words, at });
    if (created) created.top = y - this.headHeight / 2;
    this.#last = { y: created ? y + this.headHeight / 2 : (path.at(-1)?.y ?? y), anchor: noteAnchor(message) };
    this.#y = this.#last.y + 11;
    const extent: Extent = [Math.min(start, end) - 8, Math.max(start + 8, end + 8, at.x + words.width + BADGE + 6)];
    return created ? join(extent, [created.x - created.width / 2, created.x + created.width / 2]) : extent;
  }

  #overlay(overlay: Overlay): Extent {
    const [words, xs, isRef] = [wordsOf(overlay), overlay.over.map((it) => this.#x(it)), overlay.is === "ref"];
    const [left, right] = [Math.min(...xs), Math.max(...xs)];
    const width = Math.max(words.width + (isRef ? 2 * BADGE : 24), right - left + 60);
    const x = xs.length > 0 ? (left + right - width) / 2 : this.#x(this.#last.anchor) + 16;
    const box = { x, y: this.#y + 2, width, height: words.height + (isRef ? 18 : 10) };
    this.overlays.push({ overlay, box, words });
    this.#y = this.#last.y = box.y + box.height;
    this.#y += 10;
    return [x, x + width + (isRef ? 0 : 10)];
  }

  /** A group goes by its label, if that is short: `neg`, `finally`. */
  #fragment({ operator, operands }: Fragment): Extent {
    const title = operator === "group" ? /^(neg|finally)\b/.exec(operands[0]?.text ?? "")?.[0] : undefined;
    const [keyword, top] = [title ?? operator, this.#y + 2];
    const tab = measure(keyword, "bold") + 22;
    let inside: Extent | undefined;
    const laid = operands.map(({ part, text, items }, number) => {
      const guard = number === 0 ? text.slice(title?.length ?? 0).trim() : text || (operator === "alt" ? "else" : "");
      const words = wrap(guard === "" || guard.startsWith("[") ? guard : `[${guard}]`, 360);
      const start = this.#y + 2;
      this.#y = start + Math.max(22, words.height + 6) + 2;
      const extent = this.#items(items);
      inside = extent && inside ? join(extent, inside) : (extent ?? inside);
      return { part, top: start, words };
    });
    const [left, right] = inside ?? [this.#x(0) - 20, this.#x(0) + 20];
    const width = Math.max(right - left + 20, ...laid.map(({ words }) => tab + 8 + words.width + BADGE + 14));
    const box = { x: left - 10, y: top, width, height: this.#y + 2 - top };
    const placed = laid.map((operand) => ({ ...operand, at: { x: box.x + tab + 8, y: operand.top + 3 } }));
    this.frames.unshift({ box, keyword, tab, operands: placed });
    this.#y += 12;
    return [box.x, box.x + width];
  }
}
