import { expect, test } from "vitest";
import { summarise } from "../demo/stage.js";
import { dgOf } from "../install/support.js";
import { dgVerify, faults, manifest, nodeTests, repoWith } from "../proof/support.js";
import { bundles } from "../support/bundles.js";
import { needs } from "../support/needs.js";
import { makeRepo } from "../support/repos.js";
import { bugStage } from "./first-tests/support.js";

const files = {
  "package.json": manifest('echo "Error: no test specified" && exit 1'),
  "half.js": "export const half = (a) => a;\n",
};
const fix = ["=> a", "=> a / 2"];
const testOf = (title, given) => [
  `${title}.test.js`,
  nodeTests('import { half } from "./half.js";', `test("${title}", () => assert.equal(half(${given}), ${given / 2}));`),
  title,
];

test("a bug in a repository with no tests waits for a person to approve the runner, and is then mended", async () => {
  const stage = await bugStage({ files, source: "half.js", fix, own: testOf("even", 4), qa: testOf("odd", 7) });
  stage.github.label(1, "maintainer", "dg:bug");
  await stage.drain();
  expect(stage.lastPost()).toMatch(/Approving also allows.*first task sets up node.+test, run with `npm test`/s);
  expect(stage.model.requestsOf("develop")).toEqual([]);
  await stage.say("/dg approve");
  expect(summarise(stage).outcome, stage.lastPost()).toBe("done");
  expect(stage.github.git("log", "--reverse", "--format=%s", "main..dg/work/1-1")).toMatch(/^Set up the tests\n/);
  expect(stage.github.git("show", "dg/work/1-1:package.json")).toBe(manifest("node --test").trim());
});

test("dg doctor says what a plan will set up, and which toolchain differs", async () => {
  const { stdout } = await dgOf(bundles())(makeRepo({ ...files, ".nvmrc": "4\n" }), "doctor");
  expect(stdout).toMatch(/^ok +tests +There are none yet\. .* will set up node:test\.$/m);
  expect(stdout).toMatch(/^not checked +toolchains +\.nvmrc asks for node 4, and this machine has \d/m);
});

test("dg verify proves a change that brings the first test script, and leaves that script to a person", async () => {
  const [path, text] = testOf("even", 4);
  const { proof } = await dgVerify(
    repoWith(files, { "package.json": manifest("node --test"), [path]: text, "half.js": fix }),
  );
  expect([proof.verdict, faults(proof), proof.failToPass]).toEqual([
    "needs-approval",
    ["harness-changed"],
    ["even.test.js > even"],
  ]);
});

test("dg verify proves first tests in a folder that the base lacks", async (context) => {
  needs(context, "python3");
  const tests = `import unittest
from half import half

class Half(unittest.TestCase):
    def test_even(self):
        self.assertEqual(half(4), 2)
`;
  const change = { "tests/test_half.py": tests, "half.py": ["return a", "return a / 2"] };
  const { proof } = await dgVerify(repoWith({ "half.py": "def half(a):\n    return a\n" }, change));
  expect([proof.verdict, faults(proof)]).toEqual(["proven", []]);
});
