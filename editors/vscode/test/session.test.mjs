// The packed extension in a real VS Code, which code-server serves to Chromium. `cargo xtask test-vscode` runs it.

import assert from "node:assert/strict";
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { appendFileSync, cpSync, mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { after, before, test } from "node:test";
import { chromium } from "playwright-core";

const { VSIX, SEQWATCH, CODE_SERVER, JUNIT, SCREENSHOT } = process.env;
assert.ok(VSIX && SEQWATCH && CODE_SERVER && JUNIT, "run `cargo xtask test-vscode`");

const scratch = mkdtempSync(join(tmpdir(), "seqwatch-vscode-"));
const [shop, data] = [join(scratch, "shop"), join(scratch, "data")];
const SETTINGS = {
  "workbench.startupEditor": "none",
  "workbench.colorTheme": "Default Light Modern",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "chat.disableAIFeatures": true,
  "editor.minimap.enabled": false,
  "editor.wordBasedSuggestions": "off",
  "extensions.ignoreRecommendations": true,
  "files.autoSave": "off",
};
let server, browser, page;

function build() {
  const sources = readdirSync(join(shop, "src"), { recursive: true }).filter((name) => name.endsWith(".java"));
  execFileSync("javac", ["-cp", JUNIT, "-d", "../target/classes", ...sources], { cwd: join(shop, "src") });
}

async function serve() {
  const options = ["--config", join(scratch, "config.yaml"), "--user-data-dir", data, "--extensions-dir", join(scratch, "extensions")];
  // It needs the Node that came with it.
  const env = { ...process.env, EXTENSIONS_GALLERY: "{}", PATH: `${dirname(CODE_SERVER)}:${process.env.PATH}` };
  execFileSync(CODE_SERVER, [...options, "--install-extension", VSIX], { env });
  const quiet = ["--disable-telemetry", "--disable-update-check", "--disable-workspace-trust"];
  server = spawn(CODE_SERVER, [...options, ...quiet, "--auth", "none", "--bind-addr", "127.0.0.1:0"], { env, detached: true });
  for await (const line of createInterface(server.stdout)) {
    const address = /listening on (http\S+)/.exec(line);
    if (address) return address[1];
  }
}

before(async () => {
  cpSync(new URL("../../../cli/tests/lsp/shop", import.meta.url), shop, { recursive: true });
  appendFileSync(join(shop, "seqwatch.toml"), 'json = "target/report.json"\nhtml = "target/replay.html"\n');
  writeFileSync(join(shop, "docs/notes.md"), "# Notes\n\n```ocl\ncontext Till inv: ledger.balanse >= 0\n```\n\ncontext is a word\n");
  mkdirSync(join(data, "User"), { recursive: true });
  writeFileSync(join(data, "User/settings.json"), JSON.stringify(SETTINGS));
  build();
  const address = await serve();
  server.stdout.resume();
  const executablePath = execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim();
  browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
  page = await browser.newPage({ viewport: { width: 1100, height: 670 } });
  page.setDefaultTimeout(60_000);
  await page.goto(`${address}?folder=${encodeURIComponent(shop)}`);
  await page.getByRole("treeitem", { name: "docs" }).waitFor();
});

after(async () => {
  await browser?.close();
  if (server) process.kill(-server.pid);
  rmSync(scratch, { recursive: true, maxRetries: 9 });
});

const sees = (selector, hasText) => page.locator(selector).filter({ hasText }).first().waitFor();

/** Types into the box at the top, and takes the entry that shows these words. */
async function pick(words, entry) {
  await page.keyboard.press("F1");
  await page.locator(".quick-input-box input").fill(words);
  await page.locator(".quick-input-list .monaco-list-row").filter({ hasText: entry }).first().click();
}

async function open(name, line = 1, column = 1) {
  await pick(`${name}:${line}:${column}`, name);
  await sees(".tab.active", name);
}

const colourOf = (word) =>
  page.locator(".view-line span span").filter({ hasText: word }).first().evaluate((it) => getComputedStyle(it).color);

test("OCL is coloured and checked, in a file and in a page", async () => {
  await open("cart.ocl");
  await sees(".view-line span span", /^context$/);
  const keyword = await colourOf(/^context$/);
  assert.equal(new Set([keyword, await colourOf(/^Cart$/), await colourOf(/^forAll$/)]).size, 3);

  await open("notes.md", 4, 28);
  await sees(".view-line span span", /^context$/);
  assert.equal(await colourOf(/^context$/), keyword);
  assert.notEqual(await colourOf(/^context\sis/), keyword);
  await page.locator(".squiggly-error").waitFor();
  await page.keyboard.press("Control+.");
  await sees(".action-widget .monaco-list-row", "balance");
  await page.keyboard.press("Enter");
  await sees(".view-line", "ledger.balance");
  await page.locator(".squiggly-error").waitFor({ state: "detached" });
  await page.keyboard.press("Control+s");
  await page.locator(".tab.dirty").waitFor({ state: "detached" });
});

test("prose is dimmed, a method is offered, and an arrow leads to the Java", async () => {
  await open("checkout.puml", 11, 19);
  await sees(".squiggly-inline-unnecessary", /hands\sover/);
  await sees(".codelens-decoration", /6\sof\s7\sarrows\schecked/);
  await page.keyboard.press("F12");
  await sees(".tab.active", "Ledger.java");
  await sees(".statusbar-item", "Ln 10, Col 10");

  await open("checkout.puml", 16, 99);
  await page.keyboard.type("\ntill -> ledger : ref", { delay: 30 });
  await sees(".suggest-widget .monaco-list-row", "refund");
  await page.keyboard.press("Enter");
  await sees(".view-line", /^till\s->\sledger\s:\srefund\(cents\)/);
  await pick(">File: Revert File", "Revert File");
});

test("a run shows at its arrow, and is replayed", async () => {
  const java = ["java", "-cp", `target/classes:${JUNIT}`, "org.junit.runner.JUnitCore", "shop.TillTest"];
  const ran = spawnSync(SEQWATCH, ["run", "--", ...java], { cwd: shop, encoding: "utf8" });
  assert.equal(ran.status, 1, ran.stderr);
  await page.keyboard.press("Control+Home");
  await sees(".codelens-decoration", /last\srun:\sviolated/);
  await sees(".view-line", /refund\(cents\).*not\sreached/);
  await open("checkout.puml", 11, 19);
  await page.keyboard.press("F8");
  await sees(".marker-widget", "in the test shop.TillTest.takesAnEmptyCart");
  await sees(".marker-widget", "Till.java(11, 1)");
  await page.mouse.move(1000, 150);
  await page.mouse.wheel(0, -500);
  const link = page.locator(".codelens-decoration a").filter({ hasText: "replay" });
  await link.click({ trial: true });
  await page.mouse.move(1000, 150);
  await page.getByText("Close (Ctrl+W)").waitFor({ state: "detached" });
  if (SCREENSHOT) await page.screenshot({ path: SCREENSHOT });

  await link.click();
  const replay = page.frameLocator("iframe.webview").frameLocator("#active-frame");
  await replay.locator("#summary[aria-busy=false]").waitFor({ state: "attached" });
  await replay.getByText("ledger.book was due").first().waitFor();
});
