import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { areAlike } from "../../src/coordinator/action/own-steps.ts";
import { grantsBySuggestions, grantsFor } from "../../src/expert/judging/grants.ts";
import { answersOf, headSpokenOf } from "../../src/pipeline/answers.ts";
import { fold } from "../../src/pipeline/fold/fold.ts";
import { isOverruled } from "../../src/steps/docs/judge.ts";
import { answerFaults } from "../../src/steps/revise/judge.ts";
import { AT, CLAIM, flowFor, History, passing } from "../support/histories.js";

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
