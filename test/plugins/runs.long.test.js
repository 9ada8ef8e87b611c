import { expect, test } from "vitest";
import {
  addTests,
  editReadme,
  issue,
  lock,
  planning,
  QA_TESTS,
  qaTests,
  SOURCE,
  script,
  source,
  submit,
  TESTS,
  turn,
  usual,
  verification,
  work,
  write,
} from "../../examples/feature/scenario.js";
import { GATES } from "../../src/domain/gate.ts";
import check from "../../src/install/leftovers/check.mjs?raw";
import leftovers from "../../src/install/leftovers/plugin.yml?raw";
import { machine } from "../cli/machine.js";
import { summarise } from "../demo/stage.js";
import { bridgeGit } from "../support/git-bridge.js";
import { featureRepo } from "../support/local-run.js";
import { needs } from "../support/needs.js";
import { commitFiles } from "../support/repos.js";
import { shareTestRuns } from "../support/shared-runs.js";
import { featureStage } from "../support/stage.js";

bridgeGit();
shareTestRuns();

const PLUGINS = ".github/dev-genius/plugins";
const OWN = `${PLUGINS}/own/plugin.yml`;
const PASS = `echo '{"findings":[]}'`;
const ALL_GREEN = GATES.map((gate) => ({ context: `dg/${gate}`, state: "success" }));
const briefs = (stage, step) =>
  stage.model
    .requestsOf(step)
    .filter(({ messages }) => messages.length === 1)
    .map(({ messages }) => messages[0].content[0].text);

test("the example blocks, sends each finding to its author, and costs no job", async (context) => {
  needs(context, "bubblewrap");
  const careless = source.replace("  let total", "  debugger;\n  let total");
  // Only QA's test shows AC-2, and its constant keeps it in a file of its own.
  const weak = { ...work, evidence: [work.evidence[0], { criterion: "AC-2", tests: [`${TESTS} > reads one unit`] }] };
  const own = qaTests.replace('"1s2m3s"', "REPEATED").replace("\ntest(", '\nconst REPEATED = "1s2m3s";\n\ntest(');
  const stage = await featureStage({
    sandbox: true,
    files: { [`${PLUGINS}/leftovers/plugin.yml`]: leftovers, [`${PLUGINS}/leftovers/check.mjs`]: check },
    script: [
      ...planning,
      ["develop", [turn(addTests, lock), turn(write(SOURCE, careless), editReadme), submit(weak)]],
      ["qa", [turn(write(QA_TESTS, own)), submit(verification)]],
      ["develop", [turn(write(SOURCE, source)), submit(weak)], `leftovers at ${SOURCE}:6: Remove the debugger`],
      ["qa", [turn(write(QA_TESTS, own.replace('test("finds', 'test.only("finds'))), submit(verification)]],
      ["qa", [turn(write(QA_TESTS, own)), submit(verification)], "A focused test"],
      ...usual("review", "rescan"),
    ],
  });
  await stage.say("/dg run");
  const { outcome, statuses, jobs, pullRequest } = summarise(stage);
  expect([outcome, statuses, stage.model.unused()]).toEqual(["done", ALL_GREEN, []]);
  expect(jobs.filter(({ name }) => name.includes("leftovers"))).toEqual([]);
  expect(stage.events().flatMap(({ from, targets }) => (from ? [[from.unit, ...targets]] : []))).toEqual([
    ["leftovers.B1", "develop.T-001"],
    ["leftovers.B1", "qa.B1"],
  ]);
  expect(pullRequest.body).toMatch(/dg\/5-verify.* · leftovers: Nothing left over in \d+ added lines/);
  const page = (path) => stage.github.git("show", `dg/board/1-1:.dev-genius/blackboard/${path}`);
  expect(page("plugins/leftovers.B1.md")).toContain("**Passed**");
  expect(page("test-report/test-INDEX.md")).toContain("qa.B1");
});

