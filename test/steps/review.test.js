import { describe, expect, test } from "vitest";
import { submit } from "../../examples/feature/scenario.js";
import { reviewOf } from "../../src/report/github/review.ts";
import { CLAIM, History, OUTPUTS, passing } from "../support/histories.js";
import { plannedRun } from "../support/local-run.js";
import { commitFiles, git } from "../support/repos.js";
import { shareTestRuns } from "../support/shared-runs.js";

shareTestRuns();

const WORK = "dg/work/local-1";
const FILE = "src/files.js";
const lines = (from, to) => Array.from({ length: to - from }, (_, n) => `export const n${from + n} = 0;\n`).join("");
const withLine = (line, top = "") => `${top}${lines(1, 20)}${line}${lines(21, 40)}`;
const FAULTY = withLine("export const open = (name) => read(name);\n");
const MENDED = withLine("export const open = (name) => read(basename(name));\n");
const critical = {
  file: FILE,
  line: 20,
  severity: "Critical",
  category: "security",
  confidence: 95,
  impact: "Any file can be read.",
  fix: "Keep the name inside the folder.",
};
const says = (...results) => ["review", results.map(submit)];
const NOTHING = { findings: [] };

/** A run whose change is FAULTY. Commits are pushed by hand, and only the review and the sync really run. */
async function reviewing(...script) {
  const local = await plannedRun({ script, files: { [FILE]: withLine("") } });
  const { dir, run } = local;
  const unit = () => [...run.state.units.values()].findLast(({ step }) => step === "review");
  const push = async (...commits) => {
    for (const files of commits) commitFiles(dir, files);
    await run.refresh();
    await run.catchUp();
  };
  const finish = (event) => run.record(() => [{ ...CLAIM, attempt: event.attempt }, event]);
  /** Goes on until the review has judged once more. */
  const review = async () => {
    for (let due = local.due(); due.step !== "review"; due = local.due()) {
      if (due.step === "sync") await local.next();
      else await finish(passing(due.live.id, due.step === "plan" ? OUTPUTS.plan : undefined));
    }
    return (await local.next()).verdict;
  };
  git(dir, "switch", "--quiet", "--create", WORK);
  await push({ [FILE]: FAULTY });
  return { ...local, push, finish, review, output: () => unit().latest };
}

