/** Draws a sequence diagram. */

import type { JSX } from "preact";
import { useMemo } from "preact/hooks";

import type { Interaction } from "../engine/protocol";
import { Canvas } from "./Canvas";
import { Arrow, Label, Part, grow, translate } from "./Part";
import { type Frame, SequenceLayout } from "./sequence-layout";
import { type Box, measure } from "./text";

export function Sequence({ diagram }: { diagram: Interaction }): JSX.Element {
  const layout = useMemo(() => new SequenceLayout(diagram), [diagram]);
  const { box, headHeight } = layout;
  const name = (lifeline: number | null) => (lifeline === null ? "outside" : (diagram.lifelines[lifeline]?.text ?? ""));
  const heads = (areAtTop: boolean) =>
    diagram.lifelines.map(({ part, text, isActor }, number) => {
      const head = layout.heads[number];
      if (!head || (head.top === 0) !== areAtTop) return null;
      const { x, top, width, words } = head;
      return (
        <Part key={part} id={part} name={`lifeline ${text}`} badge={{ x: x + width / 2 - 9, y: top }}>
          <rect class="shape" x={x - width / 2} y={top} width={width} height={headHeight} rx="6" />
          {isActor && (
            <path
              class="line"
              d="M0 -3a3 3 0 1 1 .01 0v6M-5 0h10M-4 9l4-6 4 6"
              transform={translate({ x: x - width / 2 + 15, y: top + headHeight / 2 })}
            />
          )}
          <Label words={words} at={{ x: x + (isActor ? 9 : 0), y: top + (headHeight - words.height) / 2 }} centred />
        </Part>
      );
    });
  return (
    <Canvas box={box}>
      {layout.heads.map(({ x, top }) => (
        <line class="lifeline" x1={x} x2={x} y1={top + headHeight} y2={box.y + box.height - 12} />
      ))}
      {layout.bars.map((bar) => (
        <rect class="bar" {...bar} />
      ))}
      {layout.frames.map(frame)}
      {layout.arrows.map(({ message, path, words, at }) => {
        const [xs, bottom] = [path.map(({ x }) => x), path.at(-1)?.y ?? 0];
        const [left, right] = [Math.min(...xs), Math.max(...xs, at.x + words.width)];
        const top = Math.min(at.y, bottom - 8);
        const said = `${name(message.from)} to ${name(message.to)}: ${message.text || "return"}`;
        const halo = grow({ x: left, y: top, width: right - left, height: bottom + 5 - top }, 4, 2);
        const badge = { x: at.x + words.width + 5, y: (path[0]?.y ?? 0) - 11 };
        return (
          <Part key={message.part} id={message.part} name={said} halo={halo} badge={badge}>
            <Label words={words} at={at} kind="over" />
            <Arrow path={path} isDashed={message.arrow === "dashed"} isOpen={message.arrow !== "solid"} />
          </Part>
        );
      })}
      {layout.overlays.map(({ overlay: { is, part, text }, box: around, words }) => {
        const { x, y, width, height } = around;
        const badge = { x: x + width - (is === "ref" ? 34 : 9), y: is === "ref" ? y + height / 2 : y };
        return (
          <Part key={part} id={part} name={`${is} ${text}`} badge={badge}>
            <rect class={`shape ${is}`} rx={is === "note" && text.startsWith("{") ? 12 : 2} {...around} />
            {is === "ref" && tab(around, "ref", measure("ref", "bold") + 16)}
            <Label words={words} at={{ x: x + (width - words.width) / 2, y: y + (height - words.height) / 2 }} />
          </Part>
        );
      })}
      {heads(false)}
      <g class="sticky">
        <rect class="backdrop" {...box} height={headHeight - box.y + 2} />
        {heads(true)}
      </g>
    </Canvas>
  );
}

function tab(at: Box, keyword: string, width: number): JSX.Element {
  return (
    <g transform={translate(at)}>
      <path class="tab" d={`M0 0h${String(width)}v14l-7 7H0Z`} />
      <text class="bold" x="6" y="15">
        {keyword}
      </text>
    </g>
  );
}

function frame({ box, keyword, tab: width, operands }: Frame): JSX.Element {
  return (
    <g>
      <rect class="frame" rx="2" {...box} />
      {tab(box, keyword, width)}
      {operands.map(({ part, top, words, at }, number) => (
        <Part
          key={part}
          id={part}
          name={`${keyword} ${words.lines.join(" ")}`}
          halo={words.width > 0 ? grow({ ...at, width: words.width, height: words.height }, 4, 0) : undefined}
          badge={{ x: at.x + words.width + 6, y: at.y + 9 }}
        >
          {number > 0 && <line class="frame dashed" x1={box.x} x2={box.x + box.width} y1={top} y2={top} />}
          <Label words={words} at={at} kind="over guard" />
        </Part>
      ))}
    </g>
  );
}
