import { describe, expect, test } from "vitest";
import { issue, SOURCE, signOff, TESTS, task } from "../../examples/feature/scenario.js";
import { referenceFaults } from "../../src/expert/judging/references.ts";
import { judgeArchitecture } from "../../src/steps/architecture/judge.ts";
import { judgeDocs } from "../../src/steps/docs/judge.ts";
import { coverage } from "../../src/steps/finish/coverage.ts";
import { judgeFinish } from "../../src/steps/finish/judge.ts";
import { judgePlan } from "../../src/steps/plan/judge.ts";
import { planFrom } from "../../src/steps/plan/result.ts";
import { filesToCite, judgeVerification } from "../../src/steps/qa/judge.ts";
import { traceFiles } from "../../src/steps/rescan/judge.ts";
import { judgeReview, siftFindings } from "../../src/steps/review/judge.ts";
import { judgeScan } from "../../src/steps/scan/judge.ts";
import { gather } from "../../src/steps/scan/requirements.ts";
import { readFileDiff } from "../../src/steps/shared/diff.ts";
import { History, OUTPUTS, PLAN } from "../support/histories.js";

const reasons = (judgement) => judgement.reasons?.join("\n") ?? "passed";
const lines = new Map([
  ["package.json", 8],
  [SOURCE, 7],
  [TESTS, 12],
  ["README.md", 3],
]);
const files = new Set(lines.keys());
const [R1, R2] = PLAN.requirements;

describe("gate 0", () => {
  test.each([
    [{}, "passed"],
    [{ requirements: [{ ...R1, quote: "*parseDuration*  Should add\nup" }] }, "passed"],
    [{ requirements: [] }, "requirements is empty"],
    [{ requirements: [R1, R1] }, "R-1 is used twice"],
    [{ requirements: [{ ...R1, quote: "should support weeks" }] }, "not in the request"],
    [{ requirements: [{ ...R1, quote: "``" }] }, "not in the request"],
    [{ requirements: [{ ...R1, status: "present" }] }, "cites no evidence"],
    [{ modules: [{ text: "x", file: "gone.js", line: 1 }] }, "no such file"],
    [{ patterns: [{ text: "x", file: SOURCE, line: 8 }] }, "has 7 lines"],
  ])("%j: %s", (change, expected) => {
    const scan = { ...OUTPUTS.scan, ...change };
    const { faults } = gather({ requirements: scan.requirements, fromSpec: [] }, issue.body, undefined, []);
    expect(reasons(judgeScan(scan, faults, lines))).toContain(expected);
  });
});

describe("gate 1", () => {
  const ground = { files, begun: new Set(), done: [] };
  const second = { ...task, id: "T-002", criteria: [{ ...task.criteria[0], id: "AC-3" }] };
  const withFiles = (from, changes) => ({ ...from, files: { ...task.files, ...changes } });

  test.each([
    ["passed", [task]],
    [
      "passed",
      [withFiles(task, { create: ["new.js"] }), withFiles({ ...second, dependsOn: ["T-001"] }, { modify: ["new.js"] })],
    ],
    [
      "modifies new.js, which does not exist",
      [withFiles(task, { create: ["new.js"] }), withFiles(second, { modify: ["new.js"] })],
    ],
    ["already exists", [withFiles(task, { create: [SOURCE] })]],
    ["under .github/", [withFiles(task, { create: [".GitHub/workflows/x.yml"] })]],
    ["not the plain path", [withFiles(task, { create: ["src/../.github/x"] })]],
    ["not the plain path", [withFiles(task, { create: ["../x"] })]],
    ["regenerates lockfiles", [withFiles(task, { create: ["package-lock.json"] })]],
    ["lists no test file", [withFiles(task, { test: [] })]],
    [
      "A cycle in dependsOn holds up T-001, T-002",
      [
        { ...task, dependsOn: ["T-002"] },
        { ...second, dependsOn: ["T-001"] },
      ],
    ],
    ["T-009, which is not a task", [{ ...task, dependsOn: ["T-009"] }]],
    ["No task has a criterion for R-2", [{ ...task, criteria: [task.criteria[0]] }]],
    ["only a feature or bugfix task can prove it", [{ ...task, kind: "refactor" }]],
    ["The plan has no task", []],
  ])("%s", (expected, tasks) => {
    expect(reasons(judgePlan({ ...PLAN, tasks }, ground))).toContain(expected);
  });

  test("a finished task cannot be changed", () => {
    const judgement = judgePlan(
      { ...PLAN, tasks: [{ ...task, size: "L" }] },
      { files, begun: new Set(["T-001"]), done: [task] },
    );
    expect(reasons(judgement)).toContain("must stay exactly as it was");
  });

  test("a requirement taken in from the spec has the spec's words, and a rewording keeps its status", () => {
    const source = { file: "spec.md", line: 1 };
    const state = {
      plan: PLAN,
      revisions: [],
      answers: [],
      feedback: [],
      specChange: { added: [], removed: [], reworded: [{ id: "R-2", text: "New words", source }] },
    };
    const addRequirements = [{ id: "FR-7", text: "anything", quote: "x", status: "present" }];
    const result = {
      ...PLAN,
      addRequirements,
      dropRequirements: [],
      requested: [],
      specChange: { adopt: [], unmet: [], retire: [] },
    };
    const { plan, faults } = planFrom(result, state, { requirements: [{ id: "FR-7", text: "Export CSV", ...source }] });
    expect(plan.requirements.slice(1)).toMatchObject([
      { text: "New words", status: "partial" },
      { text: "Export CSV", source },
    ]);
    expect(faults).toEqual(["FR-7 is marked present, but cites no evidence."]);
  });

  test("only a person's words drop a requirement", () => {
    const result = {
      ...PLAN,
      addRequirements: [],
      requested: [],
      dropRequirements: [{ id: "R-2", quote: "allow repeats" }],
    };
    const state = { plan: PLAN, revisions: [], answers: [], feedback: [] };
    expect(planFrom(result, state).faults).toHaveLength(1);
    expect(planFrom(result, { ...state, revisions: [{ text: "Please allow repeats." }] })).toMatchObject({
      faults: [],
      plan: { requirements: [R1] },
    });
  });
});

