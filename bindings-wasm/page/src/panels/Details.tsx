/** The current event: what it violates, the bindings and the open calls. Then the shown spec's coverage. */

import type { JSX } from "preact";

import type { Picture, Position } from "../engine/protocol";
import { outcome, picked, picture, position, seek, shown, specOf } from "../state/replay";
import { count, showsCoverage } from "../state/view";
import { Place, Problems } from "./Problems";
import { Bindings, ViolationCard } from "./ViolationCard";

/** The most elements that are listed as never reached. */
const MISSED = 100;

function Event({ at }: { at: Position }): JSX.Element {
  const isFailed = at.violations.some((number) => outcome.value?.sites[number]?.picture === shown.value);
  return (
    <section aria-label="Event">
      <h3>
        Event {count(at.event + 1)} <span class="faint">· {at.row.thread}</span>
      </h3>
      <p class="sentence">{at.row.sentence}</p>
      {!isFailed && <Bindings at={at} picture={shown.value} />}
      {at.stack.length > 0 && <h4>Watched calls that are open</h4>}
      <ol class="calls">
        {at.stack.map(({ event, sentence, place }) => (
          <li>
            <button type="button" class="link" onClick={seek.bind(null, event)}>
              {sentence}
            </button>
            {place !== null && <div class="faint">at {place}</div>}
          </li>
        ))}
      </ol>
    </section>
  );
}

function About({ drawn }: { drawn: Picture }): JSX.Element {
  const { coverage = [], reason, unknown_types: unknown = [], file = drawn.file } = specOf(drawn) ?? {};
  const missed = coverage.filter((element) => element.count === 0);
  const kinds = [...new Set(coverage.map(({ kind }) => kind))];
  const number = (list: typeof coverage, kind: string) => list.filter((element) => element.kind === kind).length;
  return (
    <section aria-label="Spec">
      <h3>
        {drawn.name} <Place of={drawn} />
      </h3>
      {reason !== undefined && <p>Not exercised: {reason}.</p>}
      {unknown.length > 0 && <p>This run has no type {unknown.join(" or ")}, so nothing was checked for it.</p>}
      {kinds.length > 0 && <h4>Reached in the whole run</h4>}
      <table class="values">
        {kinds.map((kind) => (
          <tr>
            <th scope="row">{kind.replace("-", " ")}s</th>
            <td>
              {number(coverage, kind) - number(missed, kind)} of {number(coverage, kind)}
            </td>
          </tr>
        ))}
      </table>
      {showsCoverage.value && missed.length > 0 && (
        <>
          <h4>Never reached</h4>
          <ul class="calls">
            {missed.slice(0, MISSED).map((element) => (
              <li>
                {element.label} <Place of={{ file, ...element }} />
              </li>
            ))}
            {missed.length > MISSED && <li>and {count(missed.length - MISSED)} more</li>}
          </ul>
        </>
      )}
    </section>
  );
}

export function Details(): JSX.Element {
  const [at, drawn] = [position.value, picture.value];
  const numbers = at?.violations.toSorted((one, other) => Number(other === picked.value) - Number(one === picked.value));
  const about = drawn && <About drawn={drawn} />;
  return (
    <aside class="details" aria-label="Details" tabIndex={0}>
      {showsCoverage.value && about}
      {numbers?.map((number) => {
        const [violation, site] = [outcome.value?.report.violations[number], outcome.value?.sites[number]];
        return at && violation && site && <ViolationCard violation={violation} site={site} at={at} />;
      })}
      {at && <Event at={at} />}
      <Problems list={outcome.value?.report.diagnostics ?? []} />
      {!showsCoverage.value && about}
    </aside>
  );
}
