// The page of a live JVM that breaks a spec of each kind.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { after, afterEach, before, test } from "node:test";

import { drop, launch, listed, listing, open, project, sees } from "./browser.js";

const shop = project("bindings-wasm/page/example");
let [browser, page] = [];

before(async () => {
  shop.seqwatch(1, ["run", "-s", ".", "--html", "run.html", "--record", "run.trace", "--json", "run.json", "--", "java", "Main.java"]);
  browser = await launch();
  page = await open(browser, shop.path("run.html"));
});
afterEach(() => assert.deepEqual(page.trouble, []));
after(() => browser.close());

const marked = (mark, text) => sees(page, `#picture .${mark}`, text);
const isAt = (sentence) => sees(page, ".sentence", new RegExp(`^${sentence}$`));
const press = async (...keys) => {
  await page.locator("#picture").focus();
  for (const key of keys) await page.keyboard.press(key);
};

async function saved(key) {
  const [download] = await Promise.all([page.waitForEvent("download"), page.keyboard.press(key)]);
  return { name: download.suggestedFilename(), text: readFileSync(await download.path(), "utf8") };
}

/** Replaces a spec's words in the editor. */
async function retype(file, old, fresh) {
  if (await page.locator(".details").count()) await press("e");
  await page.getByLabel("File", { exact: true }).selectOption(file);
  await page.getByRole("textbox", { name: file }).click();
  await page.keyboard.press("Control+a");
  await page.keyboard.insertText(shop.read(file).replace(old, fresh));
}

test("it opens on the first violation, with the run's verdicts", async () => {
  await marked("failed", "charge(=total)");
  assert.deepEqual(await page.locator(".comparison dd").allTextContents(), ["125", "100"]);
  await sees(page, ".bindings tr", /^total125$/);
  await sees(page, ".violation pre", "Till.checkout(Main.java:");
  assert.equal(await page.getByRole("img", { name: /charge\(=total\), violated here/ }).locator(".cross").count(), 1);
  assert.deepEqual(await page.evaluate(listed), listing(JSON.parse(shop.read("run.json"))));
});

test("stepping lights each kind of spec, forwards and backwards", async () => {
  await press("ArrowLeft");
  await marked("now", "?total");
  await marked("next", "charge(=total)");
  await press("ArrowLeft");
  await marked("now", "total()");

  await press("n", "n");
  await marked("failed", "Shipped");
  await sees(page, ".comparison dd", "no call");
  await press("f", ...Array(4).fill("ArrowLeft"));
  await isAt(String.raw`Order#\d+\.ship\(\)`);
  await marked("now", "ship()");
  await press("ArrowLeft");
  await marked("active", "Paid");

  await press("n", "n");
  await marked("failed", "pack(=order)");
  await press("ArrowLeft");
  await marked("now", "label(=order)");
  await marked("next", "pack(=order)");

  await press("n", "n");
  await marked("failed", "pre sensible");
  assert.deepEqual(await page.locator(".parts tr").allTextContents(), ["0 < price and price <= 1000false", "0 < pricefalse", "price-5"]);
  await press("p");
  await marked("failed", "pack(=order)");
});

