// Starts a run under act, in a repository that asks for another Node and has a step of its own that fails. Run inside a
// loopback-only namespace, with the built folder as argument.
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { issue } from "../../../examples/feature/scenario.js";
import { EXAMPLES, setStage } from "../../demo/stage.js";
import { actExecutor } from "../../standins/github/index.js";
import { removeTempDirs, tempDir } from "../../support/repos.js";

const built = tempDir();
cpSync(join(process.argv[2], "install"), join(built, "install"), { recursive: true });
const workflow = join(built, "install/.github/workflows/dev-genius-step.yml");
const failing = "- name: Set up Rust\n        run: exit 1";
writeFileSync(workflow, readFileSync(workflow, "utf8").replace(/# Set up your toolchain here.*/, failing));

const repo = join(EXAMPLES, "feature/repo");
const files = { ".nvmrc": "v18.1\n" };
const stage = await setStage({ dir: tempDir(), built, repo, files, issue, script: [], executor: actExecutor });
try {
  await stage.say("/dg plan");
  const { github, model } = stage;
  const said = github.comments(1).map(({ body }) => body);
  const jobs = github.jobs.filter(({ event }) => event === "workflow_dispatch").map(({ log }) => log);
  console.log(JSON.stringify({ said: said.join("\n"), jobs, modelCalls: model.requests.length }));
} finally {
  await stage.close();
  removeTempDirs();
}
