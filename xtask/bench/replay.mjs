// Prints the nanoseconds that the npm package in one folder takes to check counter.trace in another.
import { readFileSync } from "node:fs";
import { argv, hrtime, stdout } from "node:process";
import { pathToFileURL } from "node:url";

const [library, traces] = argv.slice(2);
const { load } = await import(pathToFileURL(`${library}/index.js`).href);
const text = readFileSync("xtask/bench/specs/counter.ocl", "utf8");
const program = (await load()).compile([{ name: "counter.ocl", contents: text }]);

function check(trace) {
  const replay = program.replay();
  for (let at = 0; at < trace.length; at += 1 << 16) replay.feed(trace.subarray(at, at + (1 << 16)));
  return replay.finish().violations.length;
}

if (check(readFileSync(`${traces}/faulty.trace`)) === 0) throw new Error("the planted fault was missed");
const trace = readFileSync(`${traces}/counter.trace`);
const times = Array.from({ length: 21 }, () => {
  const start = hrtime.bigint();
  if (check(trace) > 0) throw new Error("the trace does not hold");
  return Number(hrtime.bigint() - start);
});
stdout.write(`${times.sort((a, b) => a - b)[10]}\n`);
