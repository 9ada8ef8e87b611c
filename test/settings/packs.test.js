import { expect, test } from "vitest";
import { statusComment } from "../../src/report/github/comments.ts";
import { runShowing } from "../../src/report/github/gate-results.ts";
import { Links } from "../../src/report/github/links.ts";
import { composeFlow } from "../../src/settings/compose.ts";
import { parseSettings } from "../../src/settings/parse.ts";
import { flowFor, History } from "../support/histories.js";

const own = (body, name = "feature") => flowFor(name, {}, `pack: ours\npacks:\n  ours: ${body}`);
const needsOf = ({ steps }, name) => steps.find((def) => def.name === name).needs;

test("the settings override what is detected, and a pack sets steps and checks", () => {
  const composed = (text) => composeFlow({ name: "idea", detected: "api-only", settings: parseSettings(text) });
  const shape = ({ steps, checks }) => [steps.some(({ name }) => name === "ui"), checks.slice(9)];
  expect(shape(composed(null))).toEqual([false, ["pages", "latency"]]);
  expect(shape(composed("pack: web-app"))).toEqual([true, ["lighthouse", "latency", "pages"]]);
  expect(shape(composed("Pack: Default"))).toEqual([true, ["pages"]]);
});

test("a build on a product that uses no framework is measured like the first", () => {
  const packOf = (name) => composeFlow({ name, detected: "default", settings: parseSettings(null) }).pack;
  expect(["idea", "feature"].map(packOf)).toEqual(["web-app", "default"]);
});

test("a pack reads the same however its names are typed", () => {
  const clean = own("{ extends: api-only, without: [rescan], steps: { docs: { expert: none } } }");
  const typed =
    "pack: OURS\npacks: { Ours: { Extends: API-Only, without: Rescan, steps: { Docs: { expert: Ｎｏｎｅ } } } }";
  expect(flowFor("feature", {}, typed)).toEqual(clean);
  expect(parseSettings("quality: { coverage: 80% }").quality.coverage).toBe(80);
});

test("--roles full gives back what the core pack took", () => {
  expect(flowFor("idea", { roles: "full" }, "pack: core").steps).toEqual(flowFor("idea").steps);
});

test("a team's expert writes before the plan, in every flow that changes code", () => {
  const body = "{ steps: { threats: { prompt: List the threats, needs: [design] } } }";
  expect(needsOf(own(body), "plan")).toEqual(["scan", "threats"]);
  expect(needsOf(own(body), "threats")).toEqual([]);
  expect(needsOf(own(body, "idea"), "threats")).toEqual(["design"]);
  expect(own(body, "review").steps).toHaveLength(1);
});

test("a gate that a pack leaves out reports, and says that it was not checked", () => {
  const definition = own("{ without: [docs, review] }");
  const history = new History({ definition, waitsForApproval: false });
  expect(history.passUntil().join(" ")).toBe("scan plan architecture develop.T-001 qa.B1 rescan finish");
  const results = runShowing(history.state, null).results([]);
  expect(results).toHaveLength(9);
  expect(results.filter(({ description }) => description === "Left out by the ours pack: not checked")).toHaveLength(2);
  expect(statusComment(history.state, new Links("", history.state))).toMatch(/➖ `dg\/6-review`.*not checked/);
});

test.each([
  ["{ without: [architecture] }", "packs.ours.without names architecture, which is gate 2"],
  ["{ without: [qa] }", "packs.ours.without names qa, which is gate 5"],
  ["{ without: [approval] }", "packs.ours.without names approval, which later steps need"],
  ["{ without: [reveiw] }", "packs.ours.without names reveiw, which is not a step. Did you mean review?"],
  ["{ steps: { plan: { needs: [qa] } } }", "packs.ours.steps.plan makes a cycle: plan needs qa needs develop"],
  ["{ steps: { a: { prompt: x, needs: [b] }, b: { prompt: y, needs: [a] } } }", "packs.ours.steps.b makes a cycle"],
  ["{ steps: { a: { prompt: x, needs: [nothing] } } }", "packs.ours.steps.a.needs names nothing, which is not a step"],
  ["{ steps: { a: { prompt: x, before: [finish], needs: [qa] } } }", "packs.ours.steps.a.needs puts it after qa"],
  ["{ steps: { qa: { expert: none } } }", "packs.ours.steps.qa.expert is none"],
  ["{ steps: { qa: { expert: tester } } }", "packs.ours.steps.qa.expert is tester, which is not an expert"],
  ["{ steps: { extra: {} } }", "packs.ours.steps.extra is not a step, and has no prompt"],
  ["{ extends: ours }", "packs.ours.extends makes a cycle"],
  ["{ extends: webapp }", "packs.ours.extends is webapp, which is not a pack. Did you mean web-app?"],
])("refuses %s, naming file and field", (body, message) => {
  expect(() => own(body)).toThrow(`.github/dev-genius.yml: ${message}`);
});
