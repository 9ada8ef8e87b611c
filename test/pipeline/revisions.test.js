import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { areAlike } from "../../src/coordinator/action/own-steps.ts";
import { proofFaults } from "../../src/expert/judging/allowances.ts";
import { grantsBySuggestions, grantsFor, grantsUsed } from "../../src/expert/judging/grants.ts";
import { answersOf, headSpokenOf } from "../../src/pipeline/answers.ts";
import { needsPerson } from "../../src/pipeline/approval.ts";
import { expectsNoModel } from "../../src/pipeline/decide/revising.ts";
import { fold } from "../../src/pipeline/fold/fold.ts";
import { gateRows } from "../../src/pipeline/gates.ts";
import { suggestionOn } from "../../src/pipeline/suggestions.ts";
import { isOverruled } from "../../src/steps/docs/judge.ts";
import { answerFaults, takenBack } from "../../src/steps/revise/judge.ts";
import { AT, CLAIM, flowFor, History, PLAN, passing } from "../support/histories.js";

const REST = ["qa-again", "review-again", "rescan", "finish"];

function delivered(start) {
  const history = new History({ waitsForApproval: false, ...start });
  history.passUntil();
  return history;
}

function asked(text = "Name the unit in the message", start = {}) {
  const history = delivered(start);
  history.say({ name: "fix", text });
  return history;
}

function answer(history, outcome, head) {
  const attempt = history.due.live.id;
  const heard = { answers: [{ item: "FB-1", outcome, reply: "So." }] };
  return history.add({ ...CLAIM, attempt }, { ...passing(attempt, undefined, head), heard });
}

test("feedback goes to one developer, and an answer that changes nothing has no gate run again", () => {
  expect(asked().passUntil()).toEqual(["revise", ...REST]);
  const { state } = answer(asked(), "not-done");
  expect(answersOf(state)).toMatchObject([{ outcome: "not-done", round: state.ready }]);
});

test("feedback that comes while the developer works gets a turn of its own", () => {
  const history = asked();
  history.say({ name: "fix", text: "And this" });
  expect(answer(history, "done", "first").passUntil()).toEqual(["revise", ...REST]);
  expect(answersOf(history.state).map(({ commits }) => commits)).toEqual([["first"], [history.state.head]]);
});

test("what the developer takes back after a finding is not called done", () => {
  const history = answer(asked(), "done", "first");
  history.passUntil("review-again");
  answer(history.reject("FINDING"), "not-done", "undone").passUntil();
  expect(answersOf(history.state)).toMatchObject([{ outcome: "not-done" }]);
});

const SUGGESTED = { path: "a.js", commit: "c", first: 2, last: 2 };

function onPersonsPull(item) {
  const adopted = { pull: { id: 1, url: "u" }, head: "theirs", branch: "topic" };
  const items = [{ id: "FB-1", kind: "thread", title: "a.js:2", text: "So", ...item }];
  const opening = [{ type: "feedback.received", by: "maintainer", items }];
  return new History({ flow: "revision", head: "theirs", adopted, opening });
}

test.each([
  ["put back", ["new"], "a\nold\nz\n", "not-done"],
  ["put back among other changes", ["new"], "b\nold\ny\n", "not-done"],
  ["put back where they were deleted", [], "b\nold\nz\n", "not-done"],
  ["put back without what was added", ["old", "more"], "b\nold\nz\n", "not-done"],
  ["left replaced", ["new"], "b\nnew\nz\n", "done"],
  ["left with what was added", ["old", "more"], "b\nold\nmore\nz\n", "done"],
])("a suggestion whose old lines are %s, with no new answer", async (_, newLines, after, outcome) => {
  const history = delivered();
  const suggestion = suggestionOn("a\nold\nz\n", { ...SUGGESTED, newLines });
  history.add({ type: "feedback.received", by: "maintainer", items: [{ id: "FB-1", kind: "thread", suggestion }] });
  answer(history, "done", "applied").passUntil("qa-again");
  const attempt = history.reject("BUG").due.live.id;
  const texts = { applied: ["a", ...newLines, "z\n"].join("\n"), after };
  const heard = { takenBack: await takenBack(history.state, { read: async (at) => texts[at] }, "after") };
  history.add({ ...CLAIM, attempt }, { ...passing(attempt, undefined, "after"), heard }).passUntil();
  expect(answersOf(history.state)).toMatchObject([{ outcome }]);
});