test("the timeline, playing and the URL all seek", async () => {
  assert.equal(await page.locator(".marks span").count(), 4);
  await page.getByLabel("Timeline").fill("0");
  await sees(page, "#counter", /^1 \//);
  await page.getByLabel("Speed").selectOption("100");
  await press("Space");
  await marked("failed", "charge(=total)");
  await press("Shift+ArrowRight");
  await page.locator(".violation").waitFor({ state: "detached" });
  await page.locator("#specs button", { hasText: "Fulfil" }).click();
  await page.waitForURL(/#event=\d+&spec=Fulfil$/);
  const counter = await page.locator("#counter").textContent();
  await page.reload();
  await sees(page, "#counter", counter);
  await sees(page, "#picture h2", "Fulfil");
  await press("End");
  await isAt("the run ends");
});

test("the run is filtered and searched", async () => {
  const rows = () => page.locator("#run [role=option]").evaluateAll((all) => all.map((row) => row.ariaLabel));
  await press("Home", "/");
  await page.keyboard.type("CHARGE(42");
  await page.keyboard.press("Enter");
  await isAt(String.raw`Bank#\d+\.charge\(42\)`);
  await page.getByLabel("Scenario").selectOption("Checkout no. 1");
  await sees(page, "#run [role=status]", /^8 events/);
  await page.getByLabel("Scenario").selectOption("Any scenario");
  await page.getByLabel("Thread").selectOption({ label: "warehouse" });
  await page.getByLabel("Object or class").fill("Bank");
  await sees(page, "#run [role=status]", /^4 events/);
  assert.deepEqual((await rows()).map((row) => row.replace(/.*\./, "")), ["charge(8)", "charge returns true", "charge(25)", "charge returns true"]);
  await page.getByLabel("Search").fill("no such call");
  await page.keyboard.press("Enter");
  await sees(page, "#run [role=status]", "Not found");
});

test("coverage shows counts and what was never reached, also in a saved picture", async () => {
  await page.locator("#specs button", { hasText: "Checkout" }).click();
  await press("c");
  await page.getByRole("img", { name: /total\(\), reached 4 times/ }).waitFor();
  await marked("missed", "cancel()never");
  const { name, text } = await saved("s");
  assert.equal(name, "Checkout.svg");
  assert.ok(text.includes("never") && text.includes("<style>") && !text.includes("var(--"));
  await page.evaluate((svg) => Object.assign(new Image(), { src: `data:image/svg+xml,${encodeURIComponent(svg)}` }).decode(), text);
  await press("c");
});

test("an edit of each kind of spec checks the run again", async () => {
  const edits = [
    ["Checkout", "./checkout.puml", "=total", "=total.min(100)"],
    ["Order", "./order.mmd", "Open --> Cancelled", "Shipped --> Cancelled"],
    ["Fulfil", "./fulfil.puml", ":pack(=order);", ":perhaps pack;"],
  ];
  for (const [name, ...edit] of edits) {
    await retype(...edit);
    await sees(page, "#specs button", new RegExp(`^${name}[a-z]+held`));
  }
  // The run never evaluated the postcondition of the call that broke the precondition, so its values are not there.
  await retype("./cart.ocl", "0 < price", "-9 < price");
  await sees(page, "#specs button", /^Cart::add[a-z]+inconclusive, 14 checks, 1 inconclusive/);
  await sees(page, ".token-keyword", "context");
  assert.deepEqual(await saved("Control+s"), { name: "cart.ocl", text: shop.read("cart.ocl").replace("0 <", "-9 <") });

  await retype("./cart.ocl", "1000", "(1000");
  await page.locator(".cm-lint-marker-error").waitFor();
  await sees(page, "#summary", "Nothing was checked");

  await retype("./cart.ocl", "0 < price", "prices->size() < 9");
  await sees(page, ".problems li", /prices.*not recorded.*seqwatch run -s \.\/cart\.ocl --html/);
});

test("a wrong, cut or huge file gets a message, and edits survive it", async () => {
  const trace = readFileSync(shop.path("run.trace"));
  const [whole, damaged] = [shop.read("run.jsonl"), Buffer.from(trace).fill(7, trace.length - 9)];
  const cases = [
    [{ "photo.png": "\x89PNG\r\n\x1a\n" }, "[role=alert]", "photo.png: byte offset 0: this is not a seqwatch trace"],
    [{ "huge.trace": 257 << 20 }, "[role=alert]", "at most 256 MiB"],
    [{ "huge.puml": 33 << 20 }, "[role=alert]", "at most 32 MiB"],
    [{ "damaged.trace": damaged }, "[role=alert]", "the trace is corrupt"],
    [{ "cut.jsonl": whole.slice(0, -2000) }, ".problems", "the trace was cut short"],
  ];
  for (const [files, selector, text] of cases) {
    await drop(page, files);
    await sees(page, selector, text);
    await sees(page, ".cm-content", "prices->size() < 9");
  }
});

test("the empty page's example is this run", async () => {
  page.once("dialog", (dialog) => dialog.accept());
  await page.getByRole("button", { name: "Close all" }).click();
  await page.getByRole("button", { name: "Try the example" }).click();
  await marked("failed", "charge(=total)");
  assert.deepEqual((await page.evaluate(listed)).specs, listing(JSON.parse(shop.read("run.json"))).specs);
});

test("a call that is missing inside a `ref` is named, and its diagram does not pass for held", async () => {
  const tree = project("examples/btree");
  writeFileSync(tree.path("Main.java"), tree.read("Main.java").replace("slot++;", "{}"));
  tree.seqwatch(1, ["run", "-s", ".", "--html", "run.html", "--", "java", "Main.java"]);
  page = await open(browser, tree.path("run.html"));
  await marked("failed", "insert(=key)");
  await marked("pill", "violated in TreeInsert");
  await sees(page, ".comparison dd", "insert(=key)");
});
