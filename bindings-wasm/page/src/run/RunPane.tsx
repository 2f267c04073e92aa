/** The run as a sequence diagram. Only the rows in view exist, so it scrolls by rows and not by pixels. */

import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";

import type { Rows } from "../engine/protocol";
import { useSize } from "../size";
import { engine, filter, outcome, position } from "../state/replay";
import { step } from "../state/transport";
import { complain } from "../state/view";
import { Filters } from "./Filters";
import { HEAD, ROW, RunDrawing } from "./RunDrawing";

export function RunPane(): JSX.Element {
  const pane = useRef<HTMLDivElement>(null);
  const room = useSize(pane);
  const count = Math.max(1, Math.floor((room.height - HEAD) / ROW));
  const [window, setWindow] = useState<Rows>({ total: 0, first: 0, rows: [] });
  /** It has a fraction while a wheel turns. */
  const [top, setTop] = useState(0);
  const last = Math.max(0, window.total - count);
  const rank = position.value?.rank;

  useEffect(() => {
    if (rank === undefined) return;
    setTop((old) => {
      const margin = Math.min(2, count >> 2);
      if (rank < old - 1 || rank > old + count) return Math.max(0, rank - Math.floor(count * 0.7));
      return Math.max(0, rank + margin + 1 - count, Math.min(old, rank - margin));
    });
  }, [rank, position.value?.event, count, filter.value]);

  const first = Math.floor(top);
  useEffect(() => {
    let isWanted = true;
    engine.ask({ ask: "rows", filter: filter.value, first, count }).then((rows) => {
      if (!isWanted) return;
      if (first > 0 && rows.rows.length < count) setTop(Math.max(0, rows.total - count));
      else setWindow(rows);
    }, complain);
    return () => {
      isWanted = false;
    };
  }, [first, count, filter.value, outcome.value]);

  const onWheel = (event: WheelEvent) => {
    if (event.ctrlKey || event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY)) return;
    event.preventDefault();
    const rows = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? event.deltaY / ROW : event.deltaY;
    setTop((old) => Math.max(0, Math.min(last, old + rows)));
  };
  const onKeyDown = (event: KeyboardEvent) => {
    if (event.key !== "ArrowUp" && event.key !== "ArrowDown") return;
    event.preventDefault();
    void step(event.key === "ArrowUp" ? -1 : 1);
  };
  const isInView = window.rows.some(({ event }) => event === position.value?.event);
  return (
    <section id="run" class="pane" aria-label="The run">
      <Filters total={window.total} />
      <div class="rows" onWheel={onWheel}>
        <div
          ref={pane}
          role="listbox"
          aria-label="Events"
          aria-activedescendant={isInView ? `event-${String(position.value?.event)}` : undefined}
          tabIndex={0}
          onKeyDown={onKeyDown}
        >
          {window.total > 0 ? (
            <RunDrawing window={window} width={room.width} height={HEAD + count * ROW} />
          ) : (
            <p class="empty">No event fits the filter.</p>
          )}
        </div>
        <input
          type="range"
          class="scrollbar"
          aria-label="Scroll the events"
          max={last}
          value={first}
          disabled={last === 0}
          onInput={(event) => {
            setTop(event.currentTarget.valueAsNumber);
          }}
        />
      </div>
    </section>
  );
}
