// Every conformance case, dropped on the empty page, gives the verdicts that every door must give.

import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { test } from "node:test";

import { checkout, drop, launch, listed, listing, open } from "./browser.js";

test("the page's verdicts are the command line's", async (context) => {
  const browser = await launch();
  context.after(() => browser.close());
  const page = await open(browser, checkout("bindings-wasm/page/dist/index.html"));
  const root = checkout("conformance/cases");
  const traces = readdirSync(root, { recursive: true }).filter((name) => name.endsWith(".jsonl"));
  assert.ok(traces.length > 100);
  for (const name of traces) {
    const folder = join(root, dirname(name));
    const names = [...readdirSync(folder).filter((each) => !/\.jsonl?$/.test(each)).sort(), basename(name)];
    await drop(page, Object.fromEntries(names.map((each) => [each, readFileSync(join(folder, each))])));
    await page.waitForFunction(() => document.querySelector("#summary .pill"), null, { polling: 2 });
    const expected = listing(JSON.parse(readFileSync(join(root, name.slice(0, -1)), "utf8")));
    assert.deepEqual({ name, ...(await page.evaluate(listed)) }, { name, ...expected });
    await page.evaluate(async () => {
      document.querySelector("[title='Close every file']").click();
      while (!document.querySelector(".welcome")) await new Promise((resolve) => setTimeout(resolve));
    });
  }
  assert.deepEqual(page.trouble, []);
});
