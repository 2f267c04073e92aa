/** Reads the WebAssembly module, in a browser or in Node. */

import type * as files from "node:fs/promises";

// Not written in the import, where a bundler for browsers would try to resolve it.
const NODE_FILES = "node:fs/promises";

export async function readModule(url: URL): Promise<Uint8Array> {
  if (url.protocol === "file:") {
    const { readFile } = (await import(/* @vite-ignore */ /* webpackIgnore: true */ NODE_FILES)) as typeof files;
    return readFile(url);
  }
  const response = await fetch(url);
  if (!response.ok) throw new Error(`cannot load ${url.href}: status ${String(response.status)}`);
  return new Uint8Array(await response.arrayBuffer());
}