describe("gates 2 and 3", () => {
  const options = [
    { name: "a", tradeoff: "x" },
    { name: "b", tradeoff: "y" },
  ];
  const decision = { id: "ADR-1", options, chosen: "a", tracesTo: ["R-1"] };
  const contract = { name: "parse", provider: SOURCE, tasks: ["T-001"] };
  const response = {
    ...signOff,
    level: "full",
    modules: [{ path: "src/", change: "x" }],
    diagram: "flowchart LR\n a --> b",
  };
  const full = { responses: [response], contracts: [contract], decisions: [decision] };

  test.each([
    [{}, "passed"],
    [{ responses: [] }, "there is no response"],
    [{ responses: [signOff] }, "needs a response at level full"],
    [{ responses: [{ ...signOff, note: "1\n2\n3\n4" }] }, "at most 3 lines"],
    [{ responses: [{ ...response, diagram: undefined }] }, "needs a diagram"],
    [{ responses: [{ ...response, diagram: 'flowchart LR\n click a "x"' }] }, "no URL, link, image"],
    [{ contracts: [] }, "needs a contract"],
    [{ decisions: [{ ...decision, options: [options[0]] }] }, "fewer than two options"],
  ])("%j: %s", (change, expected) => {
    expect(reasons(judgeArchitecture({ ...full, ...change }, [{ ...task, architecture: "full" }]))).toContain(expected);
  });

  test("a contract needs a provider, and a decision something to trace to", () => {
    expect(referenceFaults(full, PLAN, files)).toEqual([]);
    const dangling = {
      ...full,
      contracts: [{ ...contract, provider: "gone.js" }],
      decisions: [{ ...decision, tracesTo: ["R-9"] }],
    };
    expect(referenceFaults(dangling, PLAN, files)).toEqual([
      expect.stringContaining("gone.js"),
      expect.stringContaining("ADR-1"),
    ]);
  });

  test("a contradiction counts only with both quotations, and goes to the document at fault", () => {
    const sources = new Map([
      ["request", "must be refused"],
      ["plan", "is accepted"],
    ]);
    const claim = {
      first: { source: "request", quote: "refused" },
      second: { source: "plan", quote: "accepted" },
      why: "w",
      owner: "plan",
    };
    expect(judgeDocs([claim], sources).signal).toBe("PLAN_CONFLICT");
    expect(judgeDocs([{ ...claim, owner: "architecture" }], sources).signal).toBe("ARCH_CONFLICT");
    expect(judgeDocs([{ ...claim, second: { source: "plan", quote: "ignored" } }], sources).signal).toBe("RETRY");
  });
});

