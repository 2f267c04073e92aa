/** Faults in specs and traces, and what could not be checked. */

import type { JSX } from "preact";

import type { Diagnostic, Finding } from "../engine/protocol";
import { specs } from "../state/files";
import { baseName } from "../state/spec-file";
import { editing } from "../state/view";
import { Fixes } from "./Fixes";
import { Verdict } from "./controls";

/** The most that are listed. A spec that is half typed can have hundreds. */
const LISTED = 50;

/** A link to the line, if its file is open. */
export function Place({ of: { file, line } }: { of: Pick<Finding, "file" | "line"> }): JSX.Element {
  const text = line > 0 ? `${baseName(file)}:${String(line)}` : file;
  if (!specs.value.some(({ name }) => name === file)) return <span class="faint">{text}</span>;
  return (
    <button type="button" class="link" title={`Edit ${file}`} onClick={() => (editing.value = { file, line })}>
      {text}
    </button>
  );
}

/** For a check that lacked values or calls, the command that records them. */
function remedy({ cause, message, label, file }: Diagnostic): string | undefined {
  if (cause !== "inconclusive" || !/not recorded/.test(`${message} ${label ?? ""}`)) return undefined;
  const spec = file.startsWith("jdk:") ? "jdk" : /^[\w./-]+$/.test(file) ? file : `'${file.replaceAll("'", "'\\''")}'`;
  return `seqwatch run -s ${spec} --html run.html -- COMMAND`;
}

export function Problems({ list }: { list: Diagnostic[] }): JSX.Element | null {
  if (list.length === 0) return null;
  const sorted = list.toSorted((one, other) => Number(other.severity === "error") - Number(one.severity === "error"));
  return (
    <section class="problems" aria-label="Problems">
      <h3>Problems</h3>
      <ul>
        {sorted.slice(0, LISTED).map((problem) => (
          <li>
            <Verdict of={problem.severity === "error" ? "error" : "inconclusive"} />
            <div>
              <p>
                <b>{problem.cause === "inconclusive" ? "inconclusive" : problem.severity}:</b>{" "}
                {[problem.message, problem.label].filter(Boolean).join(": ")} <Place of={problem} />
              </p>
              {problem.help !== undefined && <p class="faint">{problem.help}</p>}
              <Fixes of={problem} />
              {remedy(problem) !== undefined && (
                <p class="faint">
                  To record it, save the spec and run <code>{remedy(problem)}</code>
                </p>
              )}
            </div>
          </li>
        ))}
      </ul>
      {list.length > LISTED && <p class="faint">and {list.length - LISTED} more</p>}
    </section>
  );
}
