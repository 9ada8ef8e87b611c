import { expect, test } from "vitest";
import { task } from "../../examples/feature/scenario.js";
import { chooseModel, connectTiers } from "../../src/agent/models.ts";
import { sizingOf } from "../../src/expert/sizing.ts";
import { expertOf } from "../../src/pipeline/flows/flows.ts";
import { parseSettings } from "../../src/settings/parse.ts";
import { allowancesOf, withKept } from "../../src/steps/plan/result.ts";
import { flowFor, History, PLAN, START } from "../support/histories.js";

const planned = (change, more) => ({
  plan: { kind: "plan", plan: { ...PLAN, tasks: [{ ...task, ...change }], ...more } },
});
const files = (change) => ({ files: { ...task.files, ...change } });

/** Who does the step that is due. */
function chosen({ state, due }, text = null) {
  const settings = parseSettings(text);
  const expert = expertOf(state, due);
  if (!expert) return "code";
  const tiers = connectTiers({ env: { ANTHROPIC_API_KEY: "dummy-key" } }, settings);
  const { id, effort } = chooseModel(tiers, settings, expert, 0, sizingOf(state, due)).choice;
  return `${id.split("-")[1]} ${effort}`;
}

function at(key, options) {
  const history = new History({ waitsForApproval: false, ...options });
  history.passUntil(key);
  return history;
}

test("a small change gets lighter models, but not for writing its source", () => {
  const keys = ["scan", "plan", "architecture", "docs", "develop.T-001", "qa.B1", "review.B1", "rescan"];
  expect(keys.map((key) => chosen(at(key)))).toEqual([
    "haiku medium",
    "haiku high",
    "code",
    "haiku medium",
    "sonnet medium",
    "haiku high",
    "haiku high",
    "haiku medium",
  ]);
});

test.each([
  ["an interface that changes", planned({ architecture: "impact" }), "haiku high"],
  ["a new source file", planned(files({ create: ["src/parts.js"] })), "haiku high"],
  ["a new test file", planned(files({ create: ["test/a.js"], test: ["test/a.js"] })), "code"],
  ["size M", planned({ size: "M" }), "haiku high"],
  ["size L", planned({ size: "L" }), "sonnet medium"],
  ["many files", planned(files({ modify: [..."abcdefg"] })), "sonnet medium"],
  ["a second task", planned({}, { tasks: [task, { ...task, id: "T-002" }] }), "sonnet medium"],
  ["a new package", planned({}, { newDependencies: [{ name: "a", version: "1", reason: "r" }] }), "sonnet medium"],
  ["a file about signing in", planned(files({ modify: ["src/userAuth.js"] })), "sonnet high"],
  ["a file about authors and traces", planned(files({ modify: ["src/author/trace.js"] })), "code"],
])("gate 2, for %s", (_, outputs, expected) => {
  expect(chosen(at("architecture", { outputs }))).toBe(expected);
});

test.each([
  [{ body: "word ".repeat(2_000) }, "opus medium"],
  [{ title: "Passwords are logged" }, "opus high"],
  [{ title: "Sign-in fails after midnight" }, "opus high"],
  [{ title: "An expired JWT is accepted" }, "opus high"],
])("a long or sensitive request is planned by the capable model", (request, expected) => {
  expect(chosen(at("plan", { request: { ...START.request, ...request } }))).toBe(expected);
});

test("a small bug is planned by the cheap model, and by the standard one if that plan will not do", () => {
  expect(chosen(at("plan", { flow: "bug" }))).toBe("haiku high");
  expect(chosen(at("develop.T-001", { flow: "bug" }).reject("BLOCKER"))).toBe("sonnet medium");
});

test.for([
  [4, "haiku high"],
  [5, "sonnet medium"],
  [9, "opus medium"],
])("a feature of %i requirements is planned by %s", ([count, expected]) => {
  const history = at("plan");
  const { scan } = history.state;
  const requirements = Array(count).fill(scan.requirements[0]);
  expect(chosen({ state: { ...history.state, scan: { ...scan, requirements } }, due: history.due })).toBe(expected);
});

test.each([
  [{ doubts: ["Zero may be wrong."] }, ["haiku high", "sonnet medium"]],
  [{ lines: 201 }, ["sonnet medium", "sonnet medium"]],
])("QA and the reviewer of work with %j", (more, expected) => {
  const models = ["qa.B1", "review.B1"].map((key) => {
    const history = at(key);
    const work = history.state.units.get("develop.T-001");
    const units = new Map(history.state.units).set(work.key, {
      ...work,
      accepted: { kind: "work", lines: 9, doubts: [], ...more },
    });
    return chosen({ state: { ...history.state, units }, due: history.due });
  });
  expect(models).toEqual(expected);
});

test("a reviewer that has found a fault reads the mending on its usual tier", () => {
  const history = at("review.B1").reject("FINDING");
  history.passUntil("review.B1");
  expect(chosen(history)).toBe("sonnet medium");
});

test("whoever is sent back, or has found a bug, is no longer spared", () => {
  expect(chosen(at("develop.T-001").reject("ARCH_CONFLICT"))).toBe("sonnet medium");
  expect(chosen(at("develop.T-001").reject("BLOCKER"))).toBe("sonnet medium");
  const history = at("qa.B1").reject("BUG");
  history.passUntil("qa.B1");
  expect(chosen(history)).toBe("sonnet medium");
});

test("the settings fix a tier and an effort, and a pack that names the architect has it asked", () => {
  expect(chosen(at("qa.B1"), "experts: {qa-tester: {tier: standard}}")).toBe("sonnet medium");
  expect(chosen(at("qa.B1"), "experts: {qa-tester: {effort: low}}")).toBe("haiku low");
  const definition = flowFor("feature", {}, "pack: ours\npacks: {ours: {steps: {architecture: {expert: architect}}}}");
  expect(chosen(at("architecture", { definition }))).toBe("haiku high");
});

test("a revised plan adds, replaces, keeps and removes tasks", () => {
  const [one, two, three, four] = [1, 2, 3, 4].map((number) => ({ ...task, id: `T-00${number}` }));
  const changed = { ...one, title: "Another" };
  expect(withKept([four, changed], ["T-003", "T-001", "T-009"], [one, two, three])).toEqual({
    tasks: [changed, three, four],
    unknown: ["T-009"],
  });
});

test("its allowances stay unless they are given, or their file has left the plan", () => {
  const [held, gone] = [task.files.test[0], "test/gone.js"].map((file) => ({ file, reason: "r" }));
  const earlier = { changedExpectations: [held, gone], harnessChanges: [held], newDependencies: [{ name: "a" }] };
  expect(allowancesOf({ harnessChanges: [] }, [task], earlier)).toEqual({
    ...earlier,
    changedExpectations: [held],
    harnessChanges: [],
  });
});