test("on a person's pull request where nothing was changed, no gate of the change has passed", () => {
  const history = onPersonsPull();
  history.passUntil("revise");
  const rows = gateRows(answer(history, "not-done").state);
  expect(rows.map(({ state }) => state)).toEqual(["passed", "skipped", "skipped", "skipped"]);
  expect(rows.at(-1).summary).toBe("Not checked: nothing was changed");
});

test("gate 0 of a person's suggestions runs in the command's job, until it turns out to need a model", () => {
  const staysHere = ({ state, due }) => [due.key, expectsNoModel(state, due)];
  const history = onPersonsPull({ suggestion: {} });
  expect(staysHere(history)).toEqual(["scan", true]);
  expect(staysHere(history.finish({ kind: "continue" }))).toEqual(["scan", false]);
  expect(staysHere(onPersonsPull())).toEqual(["scan", false]);
});

const GRANT = { item: "FB-1", kind: "expectation", subject: PLAN.tasks[0].files.test[0], quote: "Name the unit" };

test("a writer's word allows the tests that were changed under it, and no later task's change", () => {
  const { state } = delivered();
  const bent = (test) => ({
    code: "changed-expectation",
    level: "needs-approval",
    file: GRANT.subject,
    test,
    message: "",
  });
  state.grants = grantsUsed([GRANT, { ...GRANT, subject: "unused.test.js" }], [bent("asked")]);
  const faults = (test, allowed) => proofFaults({ findings: [bent(test)] }, state, allowed).length;
  expect(state.grants).toHaveLength(1);
  expect(["asked", "other", undefined].map((test) => faults(test, state))).toEqual([0, 1, 1]);
  expect(faults("asked")).toBe(1);
});

test("a plan's changed expectations cover the old run of a command that gives only an exit code", () => {
  const { state } = delivered();
  const plan = { ...PLAN, changedExpectations: [{ file: "test/a.js", reason: "Asked" }] };
  const faults = (file, allowed) => {
    const finding = { code: "changed-expectation", level: "needs-approval", file, message: "" };
    return proofFaults({ findings: [finding] }, state, allowed).length;
  };
  expect(["(test command)", "test/a.js", "test/b.js"].map((file) => faults(file, { plan }))).toEqual([0, 0, 1]);
  expect(faults("(test command)", { plan: PLAN })).toBe(1);
});

test("a writer's word allows the plan that quotes it, and no amendment that goes further in the file", () => {
  const plan = { ...PLAN, changedExpectations: [{ file: GRANT.subject, reason: "Asked" }] };
  const needs = (state, ...tasks) => needsPerson({ ...state, plan: { ...plan, tasks: [...plan.tasks, ...tasks] } });
  const asks = ["changes what existing tests expect"];
  expect(needs({ ...delivered().state, grants: [{ ...GRANT, tests: ["asked"] }] })).toEqual(asks);

  const history = asked().reject("BLOCKER");
  const attempt = history.due.live.id;
  const { state } = history.add(
    { ...CLAIM, attempt },
    { ...passing(attempt, { kind: "plan", plan }), heard: { grants: [GRANT] } },
  );
  const later = { ...plan.tasks[0], id: "T-002" };
  expect(needs(state)).toEqual([]);
  expect(needs(state, { ...later, files: { ...later.files, test: ["other.test.js"] } })).toEqual([]);
  expect(needs(state, later)).toEqual(asks);
});

test("a revision has the run's own experts, and no gate that its pack leaves out", () => {
  const settings = "pack: ours\npacks:\n  ours: { without: [review], steps: { develop: { expert: architect } } }";
  const history = asked("Rename it", { definition: flowFor("feature", {}, settings) });
  expect(history.state.definition.steps.find(({ name }) => name === "revise").expert).toBe("architect");
  expect(history.passUntil()).toEqual(["revise", "qa-again", "rescan", "finish"]);
  expect(
    flowFor("revision", {}, settings)
      .steps.map(({ name }) => name)
      .join(),
  ).toBe("scan,suggestions,revise,qa-again,sync");
});

