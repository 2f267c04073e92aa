/** Lays out state machines and activities with ELK, in a worker of its own. */

import ELK, { type ELK as Elk, type ElkNode } from "elkjs/lib/elk-api.js";

import { asset } from "../engine/assets";
import type { Graph } from "../engine/protocol";
import { beside, corner, covered } from "./graph-badges";
import { type Sized, meet, size } from "./graph-nodes";
import { BADGE, type Box, type Point, type Words, wrap } from "./text";

export interface GraphLayout {
  box: Box;
  /** A state comes before what is inside it. */
  nodes: (Sized & { box: Box; isComposite: boolean; middle: number; tally: Point })[];
  /** Only those that have a sibling. */
  regions: Box[];
  edges: { edge: Edge; path: Point[]; isShared: boolean; words: Words; at: Point | undefined; badge: Point }[];
  /** The loops that several edges share. */
  loops: Point[][];
}

type Edge = Graph["edges"][number];

/** The edges that are drawn as one line, with their labels one below the other. */
type Bundle = { edge: Edge; words: Words }[];

/** Between the labels of a bundle. */
const LEADING = 6;

/** Up to this many nodes, a machine is laid out both ways, and the one that fits a wide pane better is taken. */
const SMALL = 40;

const SPACING = {
  "elk.spacing.nodeNode": "36",
  "elk.spacing.edgeNode": "18",
  "elk.spacing.edgeEdge": "14",
  "elk.spacing.edgeLabel": "4",
  "elk.spacing.nodeSelfLoop": "18",
  "elk.layered.spacing.nodeNodeBetweenLayers": "24",
  "elk.layered.spacing.edgeNodeBetweenLayers": "14",
  "elk.layered.cycleBreaking.strategy": "DEPTH_FIRST",
  "elk.layered.nodePlacement.strategy": "NETWORK_SIMPLEX",
};

let elk: Promise<Elk> | undefined;

/** An edit to one label of a file leaves its other diagrams as they were. */
const known = new Map<string, Promise<GraphLayout>>();

export function layOut(graph: Graph, isMachine: boolean): Promise<GraphLayout> {
  const key = JSON.stringify(graph);
  if (known.size > 100) known.clear();
  const layout = known.get(key) ?? choose(graph, isMachine);
  known.set(key, layout);
  return layout;
}

async function choose(graph: Graph, isMachine: boolean): Promise<GraphLayout> {
  const down = await flow(graph, true);
  if (!isMachine || graph.nodes.length > SMALL) return down;
  const right = await flow(graph, false);
  const shrinking = ({ box }: GraphLayout) => Math.max(box.width / 760, box.height / 400, 1);
  return shrinking(right) < shrinking(down) ? right : down;
}

/** The labelled loops of a node share a line, since ELK would draw the outer ones through the labels of the inner. */
function bundle(edges: Edge[]): Bundle[] {
  const bundles = new Map<Edge | number, Bundle>();
  for (const edge of edges) {
    const key = edge.from === edge.to && edge.text !== "" ? edge.from : edge;
    bundles.set(key, [...(bundles.get(key) ?? []), { edge, words: wrap(edge.text, 220) }]);
  }
  return [...bundles.values()];
}

async function flow(graph: Graph, isDown: boolean): Promise<GraphLayout> {
  const sizes = graph.nodes.map((node) => size(node, isDown));
  const bundles = bundle(graph.edges);
  const members = (region: number) => sizes.flatMap((sized, id) => (sized.node.region === region ? [vertex(sized, id)] : []));
  const inside = (state: number | null): ElkNode[] => {
    const regions = graph.regions.flatMap((owner, region) => (owner === state ? [region] : []));
    const layoutOptions = { ...SPACING, "elk.padding": "[top=16,left=16,bottom=16,right=16]" };
    const boxed = (region: number) => ({ id: `r${String(region)}`, children: members(region), layoutOptions });
    return regions.length > 1 ? regions.map(boxed) : regions.flatMap(members);
  };
  const vertex = ({ width, height }: Sized, id: number): ElkNode => {
    const children = inside(id);
    if (children.length === 0) return { id: String(id), width, height };
    // ELK turns the least size of a nested graph with its direction.
    const least = isDown ? [height, width] : [width, height];
    const layoutOptions = {
      ...SPACING,
      "elk.padding": `[top=${String(height + 16)},left=18,bottom=18,right=18]`,
      "elk.nodeSize.constraints": "MINIMUM_SIZE",
      "elk.nodeSize.minimum": `(${least.join(",")})`,
    };
    return { id: String(id), children, layoutOptions };
  };
  elk ??= asset("layout", "text/javascript").then((code) => new ELK({ workerFactory: () => new Worker(URL.createObjectURL(code)) }));
  const laid: ElkNode = await (await elk).layout({
    id: "root",
    children: inside(null),
    edges: bundles.map((bundled, id) => {
      const { from, to } = bundled[0]?.edge ?? {};
      const width = Math.max(...bundled.map(({ words }) => words.width));
      const height = bundled.reduce((sum, { words }) => sum + words.height + LEADING, -LEADING);
      const label = { text: "-", width: width + BADGE + 6, height };
      return { id: `e${String(id)}`, sources: [String(from)], targets: [String(to)], labels: width > 0 ? [label] : [] };
    }),
    layoutOptions: {
      ...SPACING,
      "elk.algorithm": "layered",
      "elk.direction": isDown ? "DOWN" : "RIGHT",
      "elk.hierarchyHandling": "INCLUDE_CHILDREN",
      "elk.padding": "[top=20,left=20,bottom=20,right=40]",
      "elk.json.shapeCoords": "ROOT",
      "elk.json.edgeCoords": "ROOT",
    },
  });
  return read(laid, sizes, bundles);
}

