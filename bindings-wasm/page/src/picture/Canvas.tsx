/** The SVG of a picture, scaled to its pane and scrolled to what is lit. */

import type { ComponentChildren, JSX } from "preact";
import { useEffect, useRef } from "preact/hooks";

import { useSize } from "../size";
import { picture, position } from "../state/replay";
import { scale, zoom } from "../state/view";
import type { Box } from "./text";

/** A picture that would have to be smaller than this to fit is scrolled, so that it can still be read. */
const SMALLEST = 0.75;
const LARGEST = 1.15;

export function Canvas({ box, children }: { box: Box; children: ComponentChildren }): JSX.Element {
  const pane = useRef<HTMLDivElement>(null);
  const room = useSize(pane);
  const fitted = Math.min(LARGEST, (room.width - 16) / box.width, (room.height - 4) / box.height);
  const readable = Math.max(fitted, Math.min(SMALLEST + 0.1, Math.max(SMALLEST, (room.width - 16) / box.width)));
  const factor = zoom.value === "whole" ? Math.max(0.01, fitted) : (zoom.value ?? readable);
  scale.current = factor;
  const stick = () => pane.current?.style.setProperty("--scrolled", `${String(pane.current.scrollTop / factor)}px`);
  useEffect(() => {
    const lit = [".failed", ".now", ".next"].map((mark) => pane.current?.querySelector(mark)).find(Boolean);
    if (lit && pane.current) reveal(lit.getBoundingClientRect(), pane.current);
    stick();
  }, [position.value, box.width, box.height, factor, room.height]);
  return (
    <div class="canvas" ref={pane} onScroll={stick} tabIndex={0}>
      <svg
        class="drawing"
        role="group"
        aria-label={`${picture.value?.kind ?? ""} spec ${picture.value?.name ?? ""}`}
        viewBox={[box.x, box.y, box.width, box.height].join(" ")}
        width={box.width * factor}
        height={box.height * factor}
      >
        {children}
      </svg>
    </div>
  );
}

function reveal(lit: DOMRect, pane: HTMLElement): void {
  const seen = pane.getBoundingClientRect();
  const isAway = lit.top < seen.top + 56 || lit.bottom > seen.bottom - 16;
  if (isAway) pane.scrollTop += (lit.top + lit.bottom - seen.top - seen.bottom) / 2;
  if (lit.left < seen.left || lit.right > seen.right) pane.scrollLeft += (lit.left + lit.right - seen.left - seen.right) / 2;
}
