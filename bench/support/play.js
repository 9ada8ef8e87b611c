import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { EXAMPLES, setStage } from "../../test/demo/stage.js";
import { has } from "../../test/support/needs.js";
import { cleanEnv, tempDir } from "../../test/support/repos.js";

const AREAS = "account billing catalog checkout delivery export inventory ledger report search".split(" ");
const PARTS = "client config format handler model parser schedule store units validate".split(" ");

/** The path of one of the files that `grow` adds. Some share a word with the feature example's request. */
export function fillerPath(index) {
  const [area, part] = [AREAS[index % 10], PARTS[Math.floor(index / 10) % 10]];
  return `packages/${area}-${Math.floor(index / 100)}/src/${part}-${index}.js`;
}

function filler(index, functions) {
  const one = (_, step) =>
    `export function scale${index}By${step}(amount) {\n  return amount * ${step} + ${index};\n}\n`;
  return Array.from({ length: functions }, one).join("\n");
}

/** Adds that many source files to the default branch. */
function grow(github, files, functions) {
  const data = (text) => `data ${Buffer.byteLength(text)}\n${text}\n`;
  const input = [
    `commit refs/heads/main\ncommitter maintainer <maintainer@example.test> 0 +0000\n${data("Grow")}from refs/heads/main^0\n`,
    ...Array.from(
      { length: files },
      (_, index) => `M 644 inline ${fillerPath(index)}\n${data(filler(index, functions))}`,
    ),
  ].join("");
  execFileSync("git", ["fast-import", "--quiet"], { cwd: github.gitDir, env: cleanEnv, input });
}

/** Both stand-ins, set for a scenario, with the bundle installed. `jobs()` gives what the probe saw in each job so far. */
export async function stageFor(built, scenario, { files = 0, functions = 25, preload = [], env, now } = {}) {
  const { issue, script, empty } = scenario;
  const repo = empty ? tempDir() : join(EXAMPLES, "feature/repo");
  const sandbox = has("bubblewrap");
  const stage = await setStage({ dir: tempDir(), built, repo, issue, script, sandbox, now, files: scenario.files });
  if (files > 0) grow(stage.github, files, functions);
  const BENCH_PROBE = join(tempDir(), "probe.jsonl");
  const NODE_OPTIONS = ["probe.js", ...preload].map((name) => `--import ${new URL(name, import.meta.url)}`).join(" ");
  stage.configure({ env: { NODE_OPTIONS, BENCH_PROBE, ...env } });
  const lines = () => readFileSync(BENCH_PROBE, "utf8").trim().split("\n");
  return Object.assign(stage, { jobs: () => lines().map((line) => JSON.parse(line)) });
}

/** Plays a scenario to its end. A run that went wrong would measure nothing, so it throws. */
export async function play(built, scenario, options) {
  const stage = await stageFor(built, scenario, options);
  const { github, model } = stage;
  try {
    if (scenario.label) github.label(1, "maintainer", scenario.label);
    await stage.drain();
    for (const comment of scenario.comments ?? []) await stage.say(comment);
    if (model.unused().length > 0 || !github.labels(1).includes(scenario.endsWith ?? "dg:done"))
      throw new Error(`The run did not go as scripted:\n${github.comments(1).at(-1)?.body}\n${github.jobs.at(-1).log}`);
    return stage;
  } finally {
    await stage.close();
  }
}
