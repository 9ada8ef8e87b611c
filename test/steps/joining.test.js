import { dump } from "js-yaml";
import { expect, onTestFinished, test } from "vitest";
import * as feature from "../../examples/feature/scenario.js";
import { declaredIn } from "../../src/proof/expectations/declared.ts";
import { describePull } from "../../src/report/description/description.ts";
import { merged, withOnly } from "../../src/steps/qa/placing.ts";
import { parse } from "../../src/syntax/parse.ts";
import { readRecipe } from "../../src/testing/recipe/read.ts";
import { MODULES, manifest } from "../proof/support.js";
import { OUTPUTS } from "../support/histories.js";
import { plannedRun } from "../support/local-run.js";
import { git } from "../support/repos.js";
import { shareTestRuns } from "../support/shared-runs.js";
import { CI, job, viewOf, workflow } from "../testing/ci/support.js";

shareTestRuns();

const {
  addTests,
  edit,
  lock,
  QA_TESTS,
  qaTests,
  SOURCE,
  source,
  submit,
  TESTS,
  testCase,
  turn,
  usual,
  verification,
  work,
  write,
} = feature;
const WORK = "dg/work/local-1";

test.for([
  [
    "a.test.js",
    'import { a } from "a";\nimport { z } from "z";\n\ndescribe("x", () => {\n  // Why\n  it("drop", () => a());\n  it("keep", () => z(a()));\n});\n\ndescribe("y", () => {\n  it("drop", () => a());\n});\n',
    'import { a, b } from "a";\r\n\r\nit("old", () => b());\r\n',
    'import { a, b } from "a";\r\nimport { z } from "z";\r\n\r\nit("old", () => b());\r\n\r\ndescribe("x", () => {\r\n  it("keep", () => z(a()));\r\n});\r\n',
  ],
  [
    "test_a.py",
    "from a import a\n\n\n@mark\ndef test_drop():\n    assert a()\n\n\ndef test_keep():\n    assert a()\n",
    'from a import a, b\n\n\ndef test_old():\n    assert b()\n\n\nif __name__ == "__main__":\n    main()\n',
    'from a import a, b\n\n\ndef test_old():\n    assert b()\n\n\ndef test_keep():\n    assert a()\n\n\nif __name__ == "__main__":\n    main()\n',
  ],
  [
    "a_test.go",
    'package a\n\nimport (\n\t"bytes"\n\t"os"\n\t"testing"\n\n\t"x.org/b/v2"\n)\n\nfunc Test_drop(t *testing.T) { os.Exit(0) }\n\nfunc Test_keep(t *testing.T) { b.F(bytes.B) }\n',
    'package a\n\nimport (\n\t"fmt"\n\t"testing"\n)\n\nfunc Test_old(t *testing.T) { fmt.Print() }\n',
    'package a\n\nimport (\n\t"bytes"\n\t"fmt"\n\t"testing"\n\t"x.org/b/v2"\n)\n\nfunc Test_old(t *testing.T) { fmt.Print() }\n\nfunc Test_keep(t *testing.T) { b.F(bytes.B) }\n',
  ],
  ["a.test.js", 'beforeEach(() => reset());\nit("keep", () => a());\n', 'it("old", () => b());\n', undefined],
])("a test of %s moves in with its imports, unless it needs more: case %#", async ([path, guest, home, expected]) => {
  const file = await parse(path, guest);
  const kept = declaredIn(file).filter(({ names }) => names.at(-1).endsWith("keep"));
  const pruned = withOnly(
    file,
    kept.map(({ node }) => node),
  );
  expect(merged(await parse(path, pruned), await parse(path, home))).toBe(expected);
});

