/** Draws a contract as a box of clauses. */

import type { JSX } from "preact";

import type { Labelled } from "../engine/protocol";
import { Canvas } from "./Canvas";
import { Label, Part, grow } from "./Part";
import { BADGE, wrap } from "./text";

export function Clauses({ name, clauses }: { name: string; clauses: Labelled[] }): JSX.Element {
  const title = wrap(`context ${name}`, 560, "bold");
  const rule = title.height + 18;
  let bottom = rule;
  const rows = clauses.map((clause) => {
    const words = wrap(clause.text, 560, "code");
    bottom += words.height + 14;
    return { ...clause, words, at: { x: 16, y: bottom - words.height } };
  });
  const widest = Math.max(title.width, ...rows.map(({ words }) => words.width));
  const box = { x: 0, y: 0, width: widest + BADGE + 52, height: bottom + 14 };
  return (
    <Canvas box={grow(box, 16)}>
      <rect class="shape" rx="8" {...box} />
      <Label words={title} at={{ x: 16, y: 9 }} />
      <line class="frame" x2={box.width} y1={rule} y2={rule} />
      {rows.map(({ part, text, words, at }) => (
        <Part
          key={part}
          id={part}
          name={text}
          halo={{ x: 8, y: at.y - 5, width: box.width - 16, height: words.height + 10 }}
          badge={{ x: widest + 26, y: at.y + 9 }}
        >
          <Label words={words} at={at} />
        </Part>
      ))}
    </Canvas>
  );
}
