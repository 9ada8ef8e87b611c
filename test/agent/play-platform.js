// Has the bundle review a change through one platform, and prints what happened. Run it in a loopback-only namespace.
import { networkInterfaces } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { DUMMY_KEY, EXAMPLES, setStage, startScriptedModel } from "../demo/stage.js";
import { assertLoopbackOnly } from "../standins/github/namespace.js";
import { startPlatform } from "../standins/model/platform.js";
import { cleanEnv, commitFiles, git, makeRepo, removeTempDirs, tempDir, writeFiles } from "../support/repos.js";
import { WAYS } from "./platform-cases.js";

assertLoopbackOnly(networkInterfaces());

const {
  built,
  way: name,
  door = "cli",
  env: changes,
  files,
  settings,
  account,
  faults = [],
} = JSON.parse(process.argv[2]);
const way = WAYS[name];
const [platform] = name.split(" ");
const CHANGE = { "src/days.js": "export const DAY = 1;\n" };
const NO_METADATA = { AWS_EC2_METADATA_DISABLED: "true", METADATA_SERVER_DETECTION: "none" };

// The finding quotes every secret, as a model that had come by them might.
const finding = {
  file: "src/days.js",
  line: 1,
  severity: "High",
  category: "correctness",
  confidence: 90,
  fix: "Mend",
};
const findings = [{ ...finding, impact: `Größe ${way.secrets.join(" ")} end` }];
const look = { calls: [{ name: "list_files" }] };
const script = [["review", [[...faults, look], { calls: [{ name: "submit", input: { findings } }] }]]];

async function through(model, review) {
  const front = await startPlatform(platform, model, DUMMY_KEY, account);
  const home = tempDir();
  writeFiles(home, files ?? way.files?.(front.url) ?? {});
  try {
    const env = { ...NO_METADATA, HOME: home, ...way.env(front.url, home), ...changes };
    return { output: await review(env, front.url), paths: front.paths };
  } finally {
    await front.close();
  }
}

async function byCli() {
  const model = await startScriptedModel(script);
  const cwd = makeRepo({ "README.md": "Days\n", ...(settings && { ".github/dev-genius.yml": settings }) });
  git(cwd, "switch", "--quiet", "--create", "topic");
  commitFiles(cwd, CHANGE);
  return through(model, async (given, url) => {
    const env = { ...cleanEnv, DEV_GENIUS_MODEL_PLATFORM: platform, ANTHROPIC_BASE_URL: url, ...given };
    const options = { cwd, env, extendEnv: false, reject: false, all: true, stdin: "ignore" };
    const { all } = await execa(process.execPath, [join(built, "dg.mjs"), "review"], options);
    return `${all}\n${git(cwd, "log", "--all", "--patch")}`;
  }).finally(model.close);
}

async function byAction() {
  const repo = join(EXAMPLES, "feature/repo");
  const stage = await setStage({ dir: tempDir(), built, repo, issue: { title: "Days" }, script, sandbox: false });
  const { github } = stage;
  return through(stage.model, async (env, url) => {
    stage.configure({ env, secrets: {}, vars: { ANTHROPIC_BASE_URL: url }, inputs: { "model-platform": platform } });
    const { number } = github.openPull({ title: "Add days", files: CHANGE });
    github.comment(number, "maintainer", "/dg review");
    const jobs = await stage.drain();
    return JSON.stringify([
      github.threads(number),
      github.comments(number),
      jobs,
      github.git("log", "--all", "--patch", "--", ".dev-genius"),
    ]);
  }).finally(stage.close);
}

try {
  console.log(JSON.stringify(await (door === "cli" ? byCli() : byAction())));
} finally {
  removeTempDirs();
}
