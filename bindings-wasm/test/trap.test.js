// A real trap: the module is given too little memory.

import assert from "node:assert/strict";
import { test } from "node:test";
import { setFlagsFromString } from "node:v8";
import { TrapError, load } from "seqwatch";

setFlagsFromString("--wasm-max-mem-pages=256");
const engine = await load();
const exhaust = () => engine.compile([{ name: "big.ocl", contents: new Uint8Array(20 << 20) }]);

function monitor(host) {
  const made = engine.compile([{ name: "a.ocl", contents: "context Box::add() pre: size > 0" }]).monitor(host);
  made.declare({ type: "Box", fields: ["size: int"], methods: ["add()"] });
  return made;
}

function assertStartsAfresh() {
  const fresh = monitor(() => ({ is: 1 }));
  fresh.feed({ call: "add", on: "Box#1" });
  assert.equal(fresh.finish().specs[0].verdict, "held");
}

test("a trap discards the instance", () => {
  const earlier = monitor();
  assert.throws(exhaust, TrapError);
  assert.throws(() => earlier.report(), TrapError);
  assertStartsAfresh();
  assert.throws(() => earlier.report(), TrapError);
  earlier.free();
});

test("a trap inside a callback ends the call that waits for it", () => {
  assert.throws(() => monitor(exhaust).feed({ call: "add", on: "Box#1" }), TrapError);
  assertStartsAfresh();
});
