// The package as a host meets it.

import assert from "node:assert/strict";
import { test } from "node:test";
import { load } from "seqwatch";

const engine = await load();
const BOX = { type: "Box", fields: ["size: int", "lid: Lid"], methods: ["add(long)", "fits(long): boolean"] };
const ADD = { call: "add", on: "Box#1", args: [1] };
const refused = (message) => ({ name: "SeqwatchError", message });
const verdict = (monitor) => monitor.finish().specs[0].verdict;

function requiring(condition, host) {
  const contents = `context Box::add(n: Integer) pre: ${condition}`;
  const monitor = engine.compile([{ name: "box.ocl", contents }]).monitor(host);
  assert.ok(monitor.declare(BOX).methods.includes("add"));
  return monitor;
}

test("a faulty spec gives diagnostics, and does not run", () => {
  const program = engine.compile([{ name: "a.ocl", contents: "context Box\ninv: size >" }]);
  const [{ severity, file, line }] = program.report().diagnostics;
  assert.deepEqual([severity, file, line], ["error", "a.ocl", 2]);
  assert.equal(engine.exitStatus(program.report()), 2);
  assert.throws(() => program.monitor(), refused(/a\.ocl:2/));
  assert.throws(() => program.replay(), refused(/a\.ocl:2/));
});

test("includes and limits are options", () => {
  const spec = { name: "specs/a.puml", contents: "@startuml\n!include ../parts/b.puml\n@enduml\n" };
  const includes = [{ name: "parts/b.puml", contents: "[-> Box : add(n)\n" }];
  assert.equal(engine.compile([spec], { includes }).report().specs[0].checked, 1);
  assert.match(engine.render(engine.compile([spec]).report()), /no file of this name/);
  assert.match(engine.render(engine.compile([spec], { limits: { "file-size": 9 } }).report()), /file-size/);
  assert.throws(() => engine.compile([spec], { limits: { size: 9 } }), refused(/no limit `size`/));
});

test("feed gives a violation, and then its repeats", () => {
  const monitor = requiring("n > 1");
  const kinds = () => [...monitor.feed(ADD), ...monitor.feed({ return: undefined })].map((notice) => notice.kind);
  assert.deepEqual([kinds(), kinds()], [["violation"], ["repeat"]]);
  assert.equal(monitor.report().violations[0].count, 2);
});

test("a tick reports the next deadline, which the time scale stretches", () => {
  const spec = { name: "a.puml", contents: "@startuml\n[-> Box : add(n) {<= 2 ms}\n@enduml\n" };
  const program = engine.compile([spec], { limits: { "time-scale": 1.5 } });
  const plain = engine.compile([{ name: "a.ocl", contents: "context Box inv: size > 0" }]);
  assert.deepEqual([program.needsTime(), program.followsTasks()], [true, true]);
  assert.deepEqual([plain.needsTime(), plain.followsTasks()], [false, false]);
  const monitor = program.monitor();
  const kinds = (event) => monitor.feed(event).map((notice) => notice.kind);
  monitor.declare(BOX);
  monitor.feed({ ...ADD, thread: 4, time: 1000 });
  assert.deepEqual(monitor.nextDeadline(), { time: 3_001_000, thread: 4 });
  assert.deepEqual(kinds({ event: "tick", time: 3_001_000 }), []);
  assert.deepEqual(kinds({ event: "tick", time: 3_001_001 }), ["violation"]);
  assert.equal(monitor.nextDeadline(), undefined);
  assert.deepEqual(kinds({ return: undefined, thread: 4, time: 5_000_000 }), ["overdue"]);
  assert.throws(() => monitor.feed({ suspend: 1, as: 5 }), refused(/has 0 open/));
});

test("numbers reach the host as they were fed", () => {
  const asked = [];
  const monitor = requiring("fits(n) and fits(3)", (question) => {
    asked.push(...question.args);
    return { is: true };
  });
  for (const n of [2n ** 62n + 1n, 2 ** 40]) monitor.feed({ ...ADD, args: [n] });
  assert.deepEqual(asked, [2n ** 62n + 1n, 3, 2 ** 40, 3]);
});

