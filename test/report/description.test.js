import { describe, expect, test } from "vitest";
import { task } from "../../examples/feature/scenario.js";
import { filesOf } from "../../src/domain/outputs/plan.ts";
import { describePull } from "../../src/report/description/description.ts";
import { attentionOf } from "../../src/report/sections/attention.ts";
import { coverageOf } from "../../src/report/sections/coverage.ts";
import { PLAIN } from "../../src/text/escape.ts";
import { History, PLAN } from "../support/histories.js";

const PROOF = { failToPass: ["t"], alreadyFailing: [], passed: 3, findings: [] };
const WORK = {
  kind: "work",
  task: task.id,
  commits: [],
  files: ["a.js", ...filesOf(task)],
  reopened: [],
  dependencies: [],
  summary: "Done.",
  proof: PROOF,
  evidence: [],
};
const VERIFIED = { kind: "verification", caught: [], withdrawn: [] };
const TEMPLATE = "## Summary\n\nFixes #\n\n## Checklist\n- [ ] I signed the CLA\n- [ ] Tests pass";

function finished({
  head = "first",
  status = "proven",
  size = 1,
  findings = [],
  review = [],
  template,
  ...start
} = {}) {
  const rows = Array.from({ length: size }, (_, index) => ({ requirement: `R-${index}`, status, criteria: [] }));
  const outputs = {
    develop: WORK,
    review: { kind: "review", findings: review, withdrawn: [] },
    finish: { kind: "coverage", head, rows, proof: { ...PROOF, findings } },
  };
  const pull = { templates: template ? [{ path: "t.md", text: template }] : [], unread: [], labels: [] };
  const history = new History({ outputs, pull, ...start });
  history.passUntil();
  history.say({ name: "approve" });
  history.passUntil();
  return history.state;
}
const opened = (options) => describePull(finished(options), null);
const renewed = (body, options) => describePull(finished({ head: "second", ...options }), null, body);

