import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import {
  addTests,
  edit,
  lock,
  SOURCE,
  scan,
  source,
  submit,
  TESTS,
  task,
  testCase,
  testFile,
  turn,
  usual,
  work,
  write,
} from "../../examples/feature/scenario.js";
import { coverageReport } from "../../src/report/description/report.ts";
import { featureRepo, plannedRun } from "../support/local-run.js";
import { startRegistry, TINY, TOKEN } from "../support/registry.js";
import { commitFiles, git } from "../support/repos.js";
import { shareTestRuns } from "../support/shared-runs.js";

shareTestRuns();

test("a refactor onto a new dependency passes every gate, guided by an AGENTS.md that is a link", async () => {
  const { npmrc, env } = await startRegistry();
  const dir = featureRepo({
    ".npmrc": npmrc,
    "package-lock.json": '{ "lockfileVersion": 3, "packages": {} }',
    "docs/guide.md": "Never use var.",
  });
  symlinkSync("./docs/guide.md", join(dir, "AGENTS.md"));
  commitFiles(dir, {});
  const refactor = {
    ...task,
    title: "Take the millisecond from tiny",
    kind: "refactor",
    files: { create: [], modify: [SOURCE], test: [] },
    criteria: [{ id: "AC-1", requirement: "R-1", text: "`250ms` still gives 250", check: "test" }],
  };
  const useTiny = edit(SOURCE, "const UNITS = { ms: 1,", 'import ms from "tiny";\n\nconst UNITS = { ms,');
  const local = await plannedRun({
    dir,
    registryToken: TOKEN,
    settings: JSON.stringify({ sandbox: { env } }),
    plan: {
      tasks: [refactor],
      requirements: [{ ...scan.requirements[0], status: "present" }],
      newDependencies: [TINY],
    },
    script: [
      ["develop", [turn(useTiny), submit({ summary: "The unit comes from tiny." })]],
      ["qa", [submit({ evidence: [{ criterion: "AC-1", tests: [`${TESTS} > reads one unit`] }] })]],
      ...usual("review"),
      ["rescan", [submit({ modules: scan.modules, gaps: [] })]],
    ],
  });
  while (local.due()) await local.next();
  expect(local.run.state.wait).toBeUndefined();
  expect(local.subjects()).toEqual(["Add tiny", refactor.title]);
  expect(git(dir, "show", "dg/work/local-1:package-lock.json")).toContain("node_modules/tiny");
  expect(coverageReport(local.run.state, null)).toMatch(
    /behaviour is kept.*Approved with the plan.*tiny.*it held before the change too/s,
  );
  expect(local.briefs("develop")[0]).toContain("<repository_guidance>\n== AGENTS.md\nNever use var.");
});

test("a command criterion whose new test file passes on the old source proves nothing", async () => {
  const file = "test/repeat.test.js";
  const [sum, repeat] = task.criteria;
  const criteria = [sum, { ...repeat, check: "command", command: `node --test ${file}` }];
  const tests = testFile([testCase("refuses a repeat", 'assert.throws(() => parseDuration("1h2h"), RangeError);')]);
  const evidence = work.evidence.slice(0, 1);
  const local = await plannedRun({
    plan: { tasks: [{ ...task, criteria, files: { ...task.files, test: [TESTS, file] } }] },
    script: [
      ["develop", [turn(addTests, write(file, tests), lock, write(SOURCE, source)), submit({ ...work, evidence })]],
      ["qa", [submit({ evidence })]],
      ...usual("review", "rescan"),
    ],
  });
  while (local.due()) await local.next();
  expect(local.run.state.wait).toMatchObject({ kind: "gaps", requirements: ["R-2"] });
});