describe("gate 5", () => {
  const suite = (...tests) => ({
    tests: tests.map(([id, status]) => ({ id, status, file: "qa.js" })),
    unloaded: [],
    failedSteps: [],
    trouble: null,
    output: "",
  });
  const report = {
    criteria: [task.criteria[0]],
    evidence: [{ criterion: "AC-1", tests: ["a"] }],
    bugs: [],
    violations: [],
    doubts: [],
    settled: [],
    mustCite: new Map(),
    files: [],
    lines,
  };
  const judge = (change, run) =>
    judgeVerification({ ...report, ...change }, { suite: run, checks: [], alreadyFailing: ["old"] });

  test("only a test that passed is evidence", () => {
    expect(judge({}, suite(["a", "passed"], ["old", "failed"])).kind).toBe("pass");
    expect(reasons(judge({}, suite(["a", "skipped"])))).toContain("no test with that id passed");
    expect(reasons(judge({}, { ...suite(["a", "passed"]), trouble: "It exited early." }))).toContain("exited early");
  });

  test("each of the developer's doubts is settled, and a justified one goes back", () => {
    const run = suite(["a", "passed"]);
    const doubts = ["Zero may be wrong."];
    expect(reasons(judge({ doubts }, run))).toContain("Doubt 1 is not settled");
    expect(judge({ doubts, settled: [{ doubt: 1, justified: false, why: "w" }] }, run).kind).toBe("pass");
    expect(judge({ doubts, settled: [{ doubt: 1, justified: true, why: "w" }] }, run).signal).toBe("BUG");
  });

  test("what was missing cannot be attested in a file that did not change", () => {
    const inspected = {
      criteria: [{ ...task.criteria[0], check: "inspection" }],
      mustCite: new Map([["AC-1", new Set(["README.md"])]]),
    };
    const at = (file) =>
      judge(
        { ...inspected, evidence: [{ criterion: "AC-1", tests: [], location: { file, line: 1 } }] },
        suite(["a", "passed"]),
      );
    expect([at("README.md").kind, at("package.json").kind]).toEqual(["pass", "reject"]);
  });

  test("a P1 needs a failing test, a P2 does not block, and a broken non-goal does", () => {
    const run = suite(["a", "passed"]);
    expect(judge({ bugs: [{ priority: "P1", title: "t", test: "a" }] }, run).signal).toBe("RETRY");
    expect(judge({ bugs: [{ priority: "P2", title: "t" }] }, run).kind).toBe("pass");
    expect(judge({ violations: ["Adds days."] }, run).signal).toBe("BUG");
  });
});

describe("gate 6", () => {
  const diff = readFileDiff("a.js", "--- a/a.js\n+++ b/a.js\n@@ -10,2 +10,3 @@\n x\n-y\n+z\n+w\n");
  const finding = {
    file: "a.js",
    line: 11,
    severity: "High",
    category: "correctness",
    confidence: 75,
    impact: "i",
    fix: "f",
  };
  const judge = (change, byQa = false) =>
    judgeReview(siftFindings([{ ...finding, ...change }], [diff]), () => ({ tasks: ["T-001"], byQa }), new Set());

  test("the diff is numbered as the new file is", () => {
    expect(diff.text).toBe("== a.js\n@@ -10,2 +10,3 @@\n10\t x\n\t-y\n11\t+z\n12\t+w");
  });

  test.each([
    [{}, "reject"],
    [{ confidence: 74 }, "pass"],
    [{ line: 13 }, "reject"],
    [{ file: "b.js" }, "reject"],
    [{ line: 13, severity: "Medium", category: "unrequested" }, "pass"],
    [{ severity: "Medium" }, "pass"],
    [{ severity: "Low", category: "unrequested" }, "reject"],
  ])("%j: %s", (change, kind) => {
    expect(judge(change).kind).toBe(kind);
  });

  test("a finding goes to whoever wrote the file", () => {
    expect(judge({})).toMatchObject({ signal: "FINDING", tasks: ["T-001"] });
    expect(judge({}, true).signal).toBe("TEST_FINDING");
  });
});

