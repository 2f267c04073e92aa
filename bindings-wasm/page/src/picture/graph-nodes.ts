/** The sizes of the nodes of state machines and activities, and where an edge meets one. */

import type { GraphNode } from "../engine/protocol";
import { BADGE, type Box, type Point, type Words, wrap } from "./text";

export interface Sized {
  node: GraphNode;
  title: Words;
  /** An action's swimlane. */
  lane: Words;
  lines: { part: number; text: string; words: Words }[];
  width: number;
  /** For a state with regions, the height above them. */
  height: number;
}

const DIAMETERS: Partial<Record<GraphNode["shape"], number>> = {
  initial: 16,
  junction: 12,
  final: 22,
  "flow-final": 20,
  history: 28,
  "deep-history": 28,
  choice: 22,
};

/** How far the points of a decision stick out. */
export const POINT = 14;

export function size(node: GraphNode, isDown: boolean): Sized {
  const shape = node.shape === "decision" && node.text === "" ? "choice" : node.shape;
  const hasWords = shape === "state" || shape === "action" || shape === "decision";
  const title = wrap(hasWords ? node.text : "", shape === "decision" ? 200 : 270, shape === "state" ? "bold" : "plain");
  const lane = wrap(shape === "action" ? (node.lane ?? "") : "", 270, "bold");
  const lines = shape === "state" ? node.lines.map((line) => ({ ...line, words: wrap(line.text, 280) })) : [];
  const sized = { node: { ...node, shape }, title, lane, lines };
  const diameter = DIAMETERS[shape];
  if (diameter !== undefined) return { ...sized, width: diameter, height: diameter };
  if (shape === "bar") return { ...sized, width: isDown ? 110 : 6, height: isDown ? 6 : 70 };
  const width = Math.max(44, title.width, lane.width, ...lines.map(({ words }) => words.width + BADGE - 10));
  const below = lines.reduce((height, { words }) => height + words.height, lines.length > 0 ? 10 : 0);
  return { ...sized, width: width + (shape === "decision" ? 2 * POINT + 8 : 28), height: Math.max(17, title.height) + lane.height + 16 + below };
}

/** Layout ends an edge at a node's box. This takes it on, from `outer`, to a shape that does not fill its box. */
export function meet(outer: Point, end: Point, { shape }: GraphNode, box: Box): Point {
  if (shape === "state" || shape === "action" || shape === "bar") return end;
  const isUpright = Math.abs(end.x - outer.x) < Math.abs(end.y - outer.y);
  const aside = Math.abs(isUpright ? end.x - box.x - box.width / 2 : end.y - box.y - box.height / 2);
  const radius = box.height / 2;
  let gap = shape === "choice" ? aside : radius - Math.sqrt(Math.max(0, radius ** 2 - aside ** 2));
  if (shape === "decision") gap = isUpright ? (Math.max(0, aside - box.width / 2 + POINT) * radius) / POINT : (aside * POINT) / radius;
  return isUpright ? { x: end.x, y: end.y + gap * Math.sign(end.y - outer.y) } : { x: end.x + gap * Math.sign(end.x - outer.x), y: end.y };
}
