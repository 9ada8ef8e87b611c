import { describe, expect, test } from "vitest";
import {
  addTests,
  call,
  replies,
  SOURCE,
  source,
  submit,
  TESTS,
  task,
  turn,
  work,
} from "../../examples/feature/scenario.js";
import { findingId } from "../../src/expert/judging/allowances.ts";
import { DUMMY_KEY } from "../demo/stage.js";
import { CLAIM, OUTPUTS, passing } from "../support/histories.js";
import { plannedRun } from "../support/local-run.js";
import { needs } from "../support/needs.js";
import { commitFiles, git } from "../support/repos.js";
import { shareTestRuns } from "../support/shared-runs.js";

shareTestRuns();

const lock = call("lock_tests");
const write = (content = source) => call("write_file", { path: SOURCE, content });
const HELPER = "test/helpers/units.js";
const run = (command) => call("run", { command });
const develop = (turns, options) => plannedRun({ script: [["develop", turns]], ...options });

describe("gate 4", () => {
  test("wants the tests seen to fail first, and keeps them as they were then", async () => {
    const local = await develop([
      turn(addTests, write(), lock),
      turn(call("submit", work)),
      turn(run(`git show HEAD:${SOURCE} > ${SOURCE}`), lock, write(), call("write_file", { path: TESTS, content: "" })),
      turn(run(`cp ${TESTS} ../kept && echo >> ${TESTS}`), call("submit", work)),
      turn(run(`cp ../kept ${TESTS}`), call("submit", work)),
    ]);
    expect((await local.next()).status).toBe("passed");
    expect(local.told("develop").join("\n")).toMatch(
      /No new test fails.*not locked.*Locked\..*is locked.*changed after the lock/s,
    );
    expect(local.subjects()).toEqual([task.title]);
  });

  test("repeats red against the old source after a reopening, and allows two", async () => {
    const reopen = call("reopen_tests", { reason: "a typo" });
    const local = await develop([
      turn(addTests, lock, write(), reopen, run(`echo >> ${TESTS}`), lock, reopen, lock, reopen),
      submit(work),
    ]);
    const unit = await local.next();
    expect(unit.accepted.reopened).toEqual(["a typo", "a typo"]);
    expect(local.told("develop").at(-1)).toContain("reopened twice");
    expect(git(local.dir, "show", "--name-only", "--format=", unit.accepted.commits[0].sha)).toBe(TESTS);
  });

  test("is not held up by a test file that does not load on the base either", async () => {
    const broken = "test/broken.test.js";
    const { baseline } = OUTPUTS.scan;
    const local = await develop(
      // A helper has the lock run the whole suite.
      [turn(addTests, call("write_file", { path: HELPER, content: "export {};\n" }), lock, write()), submit(work)],
      {
        files: { [broken]: 'import "absent";\n' },
        scan: { baseline: { ...baseline, failing: [broken] } },
        plan: { tasks: [{ ...task, files: { ...task.files, test: [TESTS, HELPER] } }] },
      },
    );
    expect((await local.next()).status).toBe("passed");
    expect(local.told("develop")[2]).toMatch(/^Locked.*DID NOT LOAD test\/broken/s);
  });

  test("refuses files outside the task, new packages and evidence that did not run, and hands the draft to the retry", async () => {
    const plan = { tasks: [{ ...task, files: { ...task.files, modify: [SOURCE, "package.json"] } }] };
    const invented = { ...work, evidence: [{ criterion: "AC-1", tests: ["adds up several part"] }] };
    const script = [
      [
        "develop",
        [
          turn(addTests, lock, write(), call("write_file", { path: "other.js", content: "" })),
          turn(run("touch other.js"), call("submit", work)),
          turn(
            run(`rm other.js; sed -i 's/"type"/"dependencies": {"left-pad": "1"}, "type"/' package.json`),
            call("submit", work),
          ),
          turn(run("git show HEAD:package.json > package.json"), call("submit", invented)),
        ],
      ],
      ["develop", replies.develop.with(1, turn(write()))],
    ];
    const local = await plannedRun({ script, plan });
    const { verdict } = await local.next();
    expect(local.told("develop").join("\n")).toMatch(
      /other.js is not one of.*other.js has changed.*alters what is installed/s,
    );
    expect(verdict.reasons).toEqual([
      expect.stringContaining(`nearest id that did is "${TESTS} > adds up several parts"`),
      "AC-2 has no test in the evidence.",
    ]);
    expect(git(local.dir, "branch", "--list", "dg/work/*")).toBe("");

    expect((await local.next()).status).toBe("passed");
    expect(local.briefs("develop")[1]).toMatch(
      /unfinished_diff.*is given twice.*why_your_last_attempt.*AC-2 has no test/s,
    );
  });

  const bending = [
    turn(addTests, run(`sed -i 's/"250ms"), 250/"250ms"), 251/' ${TESTS}`), lock),
    turn(write(source.replace("return total", 'return total + (text === "250ms")'))),
    ...Array(3).fill(submit(work)),
  ];

  test("refuses a bent expectation", async () => {
    const { verdict } = await (await develop(bending)).next();
    expect(verdict).toMatchObject({
      passed: false,
      reasons: [expect.stringContaining("reads one unit, as it was, fails on the new source")],
    });
  });

  test("puts a finding to the developer first, and goes on when a person waives what is left", async () => {
    const fitted = source.replace("  if (", '  if (text === "1h30m") return 5_400_000;\n  if (');
    const hollow = run(`echo 'test("is fine", () => assert.ok(true));' >> ${TESTS}`);
    const local = await plannedRun({
      settings: "proof: { mutants: 1 }",
      script: [
        [
          "develop",
          [turn(addTests, hollow, lock, write(fitted)), submit(work), turn(write()), submit(work), submit(work)],
        ],
        ["develop", [turn(call("restore_last_attempt"), lock), submit(work)]],
      ],
    });
    const { verdict } = await local.next();
    expect(local.told("develop").join()).toMatch(/singles out an input of the tests.*1h30m/);
    expect(verdict.reasons).toEqual([expect.stringContaining("is fine would pass whatever the code did")]);
    // The retries end as the first attempt did.
    while (local.due()) {
      const attempt = local.due().live.id;
      await local.run.record(() => [
        { ...CLAIM, attempt },
        { ...passing(attempt), outcome: { kind: "verdict", verdict } },
      ]);
    }
    expect(local.run.state.wait).toMatchObject({ cause: "limit", detail: expect.not.stringContaining("1h30m") });

    const [{ id }] = verdict.findings;
    await local.give({ name: "waive", id, reason: "It shows that the file loads" });
    expect((await local.next()).accepted.proof.verdict).toBe("unproven");
    expect(local.briefs("develop").at(-1)).toContain(`<waived_since_and_may_stay>\n- ${id}`);
  });

  test("stops for a person at once when the developer disputes all that is left", async () => {
    const hollow = run(`echo 'test("is fine", () => assert.ok(true));' >> ${TESTS}`);
    const id = findingId("hollow-test", TESTS, `${TESTS} > is fine`);
    const local = await develop([turn(addTests, hollow, lock, write()), submit({ ...work, mistaken: [id] })]);
    const { verdict } = await local.next();
    expect(verdict).toMatchObject({ signal: "DISPUTED", findings: [{ id }] });
    expect(local.run.state.wait.detail).toContain(`The developer says: ${work.summary}`);
    await local.give({ name: "waive", id, reason: "It shows that the file loads" });
    expect(local.due().step).toBe("develop");
  });

  test("allows a bent expectation when the approved plan names the file", async () => {
    const local = await develop(bending, { plan: { changedExpectations: [{ file: TESTS, reason: "asked for" }] } });
    expect((await local.next()).accepted.proof.verdict).toBe("needs-approval");
  });
});

