/** Finds room for the counts of a state machine or an activity. */

import { BADGE, type Box, type Point } from "./text";

/** The left middle of a node's count, on its top right corner. It moves out for an edge that ends there. */
export function corner({ x, y, width }: Box, ends: Point[]): Point {
  const onTop = ends.filter((end) => Math.abs(end.y - y) < 1 && end.x < x + width);
  return { x: Math.min(x + width - 14, Math.max(x + width - 34, ...onTop.map((end) => end.x + 6))), y: y - 1 };
}

/** What a count covers. */
export function covered({ x, y }: Point): Box {
  return { x, y: y - 8, width: BADGE - 2, height: 16 };
}

function overlap(one: Box, other: Box): number {
  const across = Math.min(one.x + one.width, other.x + other.width) - Math.max(one.x, other.x);
  const down = Math.min(one.y + one.height, other.y + other.height) - Math.max(one.y, other.y);
  return Math.max(0, across) * Math.max(0, down);
}

/** Layout leaves no room for the count of an edge without a label. It goes where it covers least, near the middle. */
export function beside(path: Point[], taken: Box[]): Point {
  const segments = path.slice(1).map((to, at) => ({ from: path[at] ?? to, to, aside: Math.abs(at + 1 - path.length / 2) }));
  const places = segments
    .sort((one, other) => one.aside - other.aside)
    .flatMap(({ from, to }) => {
      const [x, y] = [(from.x + to.x) / 2, (from.y + to.y) / 2];
      const isUpright = Math.abs(from.x - to.x) < Math.abs(from.y - to.y);
      return isUpright ? [{ x: x + 5, y }, { x: x - BADGE - 3, y }] : [0, -11, 11].map((down) => ({ x: x - 16, y: y + down }));
    });
  const costs = places.map((place) => taken.reduce((sum, box) => sum + overlap(covered(place), box), 0));
  return places[costs.indexOf(Math.min(...costs))] ?? { x: 0, y: 0 };
}
