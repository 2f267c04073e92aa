/** The edits that would do away with a finding. */

import type { JSX } from "preact";

import type { Finding } from "../engine/protocol";
import { fixes } from "../state/files";

export function Fixes({ of }: { of: Finding }): JSX.Element {
  return (
    <>
      {(fixes.value[of.fingerprint] ?? of.fixes ?? []).map(({ description }, at) => (
        <p class="fix">
          <b>{at === 0 ? "Fix:" : "Or:"}</b> {description}
        </p>
      ))}
    </>
  );
}
