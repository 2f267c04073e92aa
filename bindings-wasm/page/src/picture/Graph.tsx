/** Draws a state machine or an activity. */

import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";

import type { Graph as Model } from "../engine/protocol";
import { showsCoverage } from "../state/view";
import { Canvas } from "./Canvas";
import { Arrow, Label, Part, grow, points, translate } from "./Part";
import { type GraphLayout, layOut } from "./graph-layout";
import { POINT } from "./graph-nodes";

type Node = GraphLayout["nodes"][number];

export function Graph({ graph, isMachine }: { graph: Model; isMachine: boolean }): JSX.Element {
  const [layout, setLayout] = useState<GraphLayout | string>("Laying out…");
  useEffect(() => {
    let isWanted = true;
    const failure = (error: unknown) => `This diagram could not be laid out: ${String(error)}`;
    void layOut(graph, isMachine)
      .catch(failure)
      .then((laid) => {
        if (isWanted) setLayout(laid);
      });
    return () => {
      isWanted = false;
    };
  }, [graph, isMachine]);
  if (typeof layout === "string") return <p class="empty">{layout}</p>;
  const names = new Map(layout.nodes.map((each) => [each.node.part, nameOf(each)]));
  return (
    <Canvas box={layout.box}>
      {layout.nodes.map(node)}
      {layout.regions.map((box) => (
        <rect class="frame dashed" rx="6" {...box} />
      ))}
      {layout.loops.map((path) => (
        <Arrow path={path} isOpen />
      ))}
      {layout.edges.map(({ edge, path, isShared, words, at, badge }) => (
        <Part
          key={edge.part}
          id={edge.part}
          name={`${names.get(edge.from) ?? ""} to ${names.get(edge.to) ?? ""}${edge.text && `: ${edge.text}`}`}
          halo={at && grow({ ...at, width: words.width, height: words.height }, 3, 1)}
          badge={badge}
        >
          <g class={isShared ? "shared" : undefined}>
            <Arrow path={path} isOpen />
          </g>
          {at && <Label words={words} at={at} />}
        </Part>
      ))}
    </Canvas>
  );
}

function nameOf({ node: { shape, text } }: Node): string {
  return text === "" || text.startsWith("[") ? shape : `${shape} ${text}`;
}

function node(laid: Node): JSX.Element {
  const { box, title, lane, lines, isComposite, middle, tally } = laid;
  const rule = box.y + Math.max(17, title.height) + 15;
  let top = rule + 5;
  return (
    <g key={laid.node.part} class={isComposite ? "composite" : undefined}>
      <Part id={laid.node.part} name={nameOf(laid)} badge={showsCoverage.value ? tally : { x: box.x + box.width - 10, y: box.y - 1 }}>
        {shape(laid)}
        {(isComposite || lines.length > 0) && <line class="frame" x1={box.x} x2={box.x + box.width} y1={rule} y2={rule} />}
        <Label words={lane} at={{ x: middle, y: box.y + 7 }} centred kind="guard" />
        <Label words={title} at={{ x: middle, y: box.y + 8 + lane.height }} centred />
      </Part>
      {lines.map(({ part, text, words }) => {
        const at = { x: box.x + 10, y: top };
        top += words.height;
        const halo = grow({ ...at, width: words.width, height: words.height }, 3, 0);
        return (
          <Part key={part} id={part} name={text} halo={halo} badge={{ x: at.x + words.width + 5, y: at.y + 9 }}>
            <Label words={words} at={at} />
          </Part>
        );
      })}
    </g>
  );
}

function shape({ node: { shape: kind }, box }: Node): JSX.Element {
  const [across, down] = [box.width / 2, box.height / 2];
  const centre = translate({ x: box.x + across, y: box.y + down });
  if (kind === "state" || kind === "action") return <rect class="shape" rx={kind === "state" ? 10 : 14} {...box} />;
  if (kind === "bar") return <rect class="line solid" rx="2" {...box} />;
  if (kind === "choice" || kind === "decision") {
    const flat = kind === "choice" ? 0 : across - POINT;
    const half = [{ x: -across, y: 0 }, { x: -flat, y: -down }, { x: flat, y: -down }];
    return <polygon class="shape" transform={centre} points={points([...half, ...half.map(({ x, y }) => ({ x: -x, y: -y }))])} />;
  }
  return (
    <g transform={centre}>
      <circle class={kind === "initial" || kind === "junction" ? "line solid" : "shape"} r={down} />
      {kind === "final" && <circle class="line solid" r={down - 5} />}
      {kind === "flow-final" && <path class="line" d="M-7 -7L7 7M7 -7L-7 7" />}
      {kind.endsWith("history") && (
        <text text-anchor="middle" y="5">
          {kind === "history" ? "H" : "H*"}
        </text>
      )}
    </g>
  );
}