test.for([
  [
    "a_test.go",
    'package a\n\nimport (\n\t"os"\n\t"testing"\n)\n\nfunc Test_keep(t *testing.T) {}',
    "\n\nfunc Test_drop(t *testing.T) { os.Exit(0) }",
    '\t"os"\n',
  ],
  [
    "test_a.py",
    "import os\r\nimport a\r\n\r\ndef test_keep():\r\n    a.f()",
    "\r\n\r\ndef test_drop():\r\n    a.f(os.sep)",
    "import os\r\n",
  ],
  [
    "a.test.js",
    'import "x";\nimport a from "a";\nimport b from "b";\nit("keep", () => a());',
    '\nit("drop", () => b());',
    'import b from "b";\n',
  ],
])("a test that is left out of %s takes the imports that only it used", async ([path, start, dropped, unused]) => {
  const file = await parse(path, start + dropped);
  expect(withOnly(file, [declaredIn(file)[0].node])).toBe(start.replace(unused, ""));
});

const untested = source.replace(
  "  const seen",
  '  if (text.length > 40) {\n    throw new RangeError("Too long");\n  }\n  const seen',
);

test("in a strict repository the head is formatted and generated, and QA's tests join only where they add something", async () => {
  const biome = `${MODULES}/.bin/biome`;
  const files = {
    "package.json": manifest("node --test", {
      scripts: { style: `${biome} format src test`, lint: "! grep -rn TODO src" },
    }),
    "biome.json": JSON.stringify({ formatter: { indentStyle: "space", lineWidth: 120 } }),
    "tools/lines.sh": `sed -n /seen/= ${SOURCE} > seen.txt\n`,
    "seen.txt": "",
    [CI]: dump(
      workflow({
        test: job(["npm test"]),
        checks: job([
          "npm run style",
          "npm run lint",
          "sh tools/lines.sh",
          "git diff --exit-code",
          "mypy-absent-lint",
          "grep -q never README.md",
          { uses: "some/scanner@v1" },
        ]),
      }),
    ),
  };
  const long = testCase("refuses a long text", `assert.throws(()=>parseDuration('1'.repeat(50)+'s'), /Too long/)`);
  const { baseline } = OUTPUTS.scan;
  baseline.proven = { recipe: await readRecipe(viewOf({ ...files, [TESTS]: "" }), {}), key: "", failing: 0 };
  onTestFinished(() => delete baseline.proven);
  const local = await plannedRun({
    files,
    script: [
      [
        "develop",
        [
          turn(
            addTests,
            edit(TESTS, '("1h30m"), 5', "('1h30m'),5"),
            lock,
            write(SOURCE, `// TODO\n${untested.replaceAll(";\n", "\n")}`),
          ),
          submit(work),
          // A locked test that is only reformatted stays locked.
          turn(edit(SOURCE, "// TODO\n", ""), feature.call("run", { command: `sed -i 's/, 5_4/,5_4/' ${TESTS}` })),
          submit(work),
        ],
      ],
      ["qa", [turn(write(QA_TESTS, `${qaTests}\n${long}\n`)), submit(verification)]],
      ...usual("review", "rescan"),
    ],
  });
  while (local.due()) await local.next();
  const { state } = local.run;
  expect([state.wait, local.model.unused()]).toEqual([undefined, []]);
  expect(state.ready).toBeDefined();
  expect(local.briefs("develop")[0]).toMatch(/npm run lint.*sh tools\/lines.sh/s);
  expect(local.told("develop").join()).toMatch(/The command for lint fails.*TODO/s);

  expect(git(local.dir, "diff", "--name-only", "main", WORK).split("\n")).toEqual(["seen.txt", SOURCE, TESTS]);
  expect(`${git(local.dir, "show", `${WORK}:${SOURCE}`)}\n`).toBe(untested);
  expect(git(local.dir, "show", `${WORK}:seen.txt`)).toBe("8\n11\n12");
  const tests = git(local.dir, "show", `${WORK}:${TESTS}`);
  expect(tests).toContain('("1h30m"), 5_400_000');
  expect(tests).toContain('assert.throws(() => parseDuration("1".repeat(50) + "s"), /Too long/);');
  expect(tests).not.toContain("not adjacent");
  expect(git(local.dir, "grep", "-l", "not adjacent", "dg/board/local-1")).toContain("test-report");

  const outputs = [...state.units.values()].map(({ accepted }) => accepted);
  const cited = outputs
    .find((one) => one?.kind === "coverage")
    .rows.flatMap(({ criteria }) => criteria.flatMap((one) => one.tests));
  expect(cited.map(({ id }) => id)).toEqual(work.evidence.flatMap((one) => one.tests));
  expect(describePull(state, null)).toMatch(
    /CI step that was not run here.*grep -q never.*step 6 \| it fails without the change too.*mypy-absent-lint.*step 5 \| its program is not installed.*some\/scanner@v1.*step 7 \| it is an action/s,
  );
});