describe("a Critical finding", () => {
  async function sentBack(...script) {
    const local = await reviewing(says({ findings: [critical] }), ...script);
    expect(await local.review()).toMatchObject({ signal: "FINDING" });
    return { ...local, id: local.output().findings[0].id };
  }
  const STILL_OPEN = { passed: false, reasons: expect.arrayContaining([expect.stringContaining(critical.impact)]) };

  test.each([
    ["an empty commit", [{}], 1],
    ["a commit and its revert", [{ [FILE]: MENDED }, { [FILE]: FAULTY }], 1],
    ["a commit to another file", [{ "notes.md": "Later." }], 2],
    ["a comment in its file", [{ [FILE]: `// Checked.\n\n${FAULTY}` }], 2],
  ])("stays open after %s", async (_, commits, conversations) => {
    const local = await sentBack(says(NOTHING));
    await local.push(...commits);
    expect(await local.review()).toMatchObject({ ...STILL_OPEN, signal: "DISPUTED" });
    expect(local.briefs("review")).toHaveLength(conversations);
  });

  test("stays open after a merge of the base, even one that changes its file", async () => {
    const local = await sentBack(says(NOTHING));
    git(local.dir, "switch", "--quiet", "main");
    commitFiles(local.dir, { [FILE]: withLine("", "export const top = 1;\n") });
    await local.give({ name: "sync" });
    expect(await local.review()).toMatchObject(STILL_OPEN);
    expect(git(local.dir, "show", `${WORK}:${FILE}`)).toContain("top = 1");
  });

  test("stays open when its batch is planned again", async () => {
    const local = await sentBack(says(NOTHING));
    const verdict = { passed: false, subject: "s", summary: "no", signal: "BLOCKER", reasons: ["It cannot be done"] };
    await local.finish({ ...passing(local.due().live.id), outcome: { kind: "verdict", verdict } });
    expect(await local.review()).toMatchObject(STILL_OPEN);
    expect(local.run.state.batches).toMatchObject([{ id: "B2" }]);
  });

  test("is closed by a change to its file, and opens again if that is undone", async () => {
    const local = await sentBack(says(NOTHING), says(NOTHING));
    await local.push({ [FILE]: MENDED });
    expect(await local.review()).toMatchObject({ passed: true });
    expect(local.output().withdrawn).toEqual([]);
    await local.push({ [FILE]: FAULTY });
    expect(await local.review()).toMatchObject({ ...STILL_OPEN, signal: "FINDING" });
  });

  test("stays open when a mend that did not help is undone", async () => {
    const local = await sentBack(says({ findings: [{ ...critical, line: 21 }] }), says(NOTHING));
    await local.push({ [FILE]: `export const tried = 1;\n${FAULTY}` });
    expect(await local.review()).toMatchObject({ signal: "FINDING" });
    await local.push({ [FILE]: FAULTY });
    expect(await local.review()).toMatchObject(STILL_OPEN);
  });

  test.each([
    ["src/guard.js", true],
    ["README.md", false],
  ])("is closed by a change to another file only if the analyst names it: %s", async (mendedIn, passed) => {
    const { id } = await sentBack();
    const local = await sentBack(says({ ...NOTHING, settled: [{ id, mendedIn, why: "The name is checked first." }] }));
    await local.push({ "src/guard.js": "export const guard = basename;\n" });
    expect(await local.review()).toMatchObject({ passed });
  });

  test("is withdrawn only at a second look that a person asked for, and the report has that", async () => {
    const local = await sentBack(says(NOTHING));
    expect(await local.review()).toMatchObject({ signal: "DISPUTED" });
    await local.give({ name: "retry" });
    expect(await local.review()).toMatchObject({ passed: true });
    expect(local.output().withdrawn).toEqual([expect.stringContaining(critical.impact)]);
  });
});

describe("a Critical finding outside the change", () => {
  const off = { ...critical, line: 30 };

  test.each([
    ["is placed", [{ findings: [critical] }], { line: 20 }],
    ["is left where it was", [{ findings: [off] }], { line: 30, outside: true }],
    ["is left out", [NOTHING], { line: 30, outside: true }],
    ["is placed as Medium", [{ findings: [{ ...critical, severity: "Medium" }] }], { line: 30, outside: true }],
    ["gets no further answer", [], { line: 30, outside: true }],
  ])("goes back to the analyst, and blocks when it %s", async (_, answers, kept) => {
    const local = await reviewing(says({ findings: [off] }, ...answers));
    expect(await local.review()).toMatchObject({ passed: false, signal: "FINDING" });
    expect(local.told("review")[0]).toMatch(/src\/files.js:30 is outside the change.*15 to 25/s);
    expect(local.output().findings.filter(({ severity }) => severity === "Critical")).toMatchObject([kept]);
  });

  test("can be withdrawn with a reason, which the report has", async () => {
    const first = await reviewing(says({ findings: [off] }, NOTHING));
    await first.review();
    const settled = [{ id: first.output().findings[0].id, why: "It was so before." }];
    const local = await reviewing(says({ findings: [off] }, { ...NOTHING, settled }));
    expect(await local.review()).toMatchObject({ passed: true });
    expect(local.output().withdrawn).toEqual([expect.stringMatching(/Any file can be read.*It was so before/)]);
  });

  test("is in the body of a posted review, as is one that was withdrawn", () => {
    const findings = [{ ...off, outside: true }, critical];
    const latest = { kind: "review", findings, withdrawn: ["High at a.js:1: Slow."] };
    const { state } = new History({ flow: "review" });
    state.units.get("pull-review").latest = latest;
    const { body, comments } = reviewOf(state);
    expect(comments).toMatchObject([{ line: 20 }]);
    expect(body).toMatch(/src\/files.js:30.*Any file can be read.*Slow/s);
  });
});
