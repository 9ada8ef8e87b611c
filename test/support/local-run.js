import { cpSync } from "node:fs";
import { onTestFinished } from "vitest";
import * as feature from "../../examples/feature/scenario.js";
import { giveCommand, startRun } from "../../src/coordinator/commands.ts";
import { runJob } from "../../src/coordinator/run/job.ts";
import { liveUnits } from "../../src/pipeline/state.ts";
import { parseSettings } from "../../src/settings/parse.ts";
import { Remote } from "../../src/workspace/git/remote.ts";
import { Repository } from "../../src/workspace/git/repository.ts";
import { fetchTeamFiles } from "../../src/workspace/git/team-files.ts";
import { Secrets } from "../../src/workspace/secrets.ts";
import { DUMMY_KEY, startScriptedModel } from "../demo/stage.js";
import { CLAIM, OUTPUTS, passing } from "./histories.js";
import { cleanEnv, commitFiles, git, tempDir } from "./repos.js";
import { FEATURE_REPO } from "./stage.js";

/** Settings for a run of the bundle that is not about the proof, where `shareTestRuns` cannot reach. */
export const FEW_MUTANTS = { ".github/dev-genius.yml": "proof: { mutants: 2 }\n" };

export function featureRepo(files = {}) {
  const dir = tempDir();
  cpSync(FEATURE_REPO, dir, { recursive: true });
  git(dir, "init", "--quiet", "--initial-branch=main");
  commitFiles(dir, files, "Start");
  return dir;
}

/** A run of the feature example on disk, in this process, taken past gate 3 with `plan` so that the building steps are next. */
export async function plannedRun({
  script,
  plan = {},
  scan = {},
  files,
  dir = featureRepo(files),
  settings = null,
  sandboxed = false,
  registryToken,
}) {
  const model = await startScriptedModel(script);
  onTestFinished(model.close);
  const host = {
    publisher: "cli",
    remote: Remote.onDisk(await Repository.create(tempDir(), cleanEnv), dir),
    secrets: new Secrets([DUMMY_KEY]),
    settings: async () => parseSettings(settings),
    defaultHead: () => host.remote.headAsSeen("main"),
    teamFiles: () => fetchTeamFiles(host.remote, "main"),
    dispatch: async () => {},
    publish: async () => {},
    job: { id: "1" },
    showProgress: async () => {},
    isQueued: async () => true,
    jobEnded: async () => false,
  };
  const worker = {
    scratch: tempDir(),
    model: { env: { ANTHROPIC_API_KEY: DUMMY_KEY, ANTHROPIC_BASE_URL: model.url } },
    sandboxed,
    registryToken,
    hostEnv: { ...cleanEnv, ANTHROPIC_API_KEY: DUMMY_KEY },
    confirmCommand: async () => null,
    report() {},
  };
  let given = 0;
  const byMaintainer = (command) => ({ id: `${given++}`, by: "maintainer", at: new Date().toISOString(), command });
  const start = {
    prefix: "local",
    request: { ...feature.issue, notes: [], issue: null },
    base: { branch: "main", sha: git(dir, "rev-parse", "HEAD") },
  };
  const run = await startRun(host, byMaintainer({ name: "plan", text: "" }), start, null);
  const due = () => liveUnits(run.state)[0];
  const outputs = {
    ...OUTPUTS,
    scan: { ...OUTPUTS.scan, ...scan },
    plan: { kind: "plan", plan: { ...OUTPUTS.plan.plan, ...plan } },
  };
  while (due()) {
    const { live, step } = due();
    await run.record(() => [{ ...CLAIM, attempt: live.id }, passing(live.id, outputs[step])]);
  }
  await giveCommand(host, run, byMaintainer({ name: "approve" }));

  return {
    dir,
    run,
    model,
    give: (command) => giveCommand(host, run, byMaintainer(command)),
    /** Runs the next job, and returns its unit as it then stands. */
    async next() {
      const { key, live } = due();
      // Each job has a repository of its own, so whatever it needs must come from the branches.
      host.remote = Remote.onDisk(await Repository.create(tempDir(), cleanEnv), dir);
      await host.remote.fetchCommit(run.boardCommit);
      await runJob(host, worker, run, live.id);
      return run.state.units.get(key);
    },
    due,
    host,
    worker,
    /** Commits files to the work branch as a person, and lets the run notice. */
    async push(files) {
      const branch = "dg/work/local-1";
      git(dir, "switch", "--quiet", ...(git(dir, "branch", "--list", branch) ? [] : ["--create"]), branch);
      const commit = commitFiles(dir, files, "By hand");
      git(dir, "switch", "--quiet", "main");
      await run.refresh();
      await run.catchUp();
      return commit;
    },
    /** The text of every tool result that a step's conversations received. */
    told: (step) =>
      model
        .requestsOf(step)
        .flatMap(({ messages }) => messages.at(-1).content)
        .filter(({ type }) => type === "tool_result")
        .map(({ content }) => content),
    briefs: (step) =>
      model
        .requestsOf(step)
        .filter(({ messages }) => messages.length === 1)
        .map(({ messages }) => messages[0].content[0].text),
    subjects: () => git(dir, "log", "--reverse", "--format=%s", "main..dg/work/local-1").split("\n"),
  };
}