test("feedback that an earlier version gave to the planner is answered by the developer once the plan stands", () => {
  const history = delivered();
  const items = [{ id: "FB-1", kind: "text", title: "From maintainer", text: "More" }];
  const stale = ["architecture", "docs", "approval", "rescan", "finish"];
  const older = [
    { type: "feedback.received", by: "maintainer", items },
    { type: "steps.reopened", targets: ["plan"], stale, replan: true, why: "the plan must change", notes: [] },
  ];
  history.state = fold([...history.entries, ...older.map((event) => ({ ...event, at: AT, writer: "1" }))]);
  expect(history.add().passUntil()).toEqual(["plan", "revise", ...REST]);
  expect(answersOf(history.state)).toMatchObject([{ outcome: "done" }]);
});

test.each([
  [[], true, "FB-1 has no answer."],
  [[["FB-1", "done"]], false, "FB-1 is called done, but no file has changed."],
  [[["FB-1", "not-the-change"]], false, "FB-1 is not a failed check. Use not-done."],
  [
    [["FB-1", "not-done"]],
    true,
    "Files have changed, but no item is done. Take the change back, or say which item it does.",
  ],
  [[["FB-9", "done"]], true, "FB-9 is not an item of the feedback."],
])("the answers %j are refused", (answers, hasChanged, fault) => {
  const given = answers.map(([item, outcome]) => ({ item, outcome }));
  expect(answerFaults(asked().state, given, hasChanged)).toContain(fault);
});

test("a quotation allows a change only if it says something, and only in its own round", () => {
  const history = asked();
  const allows = (quote) =>
    grantsFor(history.state, [{ kind: "expectation", subject: "a.test.js", quote }]).grants.length;
  expect(["name the *unit*", "the", "drop the unit"].map(allows)).toEqual([1, 0, 0]);
  history.passUntil();
  expect(allows("name the unit")).toBe(0);
});

test("only a writer's words, and no failed check, may be about what a person has pushed", () => {
  const history = delivered();
  const fail = (id) =>
    history.add({ type: "feedback.received", by: "CI", items: [{ id, kind: "ci", title: "test", text: "not ok" }] });
  const { head } = history.state;
  expect(headSpokenOf(fail("FB-1").state)).toBeUndefined();
  history.say({ name: "fix", text: "Take my commit back" });
  history.add({ type: "head.moved", head: "theirs" });
  expect(headSpokenOf(fail("FB-3").state)).toBe(head);
});

test("a writer's suggestion approves no assertion that a finding of Dev-Genius's rewrites in the same file", () => {
  const on = (path, byWriter) => ({ id: path, kind: "thread", byWriter, suggestion: { path, newLines: ["x"] } });
  const grants = grantsBySuggestions([on("a.test.js", true), on("a.test.js", false), on("b.test.js", true)]);
  expect(grants.map(({ subject }) => subject)).toEqual(["b.test.js"]);
});

test("at gate 3 a later word overrules only what came before it", () => {
  const words = { earlier: "Refuse a repeat. Keep it fast.", later: "Add up a repeat." };
  const overruled = (first, second) => isOverruled({ first: { quote: first }, second: { quote: second } }, words);
  expect(overruled("Refuse a repeat", "Add up a repeat")).toBe(true);
  expect(overruled("Add up a repeat", "A new criterion")).toBe(false);
  expect(overruled("Keep it fast", "A new criterion")).toBe(false);
});

const [COMMAND, STEP] = ["dev-genius.yml", "dev-genius-step.yml"].map((name) =>
  readFileSync(join(import.meta.dirname, "../../workflows", name), "utf8"),
);

test.each([
  ["nothing but its line ends", /\n/g, "\r\n", true],
  ["where its models are", "          anthropic-base-url:", "          model-platform: bedrock\n$&", true],
  ["its runner", "ubuntu-24.04", "self-hosted", false],
  ["a toolchain", "      - name: Run the step", "      - run: rustup default nightly\n$&", false],
  ["the sandbox", "          anthropic-base-url:", "          sandbox: 'false'\n$&", false],
  ["its syntax", "jobs:", "jobs: [", false],
])("a step workflow that has changed %s", (_, from, to, isAlike) => {
  expect(areAlike(COMMAND, STEP.replace(from, to))).toBe(isAlike);
});
