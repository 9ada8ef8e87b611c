// Times `dg verify` against one plain run of a CPU-bound suite of 40 files, on a change that touches one.
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { commitFiles, makeRepo, tempDir } from "../../test/support/repos.js";

const FILES = 40;
const STEPS = 100_000_000;
const LIMITS = { "base not cached": 3, "base cached": 2 };
const ROUNDS = 3;

const source = (body) => `export function scale(value) {\n${body}}\n`;
const tests = (index, more = "") => `import assert from "node:assert/strict";
import { test } from "node:test";
import { scale } from "../src/m${index}.js";

test("scales", () => {
  let hash = 1;
  for (let step = 0; step < ${STEPS}; step++) hash = Math.imul(hash ^ (hash >>> 7), 31) + step | 0;
  assert.ok(Number.isInteger(hash));
  assert.equal(scale(2), 4);
});
${more}`;

export function project() {
  const files = { "package.json": JSON.stringify({ type: "module", scripts: { test: "node --test" } }) };
  for (let index = 0; index < FILES; index++) {
    files[`src/m${index}.js`] = source("  return value * 2;\n");
    files[`test/m${index}.test.js`] = tests(index);
  }
  const dir = makeRepo(files);
  commitFiles(dir, {
    "src/m0.js": source("  if (value < 0) return 0;\n  if (value > 50) return 100;\n  return value * 2;\n"),
    "test/m0.test.js": tests(0, 'test("clamps", () => assert.deepEqual([-1, 60].map(scale), [0, 100]));\n'),
  });
  return dir;
}

/** Seconds on the clock and of processor time, which a busy machine distorts less. A verdict that fails throws. */
export function seconds(cwd, args, env = {}) {
  const script = 'TIMEFORMAT="%R %U %S"; { time "$@" >/dev/null 2>&1; } 2>&1';
  const options = { cwd, env: { ...process.env, LC_ALL: "C", ...env }, encoding: "utf8" };
  const [clock, user, system] = execFileSync("bash", ["-c", script, "bash", process.execPath, ...args], options)
    .split(" ")
    .map(Number);
  return { clock, processor: user + system };
}

export const median = (values) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];

export function measure(built) {
  const dir = project();
  const verify = [join(built, "dg.mjs"), "verify", "--base", "HEAD~"];
  const samples = Array.from({ length: ROUNDS }, () => {
    const cache = { XDG_CACHE_HOME: tempDir() };
    return [seconds(dir, ["--test"]), seconds(dir, verify, cache), seconds(dir, verify, cache)];
  });
  return ["clock", "processor"].flatMap((kind) =>
    Object.entries(LIMITS).map(([name, most], index) => ({
      what: `dg verify, ${name}, times a plain run in ${kind} time`,
      value: median(samples.map((round) => round[index + 1][kind] / round[0][kind])),
      most,
    })),
  );
}
