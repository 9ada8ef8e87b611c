import { expect, test } from "vitest";
import { Proof } from "../../src/domain/outputs/proof.ts";
import { readTestChange } from "../../src/proof/change.ts";
import { coverageReport } from "../../src/report/description/report.ts";
import { reportPage } from "../../src/report/html/page.ts";
import { recordOf } from "../../src/report/run/record.ts";
import { proofLines, proofSummary } from "../../src/report/sections/proof.ts";
import { breakTest } from "../../src/syntax/break-test.ts";
import { parse } from "../../src/syntax/parse.ts";
import { History } from "../support/histories.js";
import { manifest, nodeTests, open } from "./support.js";

test("a proof names the checks that it did not make, and its reports say so", async () => {
  const tests = (...lines) => nodeTests('import { execSync } from "node:child_process";', ...lines);
  const says = (word) => `test("${word}", () => assert.match(String(execSync("sh say.sh")), /${word}/));`;
  const files = {
    "package.json": manifest("node --test"),
    "say.sh": "echo one\n",
    "test/say.test.js": tests(says("one")),
  };
  const change = {
    "say.sh": "echo one two\n",
    "words.json": "[]",
    "test/say.test.js": tests(says("one"), says("two")),
  };
  const proof = Proof.parse(await (await open(files, { change })).judge());
  expect(proof).toMatchObject({ verdict: "proven", unchecked: [{ file: "say.sh", checks: ["mutants", "shortcuts"] }] });
  const line = "say.sh: no mutants, no search for short cuts";
  expect(proofLines(proof)).toEqual(
    expect.arrayContaining([`  ${line}`, "Unread:   1 changed file, not fully checked"]),
  );
  expect(proofSummary(proof, "")).toContain(line);

  const run = new History({ outputs: { finish: { kind: "coverage", head: "head", rows: [], proof } } });
  run.passUntil();
  run.say({ name: "approve" });
  run.passUntil();
  for (const report of [coverageReport(run.state, null), reportPage(recordOf(run.state, run.entries))])
    expect(report).toMatch(/not fully checked.*say\.sh.*: no mutants, no search for short cuts/);
});

test("a test file whose tests cannot be read is compared line by line", async () => {
  const files = {
    "package.json": manifest("node --test"),
    "test/add.pl": "is(add(1, 2), 3);\n",
    "test/add.php": "<?php\nassert(add(1, 2) === 3);\n",
    "test/AddTest.kt": 'class AddTest : StringSpec({\n  "adds" { add(1, 2) shouldBe 3 }\n})\n',
    "test/read_test.rb": "def test_adds\n  assert_equal 3, add(1, 2)\nend\n",
    "test/sums.csv": "1,2,3\n",
  };
  const change = Object.fromEntries(Object.entries(files).map(([path, text]) => [path, text.replace("3", "4")]));
  const { testbed, repository, base, head } = await open(files, { change });
  const { unchecked, lostData } = await readTestChange(testbed, repository, { base, head });
  expect(unchecked).toEqual([
    { file: "test/AddTest.kt", checks: ["expectations", "hollow-tests"] },
    { file: "test/add.php", checks: ["expectations", "hollow-tests"] },
    { file: "test/add.pl", checks: ["expectations", "hollow-tests", "shortcuts"] },
  ]);
  expect(lostData.map(({ file }) => file)).toEqual([...unchecked.map(({ file }) => file), "test/sums.csv"]);
});

test.each(["a.js", "a.py", "a.go", "a.rs", "a.java", "a.rb", "a.php", "a.cs", "a.kt", "a.c"])(
  "a broken %s is no code",
  async (path) => {
    const { root } = await parse(path, await breakTest(path, ""));
    expect(root.some(({ type }) => type === "ERROR")).toBe(true);
  },
);
