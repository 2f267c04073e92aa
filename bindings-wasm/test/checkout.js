// These tests run in a project outside the checkout, which has the packed package installed.

import { readFileSync } from "node:fs";
import { join } from "node:path";

export const checkout = (...parts) => join(process.env.SEQWATCH_CHECKOUT, ...parts);

/** The fenced block of docs/embedding.md that follows `<!-- NAME -->`. */
export function block(name) {
  const fenced = readFileSync(checkout("docs/embedding.md"), "utf8").split(`<!-- ${name} -->\n`)[1].split("```")[1];
  return fenced.slice(fenced.indexOf("\n") + 1);
}
