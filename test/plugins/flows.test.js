import { expect, test } from "vitest";
import { task } from "../../examples/feature/scenario.js";
import { checkTeamFiles } from "../../src/cli/team-files.ts";
import { UserRepository } from "../../src/cli/user-repository.ts";
import { gateRows } from "../../src/pipeline/gates.ts";
import { composeFlow } from "../../src/settings/compose.ts";
import { parseSettings } from "../../src/settings/parse.ts";
import { discoverPlugins } from "../../src/settings/plugins/plugins.ts";
import { teamFile } from "../../src/workspace/git/team-files.ts";
import { History, PLAN } from "../support/histories.js";
import { makeRepo, writeFiles } from "../support/repos.js";

/** A run of two batches, with the plugin gate `g` under the given gate. */
function runWith(gate) {
  const settings = parseSettings(null);
  const manifest = teamFile(Buffer.from(`gates: { g: { gate: ${gate}, run: check } }`), false);
  const { plugins } = discoverPlugins(new Map([["plugins/own/plugin.yml", manifest]]), settings);
  const tasks = ["T-001", "T-002"].map((id) => ({ ...task, id, files: { create: [], modify: [id], test: [] } }));
  return new History({
    definition: composeFlow({ name: "feature", settings, plugins }),
    waitsForApproval: false,
    outputs: { plan: { kind: "plan", plan: { ...PLAN, tasks } }, g: { kind: "plugin", findings: [] } },
  });
}

function expectReady({ state }) {
  expect(gateRows(state).map((row) => row.state)).toEqual(Array(9).fill("passed"));
  expect(state.ready).toBeDefined();
}

test.for([
  [1, "plan"],
  [2, "architecture"],
  [3, "plan"],
])("a finding at gate %i goes to %s twice, and then holds the run before any code", ([gate, author]) => {
  const history = runWith(gate);
  for (let round = 0; round < 2; round++) {
    history.passUntil("g");
    history.reject("FINDING", []);
    expect(history.due).toMatchObject({ key: author, feedback: ["because FINDING"] });
  }
  history.passUntil("g");
  const verdict = { passed: false, subject: "s", summary: "no", signal: "FINDING", reasons: ["[F-1] No"] };
  history.finish({
    kind: "verdict",
    verdict: { ...verdict, findings: [{ id: "F-1", title: "No" }], waivable: ["F-1"] },
  });
  expect([history.state.wait.cause, gateRows(history.state)[gate].state]).toEqual(["limit", "failed"]);
  expect(history.state.batches).toEqual([]);

  history.say({ name: "waive", id: "F-1", reason: "Intended" });
  expect(history.passUntil()).not.toContain("g");
  expectReady(history);
});

test.for([4, 5, 6])("under gate %i it judges each batch, and again when an earlier batch is reworked", (gate) => {
  const history = runWith(gate);
  expect(history.passUntil("g.B2")).toContain("g.B1");
  history.reject("FINDING", ["T-001"]);
  expect(history.due.key).toBe("develop.T-001");
  const rest = history.passUntil();
  expect(rest).toEqual(expect.arrayContaining(["g.B1", "g.B2", "qa.B1", "final-review"]));
  expect(rest).not.toContain("develop.T-002");
  expectReady(history);
});

test.for([
  [{ "plugins/own/plugin.yml": "gates: { g: { gate: 9, run: x } }" }, null, "plugin.yml: gates.g.gate"],
  [{ "templates/adr.md": "{{titel}}" }, null, "adr.md, line 1"],
  [{ "mcp/large.js": "x".repeat(2e6) }, null, "mcp/large.js is 2000000 bytes"],
  [{}, "pack: own\npacks: { own: { without: [qa] } }", "packs.own"],
  [{}, "mcp: { docs: { command: x, experts: { planer: required } } }", "mcp.docs.experts.planer"],
])("the doctor's check refuses what a run would, case %#", async ([files, settings, named]) => {
  const root = makeRepo({ ".gitignore": "node_modules" });
  writeFiles(root, { ".github/dev-genius/mcp/node_modules/large.js": "x".repeat(2e6) });
  for (const [path, text] of Object.entries(files)) writeFiles(root, { [`.github/dev-genius/${path}`]: text });
  await expect(checkTeamFiles(await UserRepository.find(root), parseSettings(settings))).rejects.toThrow(named);
});
