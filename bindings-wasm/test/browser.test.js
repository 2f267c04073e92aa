// The installed package in Chromium, with no bundler.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { resolve } from "node:path";
import { text } from "node:stream/consumers";
import { test } from "node:test";

import { block } from "./checkout.js";

const PAGE = `<script type="module">
  const run = async () => {
    const engine = await (await import("/node_modules/seqwatch/dist/index.js")).load();
    const program = engine.compile([{ name: "stack.ocl", contents: ${JSON.stringify(block("stack.ocl"))} }]);
    const monitor = program.monitor((question) => ("field" in question ? { is: 0 } : undefined));
    monitor.declare({ type: "Stack", fields: ["size: int"], methods: ["push(int)"] });
    monitor.feed({ call: "push", on: "Stack#1", args: [7] });
    monitor.feed({ return: null });
    return engine.render(monitor.finish());
  };
  fetch("/result", { method: "POST", body: await run().catch(String) });
</script>`;

const FLAGS = [
  ...["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"],
  ...["--disable-background-networking", "--disable-component-update", `--user-data-dir=${resolve("profile")}`],
  ...(process.getuid?.() === 0 ? ["--no-sandbox"] : []),
];

test("a page gets the same report", { timeout: 120_000 }, async (context) => {
  const server = createServer(async (request, response) => {
    const path = new URL(request.url, "http://localhost").pathname;
    if (path === "/result") server.emit("result", await text(request));
    response.setHeader("content-type", path.endsWith(".js") ? "text/javascript" : "text/html; charset=utf-8");
    response.end(path === "/" ? PAGE : await readFile(`.${path}`).catch(() => ""));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const browser = spawn("chromium", [...FLAGS, `http://127.0.0.1:${server.address().port}/`], { stdio: "ignore" });
  browser.on("error", (error) => server.emit("error", error));
  browser.on("exit", (status) => server.emit("result", `Chromium ended with status ${status}`));
  context.after(() => {
    browser.kill();
    server.close().closeAllConnections();
  });
  assert.deepEqual(await once(server, "result"), [block("output")]);
});