describe("gates 7 and 8", () => {
  const history = new History({ waitsForApproval: false });
  history.passUntil("develop.T-001");
  history.outputs.develop = { kind: "work", task: "T-001", files: [SOURCE], dependencies: [], lines: 1 };
  history.passUntil("finish");
  const { state } = history;

  test("a file that no task lists traces to none", () => {
    expect(traceFiles(state, [SOURCE, "stray.js"])).toEqual([
      { file: SOURCE, tasks: ["T-001"] },
      { file: "stray.js", tasks: [] },
    ]);
  });

  const cited = { criterion: "AC-2", tests: ["t"], location: { file: "README.md", line: 3 } };
  test.each([
    ["proven", "its test went red", {}],
    ["proven", "it was present and its test passes", { status: "present", red: [] }],
    ["missing", "its test never failed", { red: [] }],
    ["missing", "its test did not pass on the head", { passed: [] }],
    ["missing", "only a refactor's test shows it", { kind: "refactor" }],
    ["attested", "it is inspected at a real line", { check: "inspection" }],
    ["missing", "the inspected line is not there", { check: "inspection", known: new Map() }],
    ["proven", "its command failed on the base", { check: "command" }],
  ])(
    "a requirement is %s when %s",
    (expected, _, {
      status = "missing",
      red = ["t"],
      passed = ["t"],
      kind = "feature",
      check = "test",
      known = lines,
    }) => {
      const plan = {
        retiredCriteria: [],
        requirements: [{ ...R2, status }],
        tasks: [{ ...task, kind, criteria: [{ ...task.criteria[1], check }] }],
      };
      const commands = new Map([["AC-2", { passed: true, failedOnBase: true }]]);
      expect(
        coverage(plan, [cited], { passed: new Set(passed), failToPass: new Set(red), commands, lines: known })[0]
          .status,
      ).toBe(expected);
    },
  );

  const proof = { verdict: "proven", failToPass: ["t"], alreadyFailing: [], passed: 1, findings: [] };
  const proven = { rows: [{ requirement: "R-1", status: "proven" }], proof };
  test.each([
    ["passed", {}, {}],
    ["no requirement to prove", {}, { rows: [] }],
    ["R-1 is not proven", {}, { rows: [{ requirement: "R-1", status: "missing" }] }],
    ["no person has accepted", {}, { proof: { ...proof, alreadyFailing: ["x"] } }],
    ["verdict is unproven", {}, { proof: { ...proof, verdict: "unproven" } }],
    ["not the one that was approved", { plan: { ...PLAN, summary: "swapped" } }, {}],
    ["needs a person's approval", { waitsForApproval: true }, {}],
  ])("%s", (expected, stateChange, change) => {
    expect(reasons(judgeFinish({ ...state, ...stateChange }, { ...proven, ...change }, []))).toContain(expected);
  });

  test.each([
    ["FINDING", true, { level: "needs-approval", code: "any", file: SOURCE }],
    ["FINDING", true, { level: "unproven", code: "any", file: SOURCE }],
    ["GAP", true, { level: "needs-approval", code: "any", file: "by-a-person.js" }],
    ["GAP", false, { level: "unproven", code: "untrusted-run" }],
    ["GAP", false, { level: "unproven", code: "no-red", file: SOURCE }],
    ["GAP", false, { level: "failed", code: "test-failed", file: SOURCE }],
  ])("gate 8 signals %s, and a person may waive it (%s): %o", (signal, mayWaive, finding) => {
    const output = { ...proven, proof: { ...proof, verdict: finding.level, findings: [{ ...finding, message: "" }] } };
    const { waivable = [], ...judged } = judgeFinish(state, output, []);
    expect([judged.signal, waivable.length > 0]).toEqual([signal, mayWaive]);
    const waived = { ...state, waivers: new Map(waivable.map((id) => [id, {}])) };
    expect(judgeFinish(waived, output, []).kind).toBe(mayWaive ? "pass" : "reject");
  });

  test("gate 8's finding goes to the developer once, and then to a person", () => {
    const run = new History({ waitsForApproval: false });
    run.passUntil("finish");
    expect(run.reject("FINDING", ["T-001"]).due).toMatchObject({ key: "develop.T-001", feedback: ["because FINDING"] });
    run.passUntil("finish");
    expect(run.reject("FINDING", ["T-001"]).state.wait).toMatchObject({ cause: "limit", unit: "finish" });
  });
});

test("a file that a task has put back as the base has it can be cited", () => {
  const criteria = ["R-1", "R-2"].map((requirement) => ({ id: `AC of ${requirement}`, requirement }));
  const requirements = [
    { id: "R-1", status: "missing" },
    { id: "R-2", status: "present" },
  ];
  expect([...filesToCite(criteria, requirements, ["a.js"], [{ files: ["b.js"] }])]).toEqual([
    ["AC of R-1", new Set(["a.js", "b.js"])],
  ]);
});