test("a mismatch goes back to the planner with the developer's reason", async () => {
  const local = await develop([
    turn(call("blocked", { cause: "SCOPE_EXPANSION", reason: "The units live in units.js." })),
  ]);
  await local.next();
  expect(local.due()).toMatchObject({
    key: "plan",
    feedback: [expect.stringContaining("The units live in units.js.")],
  });
});

test("a change that holds a secret is not pushed, and the board shows it redacted", async () => {
  const local = await develop([
    turn(addTests, lock, write(`${source}// ${DUMMY_KEY}\n`)),
    submit({ ...work, summary: DUMMY_KEY }),
  ]);
  expect((await local.next()).verdict.summary).toBe("The change holds a secret");
  expect(git(local.dir, "log", "--all", "--patch")).not.toContain(DUMMY_KEY);
});

test("a person's commit on the work branch is kept, and the work done without it is merged with it and judged again", async () => {
  let theirs;
  const interfere = () => {
    git(local.dir, "switch", "--quiet", "--create", "dg/work/local-1");
    theirs = commitFiles(local.dir, { "README.md": `Mine.\n${git(local.dir, "show", "main:README.md")}\n` });
    git(local.dir, "switch", "--quiet", "main");
    return submit(work);
  };
  const local = await plannedRun({
    script: [
      ["develop", replies.develop.with(2, interfere)],
      ["develop", [submit(work)]],
    ],
  });
  expect((await local.next()).status).toBe("open");
  expect((await local.next()).accepted.theirs).toEqual(["README.md"]);
  await local.next();
  expect(git(local.dir, "rev-parse", "dg/work/local-1~1")).toBe(theirs);
  expect(git(local.dir, "show", "dg/work/local-1:README.md")).toMatch(/^Mine\..*Parts add up/s);
});

test("an agent's command sees no key and cannot write to .git or outside its checkout", async (context) => {
  needs(context, "bubblewrap");
  const commands = ["env; cat /proc/*/environ", "touch .git/x", "touch ../x && ls -a .."];
  const local = await develop([turn(...commands.map(run)), turn(call("ask", { question: "?", options: ["a", "b"] }))], {
    sandboxed: true,
  });
  await local.next();
  const [environment, gitDir, outside] = local.told("develop");
  expect(environment).toContain("PATH=");
  expect(environment).not.toContain(DUMMY_KEY);
  expect(gitDir).toContain("Read-only file system");
  expect(outside).not.toContain("bench");
});
