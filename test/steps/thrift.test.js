import { expect, test } from "vitest";
import {
  addTests,
  call,
  lock,
  planning,
  SOURCE,
  scan,
  source,
  submit,
  TESTS,
  task,
  turn,
  usual,
  work,
  write,
} from "../../examples/feature/scenario.js";
import { withTestIds } from "../../src/expert/judging/evidence.ts";
import { plannedRun } from "../support/local-run.js";
import { needs } from "../support/needs.js";
import { featureStage } from "../support/stage.js";

test("in a repository of 1,000 files the first requests are small, and a second scan does not run the tests again", async () => {
  const files = Object.fromEntries(Array.from({ length: 1000 }, (_, n) => [`lib/part-${n % 60}/unit-${n}.js`, ""]));
  const uncited = submit({ ...scan, stack: [{ text: "Made up", file: "absent.js", line: 1 }] });
  const stage = await featureStage({ files, script: [["scan", Array(3).fill(uncited)], ...planning] });
  const jobs = await stage.say("/dg plan");
  expect(stage.model.unused()).toEqual([]);
  const scans = jobs.filter(({ name }) => name.includes("gate 0"));
  expect(scans.map(({ log }) => log.includes("Running the tests"))).toEqual([true, false]);
  expect(Math.max(...Object.values(stage.model.firstRequests()))).toBeLessThanOrEqual(8000);
});

test("an expert who asks for the same run of the same files is given the last result, and told so", async () => {
  const runTests = call("run_tests");
  const stop = call("blocked", { reason: "Enough" });
  const local = await plannedRun({ script: [["develop", [turn(runTests, runTests, addTests, runTests), turn(stop)]]] });
  await local.next();
  const [first, second, , third] = local.told("develop");
  expect(second).toMatch(/^Not run again/);
  expect(second).toContain(first);
  expect(third).toContain("adds up several parts");
  expect(third).not.toContain("Not run again");
});

test("a whole task fits in one turn, which stops short of a lock or a result after a failure", async () => {
  const evidence = work.evidence.map((item) => ({ ...item, tests: item.tests.map((id) => id.split(" > ").at(-1)) }));
  const finish = (text) => [write(SOURCE, text), call("run_tests"), call("submit", { ...work, evidence })];
  const misfit = call("edit_file", { path: TESTS, old_text: "absent", new_text: "" });
  const warned = `${source}// FIXME\n`;
  const script = [
    turn(misfit, lock, ...finish(source)),
    turn(lock, ...finish(source)),
    turn(addTests, lock, ...finish("export const parseDuration = () => 0;\n")),
    turn(...finish(warned)),
    turn(...finish(source)),
  ];
  const local = await plannedRun({
    files: { "lint.sh": `grep -Hn -e FIXME -e export ${SOURCE} | sed 's/$/ warning/'\n` },
    settings: "commands: { lint: sh lint.sh }",
    script: [["develop", script]],
  });
  const { status, accepted } = await local.next();
  expect(status).toBe("passed");
  expect(accepted.evidence).toEqual(work.evidence);
  const told = local.told("develop");
  const held = told.flatMap((text, index) => (text.startsWith("Not run, since") ? index : []));
  expect(held).toEqual([1, 2, 3, 4, 6, 7, 8, 13]);
  expect(told[5]).toContain("None of the changed files");
  expect(told.at(-1)).toMatch(/has new warnings:\n.*FIXME warning$/);
});

test.for([
  ["adds", ["a.js > sum > adds", "a.js > sum > adds more"], [], ["a.js > sum > adds"]],
  ["works", ["a.js > x > works", "a.js > y > works"], ["a.js > y > works"], ["a.js > y > works"]],
  ["works", ["a.js > x > works", "a.js > y > works"], [], ["works"]],
  ["Sum::test_a", ["t.py > Sum > test_a[1]", "t.py > Sum > test_a[2]"], [], null],
  ["Sum.test_a", ["t.py > Sum > test_a"], [], null],
  ["TestSum/no parts", ["a_test.go > TestSum > no_parts"], [], null],
  ["absent", ["a.js > adds"], [], ["absent"]],
  ["a.js", ["a.js > adds"], ["a.js > adds"], ["a.js"]],
])("a test may be cited by its name, if that is plain: %s of %j", ([name, ids, red, meant]) => {
  expect(withTestIds([{ criterion: "AC-1", tests: [name] }], ids, red)[0].tests).toEqual(meant ?? ids);
});

test("a test that passes only by what the developer left in HOME fails at gate 5", async (context) => {
  needs(context, "bubblewrap");
  const needy = `import { accessSync } from "node:fs";
import { test } from "node:test";
test("is set up", () => accessSync(process.env.HOME + "/.ready"));
`;
  const path = "test/home.test.js";
  // To cite a test of another file has gate 4 run the whole suite.
  const evidence = work.evidence.map((item) => ({ ...item, tests: [...item.tests, "test/old.test.js > holds"] }));
  const writing = turn(
    call("run", { command: "touch ~/.ready" }),
    addTests,
    write(path, needy),
    lock,
    write(SOURCE, source),
  );
  const local = await plannedRun({
    files: { "test/old.test.js": 'import { test } from "node:test";\ntest("holds", () => {});\n' },
    plan: { tasks: [{ ...task, files: { ...task.files, test: [TESTS, path] } }] },
    settings: "quality: { skip: [coverage] }",
    script: [["develop", [writing, submit({ ...work, evidence })]], ...usual("qa")],
    sandboxed: true,
  });
  expect((await local.next()).status).toBe("passed");
  expect((await local.next()).verdict).toMatchObject({
    signal: "BUG",
    reasons: [expect.stringContaining("is set up")],
  });
});

test("a revised plan keeps the finished tasks, and what was allowed for those that it keeps", async () => {
  const allowed = { changedExpectations: [{ file: TESTS, reason: "A bare number is now refused" }] };
  const second = { ...task, id: "T-002", dependsOn: ["T-001"], criteria: [{ ...task.criteria[0], id: "AC-3" }] };
  const local = await plannedRun({
    plan: { tasks: [task, second], ...allowed },
    script: [
      ...usual("develop", "qa", "review"),
      ["develop", [turn(call("blocked", { reason: "The task is unclear" }))]],
      ["plan", [submit({ summary: "As before.", tasks: [{ ...second, title: "Say it clearly" }] })]],
    ],
  });
  for (const _ of ["develop", "qa", "review", "develop"]) await local.next();
  expect((await local.next()).accepted.plan).toMatchObject({ tasks: [task, { title: "Say it clearly" }], ...allowed });
});
