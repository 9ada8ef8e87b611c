import { expect, test } from "vitest";
import { showCheckRuns } from "../../src/coordinator/app/check-runs.ts";
import { runShowing } from "../../src/report/github/gate-results.ts";
import { composeFlow } from "../../src/settings/compose.ts";
import { parseSettings } from "../../src/settings/parse.ts";
import { discoverPlugins } from "../../src/settings/plugins/plugins.ts";
import { teamFile } from "../../src/workspace/git/team-files.ts";
import { Secrets } from "../../src/workspace/secrets.ts";
import { CLAIM, History } from "../support/histories.js";

/** The check run that the App would create for a gate. */
async function checkRunOf(state, gate) {
  const created = [];
  const api = { paginate: async () => [], checks: { create: async (check) => created.push(check) } };
  const remote = { repository: { edit: () => "tree", commit: () => "lock" }, push: async () => ({ kind: "pushed" }) };
  const host = { github: { api, url: "https://github.test/acme/demo" }, remote, job: {}, secrets: new Secrets([]) };
  const showing = runShowing({ ...state, head: "f".repeat(40) }, null);
  await showCheckRuns(host, 1, { ...showing, results: () => showing.results([]).filter((one) => one.gate === gate) });
  return created[0];
}

function runWithPlugin(gate, settingsText) {
  const settings = parseSettings(settingsText);
  const manifest = teamFile(Buffer.from(`gates: { g: { gate: ${gate}, run: check } }`), false);
  const { plugins } = discoverPlugins(new Map([["plugins/own/plugin.yml", manifest]]), settings);
  return new History({
    definition: composeFlow({ name: "feature", settings, plugins }),
    waitsForApproval: false,
    outputs: { g: { kind: "plugin", findings: [] } },
  });
}

test("a plugin's gate that stops the run gives the check run its report, annotations and Retry", async () => {
  const history = runWithPlugin(2, null);
  const verdict = { passed: false, subject: "s", summary: "One finding", signal: "FINDING", reasons: ["No licence"] };
  while (!history.state.wait) {
    history.passUntil("g");
    const output = { kind: "plugin", findings: [{ message: "No licence", file: "a.js", line: 3 }] };
    const [attempt, cost] = [history.due.live.id, { dollars: 0, minutes: 1 }];
    history.add(
      { ...CLAIM, attempt },
      { type: "step.finished", attempt, outcome: { kind: "verdict", verdict }, output, cost },
    );
  }
  expect(await checkRunOf(history.state, "2-architecture")).toMatchObject({
    conclusion: "failure",
    output: { text: expect.stringContaining("No licence"), annotations: [{ path: "a.js", start_line: 3 }] },
    actions: [{ identifier: "retry" }],
  });
});

test("a gate that the pack leaves out passes, and says that it was not checked", async () => {
  const { state } = runWithPlugin(2, "pack: ours\npacks: { ours: { without: [docs] } }");
  expect(await checkRunOf(state, "3-docs")).toMatchObject({
    conclusion: "success",
    output: { title: "Left out by the ours pack: not checked" },
  });
});
