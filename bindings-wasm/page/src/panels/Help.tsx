/** The keys, what the marks mean, and the licences of what is in the page. */

import type { JSX } from "preact";
import { useEffect, useRef } from "preact/hooks";

import { KEYS } from "../keys";
import { Arrow, Cross } from "../picture/Part";
import { MARKS } from "../picture/marks";
import { showsHelp } from "../state/view";
import { Button } from "./controls";

export function Help(): JSX.Element {
  const dialog = useRef<HTMLDialogElement>(null);
  const close = () => (showsHelp.value = false);
  useEffect(() => {
    if (showsHelp.value) dialog.current?.showModal();
    else dialog.current?.close();
  }, [showsHelp.value]);
  return (
    <dialog ref={dialog} aria-label="Keys and marks" onClose={close}>
      <div class="toolbar">
        <h2>Keys and marks</h2>
        <span class="spacer" />
        <Button icon="close" hint="Close" onClick={close} />
      </div>
      {showsHelp.value && (
        <div class="columns">
          <table>
            {KEYS.map(([keys, meaning]) => (
              <tr>
                <th scope="row">
                  {keys.map((key) => (
                    <kbd>{key}</kbd>
                  ))}
                </th>
                <td>{meaning}</td>
              </tr>
            ))}
          </table>
          <ul>
            {Object.entries(MARKS).map(([mark, meaning]) => (
              <li>
                <svg class="drawing" width="76" height="30" aria-hidden="true">
                  <g class={mark}>
                    <rect class="halo" x="2" y="3" width="70" height="24" rx="5" />
                    <Arrow path={[8, 66].map((x) => ({ x, y: 15 }))} />
                    {mark === "failed" && <Cross at={{ x: 32, y: 15 }} />}
                  </g>
                </svg>
                {meaning}
              </li>
            ))}
          </ul>
          <details>
            <summary>Licences of the libraries in this page</summary>
            <pre>{document.getElementById("licences")?.textContent}</pre>
          </details>
        </div>
      )}
    </dialog>
  );
}