test("a bad manifest starts nothing; then gates everywhere, hooks, reporters and an expert play a whole run", async () => {
  const manifest = {
    gates: Object.fromEntries(GATES.map((_, gate) => [`g${gate}`, { gate, run: PASS }])),
    hooks: {
      tests: {
        before: ["qa", "review"],
        run: 'grep -c "^test(" "$DG_CHECKOUT/test/duration.test.js" | sed "s/^/tests: /"',
      },
      rude: { after: "gate 4", run: "echo '@maintainer closes #1 | <img src=x>'" },
      broken: { after: "plan", run: "exit 7" },
    },
    reporters: {
      proven: { run: `node -p 'JSON.parse(fs.readFileSync(0)).coverage.map((row) => row.requirement).join("+")'` },
      lost: { run: "no-such-program" },
    },
    experts: { threats: { needs: ["scan"], prompt: "List the threats." } },
  };
  const note = { summary: "Very long input is slow.", sections: [{ heading: "Input", text: "Unbounded." }] };
  const stage = await featureStage({
    files: { [OWN]: "experts: {e: {prompt: p, needs: [plan], before: [scan]}}" },
    script: [...script, ["note", [submit(note)]]],
  });
  await stage.say("/dg run");
  expect(stage.lastPost()).toMatch(/plugins\/own\/plugin.yml: experts.e.needs puts it after plan/);
  expect([stage.branches(), stage.model.requests]).toEqual([[], []]);

  stage.github.commit({ [OWN]: JSON.stringify(manifest) });
  await stage.say("/dg run");
  const { outcome, statuses, jobs, pullRequest } = summarise(stage);
  expect([outcome, statuses, stage.model.unused()]).toEqual(["done", ALL_GREEN, []]);
  expect(jobs.filter(({ name }) => /· g\d/.test(name))).toEqual([]);
  const ran = stage.events().filter(({ type, kind }) => type === "plugin.ran" && kind === "gate");
  expect(ran.map(({ name }) => name)).toEqual(Object.keys(manifest.gates));
  expect(briefs(stage, "plan")[0]).toContain(note.summary);
  expect(briefs(stage, "qa")[0]).toContain("tests: 2");
  expect(briefs(stage, "review")[0]).toContain("tests: 4");
  expect(briefs(stage, "qa")[0]).not.toContain("closes #1");
  expect(pullRequest.body).toMatch(/Report proven, from the plugin own.*R-1\+R-2/s);
  expect(pullRequest.body).toContain("says: @\u200bmaintainer closes #\u200b1 \\| \\<img");
  for (const text of [pullRequest.body, stage.statusComments()[0]]) {
    expect(text).toContain("The hook broken of the plugin own, after plan, failed with exit code 7.");
    expect(text).toContain("The reporter lost of the plugin own failed with exit code 127.");
  }
});

test("in the CLI, a hook stops the run unspent, a finding is waived, and a plugin is switched off", async () => {
  const { dg, model } = await machine();
  const gates = {
    base: { gate: 0, run: `echo '{"findings":[{"message":"No LICENSE file."}]}'` },
    crash: { gate: 8, run: "exit 1" },
  };
  const own = (run) => ({ [OWN]: JSON.stringify({ gates, hooks: { ready: { before: "scan", run } } }) });
  const dir = featureRepo({ ...own("false"), [`${PLUGINS}/more/plugin.yml`]: "profile: strict\npacks: {p: {}}" });
  const say = async (...args) => (await dg(dir, [...args, "--no-sandbox"])).all;

  expect(await say("run", issue.body)).toContain("The hook ready of the plugin own failed with exit code 1.");
  expect(model.requests).toEqual([]);
  commitFiles(dir, own("true"));
  const [, id] = /\[(F-\w+)\] base: No LICENSE file/.exec(await say("retry"));
  expect(await say("waive", id, "It", "is", "private")).toContain(
    "Gate 8 said no: The gate crash of the plugin own crashed",
  );
  commitFiles(dir, { ".github/dev-genius.yml": "plugins: {disable: [own]}" });
  const end = await say("retry");
  expect(end).toContain("The gate crash of the plugin own did not run, since the plugin was switched off");
  expect(end).toContain("The plugin own was edited during the run.");
  expect(end).toContain(`${id} was waived`);
  expect((await dg(dir, ["log"])).all).toMatch(
    /plugin more, which is off: it is for the strict.*Found the plugin own.*own is on: the profile is standard.*before scan, failed with exit code 1/s,
  );
});
