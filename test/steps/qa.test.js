import { expect, test } from "vitest";
import {
  addTests,
  call,
  QA_TESTS,
  qaTests,
  replies,
  SOURCE,
  source,
  submit,
  TESTS,
  task,
  turn,
  verification,
  work,
} from "../../examples/feature/scenario.js";
import { FAKE_TOKEN } from "../quality/support.js";
import { plannedRun } from "../support/local-run.js";
import { git } from "../support/repos.js";
import { shareTestRuns } from "../support/shared-runs.js";

shareTestRuns();

const write = (path, content) => call("write_file", { path, content });
const developing = (content) => ["develop", [turn(addTests, call("lock_tests"), write(SOURCE, content)), submit(work)]];

test("QA cannot see the developer's tests, finds code fitted to them, and the fix goes through the gates again", async () => {
  const fitted = source.replace("seen.has(unit)", 'unit === "h" && seen.has(unit)');
  const bug = {
    priority: "P1",
    title: "Only h",
    steps: "Parse 1s2m3s",
    expected: "Refused",
    actual: "Summed",
    test: `${QA_TESTS} > finds a repeat that is not adjacent`,
  };
  const regression = `test("refuses any repeated unit", () => assert.throws(() => parseDuration("1m1m")));`;
  const finding = {
    file: SOURCE,
    line: 6,
    severity: "Medium",
    category: "readability",
    confidence: 90,
    impact: "A vague name.",
    fix: "Rename it.",
  };
  const local = await plannedRun({
    script: [
      developing(fitted),
      [
        "qa",
        [
          turn(
            call("search", { pattern: "adds up several" }),
            call("run", { command: "git log -p --all" }),
            call("read_board"),
          ),
          turn(write(SOURCE, ""), write(TESTS, "")),
          turn(write(QA_TESTS, qaTests), call("submit", verification)),
          submit({ evidence: [], bugs: [bug] }),
        ],
      ],
      [
        "develop",
        [
          turn(call("run", { command: `echo '${regression}' >> ${TESTS}` }), call("lock_tests"), write(SOURCE, source)),
          submit(work),
        ],
      ],
      ["qa", [submit(verification)]],
      ["review", [submit({ findings: [finding] })]],
      ["rescan", replies.rescan],
    ],
  });
  await local.next();
  expect((await local.next()).verdict).toMatchObject({ signal: "BUG" });
  const seen = [...local.briefs("qa"), ...local.told("qa")].join("\n");
  expect(seen).not.toMatch(/adds up several parts|code-state/);
  expect(seen).toMatch(/src\/duration.js is not yours.*duration.test.js is not yours.*With your tests added/s);
  expect(git(local.dir, "ls-tree", "-r", "--name-only", "dg/work/local-1")).not.toContain(QA_TESTS);

  while (local.due()) await local.next();
  expect(local.briefs("develop")[1]).toMatch(/sent_back_to_you.*Parse 1s2m3s/s);
  expect(local.run.state.ready).toBeDefined();
  expect(local.subjects().map((subject) => subject.replace(task.title, "T"))).toEqual(["T", "Rework: T"]);
  expect(local.model.unused()).toEqual([]);
});

test("a broken older test or check goes back to the developer with no model call", async () => {
  const older =
    'import { test } from "node:test";\nimport assert from "node:assert";\nimport { parseDuration } from "../src/duration.js";\ntest("is strict", () => assert.throws(() => parseDuration("1h1s")));\n';
  const local = await plannedRun({
    script: [developing(source)],
    files: { "test/older.test.js": older },
    settings: `commands:\n  lint: "! grep seen ${SOURCE}"`,
  });
  await local.next();
  const { verdict } = await local.next();
  expect(verdict.reasons).toEqual([
    expect.stringContaining("test/older.test.js > is strict fails"),
    expect.stringContaining("The command for lint fails"),
  ]);
  expect(local.model.requestsOf("qa")).toEqual([]);
});

test("a token in an expert's words reaches no commit and no page", async () => {
  const words = { ...work, summary: `Tried with ${FAKE_TOKEN}.`, assumptions: [`${FAKE_TOKEN} is valid.`] };
  const local = await plannedRun({
    script: [
      ["develop", [turn(addTests, call("lock_tests"), write(SOURCE, source)), submit(words)]],
      ["qa", [turn(call("blocked", { cause: "BLOCKER", reason: `GitHub refuses ${FAKE_TOKEN}.` }))]],
    ],
  });
  await local.next();
  await local.next();
  const pushed = git(local.dir, "log", "--all", "--patch");
  expect(pushed).not.toContain(FAKE_TOKEN);
  for (const left of ["Tried with ***.", "*** is valid.", "GitHub refuses ***."]) expect(pushed).toContain(left);
});

test("QA's new file is run where the test script names its files", async () => {
  const manifest = JSON.stringify({ type: "module", scripts: { test: `node --test ${TESTS}` } });
  const local = await plannedRun({
    files: { "package.json": manifest },
    script: [developing(source), ["qa", [turn(write(QA_TESTS, qaTests)), submit(verification)]]],
  });
  await local.next();
  expect((await local.next()).verdict).toMatchObject({ passed: true });
});
