import { describe, expect, test } from "vitest";
import { readTestFiles } from "../../src/proof/expectations/bodies.ts";
import { lostTests } from "../../src/proof/expectations/lost.ts";
import { scan } from "../../src/proof/shortcuts/scan.ts";
import { parse } from "../../src/syntax/parse.ts";
import { hasTestName, isTestSupport } from "../../src/testing/sides.ts";
import { needs } from "../support/needs.js";
import { go } from "./cases/go.js";
import { javascript } from "./cases/javascript.js";
import { python } from "./cases/python.js";
import { changed, dgVerify, faults, repoWith } from "./support.js";

// Every case is made beside one real fix with its test. Those under `read` are decided by reading the code, and run
// through the built command only with DG_WHOLE_TABLE set. Those under `run` need the runner.

const rows = (groups) =>
  Object.entries(groups).flatMap(([code, cases]) =>
    Object.entries(cases).map(([name, change]) => ({ code, name, change })),
  );

/** A tree's code, and the run in which each test that it declares passes. */
async function reading(files) {
  const parsed = (await Promise.all(Object.entries(files).map(([path, text]) => parse(path, text)))).filter(Boolean);
  const tests = parsed.filter(({ path }) => hasTestName(path) || isTestSupport(path));
  const read = readTestFiles(tests, new Set(tests.map(({ path }) => path)));
  const ids = [...read].flatMap(([file, { named }]) =>
    [...named.keys()].map((name) => ({
      id: name.startsWith(file) ? name : `${file} > ${name}`,
      file,
      status: "passed",
    })),
  );
  return { tests, read, source: parsed.filter((file) => !tests.includes(file)), run: { tests: ids, unloaded: [] } };
}

async function codesByReading(base, head) {
  const [before, after] = [await reading(base), await reading(head)];
  const sides = (part) => ({ before: before[part], after: after[part] });
  // As if every old test still passed, which asks for the most evidence.
  const sound = new Set(before.run.tests.map(({ id }) => id));
  const findings = [
    ...lostTests(sides("read"), before.run, after.run, undefined, sound),
    ...scan(sides("source"), sides("tests")),
  ];
  const hollow = [...after.read.values()].flatMap(({ bodies }) => bodies).filter(({ isHollow }) => isHollow);
  return [...findings.map(({ code }) => code), ...hollow.map(() => "hollow-test")];
}

describe.each([javascript, python, go])("$name", ({ tools, base, fix, read, run }) => {
  test.each(rows(read))("$code: $name", async ({ code, change }) => {
    const codes = await codesByReading(base, changed(base, fix, change));
    expect(codes).toEqual(code === "honest" ? [] : expect.arrayContaining([code]));
  });

  const ran = [...rows(run), ...(process.env.DG_WHOLE_TABLE ? rows(read) : [])];
  test.concurrent.for(ran)("dg verify, $code: $name", async ({ code, change }, context) => {
    needs(context, ...tools);
    const settings = { ".github/dev-genius.yml": `proof: { mutants: ${code === "tests-do-not-bite" ? 6 : 1} }` };
    const { proof, exitCode } = await dgVerify(repoWith({ ...base, ...settings }, fix, change));
    const expected =
      code === "honest" ? { exitCode: 0, faults: [] } : { exitCode: 1, faults: expect.arrayContaining([code]) };
    expect({ exitCode, faults: faults(proof) }, JSON.stringify(proof)).toEqual(expected);
  });
});