describe("renewing the report", () => {
  const edit = (body) =>
    `On top.\n\n${body.replace("[ ] I signed", "[x] I signed").replace("<details>", "Inside.\n\n$&")}At the end.`.replaceAll(
      "\n",
      "\r\n",
    );

  test.each([
    ["both marks", /^$/],
    ["no start mark", /<!-- dev-genius:report .*?-->/],
    ["no end mark", /<!-- dev-genius:end-of-report .*?-->/],
  ])("keeps what people wrote and ticked, with %s", (_, deleted) => {
    const before = edit(`${opened({ template: TEMPLATE })}\n`).replace(deleted, "");
    const body = renewed(before, { template: TEMPLATE });
    expect(body).toMatch(
      /^On top.*Fixes #1.*\[x\] I signed.*proven\*\* at second.*end-of-report.*Inside\..*At the end\.$/s,
    );
    expect(body).not.toMatch(/at first|Closes #1/);
    for (const once of ["Gates and cost", PLAN.summary]) expect(body.split(once)).toHaveLength(2);
    expect(renewed(body, { template: TEMPLATE })).toBe(body);
  });

  test("keeps everything if both marks are gone, and a tick in a team's layout", () => {
    const bare = opened()
      .replace(/<!--.*?-->/g, "")
      .trim();
    expect(renewed(bare)).toContain(bare);
    const layouts = { "pull-request": "- [ ] Deployed\n\n{{report}}" };
    expect(renewed(opened({ layouts }).replace("[ ]", "[x]"), { layouts }).match(/.*Deployed/g)).toEqual([
      "- [x] Deployed",
    ]);
  });

  test.each(["<!-- dev-genius:end-of-report -->", ""])("replaces only the report of the first release (%#)", (mark) => {
    const old = [
      ...["On top.", "## 1 of 1 requirement proven", PLAN.summary, "Closes #1", "- [x] Deployed"],
      ...["At first, the suite has 3 passing tests.", "### Worth a look", "- Stale", "Inside."],
      ...["<details>\n<summary>Tasks and commits</summary>", "- Stale", "</details>", mark, "At the end."],
    ];
    expect(renewed(old.join("\n\n"))).toBe(
      `On top.\n\n${opened({ head: "second" })}\n\n- [x] Deployed\n\nInside.\n\nAt the end.`,
    );
  });

  test("turns a template's closing reference with the verdict, unless a person reworded it", () => {
    const partial = renewed(opened({ template: TEMPLATE }), { status: "missing" });
    expect(partial.match(/(Fixes|Closes|Part of) #1/g)).toEqual(["Part of #1"]);
    expect(renewed(partial).match(/(Fixes|Closes|Part of) #1/g)).toEqual(["Closes #1"]);
    expect(renewed(partial.replace("Part of #1", "See #1"))).not.toContain("Closes #1");
  });

  test("stays within GitHub's limit by cutting only the report", () => {
    for (const theirs of ["x".repeat(10), "x".repeat(58_000), "x".repeat(65_500)]) {
      const body = renewed(theirs, { size: 1000 });
      expect(body.length).toBeLessThanOrEqual(65_536);
      expect(body).toContain(theirs);
      expect(body.split("<details>").length).toBe(body.split("</details>").length);
    }
  });
});

test("a check is not said to pass while CI's own step for it was not run", () => {
  const state = finished({ template: "## Summary\n## Testing\n## Checklist\n- [ ] Linter passes\n- [ ] Build passes" });
  const quality = ["lint", "build"].map((check) => ({ check, status: "passed", summary: "" }));
  const stepsNotRun = [{ text: "golangci/golangci-lint-action@v6", reason: "action", source: { kind: "ci" } }];
  state.units.set("qa again", { tasks: [], accepted: { ...VERIFIED, quality, stepsNotRun } });
  expect(describePull(state, null)).toMatch(/passed too: build\..*\[ \] Linter passes\n- \[x\] Build passes/s);
});

describe("Worth a look", () => {
  const finding = (impact, severity, more) => ({
    id: impact,
    file: "a.js",
    line: impact.length,
    category: "correctness",
    impact,
    fix: "Mend.",
    severity,
    ...more,
  });
  const attention = (state) => attentionOf(state, coverageOf(state), PLAIN);
  const unitOf = (state, step) => [...state.units.values()].find((unit) => unit.step === step && unit.accepted);

  test("has what must be judged, worst first and once, and the rest is folded", () => {
    const survivor = (line) => ({ code: "mutant-survived", level: "note", file: "a.js", line, message: "Survives." });
    const review = [
      finding("Trivial.", "Low"),
      finding("Ugly.", "Medium", { category: "readability" }),
      finding("Wrong at 0.", "Medium"),
    ];
    const state = finished({ review, findings: [survivor(1), survivor(2), survivor(3)] });
    const caught = [{ file: "a.js", line: 3 }];
    state.units.set("qa again", { tasks: [], accepted: { kind: "verification", caught, withdrawn: [] } });
    unitOf(state, "scan").remarks = { concerns: ["Small repository."], assumptions: ["Hours are whole."] };
    unitOf(state, "develop").remarks = { concerns: ["It is slow."], assumptions: ["hours are whole"] };
    unitOf(state, "develop").accepted = { ...WORK, proof: { ...PROOF, findings: [survivor(99)] } };
    unitOf(state, "review").remarks = { concerns: ["It is slow."], assumptions: [] };
    const { toJudge, notes } = attention(state);
    expect(toJudge).toEqual([
      "Medium a.js:11: Wrong at 0. Fix: Mend.",
      "Concern: It is slow.",
      "a.js:1: Survives. (1 more is in the notes)",
    ]);
    expect(notes.join("\n")).toMatch(
      /^Assumption: hours are whole\n.*Ugly.*\n.*Trivial.*\n.*Small repository.\na.js:2: Survives.$/,
    );
    expect(describePull(state, null).split("<details>")[0]).not.toMatch(/Trivial|Assumption|\|/);
  });

  test("is short, and loses what was mended or overtaken", () => {
    const review = Array.from({ length: 8 }, (_, index) => finding("x".repeat(index + 1), "Medium"));
    const state = finished({ review });
    expect([attention(state).toJudge.length, attention(state).notes.length]).toEqual([5, 3]);
    const later = (key, accepted) => state.units.set(key, { status: "passed", tasks: ["T-002"], accepted });
    later("review again", { kind: "review", findings: [], closed: review.slice(1), withdrawn: [] });
    expect(attention(state)).toEqual({ toJudge: ["Medium a.js:1: x Fix: Mend."], notes: [] });
    later("develop again", { ...WORK, task: "T-002" });
    expect(attention(state)).toEqual({ toJudge: [], notes: [expect.stringContaining("before a later change")] });
  });
});