test("the settings' commands format and generate, and QA's tests join for a criterion that never failed and for a mutant", async () => {
  const weak = { ...work, evidence: [work.evidence[0], { criterion: "AC-2", tests: [`${TESTS} > reads one unit`] }] };
  const edge = testCase(
    "refuses 41 characters",
    'assert.throws(() => parseDuration("1".repeat(40) + "s"), /Too long/);',
  );
  const house = feature.testFile([
    'import { readdirSync, readFileSync } from "node:fs";',
    testCase(
      "no test is unfinished",
      'for (const name of readdirSync("test")) assert.doesNotMatch(readFileSync("test/" + name, "utf8"), /FIX[M]E/);',
    ),
  ]);
  const conventions = { format: `sed -i 's/ *$//' ${SOURCE}`, generate: `sed -n /seen/= ${SOURCE} > seen.txt` };
  const local = await plannedRun({
    files: { "seen.txt": "", "test/house.test.js": house },
    settings: dump({ conventions }),
    script: [
      ["develop", [turn(addTests, lock, write(SOURCE, untested.replaceAll(";\n", ";  \n"))), submit(weak)]],
      [
        "qa",
        [edge.replace(");\n", "); // FIXME\n"), edge].flatMap((text) => [
          turn(write(QA_TESTS, `${qaTests}\n${text}\n`)),
          submit(verification),
        ]),
      ],
    ],
  });
  expect((await local.next()).accepted.generated).toEqual(["seen.txt"]);
  expect(`${git(local.dir, "show", `${WORK}:${SOURCE}`)}\n`).toBe(untested);
  const { accepted } = await local.next();
  // It passes alone, and breaks another test once it has joined.
  expect(local.told("qa").join()).toMatch(/With your tests added: .*no test is unfinished fails in the whole suite/);
  const moved = `${TESTS} > finds a repeat that is not adjacent`;
  expect(accepted.joined).toContainEqual({ test: moved, why: "It shows AC-2." });
  expect(accepted.joined).toContainEqual({
    test: `${TESTS} > refuses 41 characters`,
    why: `It notices when ${SOURCE}:5 is broken.`,
  });
  expect(accepted).toMatchObject({ files: [], evidence: [{ tests: [] }, { tests: [moved] }] });
});

test("QA's test joins the file that the developer was granted for its own", async () => {
  const path = "test/parts.test.js";
  const own = addTests.input.new_text.replace(/test\("refuses what$/, "");
  const evidence = work.evidence.map((item) => ({ ...item, tests: item.tests.map((id) => id.replace(TESTS, path)) }));
  const granted = feature.call("write_file", { path, content: feature.testFile([own]), why: "It is its own subject" });
  const long = testCase("refuses a long text", 'assert.throws(() => parseDuration("1".repeat(50) + "s"), /Too long/);');
  const local = await plannedRun({
    plan: { tasks: [{ ...feature.task, files: { ...feature.task.files, test: ["test/unwritten.test.js"] } }] },
    script: [
      ["develop", [turn(granted, lock, write(SOURCE, untested)), submit({ ...work, evidence })]],
      ["qa", [turn(write(QA_TESTS, `${qaTests}\n${long}\n`)), submit(verification)]],
    ],
  });
  await local.next();
  expect((await local.next()).accepted.joined).toContainEqual(
    expect.objectContaining({ test: `${path} > refuses a long text` }),
  );
});
