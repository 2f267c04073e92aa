/** All that is known of one violation. */

import type { JSX } from "preact";

import type { Dissection, Position, Site, Violation } from "../engine/protocol";
import { seek } from "../state/replay";
import { count } from "../state/view";
import { Fixes } from "./Fixes";
import { Place } from "./Problems";
import { Verdict } from "./controls";

/** The notes that a dissection says in full. */
const VALUES = ["in", "where", "values"];

/** The violations in which a value or a state is wrong, and not the event itself. */
const COMPARED = ["undrawn-transition", "undrawn-state", "precondition", "postcondition", "invariant", "assertion", "false-guard", "wrong-value", "wrong-end"];

/** What the spec wanted and what happened. A `neg` wants nothing, and a redacted finding has no facts. */
function comparison({ code, data = {}, excerpt, column, end_column: end }: Violation, event: string): [string, string] {
  const pointed = Array.from(excerpt).slice(column - 1, end - 1).join("");
  const { expected: allowed = [] } = data;
  // The facts only name an arrow that was due, and the diagram has its arguments too.
  const isDrawn = allowed.length === 0 || (allowed.length === 1 && ["missing-call", "unexpected-call"].includes(code));
  let expected = isDrawn ? pointed : allowed.join("\n");
  if (code === "forbidden-call") expected = `not ${pointed}`;
  if (code === "refused-call" && allowed.length === 0) expected = "no call";
  // The run's own words for an event have its object and its values.
  return [expected, COMPARED.includes(code) ? (data.actual ?? event) : event];
}

function Parts({ dissection }: { dissection: Dissection }): JSX.Element {
  return (
    <table class="values parts">
      {dissection.parts.map(({ depth, words, value, times }) => (
        <tr class={value === "false" ? "false" : undefined}>
          <th scope="row" style={{ paddingLeft: `${String(Math.min(depth, 10) * 10 + 6)}px` }}>
            {words}
          </th>
          <td>
            {value}
            {times > 1 && <span class="faint"> (last of {count(times)})</span>}
          </td>
        </tr>
      ))}
    </table>
  );
}

export function ViolationCard({ violation, site, at }: { violation: Violation; site: Site; at: Position }): JSX.Element {
  const isFirst = site.event === at.event;
  // A machine refuses a call only once that has ended.
  const call = violation.code === "refused-call" ? at.stack[0] : undefined;
  const [expected, actual] = comparison(violation, (call ?? at.row).sentence);
  const notes = violation.notes?.filter(({ title, lines }) => {
    const isBound = (title === "lifelines" || title === "variables") && at.lights.some((it) => it.picture === site.picture);
    return !isBound && lines.join("\n") !== expected && !(site.dissections.length > 0 && VALUES.includes(title));
  });
  return (
    <section class="violation" aria-label="Violation">
      <h3>
        <Verdict of="violated" /> {violation.spec} is violated
      </h3>
      <p class="headline">{violation.message}</p>
      <p class="faint">
        <Place of={violation} /> · thread {violation.thread}
        {violation.blame && ` · blames the ${violation.blame}`}
        {violation.count > 1 && ` · ${count(violation.count)} times`}
      </p>
      {!isFirst && (
        <p class="repeat">
          This is a repeat. The values and the Java stack are those of{" "}
          <button type="button" class="link" onClick={seek.bind(null, site.event)}>
            the first time
          </button>
          .
        </p>
      )}
      <dl class="comparison">
        <div>
          <dt>Expected</dt>
          <dd>{expected}</dd>
        </div>
        <div>
          <dt>Actual</dt>
          <dd>{actual}</dd>
        </div>
      </dl>
      <Fixes of={violation} />
      {site.dissections.length > 0 && <h4>Sub-expressions</h4>}
      {site.dissections.map((dissection) => (
        <Parts dissection={dissection} />
      ))}
      <Bindings at={at} picture={site.picture} />
      {[{ title: "Java stack", lines: violation.stack }, ...(notes ?? [])].map(
        ({ title, lines }) =>
          lines.length > 0 && (
            <>
              <h4>{title}</h4>
              <pre tabIndex={0}>
                {lines.map((line) => (
                  <span>{line.replace(/(?<=\S) {3,}(?=→|at )/g, "  ")}</span>
                ))}
              </pre>
            </>
          ),
      )}
    </section>
  );
}

export function Bindings({ at, picture }: { at: Position; picture: number | null }): JSX.Element | null {
  const light = at.lights.find((each) => each.picture === picture);
  if (!light?.bindings.length) return null;
  return (
    <>
      <h4>{light.hasEnded ? "Bindings just before" : "Bindings"}</h4>
      <table class="values bindings">
        {light.bindings.map(([name, value]) => (
          <tr>
            <th scope="row">{name}</th>
            <td>{value}</td>
          </tr>
        ))}
      </table>
    </>
  );
}