function boxOf({ x = 0, y = 0, width = 0, height = 0 }: Partial<Box>): Box {
  return { x, y, width, height };
}

/** A label's box has room for a badge too. The words take the side that is nearer to their edge. */
function place(room: Box, words: Words, path: Point[]): { at: Point; badge: Point } {
  const [left, y] = [room.x + room.width - words.width - 2, room.y + words.height / 2];
  const outside = (value: number, one: number, other: number) => Math.max(0, Math.min(one, other) - value, value - Math.max(one, other));
  const distance = (x: number) =>
    Math.min(...path.map((to, at) => Math.hypot(outside(x, (path[at - 1] ?? to).x, to.x), outside(y, (path[at - 1] ?? to).y, to.y))));
  return distance(room.x + room.width) + 8 < distance(room.x)
    ? { at: { x: left, y: room.y }, badge: { x: left - BADGE - 3, y } }
    : { at: { x: room.x + 2, y: room.y }, badge: { x: room.x + words.width + 6, y } };
}

/** The middle of a state's name, which moves aside for edges that come in through the top. */
function titlePlace({ x, y, width }: Box, title: Words, segments: [Point, Point][]): number {
  const crosses = ([from, to]: [Point, Point]) => from.x > x && from.x < x + width && (from.y - y - 16) * (to.y - y - 16) < 0;
  const [middle, xs] = [x + width / 2, segments.filter(crosses).map(([from]) => from.x)];
  if (xs.every((crossing) => Math.abs(crossing - middle) > title.width / 2 + 4)) return middle;
  const walls = [x, ...xs.sort((one, other) => one - other), x + width];
  const gaps = walls.map((right, at) => ({ right, room: right - (walls[at - 1] ?? right) }));
  const widest = gaps.reduce((best, gap) => (gap.room > best.room ? gap : best));
  return widest.room > title.width + 6 ? widest.right - widest.room / 2 : middle;
}

function read(laid: ElkNode, sizes: Sized[], bundles: Bundle[]): GraphLayout {
  const descend = (node: ElkNode): ElkNode[] => (node.children ?? []).flatMap((child) => [child, ...descend(child)]);
  const all = descend(laid);
  const nodes = all.flatMap((node) => {
    const sized = sizes[Number(node.id)];
    return sized ? [{ ...sized, box: boxOf(node), isComposite: Boolean(node.children?.length) }] : [];
  });
  const byPart = new Map(nodes.map((node) => [node.node.part, node]));
  const routes = bundles.map((bundled, id) => {
    const { sections = [], labels: [label] = [] } = laid.edges?.[id] ?? {};
    const path = sections.flatMap(({ startPoint, bendPoints = [], endPoint }) => [startPoint, ...bendPoints, endPoint]);
    for (const end of bundled.slice(0, 1).flatMap(({ edge }) => [edge.from, edge.to])) {
      const [point, outer, node] = [path[0], path[1], byPart.get(end)];
      if (point && outer && node) path[0] = meet(outer, point, node.node, node.box);
      path.reverse();
    }
    return { bundled, path, room: label && boxOf(label) };
  });
  const ends = routes.flatMap(({ path }) => [...path.slice(0, 1), ...path.slice(-1)]);
  const segments = routes.flatMap(({ path }) => path.map((to, at): [Point, Point] => [path[at - 1] ?? to, to]));
  const titled = nodes.map((node) => ({
    ...node,
    middle: titlePlace(node.box, node.title, node.isComposite ? segments : []),
    tally: corner(node.box, ends),
  }));
  const taken = [
    ...titled.flatMap(({ box, isComposite }) => (isComposite ? [] : [box])),
    ...titled.flatMap(({ title, tally }) => (title.width > 0 ? [covered(tally)] : [])),
    ...routes.flatMap(({ room }) => room ?? []),
  ];
  const edges = routes.flatMap(({ bundled, path, room }) => {
    let y = room?.y ?? 0;
    return bundled.map(({ edge, words }) => {
      const placed = room ? place({ ...room, y }, words, path) : { at: undefined, badge: beside(path, taken) };
      taken.push(covered(placed.badge));
      y += words.height + LEADING;
      return { edge, path, isShared: bundled.length > 1, words, ...placed };
    });
  });
  const loops = routes.filter(({ bundled }) => bundled.length > 1).map(({ path }) => path);
  return { box: boxOf(laid), nodes: titled, regions: all.filter(({ id }) => id.startsWith("r")).map(boxOf), edges, loops };
}