test("a host may declare a type while it answers, and nothing else", () => {
  const monitor = requiring("lid.open", (question) => {
    if (question.field !== "lid") return question.field === "open" ? { is: true } : undefined;
    assert.throws(() => monitor.feed(ADD), refused(/may only declare/));
    assert.throws(() => monitor.free(), refused(/cannot free/));
    monitor.declare({ type: "Lid", fields: ["open: boolean"] });
    return { is: { ref: "Lid#2" } };
  });
  monitor.feed(ADD);
  assert.equal(verdict(monitor), "held");
});

test("a host that cannot answer never gives a pass", () => {
  const hosts = [
    [undefined, "inconclusive", /size/],
    [() => assert.fail("no such box"), "error", /no such box/],
    [() => ({ iss: 1 }), "error", /iss/],
    [async () => ({ is: 1 }), "error", /promise/],
  ];
  for (const [host, expected, words] of hosts) {
    const monitor = requiring("size > 0", host);
    monitor.feed(ADD);
    assert.equal(verdict(monitor), expected);
    assert.match(engine.render(monitor.report()), words);
  }
});

test("a clone goes its own way", () => {
  const monitor = requiring("size > 0", () => ({ is: 1 }));
  monitor.feed(ADD);
  const clone = monitor.clone((question) => ("field" in question ? { is: 0 } : undefined));
  for (const each of [clone, monitor]) each.feed(ADD);
  assert.deepEqual([verdict(monitor), verdict(clone), clone.report().specs[0].checks], ["held", "violated", 2]);
});

test("mistakes are refused, and harm nothing", () => {
  const monitor = requiring("n > 0");
  assert.throws(() => monitor.feed({ ...ADD, on: "Bag#1" }), refused(/Bag/));
  assert.throws(() => monitor.feed({ ...ADD, args: [] }), refused(/add/));
  assert.throws(() => monitor.feed({ end: true }), refused(/recorded trace/));
  assert.throws(() => monitor.feed(undefined), refused(/needs exactly one/));
  assert.throws(() => engine.render({}), refused(/not a report/));
  assert.throws(() => engine.compile([{ name: "a.ocl" }]), TypeError);
  const replay = engine.compile([{ name: "a.ocl", contents: "context Box inv: true" }]).replay();
  assert.throws(() => replay.feed(7), TypeError);
  assert.throws(() => replay.feed("hello\n"), refused(/byte offset 0/));
  monitor.feed(ADD);
  assert.equal(verdict(monitor), "held");
  assert.throws(() => monitor.feed(ADD), refused(/has finished/));
  monitor.free();
  assert.throws(() => monitor.report(), refused(/freed/));
});

test("a scope gives its own report, and a finding has its scope and time", () => {
  const monitor = requiring("n > 1");
  monitor.feed({ ...ADD, args: [2], id: 1 });
  monitor.feed({ open: "adds", handle: 7 });
  const [{ violation }] = monitor.feed({ ...ADD, id: 2, parent: 1, in: 7, thread: 2, time: 2 ** 40 });
  assert.deepEqual([violation.scope, violation.time], ["adds", 2 ** 40]);
  const [{ kind, scope, name, report }] = monitor.feed({ close: 7 });
  assert.deepEqual([kind, scope, name, report.specs[0].checks], ["scope", 7, "adds", 1]);
  assert.equal(monitor.finish().specs[0].checks, 2);
});

test("an id that is taken or not open is refused, and harms nothing", () => {
  const monitor = requiring("n > 0");
  monitor.feed({ ...ADD, id: 1 });
  assert.throws(() => monitor.feed({ ...ADD, id: 1 }), refused(/id 1 is open already/));
  assert.throws(() => monitor.feed({ return: null, id: 2 }), refused(/no open call has the id 2/));
  monitor.feed({ return: null, id: 1 });
  monitor.feed({ ...ADD, id: 1 });
  assert.equal(monitor.finish().specs[0].checks, 2);
});
