import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { call, issue, planning, submit, TESTS, turn } from "../../examples/feature/scenario.js";
import { machine } from "../cli/machine.js";
import { featureRepo } from "../support/local-run.js";
import { git } from "../support/repos.js";
import { FEATURE_REPO } from "../support/stage.js";

const PLAN = ["plan", "--no-sandbox", `${issue.title}\n\n${issue.body}`];
const needing = () =>
  featureRepo({
    [TESTS]: `${readFileSync(join(FEATURE_REPO, TESTS), "utf8")}\n`.replace(
      /^test\(/m,
      'if (!process.env.UNITS) throw new Error("UNITS is not set");\ntest(',
    ),
  });
const GOOD = { variables: { UNITS: "si" }, test: "npm test" };

test("the analyst repairs a set-up without seeing the request, and is not asked twice", async () => {
  const tries = [turn(call("try_recipe", { test: "true" })), turn(call("try_recipe", GOOD)), submit(GOOD)];
  const { dg, model } = await machine([["repair", tries], ...planning, ...planning]);
  const dir = needing();
  expect((await dg(dir, PLAN)).all).toMatch(/the analyst found a way: variable .UNITS=si.; test .npm test./);
  const requests = model.requestsOf("repair");
  expect(JSON.stringify(requests)).not.toContain("1h30m");
  expect(JSON.stringify(requests[0])).toContain("UNITS is not set");
  expect(JSON.stringify(requests[1].messages.at(-1))).toContain("broken on purpose");
  expect(JSON.parse(git(dir, "show", "refs/dg/memory:memory.json")).recipe.recipe.variables).toEqual([
    { name: "UNITS", value: "si", source: { kind: "analyst" } },
  ]);

  await dg(dir, ["cancel"]);
  expect((await dg(dir, PLAN)).all).toContain("the analyst found a way");
  expect(model.requestsOf("repair")).toHaveLength(3);
});

test("a repair that fails stops the run with the first failure, also for a bug", async () => {
  const blocked = turn(call("blocked", { cause: "BLOCKER", reason: "It needs a licence." }));
  const { dg, model } = await machine([["repair", [blocked]]]);
  const { all } = await dg(needing(), ["fix", ...PLAN.slice(1)]);
  expect(all).toMatch(/cannot be run with `npm test`.*package\.json.*commands\.test.*It needs a licence/s);
  expect(all).toContain("UNITS is not set");
  expect(model.requests).toHaveLength(1);
});

test("dg doctor shows the recipe with its sources, and a sliver is not ok", async () => {
  const { dg } = await machine([]);
  const files = Object.fromEntries([..."abcdefghijkl"].map((name) => [`lib/${name}.ex`, ""]));
  const { stdout } = await dg(featureRepo(files), ["doctor"]);
  expect(stdout).toMatch(/recipe .*test +npm test +\(package\.json\)/s);
  expect(stdout).toMatch(/FAILED +tests .*only a sliver.*lib\/a\.ex/);
});
